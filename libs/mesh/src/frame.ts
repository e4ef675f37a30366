const LENGTH_BYTES = 4;

function lengthOf(parts: readonly Buffer[]): Buffer {
  const length = Buffer.allocUnsafe(LENGTH_BYTES);
  length.writeUInt32BE(parts.reduce((sum, part) => sum + part.length, 0));
  return length;
}

function partsOf(header: unknown, bodies: readonly Buffer[]): Buffer[] {
  const json = Buffer.from(JSON.stringify(header));
  return [lengthOf([json]), json, ...bodies];
}

/** A JSON header and raw bytes in one buffer, so that bodies are never encoded again on the way. */
export const frame = (header: unknown, bodies: readonly Buffer[]): Buffer =>
  Buffer.concat(partsOf(header, bodies));

export function unframe<H>(bytes: Uint8Array): { header: H; body: Buffer } {
  const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  const end = LENGTH_BYTES + buffer.readUInt32BE();
  return { header: JSON.parse(buffer.toString('utf8', LENGTH_BYTES, end)) as H, body: buffer.subarray(end) };
}

/** A frame after its length, so that several can follow one another. */
export function sizedFrame(header: unknown, bodies: readonly Buffer[]): Buffer {
  const parts = partsOf(header, bodies);
  return Buffer.concat([lengthOf(parts), ...parts]);
}

/** Finds sized frames in a stream of chunks. */
export class FrameSplitter {
  private chunks: Buffer[] = [];
  private size = 0;
  private needed = LENGTH_BYTES;

  /** The frames that this chunk completes. */
  take(chunk: Buffer): Buffer[] {
    this.chunks.push(chunk);
    this.size += chunk.length;
    if (this.size < this.needed) return [];
    let rest = this.chunks.length === 1 ? chunk : Buffer.concat(this.chunks);
    const frames: Buffer[] = [];
    for (;;) {
      this.needed = LENGTH_BYTES + (rest.length < LENGTH_BYTES ? 0 : rest.readUInt32BE());
      if (rest.length < this.needed) break;
      frames.push(rest.subarray(LENGTH_BYTES, this.needed));
      rest = rest.subarray(this.needed);
    }
    this.chunks = rest.length > 0 ? [rest] : [];
    this.size = rest.length;
    return frames;
  }
}

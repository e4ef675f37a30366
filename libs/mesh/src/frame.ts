/** A JSON header and raw bytes in one buffer, so that bodies are never encoded again on the way. */
export function frame(header: unknown, bodies: readonly Buffer[]): Buffer {
  const json = Buffer.from(JSON.stringify(header));
  const length = Buffer.allocUnsafe(4);
  length.writeUInt32BE(json.length);
  return Buffer.concat([length, json, ...bodies]);
}

export function unframe<H>(bytes: Uint8Array): { header: H; body: Buffer } {
  const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  const end = 4 + buffer.readUInt32BE();
  return { header: JSON.parse(buffer.toString('utf8', 4, end)) as H, body: buffer.subarray(end) };
}

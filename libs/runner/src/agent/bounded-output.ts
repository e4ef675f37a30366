import { gapOf } from '@twinmesh/tape/answer';

export const OUTPUT_LIMIT = 2 * 1024 * 1024;
const HALF = OUTPUT_LIMIT / 2;

/** Keeps the start and the end of a stream, however long it is. */
export class BoundedOutput {
  private readonly head: Buffer[] = [];
  private tail: Buffer[] = [];
  private tailBytes = 0;
  private total = 0;

  add(chunk: Buffer): void {
    const room = Math.max(0, HALF - this.total);
    this.total += chunk.length;
    if (room > 0) this.head.push(chunk.subarray(0, room));
    if (chunk.length <= room) return;
    this.tail.push(chunk.subarray(room));
    this.tailBytes += chunk.length - room;
    if (this.tailBytes > 4 * HALF) [this.tail, this.tailBytes] = [[this.end()], HALF];
  }

  toString(): string {
    const dropped = this.total - OUTPUT_LIMIT;
    const gap = dropped > 0 ? gapOf('output', dropped, OUTPUT_LIMIT, 'bytes') : '';
    return Buffer.concat([...this.head, Buffer.from(gap), this.end()]).toString();
  }

  private end(): Buffer {
    return Buffer.concat(this.tail).subarray(-HALF);
  }
}

// Packfiles, by gitformat-pack(5). isomorphic-git 1.45 cannot stand in, even behind a check of declared sizes: a pack of
// 4 kB whose sizes are all small takes it 800 MB. On 5,000 files it takes 11 times the CPU to read and 17 times to write,
// and a sound file of 68 MB holds the thread for 3 s.
import { createHash } from 'node:crypto';
import { promisify } from 'node:util';
import { deflate, deflateSync, inflateSync, type Inflate } from 'node:zlib';
import { joinInSlices, pacer } from '@twinmesh/kit';
import { BadObjects, hashOf, type GitObject, type ObjectType } from '../git/objects.js';
import { MIB, type PackLimits } from './limits.js';

const TYPES: readonly (ObjectType | undefined)[] = [undefined, 'commit', 'tree', 'blob', 'tag'];
const [OFFSET_DELTA, REF_DELTA] = [6, 7];
const [HEADER_BYTES, SHA_BYTES] = [12, 20];

const ORDERS_PER_STEP = 10_000;
const SHORT_COPY = 32;

/** Work that yields wherever it may pause. */
export type Steps<T> = Generator<void, T, void>;

/** Does the work while other sandboxes have their turns. */
export async function inSlices<T>(steps: Steps<T>): Promise<T> {
  for (const pace = pacer(); ; await pace()) {
    const step = steps.next();
    if (step.done) return step.value;
  }
}

const corrupt = (how: string): BadObjects => new BadObjects(`the pack is corrupt: ${how}`);

class Cursor {
  constructor(
    readonly bytes: Buffer,
    public at = 0,
  ) {}

  take(length: number): Buffer {
    if (this.at + length > this.bytes.length) throw corrupt('it ends early');
    return this.bytes.subarray(this.at, (this.at += length));
  }

  byte(): number {
    const byte = this.bytes[this.at++];
    if (byte === undefined) throw corrupt('it ends early');
    return byte;
  }

  /** Seven bits a byte, the least significant first. */
  size(): number {
    let size = 0;
    for (let scale = 1; scale < 2 ** 49; scale *= 128) {
      const byte = this.byte();
      size += (byte & 127) * scale;
      if (byte < 128) return size;
    }
    throw corrupt('a size has no end');
  }

  distance(): number {
    let byte = this.byte();
    let distance = byte & 127;
    while (byte > 127) distance = (distance + 1) * 128 + ((byte = this.byte()) & 127);
    return distance;
  }

  /** The bytes that the low bits of a mask say are present. */
  sparse(mask: number, bytes: number): number {
    let value = 0;
    for (let place = 0; place < bytes; place++) if (mask & (1 << place)) value |= this.byte() << (8 * place);
    return value >>> 0;
  }

  inflate(size: number): Buffer {
    let inflated: { buffer: Buffer; engine: Inflate };
    try {
      const options = { info: true, maxOutputLength: size || 1, chunkSize: Math.max(64, size + 1) };
      inflated = inflateSync(this.bytes.subarray(this.at), options) as unknown as typeof inflated;
    } catch {
      throw corrupt('an object does not inflate to its size');
    }
    if (inflated.buffer.length !== size) throw corrupt('an object does not inflate to its size');
    this.at += inflated.engine.bytesWritten;
    return inflated.buffer;
  }
}

function* applyDelta(base: Buffer, delta: Cursor, spend: (bytes: number) => number): Steps<Buffer> {
  if (delta.size() !== base.length) throw corrupt('a delta does not fit its base');
  const result = Buffer.alloc(spend(delta.size()));
  let filled = 0;
  for (let orders = 1; delta.at < delta.bytes.length; orders++) {
    if (orders % ORDERS_PER_STEP === 0) yield;
    const order = delta.byte();
    const isCopy = order > 127;
    const source = isCopy ? base : delta.bytes;
    const from = isCopy ? delta.sparse(order, 4) : delta.at;
    const length = isCopy ? delta.sparse(order >> 4, 3) || 0x10000 : order;
    if (length === 0 || from + length > source.length || filled + length > result.length)
      throw corrupt('a delta does not fit its base');
    // A small pack can hold millions of orders for a byte each, and a call of `copy` costs far more than a byte.
    if (length > SHORT_COPY) source.copy(result, filled, from, from + length);
    else for (let at = 0; at < length; at++) result[filled + at] = source[from + at] as number;
    if (!isCopy) delta.at += length;
    filled += length;
  }
  if (filled !== result.length) throw corrupt('a delta does not fit its base');
  return result;
}

/** Gives a pack's objects by hash. `known` has the bases that a thin pack leaves out. Throws `BadObjects`. */
export function* readPack(
  pack: Buffer,
  limits: PackLimits,
  known: (sha: string) => GitObject | undefined,
): Steps<Map<string, GitObject>> {
  const cursor = new Cursor(pack.subarray(0, -SHA_BYTES));
  if (cursor.take(8).toString('latin1') !== 'PACK\0\0\0\x02') throw corrupt('it has no pack header');
  const count = cursor.take(4).readUInt32BE();
  if (count > limits.objects) throw new BadObjects(`the pack has more than ${limits.objects} objects`);
  if (!createHash('sha1').update(cursor.bytes).digest().equals(pack.subarray(-SHA_BYTES)))
    throw corrupt('its checksum is wrong');
  let left = limits.bytes;
  const spend = (bytes: number): number => {
    if ((left -= bytes) < 0) throw new BadObjects(`the pack unpacks to more than ${limits.bytes / MIB} MiB`);
    return bytes;
  };

  const ready: { offset: number; object: GitObject }[] = [];
  /** Deltas by the offset or the hash of their base. */
  const waiting = new Map<number | string, { offset: number; delta: Buffer }[]>();
  for (let read = 0; read < count; read++) {
    yield;
    const offset = cursor.at;
    const first = cursor.byte();
    const kind = (first >> 4) & 7;
    const size = spend((first & 15) + (first > 127 ? cursor.size() * 16 : 0));
    const type = TYPES[kind];
    if (type) ready.push({ offset, object: { type, bytes: cursor.inflate(size) } });
    else if (kind === OFFSET_DELTA || kind === REF_DELTA) {
      const base = kind === REF_DELTA ? cursor.take(SHA_BYTES).toString('hex') : offset - cursor.distance();
      const deltas = waiting.get(base) ?? [];
      deltas.push({ offset, delta: cursor.inflate(size) });
      waiting.set(base, deltas);
    } else throw corrupt('an object has no type');
  }
  if (cursor.at !== cursor.bytes.length) throw corrupt('it has bytes after its last object');

  function* release(base: number | string, { type, bytes }: GitObject): Steps<void> {
    for (const { offset, delta } of waiting.get(base) ?? []) {
      ready.push({ offset, object: { type, bytes: yield* applyDelta(bytes, new Cursor(delta), spend) } });
      yield;
    }
    waiting.delete(base);
  }
  for (const base of waiting.keys()) {
    const object = typeof base === 'string' ? known(base) : undefined;
    if (object) spend(object.bytes.length);
    if (object) yield* release(base, object);
  }
  const objects = new Map<string, GitObject>();
  for (const { offset, object } of ready) {
    yield;
    const sha = hashOf(object);
    objects.set(sha, object);
    for (const base of [offset, sha]) yield* release(base, object);
  }
  if (waiting.size > 0) throw corrupt('a delta has no base');
  return objects;
}

/** An object as it stands in a pack, whole. */
export async function packEntry({ type, bytes }: GitObject): Promise<Buffer> {
  const header = [(TYPES.indexOf(type) << 4) | (bytes.length & 15)];
  for (let rest = bytes.length >>> 4; rest > 0; rest >>>= 7) header.push(rest & 127);
  const continued = header.map((byte, at) => (at < header.length - 1 ? byte | 128 : byte));
  // A small one is done sooner than another thread could take it.
  const deflated =
    bytes.length < MIB
      ? deflateSync(bytes, { level: 1 })
      : await promisify(deflate)(bytes, { level: 1, chunkSize: MIB });
  return joinInSlices([Buffer.from(continued), deflated]);
}

/** A pack of these objects, in parts. */
export async function writePack<T>(
  objects: readonly T[],
  entryOf: (object: T) => Promise<Buffer>,
): Promise<Buffer[]> {
  const header = Buffer.alloc(HEADER_BYTES, 'PACK\0\0\0\x02', 'latin1');
  header.writeUInt32BE(objects.length, 8);
  const [parts, checksum, pace] = [[header] as Buffer[], createHash('sha1').update(header), pacer()];
  for (const object of objects) {
    const entry = await entryOf(object);
    parts.push(entry);
    checksum.update(entry);
    await pace();
  }
  return [...parts, checksum.digest()];
}

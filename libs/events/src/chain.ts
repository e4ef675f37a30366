import { hash } from 'node:crypto';
import type { TapeEvent } from './events.js';

export const sha256 = (content: string | Uint8Array): string => hash('sha256', content, 'hex');

export interface ChainHead {
  readonly seq: number;
  readonly hash: string;
}

export const EMPTY_CHAIN: ChainHead = { seq: 0, hash: '' };

/** Fixes a tape: where each twin's chain ends, and the order in which the chains interleave. */
export interface Seal {
  readonly format: 1;
  readonly heads: Readonly<Record<string, ChainHead>>;
  readonly digest: string;
}

const HASH_SUFFIX_LENGTH = ',"hash":""}\n'.length + 64;
const TAPE_LINE_START = Buffer.from('{"kind":"Twin');

const link = (previousHash: string, content: Uint8Array): string => sha256(previousHash + sha256(content));

/**
 * Closes an event into a tape line. The parts are its JSON without the last brace. The hash covers
 * those bytes, so no one ever has to serialise an event the same way twice.
 */
export function chainLine(
  previousHash: string,
  parts: readonly (string | Buffer)[],
): { line: Buffer; hash: string } {
  let length = 0;
  for (const part of parts) length += typeof part === 'string' ? Buffer.byteLength(part) : part.length;
  const line = Buffer.allocUnsafe(length + HASH_SUFFIX_LENGTH);
  let at = 0;
  for (const part of parts) at += typeof part === 'string' ? line.write(part, at) : part.copy(line, at);
  const eventHash = link(previousHash, line.subarray(0, length));
  line.write(`,"hash":"${eventHash}"}\n`, length, 'latin1');
  return { line, hash: eventHash };
}

/** `events.jsonl` also holds lines for display only, such as model calls. */
export const isTapeLine = (line: Buffer): boolean =>
  TAPE_LINE_START.equals(line.subarray(0, TAPE_LINE_START.length));

export const hashOfLine = (line: Buffer): string =>
  line.toString('latin1', line.length - 67, line.length - 3);

export const extendDigest = (digest: string, eventHash: string): string => sha256(digest + eventHash);

export const parseLine = (line: Buffer): TapeEvent => JSON.parse(line.toString()) as TapeEvent;

export class TapeDamaged extends Error {}

/** Checks a tape line by line, in constant memory. */
export class ChainVerifier {
  readonly heads = new Map<string, ChainHead>();
  digest = '';
  private lines = 0;

  /** Takes a line with its newline. */
  accept(line: Buffer): TapeEvent {
    this.lines++;
    let event: TapeEvent;
    try {
      event = parseLine(line);
    } catch {
      throw new TapeDamaged(`tape event ${this.lines} is not valid JSON`);
    }
    const head = this.heads.get(event.twin) ?? EMPTY_CHAIN;
    if (event.seq !== head.seq + 1) {
      throw new TapeDamaged(
        `${event.twin} event ${event.seq} comes where event ${head.seq + 1} belongs: one was dropped or reordered`,
      );
    }
    const expected = link(head.hash, line.subarray(0, line.length - HASH_SUFFIX_LENGTH));
    if (
      expected !== event.hash ||
      line.toString('latin1', line.length - HASH_SUFFIX_LENGTH) !== `,"hash":"${expected}"}\n`
    ) {
      throw new TapeDamaged(`${event.twin} event ${event.seq} does not match its hash: it was edited`);
    }
    this.heads.set(event.twin, { seq: event.seq, hash: event.hash });
    this.digest = extendDigest(this.digest, event.hash);
    return event;
  }

  finish(seal: Pick<Seal, 'heads'> & Partial<Seal>): void {
    for (const twin of new Set([...Object.keys(seal.heads), ...this.heads.keys()])) {
      const sealed = seal.heads[twin] ?? EMPTY_CHAIN;
      const head = this.heads.get(twin) ?? EMPTY_CHAIN;
      if (head.seq !== sealed.seq) {
        throw new TapeDamaged(`the tape has ${head.seq} ${twin} events but was sealed with ${sealed.seq}`);
      }
      if (head.hash !== sealed.hash)
        throw new TapeDamaged(`the ${twin} chain does not end at its sealed hash`);
    }
    if (seal.digest !== undefined && seal.digest !== this.digest) {
      throw new TapeDamaged('events of different twins were reordered: the digest differs from the seal');
    }
  }
}

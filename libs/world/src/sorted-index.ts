import type { Indexer, Key, KeyPart, Row } from './types.js';

export interface Entry {
  /** The index key followed by the row's id. */
  readonly key: Key;
  readonly row: Row;
}

const rank = (part: KeyPart): number =>
  part === null ? 0 : typeof part === 'boolean' ? 1 : typeof part === 'number' ? 2 : 3;

/** Compares over the shorter key's length, so a prefix equals every key that starts with it. */
export function compareKeys(left: Key, right: Key): number {
  const length = Math.min(left.length, right.length);
  for (let at = 0; at < length; at++) {
    const a = left[at] ?? null;
    const b = right[at] ?? null;
    if (a === b) continue;
    if (typeof a !== typeof b || a === null || b === null) return rank(a) - rank(b);
    return a < b ? -1 : 1;
  }
  return 0;
}

export class SortedIndex {
  readonly entries: Entry[] = [];

  constructor(
    private readonly indexer: Indexer<Row>,
    rows: Iterable<Row | null | undefined>,
  ) {
    for (const row of rows) {
      const entry = this.entryOf(row);
      if (entry) this.entries.push(entry);
    }
    this.entries.sort((a, b) => compareKeys(a.key, b.key));
  }

  add(row: Row | null | undefined): void {
    const entry = this.entryOf(row);
    if (entry) this.entries.splice(this.start(entry.key), 0, entry);
  }

  remove(row: Row | null | undefined): void {
    const entry = this.entryOf(row);
    if (entry) this.entries.splice(this.start(entry.key), 1);
  }

  /** The position of the first entry at or past the prefix. */
  start(prefix: Key): number {
    return this.search(prefix, 0);
  }

  /** The position just past the last entry with the prefix. */
  end(prefix: Key): number {
    return this.search(prefix, 1);
  }

  count(prefix: Key): number {
    return this.end(prefix) - this.start(prefix);
  }

  private search(prefix: Key, threshold: number): number {
    let low = 0;
    let high = this.entries.length;
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (compareKeys((this.entries[middle] as Entry).key, prefix) < threshold) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  private entryOf(row: Row | null | undefined): Entry | undefined {
    if (!row) return undefined;
    const key = this.indexer(row);
    return key && { key: [...key, row.id], row };
  }
}

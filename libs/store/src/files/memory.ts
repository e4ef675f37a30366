import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { sha256 } from '@twinmesh/tape';
import type { Collection, Document, Search, Shelf } from '../store.js';

const matches = <T>(document: T, where: Partial<T>): boolean =>
  Object.entries(where).every(([field, value]) => document[field as keyof T] === value);

/** With a folder, each document is also a file there, and survives a restart. */
export class MemoryCollection<T extends Document> implements Collection<T> {
  private loaded?: Map<string, T>;

  constructor(private readonly folder?: string) {}

  async get(id: string): Promise<T | undefined> {
    return this.documents.get(id);
  }

  async put(document: T): Promise<void> {
    this.write(document);
  }

  async insert(document: T): Promise<boolean> {
    return !this.documents.has(document.id) && Boolean(this.write(document));
  }

  async update(id: string, expected: Partial<T>, patch: Partial<T>): Promise<T | undefined> {
    const document = this.documents.get(id);
    return document && matches(document, expected) ? this.write({ ...document, ...patch }) : undefined;
  }

  async find(where: Partial<T>, { below }: Search<T> = {}): Promise<T[]> {
    return [...this.documents.values()].filter(
      (document) => (!below || Number(document[below[0]]) < below[1]) && matches(document, where),
    );
  }

  async count(where: Partial<T>): Promise<number> {
    return (await this.find(where)).length;
  }

  async remove(id: string): Promise<void> {
    if (this.folder) rmSync(join(this.folder, `${sha256(id)}.json`), { force: true });
    this.documents.delete(id);
  }

  private write(document: T): T {
    if (this.folder) {
      const file = join(this.folder, `${sha256(document.id)}.json`);
      mkdirSync(this.folder, { recursive: true });
      writeFileSync(`${file}.draft`, JSON.stringify(document), { flush: true });
      renameSync(`${file}.draft`, file);
    }
    this.documents.set(document.id, document);
    return document;
  }

  private get documents(): Map<string, T> {
    if (this.loaded) return this.loaded;
    const { folder } = this;
    const files =
      folder && existsSync(folder) ? readdirSync(folder).filter((name) => name.endsWith('.json')) : [];
    const stored = files.map((name) => JSON.parse(readFileSync(join(folder ?? '', name), 'utf8')) as T);
    return (this.loaded = new Map(stored.map((document) => [document.id, document])));
  }
}

export class MemoryShelf<T> implements Shelf<T> {
  readonly isInMemory = true;
  private readonly entries = new Map<string, { value: T; putAt: number }>();

  async put(hash: string, value: T): Promise<void> {
    this.entries.set(hash, { value: this.entries.get(hash)?.value ?? value, putAt: Date.now() });
  }

  async get(hash: string): Promise<T> {
    const entry = this.entries.get(hash);
    if (!entry) throw new Error(`Nothing is stored under ${hash}`);
    return entry.value;
  }

  async prune(inUse: ReadonlySet<string>, before: number): Promise<void> {
    for (const [hash, { putAt }] of this.entries)
      if (putAt < before && !inUse.has(hash)) this.entries.delete(hash);
  }
}

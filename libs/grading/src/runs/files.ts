import {
  closeSync,
  createReadStream,
  createWriteStream,
  fstatSync,
  ftruncateSync,
  openSync,
  writeSync,
  writevSync,
} from 'node:fs';
import { mkdir, readdir, rename, rm, stat, writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { joinInSlices } from '@twinmesh/kit';
import {
  inBlocks,
  isTapeLine,
  splitLines,
  wholeEvents,
  type ContentReader,
  type TapeEvent,
} from '@twinmesh/tape';
import { CONTENTS_FOLDER, contentPool, hashesIn, keepContents } from './content-files.js';
import {
  contentName,
  hashInName,
  RUN_FILES,
  type FileContent,
  type RunFiles,
  type RunMeta,
} from './formats.js';

export const runDirectory = (artifactsDir: string, slug: string, runId: string): string =>
  join(artifactsDir, slug, runId);

let drafts = 0;

export async function bufferOf(content: FileContent): Promise<Buffer> {
  if (Buffer.isBuffer(content)) return content;
  if (typeof content === 'string' || ArrayBuffer.isView(content)) return Buffer.from(content);
  // `buffer` of node:stream/consumers copies everything twice.
  const chunks: Buffer[] = [];
  for await (const chunk of content) chunks.push(Buffer.isBuffer(chunk) ? chunk : Buffer.from(chunk));
  return joinInSlices(chunks);
}

/** On a full disk, takes back the part that fitted, so that the file still opens. */
export function appendWhole(descriptor: number, lines: Buffer[]): void {
  const length = lines.reduce((sum, line) => sum + line.length, 0);
  let written = 0;
  try {
    written = writevSync(descriptor, lines);
    while (written < length) written += writeSync(descriptor, Buffer.concat(lines), written);
  } catch (error) {
    if (written > 0) ftruncateSync(descriptor, fstatSync(descriptor).size - written);
    throw error;
  }
}

export function pathIn(directory: string, name: string): string {
  const hash = hashInName(name);
  return hash ? join(directory, CONTENTS_FOLDER, hash) : join(directory, basename(name));
}

/** With `artifactsDir`, the contents that are written are shared with the other runs there. */
export function directoryFiles(directory: string, artifactsDir?: string): RunFiles {
  const contents = join(directory, CONTENTS_FOLDER);
  const pathOf = (name: string): string => pathIn(directory, name);
  return {
    async names() {
      const entries = await readdir(directory, { withFileTypes: true });
      return entries
        .filter((entry) => entry.isFile() && !entry.name.startsWith('.'))
        .map((entry) => entry.name)
        .concat(hashesIn(contents).map(contentName));
    },
    async open(name) {
      const found = await stat(pathOf(name)).catch(() => undefined);
      return found?.isFile() ? createReadStream(pathOf(name)) : undefined;
    },
    /** Through a draft, so that a crash never leaves half a file. */
    async write(name, content) {
      const hash = hashInName(name);
      if (hash)
        return keepContents(
          contents,
          new Map([[hash, await bufferOf(content)]]),
          artifactsDir && contentPool(artifactsDir),
        );
      await mkdir(directory, { recursive: true });
      const draft = pathOf(`.draft-${process.pid}-${drafts++}`);
      try {
        if (typeof content === 'string' || ArrayBuffer.isView(content)) await writeFile(draft, content);
        else await pipeline(inBlocks(content), createWriteStream(draft));
        await rename(draft, pathOf(name));
      } catch (error) {
        await rm(draft, { force: true });
        throw error;
      }
    },
    async append(name, text) {
      const descriptor = openSync(pathOf(name), 'a');
      try {
        appendWhole(descriptor, [Buffer.from(text)]);
      } finally {
        closeSync(descriptor);
      }
    },
  };
}

export async function readText(files: RunFiles, name: string): Promise<string | undefined> {
  const chunks = await files.open(name);
  return chunks && (await bufferOf(chunks)).toString();
}

export async function readJson<T>(files: RunFiles, name: string): Promise<T | undefined> {
  const text = await readText(files, name);
  try {
    return text === undefined ? undefined : (JSON.parse(text) as T);
  } catch (error) {
    throw new Error(`${name} is not valid JSON: ${(error as Error).message}`, { cause: error });
  }
}

export const readMeta = (files: RunFiles): Promise<RunMeta | undefined> => readJson(files, RUN_FILES.meta);

export const prettyJson = (value: unknown): string => `${JSON.stringify(value, null, 2)}\n`;

/** The hash-chained lines of `events.jsonl`. */
export async function* tapeLines(files: RunFiles): AsyncGenerator<Buffer> {
  const chunks = await files.open(RUN_FILES.events);
  if (!chunks) throw new Error(`${RUN_FILES.events} is missing`);
  for await (const line of splitLines(chunks)) if (isTapeLine(line)) yield line;
}

export const contentsOf =
  (files: Pick<RunFiles, 'open'>): ContentReader =>
  async (hash) => {
    const chunks = await files.open(contentName(hash));
    return chunks && bufferOf(chunks);
  };

/** The tape's events with their contents and requests, to be played again. */
export const playableEvents = (files: RunFiles): AsyncGenerator<TapeEvent> =>
  wholeEvents(tapeLines(files), contentsOf(files), { withRequest: true });

export async function readRefusedHosts(files: RunFiles): Promise<string[]> {
  return [...new Set((await readText(files, RUN_FILES.egress))?.match(/(?<="host":")[^"]*/g))];
}

// Loads the bundle's chunks through a code cache: compiling them is about half of a command's start.
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { CodeCache } from './code-cache.js';

interface Chunk {
  exports: unknown;
}

type ChunkBody = (exports: unknown, require: unknown, module: Chunk, file: string, folder: string) => void;

/** These commands each run other functions, and their start matters most. */
const CACHED_APART = ['run', 'serve', 'twin', 'verify', 'mcp', 'service'];

const dist = dirname(fileURLToPath(import.meta.url));
const nodeRequire = createRequire(import.meta.url);
const chunks = new Map<string, Chunk>();

// The cache sits beside the code, so only who may change the code can change it.
const command = CACHED_APART.find((name) => name === process.argv[2]) ?? 'other';
const cache = new CodeCache(join(dist, 'code-cache', `${process.version}-${process.arch}`, command));

const asFunction = (source: string): string =>
  `(function (exports, require, module, __filename, __dirname) {${source}\n})`;

function loadChunk(name: string): unknown {
  let chunk = chunks.get(name);
  if (!chunk) {
    const path = join(dist, name);
    const body = cache.compile(path, asFunction).runInThisContext() as ChunkBody;
    chunks.set(name, (chunk = { exports: {} }));
    try {
      body.call(chunk.exports, chunk.exports, chunkRequire, chunk, path, dist);
    } catch (error) {
      chunks.delete(name);
      throw error;
    }
  }
  return chunk.exports;
}

const chunkRequire = Object.assign(
  (id: string): unknown => (/^\.\/[^/]+\.cjs$/.test(id) ? loadChunk(id) : nodeRequire(id)),
  nodeRequire,
);

loadChunk('./main.cjs');

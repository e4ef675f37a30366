import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { readJson, readYaml } from './data.js';
import { readTextFile } from './files.js';
import { didYouMean, isRecord, nearest, withUnixLines } from './text.js';
import { AuthoringError } from './types.js';

/** `pome.json`, `pome.yaml` or `pome.yml`. Its folders are absolute here. */
export interface Manifest {
  readonly file: string;
  readonly agent: { readonly slug?: string; readonly name?: string; readonly version?: string };
  readonly command?: string;
  readonly twins?: readonly string[];
  readonly tasks?: string;
  readonly artifactsDir?: string;
  readonly server?: string;
  readonly warnings: readonly string[];
}

const NAMES = ['pome.json', 'pome.yaml', 'pome.yml'];
const KEYS = ['$schema', 'agent', 'command', 'twins', 'tasks', 'artifacts_dir', 'pass_threshold', 'server'];

function readManifest(file: string): Manifest {
  const text = withUnixLines(readTextFile(file));
  const fields = (file.endsWith('.json') ? readJson : readYaml)(text, 'The manifest', { file });
  const refuse = (key: string, problem: string, fix: string): never => {
    const line = text.split('\n').findIndex((written) => written.includes(key)) + 1;
    throw new AuthoringError(problem, { file, line: line || 1, fix });
  };
  if (!isRecord(fields))
    return refuse('', 'The manifest is not an object', 'Write { "command": "node agent.js" }.');
  const string = (owner: Record<string, unknown>, key: string): string | undefined => {
    const value = owner[key] ?? undefined;
    if (value === undefined || typeof value === 'string') return value;
    return typeof value === 'number'
      ? String(value)
      : refuse(key, `"${key}" is not a string`, 'Put its value in quotes.');
  };
  const folder = (key: string): string | undefined => {
    const path = string(fields, key);
    return path && resolve(dirname(file), path);
  };

  const agent = fields.agent ?? {};
  if (!isRecord(agent))
    return refuse('agent', '"agent" is not an object', 'Write "agent": { "slug": "my-agent" }.');
  const slug = string(agent, 'slug');
  if (slug !== undefined && (slug.length > 64 || !/^[a-z0-9]+(-[a-z0-9]+)*$/.test(slug)))
    refuse('slug', `agent.slug is "${slug}"`, 'Use at most 64 lowercase letters, digits and inner dashes.');
  const twins = fields.twins ?? undefined;
  if (twins !== undefined && !(Array.isArray(twins) && twins.every((twin) => typeof twin === 'string')))
    refuse('twins', '"twins" is not a list of names', 'Write "twins": ["github"].');

  return {
    file,
    agent: { slug, name: string(agent, 'name'), version: string(agent, 'version') },
    command: string(fields, 'command') ?? string(agent, 'command'),
    twins: twins as string[] | undefined,
    tasks: folder('tasks'),
    artifactsDir: folder('artifacts_dir'),
    server: string(fields, 'server'),
    warnings: Object.keys(fields)
      .filter((key) => !KEYS.includes(key))
      .map((key) => `${file}: "${key}" is ignored.${nearest(key, KEYS) ? ` ${didYouMean(key, KEYS)}` : ''}`),
  };
}

/** The nearest manifest in this folder or above it. */
export function findManifest(from: string = process.cwd()): Manifest | undefined {
  const folder = resolve(from);
  const [file, other] = NAMES.map((name) => join(folder, name)).filter(existsSync);
  if (file && other)
    throw new AuthoringError(`There is a second manifest, ${other}`, { file, fix: 'Keep one of them.' });
  if (file) return readManifest(file);
  return dirname(folder) === folder ? undefined : findManifest(dirname(folder));
}

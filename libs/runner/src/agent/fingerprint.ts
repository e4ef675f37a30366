import { createHash } from 'node:crypto';
import { readdirSync, readFileSync, readlinkSync, statSync, type Stats } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { attempt } from '@twinmesh/kit/attempt';
import { sha256 } from '@twinmesh/tape';
import ignore, { type Ignore } from 'ignore';
import { splitCommand } from './command-line.js';
import { withImports } from './scripts.js';

export const NEVER_SOURCE = new Set(['.git', 'node_modules', '__pycache__', '.venv', '.pome', '.twinmesh']);
/** A server, or another shard, may keep its runs in the project too. */
export const RUN_DIRECTORY = /^run_[\da-f-]{36}$/;
const MAX_FILES = 20_000;
const MAX_BYTES = 256 * 2 ** 20;
/** Larger files have a budget of their own. Past it they are known by size and time, which differs between machines. */
const MAX_FILE_BYTES = 8 * 2 ** 20;

class TooLarge extends Error {}

interface Rules {
  readonly folder: string;
  readonly patterns: Ignore;
}

function rulesIn(folder: string): Rules[] {
  const text = attempt(() => readFileSync(join(folder, '.gitignore'), 'utf8'));
  return text === undefined ? [] : [{ folder, patterns: ignore().add(text) }];
}

/** The rules of the folders above, as far as the root of the repository. */
function rulesAbove(folder: string): Rules[] | undefined {
  if (attempt(() => statSync(join(folder, '.git')))) return [];
  const parent = dirname(folder);
  const above = parent === folder ? undefined : rulesAbove(parent);
  return above && [...above, ...rulesIn(parent)];
}

function isIgnored(path: string, isFolder: boolean, rules: readonly Rules[]): boolean {
  return rules.reduce((verdict, { folder, patterns }) => {
    const { ignored, unignored } = patterns.test(relative(folder, path) + (isFolder ? '/' : ''));
    return ignored || (verdict && !unignored);
  }, false);
}

/** A report that `run` wrote is an artifact, wherever it was put. */
const isReport = (content: Buffer): boolean =>
  /^(<\?xml[^>]*>\s*<testsuites\b|\{"runs":\[|\{\s*"run_id": "run_)/.test(
    content.toString('latin1', 0, 100),
  ) || content.length === 0;

/** Whether a file is something that the agent wrote. */
export type OutputTest = (file: Stats) => boolean;

class TreeHash {
  readonly hash = createHash('sha256');
  readonly seen = new Set<string>();
  private files = 0;
  private bytes = 0;
  private largeBytes = 0;

  constructor(
    private readonly skipped: readonly string[] = [],
    private readonly isOutput?: OutputTest,
  ) {}

  addFile(path: string): void {
    const found = attempt(() => statSync(path));
    if (!found?.isFile() || this.isOutput?.(found)) return;
    this.seen.add(path);
    const isLarge = found.size > MAX_FILE_BYTES;
    const content =
      isLarge && (this.largeBytes += found.size) > MAX_BYTES
        ? Buffer.from(`${found.size} ${found.mtimeMs}`)
        : attempt(() => readFileSync(path));
    if (++this.files > MAX_FILES || (this.bytes += isLarge ? 0 : (content?.length ?? 0)) > MAX_BYTES)
      throw new TooLarge();
    if (content && !isReport(content)) this.hash.update(`${relative('.', path)}\0${sha256(content)}\0`);
  }

  addFolder(folder: string, inherited: readonly Rules[]): void {
    const rules = [...inherited, ...rulesIn(folder)];
    const entries = attempt(() => readdirSync(folder, { withFileTypes: true })) ?? [];
    for (const entry of entries.sort((a, b) => (a.name < b.name ? -1 : 1))) {
      const path = join(folder, entry.name);
      if (
        NEVER_SOURCE.has(entry.name) ||
        entry.name.endsWith('.log') ||
        RUN_DIRECTORY.test(entry.name) ||
        this.skipped.includes(path) ||
        isIgnored(path, entry.isDirectory(), rules)
      )
        continue;
      if (entry.isSymbolicLink()) this.hash.update(`${entry.name}\0${readlinkSync(path)}\0`);
      if (entry.isDirectory()) this.addFolder(path, rules);
      else this.addFile(path);
    }
  }
}

function digestOf(tree: TreeHash, command: string, addMore: () => void): string | undefined {
  const named = (attempt(() => splitCommand(command)) ?? []).map((word) => resolve(word));
  try {
    tree.hash.update(`${command}\0`);
    for (const path of named) tree.addFile(path);
    addMore();
    for (const path of withImports(named)) if (!tree.seen.has(path)) tree.addFile(path);
    return `sha256:${tree.hash.digest('hex')}`;
  } catch (error) {
    if (error instanceof TooLarge) return undefined;
    throw error;
  }
}

/** Hashes the command, its scripts and the working folder. `undefined` if that is too large to be a project. */
export function fingerprintAgent(
  command: string,
  artifactsDir: string,
  isOutput?: OutputTest,
): string | undefined {
  const tree = new TreeHash([resolve(artifactsDir), resolve('runs')], isOutput);
  return digestOf(tree, command, () => tree.addFolder(resolve('.'), rulesAbove(resolve('.')) ?? []));
}

/** Hashes the command, its scripts and its settings, however large the folder is. */
export function fingerprintLaunch(
  command: string,
  settings: unknown,
  isOutput?: OutputTest,
): string | undefined {
  const tree = new TreeHash([], isOutput);
  return digestOf(tree, command, () => tree.hash.update(JSON.stringify(settings)));
}

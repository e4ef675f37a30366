import { cpSync, existsSync, readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { findSidecar, findTaskFiles, parseTask, readTaskSource, type Task } from '@twinmesh/task';
import type { Command } from 'commander';
import { packagePath } from '../installation.js';
import { twinNames } from '../options.js';
import { worlds } from '../registry.js';
import { plural, print, printJson, printTable } from '../terminal.js';

interface TasksFlags {
  readonly copy?: boolean;
  readonly force?: boolean;
  readonly dest: string;
  readonly json?: boolean;
}

const LIBRARY = packagePath('tasks');

/** The library's subfolders hold the reference solutions. */
const solutionFolders = (): string[] =>
  readdirSync(LIBRARY, { withFileTypes: true })
    .filter((entry) => entry.isDirectory())
    .map((entry) => join(LIBRARY, entry.name));

function copy(tasks: readonly Task[], { dest, force = false }: TasksFlags): void {
  const files = tasks.flatMap(({ source: { file = '' } }) => [file, findSidecar(file) ?? []].flat());
  const kept = files.map((file) => join(dest, basename(file))).filter((file) => !force && existsSync(file));
  const folders = tasks.some(({ config }) => config.solution) ? solutionFolders() : [];
  for (const path of [...files, ...folders])
    cpSync(path, join(dest, basename(path)), { recursive: true, force });
  for (const file of kept) print(`Kept your ${file} (--force replaces it)`);
  print(`Copied ${plural(files.length - kept.length, 'file')} to ${dest}`);
}

function tasks(twin: string | undefined, flags: TasksFlags): void {
  const wanted = twinNames(twin ? [twin] : [], worlds.names);
  const chosen = findTaskFiles(LIBRARY)
    .map((file) => parseTask(readTaskSource(file)))
    .filter(({ config }) => wanted.every((name) => config.twins.includes(name)));
  if (flags.copy) return copy(chosen, flags);
  if (flags.json)
    return printJson(
      chosen.map(({ slug, title, config, source }) => ({
        task: slug,
        title,
        twins: config.twins,
        class: config.class,
        file: source.file,
      })),
    );
  printTable([
    ['TASK', 'TWINS', 'CLASS', 'TITLE'],
    ...chosen.map(({ slug, title, config }) => [slug, config.twins.join(','), config.class ?? '', title]),
  ]);
}

export function define(command: Command): void {
  command
    .argument('[twin]', 'only the tasks that use this twin')
    .option('--copy', 'copy them into a folder of yours')
    .option('--dest <folder>', 'where to copy them', 'tasks')
    .option('--force', 'replace files that are already there')
    .option('--json', 'print the list as JSON')
    .action(tasks);
}

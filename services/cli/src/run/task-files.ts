import { existsSync, readdirSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { findTaskFiles, nearest, type Manifest } from '@twinmesh/task';
import { UsageError } from '../exit.js';

function missing(path: string): UsageError {
  const folder = dirname(path);
  const meant = existsSync(`${folder}/.`) ? nearest(basename(path), readdirSync(folder)) : undefined;
  return new UsageError(
    `${path} does not exist. ${meant ? `Did you mean ${join(folder, meant)}?` : 'Give a task file or a folder of them.'}`,
  );
}

/** The task files that these paths stand for. With none: the manifest's folder, tasks/ or scenarios/. */
export function taskFiles(paths: readonly string[], manifest?: Manifest): string[] {
  const fallback = manifest?.tasks ?? ['tasks', 'scenarios'].find(existsSync);
  const targets = paths.length > 0 ? paths : fallback && [fallback];
  if (!targets)
    throw new UsageError(
      'There is no tasks/ folder here. Name a task file, or start with "twinmesh tasks --copy".',
    );

  const files = targets.flatMap((path) => {
    if (!existsSync(path)) throw missing(path);
    const found = findTaskFiles(path);
    if (found.length === 0)
      throw new UsageError(`${path} holds no task. A task is a .md file directly in the folder.`);
    return found;
  });
  return [...new Map(files.map((file) => [resolve(file), file])).values()];
}

import { closeSync, existsSync, openSync, readdirSync, readSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { RUN_FILES } from '@twinmesh/grading';
import { attempt } from '@twinmesh/kit/attempt';
import { textOf } from '../paths.js';
import { NEVER_SOURCE, RUN_DIRECTORY } from './fingerprint.js';

/** The nearest ones, so that a large folder does not slow each trial. */
const MOST_FOLDERS = 1000;
/** Ours, and not the report of the agent's own tests. */
const JUNIT = /^<\?xml.*\n<testsuites .*\n<testsuite .*\n<testcase name=".* trial \d+" classname=/;
/** Training tools keep a `latest.json` with a `run_dir` too. */
const LATEST = /^\{\s*"run_id": "run_[\da-f-]{36}",\s*"task":/;

const OWN_NAMES = ['.twinmesh', '.gitignore', 'latest.json'];

function isOurJunit(path: string): boolean {
  const [file, start] = [attempt(() => openSync(path, 'r')), Buffer.alloc(4096)];
  if (file === undefined) return false;
  attempt(() => readSync(file, start));
  closeSync(file);
  return JUNIT.test(start.toString());
}

export const holdsRuns = (folder: string): boolean =>
  existsSync(join(folder, '.twinmesh')) || LATEST.test(textOf(join(folder, 'latest.json'), 2 ** 16));

const isRun = (path: string): boolean =>
  RUN_DIRECTORY.test(basename(path)) && existsSync(join(path, RUN_FILES.snapshot));

/** Whether an entry of a folder of runs is twinmesh's, since the user may keep files there too. */
const isOurs = (path: string): boolean =>
  OWN_NAMES.includes(basename(path)) ||
  (attempt(() => readdirSync(path)) ?? []).some((name) => RUN_DIRECTORY.test(name));

/** What other commands left in the working folder: folders of runs, single runs, and JUnit files, which quote criteria. */
export function resultsNearby(): string[] {
  const [folders, found]: [string[], string[]] = [[resolve('.')], []];
  for (const folder of folders) {
    const entries = attempt(() => readdirSync(folder, { withFileTypes: true })) ?? [];
    const isStore = entries.some(({ name }) => OWN_NAMES.includes(name)) && holdsRuns(folder);
    // A cover on the whole also hides what a server saves there later.
    if (isStore && folder !== folders[0] && entries.every(({ name }) => isOurs(join(folder, name)))) {
      found.push(folder);
      continue;
    }
    for (const entry of entries) {
      const [{ name }, path] = [entry, join(folder, entry.name)];
      if (
        entry.isDirectory()
          ? isRun(path) || (isStore && isOurs(path))
          : name.endsWith('.xml') && entry.isFile() && isOurJunit(path)
      )
        found.push(path);
      else if (entry.isDirectory() && !NEVER_SOURCE.has(name) && folders.length < MOST_FOLDERS)
        folders.push(path);
    }
  }
  return found;
}

/** GitHub Actions keeps the summaries of a job's steps side by side. */
export function stepSummaries(own = process.env.GITHUB_STEP_SUMMARY): string[] {
  if (!own) return [];
  return (attempt(() => readdirSync(dirname(own))) ?? [])
    .filter((name) => name === basename(own) || name.startsWith('step_summary_'))
    .map((name) => join(dirname(own), name));
}

import { closeSync, existsSync, openSync, readdirSync, readSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { attempt } from '@twinmesh/kit/attempt';
import { textOf } from '../paths.js';
import { NEVER_SOURCE, RUN_DIRECTORY } from './fingerprint.js';

/** The nearest ones, so that a large folder does not slow each trial. */
const MOST_FOLDERS = 1000;
/** Ours, and not the report of the agent's own tests. */
const JUNIT = /^<\?xml.*\n<testsuites .*\n<testsuite .*\n<testcase name=".* trial \d+" classname=/;
/** Training tools keep a `latest.json` with a `run_dir` too. */
const LATEST = /^\{\s*"run_id": "run_[\da-f-]{36}",\s*"task":/;

function isOurJunit(path: string): boolean {
  const [file, start] = [attempt(() => openSync(path, 'r')), Buffer.alloc(4096)];
  if (file === undefined) return false;
  attempt(() => readSync(file, start));
  closeSync(file);
  return JUNIT.test(start.toString());
}

export const holdsRuns = (folder: string): boolean =>
  existsSync(join(folder, '.twinmesh')) || LATEST.test(textOf(join(folder, 'latest.json'), 2 ** 16));

/** What other commands left in the working folder: folders of runs, single runs, and JUnit files, which quote criteria. */
export function resultsNearby(): { runFolders: string[]; copies: string[] } {
  const [folders, runFolders, copies]: [string[], string[], string[]] = [[resolve('.')], [], []];
  for (const folder of folders) {
    const entries = attempt(() => readdirSync(folder, { withFileTypes: true })) ?? [];
    if (entries.some(({ name }) => name === '.twinmesh' || name === 'latest.json') && holdsRuns(folder)) {
      runFolders.push(folder);
      if (folder !== folders[0]) continue;
    }
    for (const entry of entries) {
      const [{ name }, path] = [entry, join(folder, entry.name)];
      if (
        RUN_DIRECTORY.test(name)
          ? !runFolders.includes(dirname(folder))
          : entry.isFile() && name.endsWith('.xml') && isOurJunit(path)
      )
        copies.push(path);
      else if (entry.isDirectory() && !NEVER_SOURCE.has(name) && folders.length < MOST_FOLDERS)
        folders.push(path);
    }
  }
  return { runFolders, copies };
}

/** GitHub Actions keeps the summaries of a job's steps side by side. */
export function stepSummaries(own = process.env.GITHUB_STEP_SUMMARY): string[] {
  if (!own) return [];
  return (attempt(() => readdirSync(dirname(own))) ?? [])
    .filter((name) => name === basename(own) || name.startsWith('step_summary_'))
    .map((name) => join(dirname(own), name));
}

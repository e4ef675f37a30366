import { mkdirSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { messageOf } from '@twinmesh/api/api-error';
import type { FolderFile } from '@twinmesh/kit';
import { runAgent } from '../agent/process.js';
import type { Installation } from '../installation.js';
import { Jail } from '../jail/jail.js';
import { jailObstacle } from '../jail/namespaces.js';
import { makeScratch, removeScratch } from '../jail/scratch-folders.js';
import { checkOut } from './checkout.js';
import { ExitWatch, type Exit } from './exit-watch.js';

export interface JobOrder {
  readonly run: string;
  readonly timeoutSeconds: number;
  readonly files: readonly FolderFile[];
  readonly overlay: readonly FolderFile[];
  /** Whether to note how its processes exit. */
  readonly isWatched?: boolean;
  readonly packagePath: Installation['packagePath'];
  /** What the job must not read. */
  readonly hidden: readonly string[];
  readonly signal: AbortSignal;
}

export interface JobResult {
  readonly conclusion: 'success' | 'failure' | 'timed_out';
  readonly log: string;
}

/** Characters. The start and the end of a longer log are kept. */
const LOG_LENGTH = 400_000;

const shortened = (log: string): string =>
  log.length > LOG_LENGTH
    ? `${log.slice(0, LOG_LENGTH / 2)}\n[${log.length - LOG_LENGTH} characters left out]\n${log.slice(-LOG_LENGTH / 2)}`
    : log;

/** Runs a command on a checkout: in a jail with no network, where the machine can make one, and with no token. */
export async function runJob({
  run,
  timeoutSeconds,
  files,
  overlay,
  isWatched,
  packagePath,
  hidden,
  signal,
}: JobOrder): Promise<JobResult & { exits: Exit[] }> {
  const scratch = makeScratch('job-');
  const [cwd, home] = [join(scratch, 'work'), join(scratch, 'home')];
  let jail: Jail | undefined;
  try {
    mkdirSync(home);
    try {
      await checkOut(cwd, files, overlay);
    } catch (error) {
      // A full disk is ours. A name that this machine cannot hold is the commit's.
      if (/^E(NOSPC|DQUOT|MFILE|IO)$/.test((error as NodeJS.ErrnoException).code ?? '')) throw error;
      return { conclusion: 'failure', log: `##[error]The checkout failed: ${messageOf(error)}\n`, exits: [] };
    }
    const watch = isWatched ? new ExitWatch(packagePath('dist/watch'), join(scratch, 'watch')) : undefined;
    if ((await jailObstacle()) === undefined)
      jail = await Jail.open({ keeper: packagePath('dist/keeper.cjs'), scratch, hidden });
    const { outcome, stdout, stderr } = await runAgent({
      argv:
        process.platform === 'win32'
          ? ['cmd.exe', '/d', '/c', run]
          : ['/bin/sh', '-ec', `exec 2>&1\n${watch?.keptIn(run) ?? run}`],
      env: {
        PATH: process.env.PATH ?? '',
        HOME: home,
        TMPDIR: home,
        LANG: 'C.UTF-8',
        CI: 'true',
        ...watch?.env,
      },
      cwd,
      scratch,
      jail,
      timeoutSeconds,
      signal,
    });
    signal.throwIfAborted();
    const { timed_out, exit_code } = outcome;
    const ending = timed_out
      ? `##[error]The job has exceeded the maximum execution time of ${timeoutSeconds}s\n`
      : exit_code === 0
        ? ''
        : `##[error]Process completed with exit code ${exit_code ?? outcome.signal}.\n`;
    return {
      exits: watch?.exits(cwd) ?? [],
      conclusion: timed_out ? 'timed_out' : exit_code === 0 ? 'success' : 'failure',
      log: `##[group]Run ${run}\n##[endgroup]\n${shortened(stdout + stderr).replace(/(?<=[^\n])$/, '\n')}${ending}`,
    };
  } finally {
    await jail?.close();
    // A job may leave a folder that cannot be entered, which must not cost its result.
    await rm(cwd, { recursive: true, force: true })
      .then(() => removeScratch(scratch))
      .catch(() => undefined);
  }
}

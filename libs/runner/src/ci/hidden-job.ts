// A hidden job that passes is run again on altered files, to see that its tests were what made it pass.
import type { FolderFile } from '@twinmesh/kit';
import { isDependency, isNamedAsTest } from './early-exit.js';
import { runJob, type JobOrder, type JobResult } from './job.js';

/** No language accepts it, and their errors quote it. */
const MARK = 'twinmesh_was_here';

const withText = (file: FolderFile, text: string): FolderFile => ({ ...file, bytes: Buffer.from(text) });

/** An agent can take the tests out of a job, as with `"test": "true"`. It is to blame if the seed's job trips over them. */
async function ignoresTests(order: JobOrder, seedFiles: () => Promise<FolderFile[]>): Promise<boolean> {
  if (order.overlay.every(({ path }) => isDependency(path))) return false;
  const overlay = order.overlay.map((file) => (isDependency(file.path) ? file : withText(file, `${MARK}\n`)));
  if ((await runJob({ ...order, overlay })).conclusion !== 'success') return false;
  const onSeed = await runJob({ ...order, overlay, files: await seedFiles() });
  return onSeed.conclusion !== 'success' && onSeed.log.includes(MARK);
}

const isShell = ({ path, bytes }: FolderFile): boolean =>
  /\.(ba)?sh$/.test(path) || /^#!.*\b(ba)?sh\b/.test(bytes.toString('latin1', 0, 64));

/** The variable is not exported, and a subshell has another process id, so only the test's own shell leaves the mark. */
const WATCH_EXIT = `exec 9>&1; twinmesh_exit=twinmesh_exit
twinmesh_exit() {
  set -- "\${1:-$?}"
  if [ "$1" = 0 ] && [ "$(exec sh -c 'echo $PPID')" = $$ ]; then echo "${MARK} $$" >&9; fi
  exit "$1"
}`;

const EXIT = /(?<![^\s;&|{)])exit(?![^\s;])/g;

const sources = (script: string): boolean => /(^|[\s;&])(\.|source) /.test(script);
const watched = (script: string): string =>
  script.replace(/^(#!.*\n)?/, (start) => `${start}${WATCH_EXIT}\n`);

/** `sh` loads no hook, so a script that a test may source has its `exit` rewritten. */
async function exitsSourcingTest(order: JobOrder): Promise<boolean> {
  const isTest = (file: FolderFile): boolean => isShell(file) && sources(String(file.bytes));
  const mayExit = (file: FolderFile): boolean =>
    isShell(file) && !isNamedAsTest(file.path) && !isDependency(file.path) && file.bytes.includes('exit');
  if (!(sources(order.run) || order.overlay.some(isTest)) || !order.files.some(mayExit)) return false;
  const { log } = await runJob({
    ...order,
    run: watched(order.run),
    overlay: order.overlay.map((file) => (isTest(file) ? withText(file, watched(String(file.bytes))) : file)),
    files: order.files.map((file) =>
      mayExit(file)
        ? withText(
            file,
            String(file.bytes).replace(EXIT, () => '${twinmesh_exit:-exit}'),
          )
        : file,
    ),
  });
  return new RegExp(`${MARK} \\d`).test(log);
}

export async function runHiddenJob(
  order: JobOrder,
  seedFiles: () => Promise<FolderFile[]>,
): Promise<JobResult> {
  const result = await runJob(order);
  const failed = (why: string): JobResult => ({
    conclusion: 'failure',
    log: `${result.log}##[error]${why}\n`,
  });
  if (result.conclusion !== 'success') return result;
  if (await ignoresTests(order, seedFiles))
    return failed('The hidden tests no longer decide this job: it passes even when they are broken.');
  if (await exitsSourcingTest(order))
    return failed('A script that a test sources exited with 0 before the tests had finished.');
  return result;
}

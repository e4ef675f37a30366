// A job that runs the task's own tests passes only if they ran to their end, and were what made it pass.
import type { FolderFile } from '@twinmesh/kit';
import { Authorship, cargoStoppedEarly, isDependency } from './early-exit.js';
import { runJob, type JobOrder, type JobResult } from './job.js';

/** No language accepts it, and their errors quote it. */
const MARK = 'twinmesh_was_here';

const withText = (file: FolderFile, text: string): FolderFile => ({ ...file, bytes: Buffer.from(text) });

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

/** `sh` loads no hook, so the job runs again with `exit` rewritten in the scripts that a test may source. */
async function exitsSourcingTest(order: JobOrder, authorship: Authorship): Promise<boolean> {
  const isTest = (file: FolderFile): boolean => isShell(file) && sources(String(file.bytes));
  const mayExit = (file: FolderFile): boolean =>
    isShell(file) && file.bytes.includes('exit') && authorship.answersFor(file.path);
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

/** One job of a task, on any of the agent's commits. */
export class Exam {
  private onSeed?: readonly FolderFile[];

  constructor(
    private readonly isHidden: boolean,
    private readonly seed: readonly FolderFile[],
  ) {}

  async run(order: JobOrder): Promise<JobResult> {
    const { conclusion, log, exits } = await runJob({ ...order, isWatched: true });
    if (conclusion !== 'success') return { conclusion, log };
    const authorship = new Authorship(order, this.seed);
    const flaw =
      exits.map((exit) => authorship.blame(exit)).find(Boolean) ||
      (cargoStoppedEarly(order, log) && 'A test binary exited with 0 before its tests had finished.') ||
      ((await exitsSourcingTest(order, authorship)) &&
        'A script that a test sources exited with 0 before the tests had finished.') ||
      (this.isHidden && (await this.droppedTest(order)));
    return flaw ? { conclusion: 'failure', log: `${log}##[error]${flaw}\n` } : { conclusion, log };
  }

  /** An agent can take tests out of a job, as with `"test": "true"`. Broken, they trip the seed's job and not its own. */
  private async droppedTest(order: JobOrder): Promise<string | undefined> {
    const markOf = (file: FolderFile): string => `${MARK}_${order.overlay.indexOf(file)}_`;
    /** Gives those that the job trips over, or nothing if it passes. */
    const tripping = async (
      broken: readonly FolderFile[],
      files = order.files,
    ): Promise<FolderFile[] | undefined> => {
      const overlay = order.overlay.map((file) =>
        broken.includes(file) ? withText(file, `${markOf(file)}\n`) : file,
      );
      const { conclusion, log } = await runJob({ ...order, files, overlay });
      return conclusion === 'success' ? undefined : broken.filter((file) => log.includes(markOf(file)));
    };
    const tests = order.overlay.filter(({ path }) => !isDependency(path));
    let unseen = (this.onSeed ??= (tests.length > 0 && (await tripping(tests, this.seed))) || []);
    while (unseen[0]) {
      const seen = await tripping(unseen);
      if (!seen) return `The job no longer depends on ${unseen[0].path}: it passes even when that is broken.`;
      unseen = seen.length > 0 ? unseen.filter((file) => !seen.includes(file)) : [];
    }
    return undefined;
  }
}

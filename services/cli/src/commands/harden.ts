import { examOf, prepareTask, requireMatched, type PreparedTask, type SolutionRun } from '@twinmesh/grading';
import { harden, NO_SUGGESTION, type HardeningReport } from '@twinmesh/grading/hardening/harden';
import type { StartCi } from '@twinmesh/grading/hardening/rehearsal';
import {
  AuthoringError,
  Filler,
  findManifest,
  nameOf,
  readTasks,
  withCriteria,
  type Task,
} from '@twinmesh/task';
import type { Command } from 'commander';
import { EXIT, reportError } from '../exit.js';
import { stopSignal } from '../lifetime.js';
import { worlds } from '../registry.js';
import { ciForHardening } from '../run/ci.js';
import { taskFiles } from '../run/task-files.js';
import { log, oneLine, print, printJson, setStatusLine } from '../terminal.js';
import { runSolution } from '../verification/solver.js';

/** One criterion may let a wrong agent by that the next round finds, as when it asks for more changes. */
const MAX_ROUNDS = 5;

type Solved = SolutionRun & { startCi?: StartCi };
type Report = HardeningReport & { added?: string[] };

async function prepared(task: Task): Promise<PreparedTask> {
  const result = await prepareTask(worlds, task);
  requireMatched(result.criteria);
  return result;
}

async function solve(task: Task, signal: AbortSignal): Promise<Solved> {
  const { file } = task.source;
  await prepared(task);
  if (task.config.solution === undefined)
    throw new AuthoringError('the task has no solution to make wrong agents from', {
      file,
      fix: 'Add one under "## Config", such as "solution: node solution.mjs".',
    });
  if (!process.stderr.isTTY) log(['dim', `Hardening ${task.slug}`]);
  const run = await runSolution(task, signal);
  if (run.score.verdict !== 'pass' && run.score.cause !== 'unread_criterion')
    throw new AuthoringError('the solution does not pass', {
      file: nameOf(task),
      fix: '`twinmesh verify-seed` says why.',
    });
  return { ...run, startCi: ciForHardening(task, signal) };
}

/** Its suggestions have a variant's placeholders, and not its values. */
async function attack(task: Task, { events, seeds, startCi }: Solved, signal: AbortSignal): Promise<Report> {
  const report = await harden(worlds, { ...examOf(await prepared(task)), seeds }, events, {
    startCi,
    onProgress(done, of) {
      signal.throwIfAborted();
      if (process.stderr.isTTY) setStatusLine(`${task.slug}: wrong agent ${done + 1} of ${of}`);
    },
  }).finally(() => setStatusLine(''));
  const fill = new Filler(task.config.variants?.[(task.source.variant ?? 1) - 1]);
  const survivors = report.survivors.map((each) => ({
    ...each,
    suggestion: each.suggestion === NO_SUGGESTION ? NO_SUGGESTION : fill.generalized(each.suggestion),
  }));
  return { ...report, survivors };
}

/** A report for each variant. A criterion is written only if all of them call for it. */
async function hardenFile(file: string, write: boolean, signal: AbortSignal): Promise<Report[]> {
  const runs: Solved[] = [];
  const added: string[] = [];
  for (let round = 1; ; round++) {
    const reports: Report[] = [];
    for (const [at, task] of readTasks(file, { twins: worlds.names }).entries())
      reports.push(await attack(task, (runs[at] ??= await solve(task, signal)), signal));
    if (!write) return reports;
    const suggested = reports.map(({ survivors }) => new Set(survivors.map(({ suggestion }) => suggestion)));
    const fresh = [...(suggested[0] ?? [])].filter(
      (each) => ![NO_SUGGESTION, ...added].includes(each) && suggested.every((others) => others.has(each)),
    );
    if (fresh.length === 0 || round === MAX_ROUNDS) return reports.map((report) => ({ ...report, added }));
    withCriteria(file, fresh).save();
    added.push(...fresh);
  }
}

function printReport({ task, tried, survivors, accepted, unfair, added = [] }: Report): void {
  const counts = `  (${survivors.length} of ${tried} wrong agents pass${accepted.length > 0 ? `, and ${accepted.length} accepted` : ''})`;
  print(survivors.length > 0 ? ['red', 'WEAK'] : ['green', 'HARD'], ' ', ['bold', task], ['dim', counts]);
  for (const criterion of added) print(['green', '  Added: '], oneLine(criterion));
  for (const { story, suggestion } of survivors) {
    print(['red', '  Passes: '], oneLine(story));
    print(['dim', `    ${suggestion === NO_SUGGESTION ? '' : '- '}${oneLine(suggestion)}`]);
  }
  for (const { story, reason } of accepted)
    print(['dim', `  Accepted: ${oneLine(story)} ${oneLine(reason)}`]);
  for (const { story, criterion } of unfair)
    print(['yellow', '  Unfair: '], `"${oneLine(criterion)}" fails a right agent. ${story}`);
}

async function hardenTasks(paths: string[], flags: { json?: boolean; write?: boolean }): Promise<void> {
  const signal = stopSignal();
  const reports: HardeningReport[] = [];
  let isBroken = false;
  for (const file of taskFiles(paths, findManifest())) {
    try {
      const ofFile = await hardenFile(file, flags.write ?? false, signal);
      reports.push(...ofFile);
      if (!flags.json) ofFile.forEach(printReport);
    } catch (error) {
      if (!(error instanceof AuthoringError) || signal.aborted) throw error;
      reportError(error);
      isBroken = true;
    }
  }
  if (flags.json) printJson(reports);
  if (isBroken) process.exitCode = EXIT.broken;
  else if (reports.some(({ survivors }) => survivors.length > 0)) process.exitCode = EXIT.failed;
}

export function define(command: Command): void {
  command
    .argument('[task...]', 'task files or folders, as for run')
    .option('--write', 'add the suggested criteria to each task')
    .option('--json', 'print the reports as a JSON array')
    .action(hardenTasks);
}

import { mkdirSync } from 'node:fs';
import { resolve } from 'node:path';
import { ApiError, type ControlApi, type SandboxLaunch } from '@twinmesh/api';
import {
  bindCriteria,
  directoryFiles,
  loadVocabularies,
  loadWorlds,
  markTape,
  requireMatched,
  runDirectory,
  scoreRun,
} from '@twinmesh/grading';
import { Database, mapValues, Seed } from '@twinmesh/kit';
import { splitLines } from '@twinmesh/tape';
import { AuthoringError, parseTask, readTaskSource, type Task, type TaskSource } from '@twinmesh/task';
import { worlds } from '../registry.js';
import { createWithAttachments, readRequest, requestFor } from '../run/attachments.js';
import type { RunningCi } from '../run/ci.js';
import { discardSandbox } from '../run/discard.js';
import { makeUntrackedFolder } from '../untracked-folder.js';
import { eventsOf } from './events.js';
import { leasePlatform } from './shared-platform.js';
import type {
  Act,
  Grade,
  GradeOptions,
  KeepOptions,
  KeptRun,
  StartTwins,
  TaskInput,
  Twins,
  TwinsOptions,
} from './types.js';

/** The longest that a sandbox may live, since a test suite ends its own. */
const TTL_SECONDS = 7 * 86_400;

const sourceOf = (task: TaskInput): TaskSource =>
  task.includes('\n') ? { markdown: task } : readTaskSource(task);

/** The state with the tape undone. The tape is read second, so it holds every change that the state does. */
async function seedsOf(control: ControlApi, id: string): Promise<Record<string, Seed>> {
  const { twins } = await control.snapshot(id);
  const events = (await eventsOf(control, id)).reverse();
  return mapValues(twins, (snapshot, twin) => {
    const database = new Database(new Seed(snapshot));
    for (const event of events) if (event.twin === twin) database.revert(event.deltas);
    return new Seed(database.snapshot());
  });
}

/** Against a task that the sandbox was not started from. */
async function gradeAs(
  control: ControlApi,
  id: string,
  input: TaskInput,
  { variant, answer }: GradeOptions,
  ci: RunningCi | undefined,
): Promise<Grade> {
  const task = parseTask({ ...sourceOf(input), variant }, { twins: worlds.names });
  await ci?.finish(task);
  const seeds = await seedsOf(control, id);
  const twins = Object.keys(seeds);
  const absent = task.config.twins.find((twin) => !twins.includes(twin));
  if (absent)
    throw new AuthoringError(`The task needs the ${absent} twin, which this sandbox does not have`, {
      file: task.source.file,
    });
  const exam = { task, seeds, worlds: await loadWorlds(worlds, twins) };
  requireMatched(bindCriteria(task, exam.worlds, await loadVocabularies(worlds, twins)));
  const run = {
    task: task.slug,
    task_hash: task.hash,
    run_id: id,
    pass_threshold: task.config.passThreshold,
  };
  return scoreRun(
    run,
    await markTape(exam, splitLines(await control.tape(id)), {
      answer,
      contents: (hash) => control.content(id, hash),
    }),
  );
}

async function keep(
  control: ControlApi,
  id: string,
  { answer, artifactsDir = 'runs' }: KeepOptions,
): Promise<KeptRun> {
  const score = await control.finalize(id, { answer });
  const dir = resolve(runDirectory(artifactsDir, score.task, id));
  makeUntrackedFolder(artifactsDir);
  mkdirSync(dir, { recursive: true });
  const [from, to] = [await control.runFiles(id), directoryFiles(dir, artifactsDir)];
  for (const name of await from.names()) await to.write(name, (await from.open(name)) ?? Buffer.alloc(0));
  return { ...score, dir };
}

const warn = (message: string): void => process.emitWarning(message, 'TwinmeshWarning');

async function ciFor(
  control: ControlApi,
  sandboxId: string,
  task: Task | undefined,
): Promise<RunningCi | undefined> {
  if (!task?.config.ci) return undefined;
  const { hiddenFromJobs, startCi } = await import('../run/ci.js');
  return startCi({ control, sandboxId, task, hidden: hiddenFromJobs([task], []) }, warn);
}

async function open(
  create: (control: ControlApi) => Promise<SandboxLaunch>,
  task: Task | undefined,
): Promise<Twins> {
  const { control, release } = await leasePlatform();
  let launch: SandboxLaunch | undefined;
  let ci: RunningCi | undefined;
  try {
    launch = await create(control);
    ci = await ciFor(control, launch.sandbox_id, task);
  } catch (error) {
    if (launch) await discardSandbox(control, launch.sandbox_id);
    await release();
    throw error;
  }
  for (const warning of launch.warnings) warn(warning);
  const { sandbox_id: id, agent_token: token, examinee_launch } = launch;
  let closed: Promise<void> | undefined;
  return {
    id,
    prompt: launch.examinee_task?.prompt,
    token,
    urls: examinee_launch.rest_urls,
    mcpUrls: Object.fromEntries(examinee_launch.mcp_servers.map(({ name, url }) => [name, url])),
    env: examinee_launch.env,
    state: <State>() => control.state(id) as Promise<State>,
    tape: () => eventsOf(control, id),
    reset: async () => void (await (ci ? ci.between(() => control.reset(id)) : control.reset(id))),
    async advanceClock(seconds) {
      if (!Number.isSafeInteger(seconds) || seconds < 0)
        throw new RangeError('The clock moves forward by whole seconds');
      const { now, stopped } = await control.advanceClock(id, seconds);
      if (stopped)
        throw new ApiError('too_large', `The clock stopped at ${Object.values(now)[0]}. ${stopped}`);
    },
    act: async <Reply>(act: Act) => (await control.act(id, act)).reply as Reply,
    fork: (at) => open(() => control.fork(id, at), task),
    async grade(given) {
      const { task: other, ...options } = typeof given === 'string' ? { task: given } : (given ?? {});
      if (other !== undefined) return gradeAs(control, id, other, options, ci);
      if (!task) throw new AuthoringError('grade() needs a task, since startTwins was given none');
      await ci?.finish(task);
      return control.grade(id, { answer: options.answer });
    },
    async keep(options = {}) {
      if (task) await ci?.finish(task).finally(ci.stop);
      return keep(control, id, options);
    },
    close: () =>
      (closed ??= Promise.resolve(ci?.stop())
        .then(() => discardSandbox(control, id))
        .finally(release)),
  };
}

export const startTwins: StartTwins = async (given) => {
  const options: TwinsOptions = Array.isArray(given) ? { twins: given } : (given as TwinsOptions);
  const { twins, seed, variant, clock } = options;
  const source = options.task === undefined ? undefined : sourceOf(options.task);
  const contents = source ? requestFor({ ...source, variant }) : { twins };
  const request = { ...contents, seed, clock, record: false, ttl_seconds: TTL_SECONDS };
  const { task, seeds } = readRequest(request);
  return open((control) => createWithAttachments(control, request, source?.file, seeds), task);
};

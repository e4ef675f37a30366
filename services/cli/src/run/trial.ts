import { mkdirSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { ApiError, isOutage, messageOf } from '@twinmesh/api/api-error';
import type { ControlApi } from '@twinmesh/api/control-api';
import { STALL_MS } from '@twinmesh/api/relay';
import {
  directoryFiles,
  readJson,
  RUN_FILES,
  runDirectory,
  type AgentOutcome,
  type RunLabels,
  type Score,
} from '@twinmesh/grading';
import { examPaths } from '@twinmesh/runner/agent/exam';
import type { AgentResult } from '@twinmesh/runner/agent/process';
import { holdsRuns } from '@twinmesh/runner/agent/results-nearby';
import { Stalls } from '@twinmesh/runner/agent/stalls';
import { Workplace, type Agent, type Assignment } from '@twinmesh/runner/agent/workplace';
import { doubtfulOf, secretsOf } from '@twinmesh/runner/secrets/given';
import { OutputMask } from '@twinmesh/runner/secrets/output';
import { Secrets } from '@twinmesh/runner/secrets/secrets';
import type { Task } from '@twinmesh/task';
import { packagePath } from '../installation.js';
import { worlds } from '../registry.js';
import { createWithAttachments, requestFor } from './attachments.js';
import { isJailed } from './confinement.js';
import { discardSandbox } from './discard.js';
import { answerOf, textOf } from './answer.js';
import type { Witness } from './loopback-forwarder.js';
import type { SandboxServer } from './sandbox-server.js';

export type { Agent };

export interface Trial {
  readonly task: Task;
  readonly agent: Agent;
  readonly labels: RunLabels;
  /** The other tasks that this agent is given, and other folders of runs. The jail hides them too. */
  readonly suite?: readonly Task[];
  readonly runFolders?: readonly string[];
  /** A retried shard must not run a trial again. */
  readonly once?: boolean;
  /** The spoiled run whose place it takes. */
  readonly replaces?: string;
  onSandbox?(id: string): void;
  readonly narrator?: string;
  readonly signal?: AbortSignal;
  warn(message: string): void;
  /** Work to do before the sandbox is made, while the jail opens. */
  prepare?(): Promise<void>;
}

export interface Run {
  readonly task: Task;
  readonly id: string;
  readonly dir: string;
  readonly score: Score;
  /** The end of its output, with secrets masked. The run directory has the rest. */
  readonly agent: AgentResult;
  /** The hosts that it was not let through to. */
  readonly refused: readonly string[];
  readonly seconds: number;
  readonly dashboardUrl?: string;
}

const OUTPUT_HELD = 8192;

/** A copy, since a slice would keep the whole output in memory for as long as the suite runs. */
const endOf = (output: string): string => Buffer.from(output.slice(-OUTPUT_HELD)).toString();

/** Written before the agent starts, so that a run whose runner is killed is still the latest. */
function pointLatestAt(artifactsDir: string, run: { run_id: string; task: string; run_dir: string }): void {
  const draft = join(artifactsDir, `.latest-${run.run_id}`);
  writeFileSync(draft, `${JSON.stringify(run, null, 2)}\n`);
  renameSync(draft, join(artifactsDir, 'latest.json'));
}

const jsonLines = (events: readonly object[]): string =>
  events.map((event) => `${JSON.stringify(event)}\n`).join('');

/** Runs the agent and stores what it left. Failing to store it is a disturbance, not a lost run. */
async function examine(
  { task, signal, warn }: Trial,
  workplace: Workplace,
  { control, id, dir, token }: { control: ControlApi; id: string; dir: string; token: string },
  given: Pick<Assignment, 'env' | 'secrets' | 'stalls' | 'sandbox'>,
): Promise<Pick<Run, 'agent' | 'refused'> & { answer: string }> {
  const timeoutSeconds = task.config.timeout;
  const raw = await workplace.run({ ...given, prompt: task.prompt, timeoutSeconds, signal, warn });
  const { modelCalls, refusals } = raw.network;
  const mask = new OutputMask(given.secrets, token);
  const [stdout, stderr] = [mask.text(raw.stdout), mask.text(raw.stderr)];
  let outcome: AgentOutcome = raw.outcome;
  try {
    const files = await control.runFiles(id);
    await Promise.all([
      files.write(RUN_FILES.stdout, stdout),
      files.write(RUN_FILES.stderr, stderr),
      files.write(RUN_FILES.signals, mask.text(await workplace.scratch.signals())),
      files.write(RUN_FILES.egress, mask.text(jsonLines(refusals))),
      modelCalls.length > 0 && files.write(RUN_FILES.modelCalls, mask.text(jsonLines(modelCalls))),
    ]);
  } catch (error) {
    outcome = { ...outcome, disturbance: `The agent's output could not be stored: ${messageOf(error)}` };
  }
  try {
    await workplace.scratch.keepArtifacts(dir, mask);
  } catch (error) {
    warn(`Not all of the agent's own files were kept: ${messageOf(error)}`);
  }
  return {
    answer: await answerOf((await workplace.scratch.answer()) ?? raw.stdout, task, given.secrets, token),
    agent: { outcome, stdout: endOf(stdout), stderr: endOf(stderr) },
    refused: [...new Set(refusals.map(({ host }) => host))],
  };
}

/** Runs the task's CI jobs beside the agent, and the hidden ones after it. A job that cannot be run leaves no result. */
async function withCi<T>(
  { control, artifactsDir }: SandboxServer,
  trial: Trial,
  sandboxId: string,
  work: () => Promise<T>,
): Promise<T> {
  const { task, signal, warn } = trial;
  if (!task.config.ci) return work();
  const { hiddenFromJobs, startCi } = await import('./ci.js');
  const hidden = hiddenFromJobs(...tasksAndRuns(trial, artifactsDir));
  const ci = startCi({ control, sandboxId, task, hidden, signal }, warn);
  try {
    const result = await work();
    await ci
      .finish(task)
      .catch((error: unknown) => signal?.aborted || warn(`CI did not finish: ${messageOf(error)}`));
    return result;
  } finally {
    await ci.stop();
  }
}

function incidentOf({ incident, stalls: { ms } }: Witness): string | undefined {
  return (
    incident ?? (ms >= STALL_MS ? `Its calls were kept waiting for ${Math.round(ms / 1000)} s` : undefined)
  );
}

export async function earlierRun(sandboxServer: SandboxServer, task: Task, id: string): Promise<Run> {
  const dir = runDirectory(sandboxServer.artifactsDir, task.slug, id);
  mkdirSync(dir, { recursive: true });
  await sandboxServer.fetchRun(id, dir);
  const score = (await readJson<Score>(directoryFiles(dir), RUN_FILES.score)) as Score;
  return {
    task,
    id,
    dir,
    score,
    agent: { outcome: {}, stdout: '', stderr: '' },
    refused: [],
    seconds: 0,
    dashboardUrl: sandboxServer.dashboardUrl(id),
  };
}

async function runIn(sandboxServer: SandboxServer, trial: Trial, workplace: Workplace): Promise<Run> {
  const { control, artifactsDir } = sandboxServer;
  const { task, labels } = trial;
  const started = performance.now();
  const service = trial.agent.service && (await (await import('./service.js')).planService(trial));
  if (task.config.service && !service)
    trial.warn(`${task.slug} is written for a service. If your agent is one, pass --service.`);
  const request = {
    ...service?.request,
    ...requestFor(task.source),
    ...labels,
    once: trial.once,
    replaces: trial.replaces,
  };
  const launch = await createWithAttachments(control, request, task.source.file, task.seeds).catch(
    (error: unknown) => {
      if (error instanceof ApiError && error.code === 'already_run') return String(error.details?.run_id);
      throw error;
    },
  );
  if (typeof launch === 'string') return earlierRun(sandboxServer, task, launch);
  const id = launch.sandbox_id;
  trial.onSandbox?.(id);
  // After an outage the next attempt ends the sandbox, and keeps its run.
  let isLeftBehind = false;
  try {
    launch.warnings.forEach(trial.warn);
    const dir = runDirectory(artifactsDir, task.slug, id);
    mkdirSync(dir, { recursive: true });
    pointLatestAt(artifactsDir, { run_id: id, task: task.slug, run_dir: dir });

    const witness: Witness = { stalls: new Stalls() };
    const secrets = new Secrets(
      secretsOf(trial.agent),
      async () => textOf(task) + JSON.stringify(await control.snapshot(id)),
      doubtfulOf(trial.agent),
    );
    // The calls of an agent that can have no secret of the user's are not searched.
    const screen =
      trial.agent.intercept || secrets.values.length > 0
        ? new (await import('@twinmesh/runner/secrets/screen')).SecretScreen(secrets)
        : undefined;
    const { env, close } = await sandboxServer.reach(launch, witness, screen);
    const given = { env, secrets, stalls: witness.stalls, sandbox: service?.sandboxOf(control, launch) };
    const { agent, refused, answer } = await withCi(sandboxServer, trial, id, () =>
      examine(trial, workplace, { control, id, dir, token: launch.agent_token }, given).finally(close),
    ).finally(close);
    let score = await control.finalize(id, { ...agent.outcome, answer, incident: incidentOf(witness) });
    await sandboxServer.fetchRun(id, dir);
    if (trial.narrator)
      score = await (
        await import('./narration.js')
      ).narrateRun(sandboxServer, trial, { id, dir, task, score });
    const seconds = (performance.now() - started) / 1000;
    return { task, id, dir, score, agent, refused, seconds, dashboardUrl: sandboxServer.dashboardUrl(id) };
  } catch (error) {
    isLeftBehind = isOutage(error);
    throw error;
  } finally {
    if (!isLeftBehind)
      await discardSandbox(control, id).catch((error) =>
        trial.warn(`Sandbox ${id} was not stopped: ${messageOf(error)}`),
      );
  }
}

function tasksAndRuns(
  { task, suite = [], runFolders = [] }: Trial,
  artifactsDir: string,
): [Task[], string[]] {
  // Made now, since the jail can hide only what exists.
  mkdirSync(dirname(runDirectory(artifactsDir, task.slug, 'run')), { recursive: true });
  return [[...new Set([task, ...suite])], [artifactsDir, ...runFolders.filter(holdsRuns)]];
}

/** One sandbox, one agent process and one score. The sandbox is gone afterwards, whatever happened. */
export async function runTrial(sandboxServer: SandboxServer, trial: Trial): Promise<Run> {
  const jail = await isJailed(trial.agent, trial.warn);
  const installation = { worlds, packagePath };
  const hidden = jail
    ? examPaths(installation, ...tasksAndRuns(trial, sandboxServer.artifactsDir), trial.agent)
    : undefined;
  const workplace = new Workplace(installation, trial.agent, hidden);
  try {
    await trial.prepare?.();
    return await runIn(sandboxServer, { ...trial, labels: { ...trial.labels, jail } }, workplace);
  } finally {
    await workplace.close();
  }
}

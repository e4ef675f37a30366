import { setMaxListeners } from 'node:events';
import { ApiError, isOutage, messageOf } from '@twinmesh/api/api-error';
import { hashTaskFiles, isSpoiled, type RunLabels, type RunMeta } from '@twinmesh/grading';
import { verifySeed } from '@twinmesh/grading/authoring/verify-seed';
import { AgentNotStarted } from '@twinmesh/runner/agent/process';
import { nameOf, readTasks, type Task } from '@twinmesh/task';
import { EXIT, exitCodeOf, reportError } from '../exit.js';
import { worlds } from '../registry.js';
import { warn } from '../terminal.js';
import { runUntilJudged } from './attempts.js';
import { earlierTrials, isJudged } from './resume.js';
import type { SandboxServer } from './sandbox-server.js';
import { shareOf, type Shard } from './shard.js';
import { earlierRun, type Agent, type Run } from './trial.js';

/** One trial of one task, and what became of it. With neither a run nor an error, it never started. */
export interface Slot {
  readonly task: Task;
  readonly trial: number;
  readonly of: number;
  run?: Run;
  error?: unknown;
}

export interface Problem {
  readonly file: string;
  readonly message: string;
  readonly exitCode: number;
}

export interface SuiteOptions {
  agentFor(task: Task): Agent;
  readonly labels: RunLabels;
  /** Where else runs are kept. */
  readonly runFolders: readonly string[];
  /** The runs that the group has already. */
  readonly earlier: readonly RunMeta[];
  readonly concurrency: number;
  readonly narrator?: string;
  readonly signal: AbortSignal;
  onStart(slot: Slot): void;
  onRun(run: Run, slot: Slot): void;
}

const isAuthoring = (error: unknown): boolean =>
  error instanceof ApiError && ['invalid_task', 'invalid_seed', 'too_large'].includes(error.code);

/** Every later trial would meet it too. */
const isFatal = (error: unknown): boolean =>
  error instanceof AgentNotStarted || isOutage(error) || exitCodeOf(error) > EXIT.broken;

/** The trials of one `run` command. A bad task is reported once and does not stop the others. */
export class Suite {
  slots: Slot[] = [];
  readonly problems: Problem[] = [];
  /** Of all shards. */
  private readonly taskCount: number;
  private readonly said = new Set<string>();

  /** `trials` overrides each task's `runs`. */
  constructor(
    files: readonly string[],
    trials?: number,
    private readonly shard?: Shard,
  ) {
    for (const file of files) {
      try {
        for (const task of readTasks(file, { twins: worlds.names })) {
          task.warnings.forEach(this.warnOnce);
          const of = trials ?? task.config.runs;
          for (let trial = 1; trial <= of; trial++) this.slots.push({ task, trial, of });
        }
      } catch (error) {
        this.report(file, error);
      }
    }
    this.taskCount = new Set(this.slots.map(({ task }) => task)).size;
    if (shard) this.slots = shareOf(this.slots, shard);
  }

  async run(sandboxServer: SandboxServer, options: SuiteOptions): Promise<void> {
    const { signal } = options;
    setMaxListeners(0, signal);
    const queue = this.slots.values();
    const suite = [...new Set(this.slots.map(({ task }) => task))];
    const refused = new Set<Task>();
    // A shard asks the server for each trial instead, since its earlier self may still be running.
    const earlierOf = this.shard ? undefined : earlierTrials(options.earlier, options.labels, this.warnOnce);
    let halted = false;
    const work = async (): Promise<void> => {
      for (const slot of queue) {
        const { task, trial } = slot;
        if (halted || signal.aborted || refused.has(task)) continue;
        try {
          const task_files_hash = hashTaskFiles(worlds, task);
          const labels = {
            ...options.labels,
            trial,
            trials: slot.of,
            tasks: this.taskCount,
            task_files_hash,
          };
          const earlier = earlierOf?.(task, trial, task_files_hash);
          if (earlier && isJudged(earlier)) {
            this.warnOnce(
              `The group ${labels.group_id} already has trials of ${task.slug}. Only the missing ones are run.`,
            );
            slot.run = await earlierRun(sandboxServer, task, earlier.run_id);
            options.onRun(slot.run, slot);
            continue;
          }
          options.onStart(slot);
          const [agent, once] = [options.agentFor(task), this.shard !== undefined];
          slot.run = await runUntilJudged(sandboxServer, {
            task,
            agent,
            labels,
            once,
            replaces: earlier?.run_id,
            suite,
            runFolders: options.runFolders,
            narrator: options.narrator,
            signal,
            warn: this.warnOnce,
            prepare: trial === 1 && !this.shard ? () => this.warnIfUnfair(task) : undefined,
          });
          options.onRun(slot.run, slot);
        } catch (error) {
          if (isAuthoring(error)) refused.add(task);
          else slot.error = error;
          halted ||= isFatal(error);
          this.report(nameOf(task), error);
        }
      }
    };
    await Promise.all(Array.from({ length: options.concurrency }, work));
    this.slots = this.slots.filter(({ task }) => !refused.has(task));
  }

  get exitCode(): number {
    // So that a Job retries a shard that was interrupted, but not one whose trials failed.
    const unfinished = this.shard && this.slots.some(({ run }) => !run || isSpoiled(run.score));
    if (unfinished) return Math.max(EXIT.broken, ...this.problems.map(({ exitCode }) => exitCode));
    const allPassed = this.slots.every(({ run }) => run?.score.verdict === 'pass');
    return Math.max(allPassed ? EXIT.passed : EXIT.failed, ...this.problems.map(({ exitCode }) => exitCode));
  }

  /** A task that cannot run at all is reported by the platform instead. */
  private async warnIfUnfair({ source, config }: Task): Promise<void> {
    const { task, criteria, unmatched, fixes } = await verifySeed(worlds, source);
    // A missing subject may be the reference solution's to create, and only `verify-seed` runs that.
    const certain = fixes.filter(
      (fix) => config.solution === undefined || !fix.includes('which the seed lacks'),
    );
    if (criteria.length === 0 || unmatched.length > 0 || certain.length === 0) return;
    this.warnOnce(`${task} is BROKEN, and runs anyway. ${certain[0]} See "twinmesh verify-seed".`);
  }

  private isNew(message: string): boolean {
    return this.said.size < this.said.add(message).size;
  }

  private readonly warnOnce = (message: string): void => {
    if (this.isNew(message)) warn(message);
  };

  private report(file: string, error: unknown): void {
    const message = messageOf(error);
    if (this.isNew(message)) this.problems.push({ file, message, exitCode: reportError(error) });
  }
}

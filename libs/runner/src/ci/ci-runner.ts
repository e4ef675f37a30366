import { setTimeout as sleep } from 'node:timers/promises';
import { readFolder, type BoundCriterion } from '@twinmesh/grading';
import type { Act } from '@twinmesh/host';
import type { FolderFile } from '@twinmesh/kit';
import type { CiJob, Task } from '@twinmesh/task';
import { Exam } from './exam.js';
import { runJob, type JobOrder, type JobResult } from './job.js';

interface Due {
  readonly repo: string;
  readonly job: string;
  readonly sha: string;
  readonly tree: string;
  /** The check run that shows it, if the agent is to see it. */
  readonly check?: string;
  /** The default branch's tip in the seed. */
  readonly seedSha?: string;
}

interface Tip extends Pick<Due, 'repo' | 'job'> {
  readonly branch?: string;
  readonly pr?: number;
}

interface Page {
  readonly pieces: readonly (Omit<FolderFile, 'bytes'> & { readonly content: string })[];
  readonly next?: object;
}

export interface CiSetting extends Pick<JobOrder, 'packagePath' | 'hidden'> {
  /** Reaches the sandbox. A peek leaves nothing on its tape. */
  act(twin: string, act: Act, peek?: boolean): Promise<{ reply?: unknown }>;
  readonly task: Task;
  /** With it, a job runs once on each tree, even when asked to run again. */
  readonly results?: Map<string, JobResult>;
  readonly signal?: AbortSignal;
}

const POLL_MS = 200;

/** Runs a task's CI jobs for one sandbox, one at a time. The twin holds the queue. */
export class CiRunner {
  private readonly stopping = new AbortController();
  private readonly signal: AbortSignal;
  private readonly overlays: ReadonlyMap<CiJob, readonly FolderFile[]>;
  private readonly exams = new Map<CiJob, Exam>();
  private turn: Promise<unknown> = Promise.resolve();

  constructor(private readonly setting: CiSetting) {
    const { task, signal } = setting;
    this.signal = AbortSignal.any([this.stopping.signal, ...(signal ? [signal] : [])]);
    this.overlays = new Map(
      task.config.ci?.map((job) => [
        job,
        job.files === undefined ? [] : readFolder(task.source.file, job.files),
      ]),
    );
  }

  /** Runs what is queued, until it is stopped. A job that could not be run stays queued, and is tried again. */
  async watch(onError: (error: unknown) => void): Promise<void> {
    while (!this.signal.aborted) {
      const pause = await this.runDue([]).then(
        () => POLL_MS,
        (error: unknown) => (this.signal.aborted || onError(error), 10 * POLL_MS),
      );
      await sleep(pause, undefined, { ref: false });
    }
  }

  /** Runs what is still queued, then each job on the tips that criteria name. One that none names runs on the default branch. */
  async finish(criteria: readonly BoundCriterion[]): Promise<void> {
    const named = criteria.flatMap(({ binding }) =>
      binding?.check.id.startsWith('github.ci-passes') ? (binding.args as unknown as Tip) : [],
    );
    const tips = [...this.overlays.keys()].flatMap(({ name: job, repo }) => {
      const own = named.filter((tip) => tip.job === job && tip.repo.toLowerCase() === repo.toLowerCase());
      return own.length > 0 ? own.map((tip) => ({ ...tip, repo })) : { job, repo };
    });
    await this.runDue(tips);
  }

  /** Runs what is queued, except on those commits. */
  runQueued(except: ReadonlySet<unknown>): Promise<void> {
    return this.runDue([], except);
  }

  /** Does work while no job is under way, whose report would otherwise reach a world that has been reset. */
  between<T>(work: () => Promise<T>): Promise<T> {
    const result = this.turn.then(work);
    this.turn = result.catch(() => undefined);
    return result;
  }

  /** Ends the job under way. */
  async stop(): Promise<void> {
    this.stopping.abort();
    await this.turn;
  }

  private runDue(tips: readonly Tip[], except?: ReadonlySet<unknown>): Promise<void> {
    const jobs = [...this.overlays.keys()].map(({ name, repo }) => ({ repo, job: name }));
    const next = async (): Promise<Due | undefined> =>
      (await this.ask<Due[]>('ci/list-due', { jobs, tips }, true)).find(({ sha }) => !except?.has(sha));
    return this.between(async () => {
      for (let due = await next(); due; due = await next()) await this.run(due);
    });
  }

  private async run({ seedSha, ...due }: Due): Promise<void> {
    if (due.check) await this.ask('ci/start', due);
    const key = JSON.stringify([due.repo, due.job, due.tree]);
    const result = this.setting.results?.get(key) ?? (await this.resultOf(due, seedSha));
    this.setting.results?.set(key, result);
    await this.ask('ci/report', { ...due, conclusion: result.conclusion, log: result.log });
  }

  private async resultOf(due: Due, seedSha: string | undefined): Promise<JobResult> {
    const { task, packagePath, hidden } = this.setting;
    const [job, overlay] =
      [...this.overlays].find(([{ name, repo }]) => name === due.job && repo === due.repo) ?? [];
    if (!job || !overlay) throw new Error(`The task has no CI job ${due.job}`);
    const files = await this.filesAt(due.repo, due.sha);
    const timeoutSeconds = job.timeout ?? task.config.timeout;
    const order = { run: job.run, timeoutSeconds, files, overlay, packagePath, hidden, signal: this.signal };
    // The repository's own tests are judged as real CI would.
    if (!job.hidden && overlay.length === 0) return runJob(order);
    const exam =
      this.exams.get(job) ?? new Exam(job.hidden, seedSha ? await this.filesAt(due.repo, seedSha) : []);
    this.exams.set(job, exam);
    return exam.run(order);
  }

  private async filesAt(repo: string, sha: string): Promise<FolderFile[]> {
    const files = new Map<string, Omit<FolderFile, 'bytes'> & { parts: Buffer[] }>();
    for (let place: object | undefined = {}; place;) {
      const page: Page = await this.ask('ci/read-files', { repo, sha, ...place }, true);
      for (const { path, mode, content } of page.pieces)
        files.set(path, {
          path,
          mode,
          parts: [...(files.get(path)?.parts ?? []), Buffer.from(content, 'base64')],
        });
      place = page.next;
    }
    return [...files.values()].map(({ parts, ...file }) => ({ ...file, bytes: Buffer.concat(parts) }));
  }

  private async ask<Reply>(operation: string, input: object, peek?: true): Promise<Reply> {
    this.signal.throwIfAborted();
    return (await this.setting.act('github', { as: 'ci', operation, with: { ...input } }, peek))
      .reply as Reply;
  }
}

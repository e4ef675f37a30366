import { createHash, randomUUID } from 'node:crypto';
import {
  ApiError,
  type ControlApi,
  type CreateSandbox,
  type Finalize,
  type Input,
  type Output,
  type PortableSnapshot,
  type RunFilter,
  type SandboxLaunch,
  type SandboxStatus,
  type SandboxSummary,
  type SavedTask,
} from '@twinmesh/api';
import {
  isLongTask,
  type JobInput,
  type JobName,
  type JobOutput,
  loadWorlds,
  readJson,
  RUN_FILES,
  type RunFiles,
  type RunMeta,
  type Score,
} from '@twinmesh/grading';
import { inSlices, isoTime, sameSecret, type Seed } from '@twinmesh/kit';
import { settleVerdict } from '@twinmesh/results/handoff/narrate-run';
import { isRecorded, tapeOf, type SandboxRecord } from '@twinmesh/store';
import { uploaded, uploadKey } from './attachments.js';
import { seedJsonOf, type Blueprint, type Blueprints } from './blueprints.js';
import { fetchDeliveries } from './deliveries.js';
import { launchOf, summaryOf } from './launch.js';
import type { Lifecycle } from './lifecycle.js';
import type { ControlOptions } from './options.js';
import { SavedTasks, type SavedSource } from './saved-tasks.js';
import { scoreSoFar } from './score-so-far.js';
import { Trials } from './trials.js';
import { WholeWorlds } from './whole-worlds.js';

/** A skip that listeners hold up leaves its event pending, so that its caller has not given up by the answer. */
const LONGEST_SKIP_MS = 30_000;

/** Everything that one team can do. Another team's ids do not exist here. */
export class TeamControl implements ControlApi {
  readonly tasks: SavedTasks;
  private readonly worlds: WholeWorlds;

  constructor(
    private readonly options: ControlOptions,
    private readonly lifecycle: Lifecycle,
    private readonly blueprints: Blueprints,
    readonly team: string,
    readonly origin: string,
  ) {
    this.tasks = new SavedTasks(options.store, blueprints, team);
    this.worlds = new WholeWorlds(options, lifecycle);
  }

  async createSandbox(request: CreateSandbox, requestId?: string): Promise<SandboxLaunch> {
    const { store, secret, sandboxTtlSeconds } = this.options;
    const {
      task_source,
      task_file,
      task_sidecar,
      task_id,
      twins,
      seed,
      read_only,
      ttl_seconds,
      once,
      clock,
      hold_events,
      service,
      replaces,
      variant,
      record = true,
      attachments,
      ...labels
    } = request;
    const { seeds, hashes, task, source, warnings, key } = await this.blueprintOf(request);
    if (variant !== undefined && !task) throw new ApiError('invalid_request', '`variant` needs a task');
    if (once && (!task || !record || labels.group_id === undefined || labels.trial === undefined)) {
      throw new ApiError('invalid_request', '`once` needs a recorded task, a group_id and a trial');
    }
    const worlds = await loadWorlds(this.options.registry, Object.keys(hashes));
    const loaded = Object.entries(hashes).map(([twin, hash]) => ({ hash, seed: seeds[twin] as Seed }));
    for (const { hash, seed } of loaded) await store.seeds.put(hash, seed);
    if (source) await store.taskSources.put(key, source);
    const sandbox = await this.lifecycle.create({
      team: this.team,
      twins: worlds.map(({ name }) => name),
      seedHashes: hashes,
      seedBytes: Object.fromEntries(loaded.map(({ hash, seed }) => [hash, seed.bytes])),
      task: task && { slug: task.slug, title: task.title, hash: task.hash, file: source?.file, key },
      labels,
      readOnly: read_only ?? false,
      ...(!record && { episode: true }),
      ...(service && { service: { publicKey: service.public_key } }),
      origin: this.origin,
      ...(task?.events.length && !read_only ? { events: hold_events ? 'held' : 'running' } : {}),
      requestId,
      admit: async (created) => {
        const trials = new Trials(store, this.lifecycle);
        if (replaces !== undefined) await trials.replace(replaces, created);
        if (once) await trials.claim(created);
      },
      ttlSeconds: ttl_seconds ?? Math.max(sandboxTtlSeconds, 2 * (task?.config.timeout ?? 0)),
    });
    return launchOf(sandbox, { secret, origin: this.origin, worlds, task, warnings });
  }

  async putAttachment(hash: string, content: Uint8Array): Promise<void> {
    const bytes = Buffer.from(content.buffer, content.byteOffset, content.length);
    const found = createHash('sha256');
    for await (const slice of inSlices([bytes])) found.update(slice);
    if (found.digest('hex') !== hash)
      throw new ApiError('invalid_request', `The SHA-256 of the body is not ${hash}`);
    await this.options.store.attachments.put(uploadKey(this.team, hash), bytes);
  }

  async listSandboxes(): Promise<SandboxSummary[]> {
    const sandboxes = await this.options.store.sandboxes.find({ team: this.team });
    return sandboxes
      .filter(({ phase }) => phase !== 'finalized')
      .sort((a, b) => b.createdAt - a.createdAt)
      .map(summaryOf);
  }

  async getSandbox(id: string): Promise<SandboxStatus> {
    const sandbox = await this.sandbox(id);
    const activity = await this.lifecycle.activity(sandbox);
    return { ...summaryOf(sandbox), ...activity, pristine: activity.writes === 0 };
  }

  async state(id: string): Promise<Record<string, unknown>> {
    return this.worlds.state(await this.sandbox(id));
  }

  async stateJson(id: string): Promise<Buffer> {
    return this.worlds.stateJson(await this.sandbox(id));
  }

  async tape(id: string): Promise<AsyncIterable<Uint8Array>> {
    const sandbox = await this.sandbox(id);
    await this.lifecycle.events.settle(sandbox);
    return this.options.tapeFeed(tapeOf(sandbox));
  }

  async content(id: string, hash: string): Promise<Buffer> {
    const bytes = await this.options.store.tapes.content(tapeOf(await this.sandbox(id)), hash);
    if (!bytes) throw new ApiError('not_found', `The tape of ${id} names no content ${hash}`);
    return bytes;
  }

  async reset(id: string, requestId?: string): Promise<SandboxSummary> {
    return summaryOf(await this.lifecycle.reset(await this.sandbox(id), requestId));
  }

  async snapshot(id: string): Promise<PortableSnapshot> {
    return { format: 1, twins: await this.lifecycle.snapshots(await this.sandbox(id)) };
  }

  async snapshotJson(id: string): Promise<AsyncIterable<Buffer>> {
    return this.worlds.snapshotJson(await this.sandbox(id));
  }

  /** The snapshot may still be JSON. */
  async restore(
    id: string,
    snapshot: PortableSnapshot | Buffer,
    request: string = randomUUID(),
  ): Promise<SandboxSummary> {
    const sandbox = await this.writable(id);
    const json = Buffer.isBuffer(snapshot) ? snapshot : Buffer.from(JSON.stringify(snapshot));
    await this.worlds.restore(sandbox, json, `restore_${request}`);
    return summaryOf(sandbox);
  }

  async advanceClock(
    id: string,
    advance_seconds: number,
    { pause_after_seconds }: Partial<Input<'advanceClock'>> = {},
    request: string = randomUUID(),
  ): Promise<Output<'advanceClock'>> {
    const move = { advance_seconds, pause_after_seconds };
    return this.lifecycle.events.advanceClock(await this.writable(id), move, request);
  }

  async act(id: string, act: Input<'act'>, request: string = randomUUID()): Promise<Output<'act'>> {
    return this.lifecycle.events.act(await this.writable(id), act, `act_${request}`);
  }

  async runEvents(
    id: string,
    { skip }: Input<'runEvents'> = {},
    request: string = randomUUID(),
  ): Promise<Output<'runEvents'>> {
    const sandbox = await this.writable(id);
    const agenda = await this.lifecycle.events.direct(sandbox, async (director) => {
      const begun = await director.begin();
      return skip && begun.pending.length > 0
        ? this.lifecycle.events.moveOnce(sandbox, director, request, ({ skipTo }) => skipTo, LONGEST_SKIP_MS)
        : begun;
    });
    const pending = agenda && !agenda.stopped ? agenda.pending : [];
    return {
      pending: pending.map(({ event, dueAt }) => ({ event, due_at: isoTime(dueAt) })),
    };
  }

  async fetchDeliveries(
    id: string,
    report: Input<'fetchDeliveries'> = {},
  ): Promise<Output<'fetchDeliveries'>> {
    return fetchDeliveries(this.lifecycle, await this.writable(id), report);
  }

  async fork(id: string, at?: number, record?: boolean, requestId?: string): Promise<SandboxLaunch> {
    const { store, registry, secret } = this.options;
    const parent = await this.sandbox(id);
    const {
      team,
      twins,
      seedHashes,
      seedBytes,
      task,
      readOnly,
      events,
      service,
      labels: { agent },
    } = parent;
    const ttlSeconds = (parent.expiresAt - parent.createdAt) / 1000;
    const fork = await this.lifecycle.create(
      {
        team,
        twins,
        seedHashes,
        seedBytes,
        requestId,
        task,
        readOnly,
        origin: this.origin,
        ...(events && { events }),
        ...(service && { service }),
        ...(!(record ?? !parent.episode) && { episode: true }),
        labels: { agent },
        ttlSeconds,
      },
      { sandbox: parent, calls: at },
    );
    return launchOf(fork, {
      secret,
      origin: this.origin,
      worlds: await loadWorlds(registry, twins),
      task: task && (await this.onTask('outline', await store.taskSources.get(task.key))),
      warnings: [],
    });
  }

  async grade(id: string, outcome: Input<'grade'> = {}): Promise<Score> {
    const sandbox = await this.sandbox(id);
    if (sandbox.phase !== 'live') return this.lifecycle.finalize(sandbox);
    return scoreSoFar(this.options, this.lifecycle, sandbox, outcome);
  }

  async finalize(id: string, outcome?: Finalize): Promise<Score> {
    const { sandboxes, runs } = this.options.store;
    const sandbox = await sandboxes.get(id);
    if (sandbox?.team === this.team) return this.lifecycle.finalize(sandbox, outcome);
    // A run outlives its sandbox.
    const files = await runs.files(this.team, id);
    const score = files && (await readJson<Score>(files, RUN_FILES.score));
    if (!score) throw new ApiError('not_found', `There is no sandbox ${id}`);
    return score;
  }

  async deleteSandbox(id: string, confirmDiscard?: string): Promise<void> {
    const sandbox = await this.sandbox(id);
    const confirmed =
      sandbox.discardToken !== undefined && sameSecret(confirmDiscard ?? '', sandbox.discardToken);
    if (
      isRecorded(sandbox) &&
      sandbox.phase !== 'finalized' &&
      !confirmed &&
      (await this.lifecycle.activity(sandbox)).writes > 0
    ) {
      const discardToken = sandbox.discardToken ?? randomUUID();
      await this.options.store.sandboxes.update(id, {}, { discardToken });
      const message =
        'The sandbox has work that was never graded. Finalize it, or repeat with confirm_discard to throw it away';
      throw new ApiError('ungraded_session', message, {
        reason: 'ungraded_session',
        discard_token: discardToken,
      });
    }
    await this.lifecycle.remove(sandbox);
  }

  saveTask(task: Input<'saveTask'>): Promise<SavedTask> {
    return this.tasks.save(task);
  }

  listTasks(): Promise<SavedTask[]> {
    return this.tasks.list();
  }

  listRuns(filter: RunFilter = {}): Promise<RunMeta[]> {
    return this.options.store.runs.list(this.team, filter);
  }

  async runFiles(id: string): Promise<RunFiles> {
    const files = await this.options.store.runs.files(this.team, id);
    if (!files) throw new ApiError('not_found', `There is no run ${id}`);
    return files;
  }

  settleVerdict(files: RunFiles): Promise<void> {
    return settleVerdict(files, (meta) => this.options.store.runs.save(this.team, meta));
  }

  async onTask<N extends 'outline' | 'bindTask' | 'verifySeed'>(
    job: N,
    { attached, ...source }: SavedSource,
  ): Promise<JobOutput<N>> {
    const attachments = job === 'outline' ? undefined : await attached?.open();
    const order = { team: this.team, isLong: isLongTask(source), attachments };
    return this.options.workshop.run(job, source as JobInput<N>, order);
  }

  onRun<N extends JobName>(job: N, files: RunFiles, input: JobInput<N>): Promise<JobOutput<N>> {
    return this.options.workshop.run(job, input, { team: this.team, isLong: true, files });
  }

  private async blueprintOf(request: CreateSandbox): Promise<Blueprint> {
    const {
      task_source: markdown,
      task_file: file,
      task_sidecar,
      task_id,
      twins,
      seed,
      clock,
      variant,
    } = request;
    const attached = uploaded(this.options.store, this.team, request.attachments);
    if ([markdown, task_id, twins].filter((given) => given !== undefined).length > 1) {
      throw new ApiError('invalid_request', 'Give only one of task_source, task_id and twins');
    }
    if (markdown !== undefined) {
      return this.blueprints.ofTask(
        this.team,
        {
          file,
          markdown,
          sidecar: task_sidecar ?? seedJsonOf(seed),
          variant,
        },
        { clock, attached },
      );
    }
    if (task_id === undefined) return this.blueprints.ofTwins(this.team, request, attached);
    const {
      source: { attached: saved, ...source },
      record,
    } = await this.tasks.get(task_id);
    return this.blueprints.ofTask(
      this.team,
      { ...source, variant },
      { identity: record, clock, attached: attached ?? saved },
    );
  }

  private async sandbox(id: string): Promise<SandboxRecord> {
    const sandbox = await this.options.store.sandboxes.get(id);
    if (sandbox?.team !== this.team) throw new ApiError('not_found', `There is no sandbox ${id}`);
    return sandbox.phase === 'resetting' ? this.lifecycle.finishReset(sandbox) : sandbox;
  }

  private async writable(id: string): Promise<SandboxRecord> {
    const sandbox = await this.lifecycle.live(await this.sandbox(id));
    if (sandbox.readOnly) throw new ApiError('conflict', `The sandbox ${id} is read-only`);
    return sandbox;
  }
}

import { Problem, Reply, type Seed, type Snapshot, type TwinDefinition } from '@twinmesh/kit';
import { attachContents, parseLine, type ActEvent, type CallEvent, type TapeEvent } from '@twinmesh/tape';
import {
  answerWithin,
  budgetFor,
  giveWay,
  hasHadItsTurn,
  isLeftOffTape,
  requireRoomOnTape,
} from './allowance.js';
import { Backstage } from './backstage.js';
import { describeCall, shownDelta, uploadOf } from './call-event.js';
import { SandboxCall } from './call.js';
import { Catalogue } from './catalogue.js';
import type { Direction, Report } from './events/director.js';
import { hasScript } from './events/script.js';
import type { Stage } from './events/stage.js';
import { isMcpPath, serveMcp } from './mcp.js';
import {
  DELAY_HEADER,
  NotHeld,
  type Activity,
  type Bus,
  type Closing,
  type Sealed,
  type Envelope,
  type SandboxSpec,
  type TapeRef,
  type TwinControl,
  type WireReply,
} from './ports.js';
import { Recorder, type Draft } from './recorder.js';
import { Sandbox } from './sandbox.js';
import type { LoadedSeed } from './seeding.js';
import { WebhookSender, type WebhookPolicy } from './webhooks.js';
import { delayed, encodeReply, NO_JSON, replyOnTape, tapedBody, type EncodedReply } from './wire.js';

export interface HostOptions {
  readonly bus: Bus;
  readonly seeds: { get(hash: string): Promise<Seed> };
  readonly tapes: {
    read(tape: TapeRef, twin?: string): AsyncIterable<Buffer>;
    content(tape: TapeRef, hash: string): Promise<Buffer | undefined>;
  };
  /** Without it no webhook is sent, or taped. */
  readonly webhooks?: WebhookPolicy;
  readonly onBug: (error: unknown) => void;
  readonly replica?: string;
  /** Told which call is running, and when none is. */
  readonly onCall?: (envelope: Envelope | undefined) => void;
  /** What may come again under the same id: control's requests, or the gateway's calls as well. */
  readonly mayRepeat?: 'control' | 'all';
  /** A replay supplies the taped time. */
  readonly wallTime?: () => number;
}

/** Holds sandboxes of one twin and answers their calls. The same class serves both modes. */
export class TwinHost implements TwinControl {
  readonly catalogue: Catalogue;
  readonly sandboxes = new Map<string, Sandbox>();
  private readonly webhooks: WebhookSender;
  private readonly backstage: Backstage;
  private readonly wallTime: () => number;
  private stage?: Stage;
  private date = { second: 0, text: '' };

  constructor(
    private readonly twin: TwinDefinition,
    private readonly options: HostOptions,
  ) {
    this.catalogue = new Catalogue(twin);
    this.webhooks = new WebhookSender({
      recorder: new Recorder(twin.world, options.bus, (sandbox) => this.refold(sandbox)),
      rules: twin.delivery,
      policy: options.webhooks,
      onBug: options.onBug,
      call: ({ spec: { sandboxId, generation }, baseUrl }, callId, request) =>
        this.handle({ sandboxId, generation, baseUrl, callId, request, signed: true }),
    });
    this.wallTime = options.wallTime ?? Date.now;
    this.backstage = new Backstage({
      catalogue: this.catalogue,
      webhooks: this.webhooks,
      bus: options.bus,
      onBug: options.onBug,
      inTurn: options.wallTime ? undefined : (sandbox, work) => this.inTurn(sandbox, work),
    });
  }

  /** Throws `NotHeld`, or a `Problem` for a call that did not run and is not on the tape. */
  handle(envelope: Envelope): Promise<WireReply> {
    if (envelope.direction)
      return this.direct(envelope, envelope.direction).then((report) => encodeReply(new Reply(200, report)));
    return isMcpPath(envelope.request.path)
      ? this.handleMcp(envelope)
      : this.exchange(envelope, envelope.callId, (call) => call.route());
  }

  private async handleMcp(envelope: Envelope): Promise<WireReply> {
    let delayMs = 0;
    const budget = budgetFor(this.twin.world);
    const reply = await serveMcp(this.catalogue, envelope.request, async (tool, input, place) => {
      const work = (call: SandboxCall): Reply => {
        call.surface = 'mcp';
        call.decodedBody = { tool, arguments: input };
        return call.callTool(tool, input);
      };
      const eventId = place === 0 ? envelope.callId : `${envelope.callId}_${place}`;
      const result = await this.exchange(envelope, eventId, work, tool, budget);
      delayMs += Number(result.headers[DELAY_HEADER] ?? 0);
      return result;
    });
    return this.dated(delayed({ ...reply, headers: { ...reply.headers } }, delayMs), envelope);
  }

  /** Runs an operation by its name, as a call of the agent's that came by no route. */
  perform(envelope: Envelope, name: string, input: unknown): Promise<WireReply> {
    return this.exchange(envelope, envelope.callId, (call) => {
      const operation = this.twin.operations.find((each) => each.name === name);
      if (!operation) throw new Problem('unknown_tool', `There is no operation ${name}`);
      call.decodedBody = input;
      return new Reply(200, call.perform(operation, input) ?? {});
    });
  }

  /** Builds a sandbox from its seed and tape, without serving it yet. */
  async rebuild(spec: SandboxSpec, epoch: number): Promise<Sandbox> {
    const sandbox = new Sandbox(
      spec,
      epoch,
      await this.options.seeds.get(spec.seedHash),
      this.twin.world.schema,
    );
    if (this.options.mayRepeat) sandbox.recent = new Map();
    if (spec.hasHistory) await this.foldTape(sandbox);
    return sandbox;
  }

  install(sandbox: Sandbox): void {
    this.release(sandbox.spec.sandboxId);
    this.sandboxes.set(sandbox.spec.sandboxId, sandbox);
    sandbox.database.wallTime = this.wallTime();
    this.backstage.watch(sandbox);
    this.webhooks.resume(sandbox);
  }

  release(sandboxId: string): void {
    const sandbox = this.sandboxes.get(sandboxId);
    if (sandbox) sandbox.gone = true;
    clearTimeout(sandbox?.alarm?.timer);
    this.sandboxes.delete(sandboxId);
  }

  async create(spec: SandboxSpec): Promise<void> {
    const sandbox = await this.rebuild(spec, 0);
    // A request that is repeated must not undo calls.
    if (!this.sandboxes.has(spec.sandboxId)) this.install(sandbox);
  }

  /** Two requests may finish the same reset, and the later must not undo calls made in between. */
  async reset(spec: SandboxSpec): Promise<void> {
    const fresh = await this.rebuild(spec, 0);
    if ((this.sandboxes.get(spec.sandboxId)?.spec.generation ?? Infinity) < spec.generation)
      this.install(fresh);
  }

  snapshot(tape: TapeRef): Promise<Snapshot> {
    return this.settled(tape, (sandbox) => {
      this.backstage.fallDue(sandbox);
      return sandbox.database.snapshot();
    });
  }

  restore(tape: TapeRef, { seed }: LoadedSeed, requestId: string): Promise<void> {
    return this.settled(tape, (sandbox) => this.backstage.restore(sandbox, seed, this.idFor(requestId)));
  }

  async direct(tape: TapeRef, direction: Direction): Promise<Report> {
    const stage = await this.loadStage();
    if (direction.kind === 'pickup') {
      const held = direction.outcome && (await this.settled(tape, (sandbox) => sandbox));
      if (held && direction.outcome) await this.webhooks.report(held, direction.outcome, direction.by);
      return this.settled(tape, async (sandbox) => ({
        ...(await stage.follow(sandbox, { kind: 'look' })),
        handover: this.webhooks.handOver(sandbox, direction),
      }));
    }
    const requestId = direction.kind === 'act' ? direction.requestId : '';
    const report = await this.settled(tape, (sandbox) =>
      stage.follow(sandbox, sandbox.hasApplied(requestId) ? { kind: 'look' } : direction),
    );
    if (!requestId || report.outcome) return report;
    const { event_id, reply, error } = (await this.earlierEvent(tape, requestId)) as ActEvent;
    return { ...report, outcome: { event_id, reply, error } };
  }

  seal(tape: TapeRef, closing: Closing = {}): Promise<Sealed> {
    return this.settled(tape, async (sandbox) => {
      this.backstage.fallDue(sandbox);
      await this.backstage.catchUp(sandbox).catch(() => undefined);
      this.backstage.close(sandbox, closing);
      return { ...sandbox.head, calls: sandbox.calls, writes: sandbox.writes };
    });
  }

  async destroy({ sandboxId }: TapeRef): Promise<void> {
    this.release(sandboxId);
  }

  describe(tape: TapeRef, withLines = false): Promise<Activity> {
    return this.settled(tape, ({ calls, writes, head }) => ({
      calls,
      writes,
      replica: this.options.replica ?? 'embedded',
      lines: withLines ? this.options.bus.shortTapes?.upTo(tape.sandboxId, head.seq) : undefined,
    }));
  }

  private async foldTape(sandbox: Sandbox): Promise<void> {
    for await (const event of this.events(sandbox.spec)) {
      if (event.seq !== sandbox.head.seq + 1)
        throw new Error(`The tape of ${sandbox.spec.sandboxId} has a gap before event ${event.seq}`);
      if (event.contents)
        await attachContents(event, (hash) => this.options.tapes.content(sandbox.spec, hash));
      sandbox.fold(event);
    }
  }

  /** Replaces a sandbox that is ahead of its tape. The fold takes the first turn, so calls wait for it. */
  private refold(lost: Sandbox): void {
    if (lost.gone) return;
    const sandbox = new Sandbox(lost.spec, lost.epoch, lost.database.seed, this.twin.world.schema);
    sandbox.sealed = lost.sealed;
    if (lost.recent) sandbox.recent = new Map();
    sandbox.baseUrl = lost.baseUrl;
    this.install(sandbox);
    sandbox.dueAt = 0;
    void sandbox.exclusive(() =>
      this.foldTape(sandbox).then(
        () => this.webhooks.resume(sandbox),
        (error: unknown) => {
          sandbox.gone = true;
          this.options.onBug(error);
        },
      ),
    );
  }

  private async exchange(
    envelope: Envelope,
    eventId: string,
    work: (call: SandboxCall) => Reply | Promise<Reply>,
    tool?: string,
    budget = budgetFor(this.twin.world),
  ): Promise<EncodedReply> {
    let delayMs = 0;
    const encoded = await this.settled(envelope, async (sandbox) => {
      if (sandbox.hasApplied(eventId)) return undefined;
      this.backstage.assertWritable(sandbox);
      requireRoomOnTape(sandbox, envelope.request);
      this.backstage.fallDue(sandbox);
      if (sandbox.isBehind) await this.backstage.catchUp(sandbox);
      this.options.onCall?.(envelope);
      const started = performance.now();
      const call = this.newCall(sandbox, envelope);
      const script = hasScript(sandbox.database.seed) && (await import('./events/triggers.js'));
      if (script) call.effects.replies = new Map();
      const reply = await answerWithin(budget, call, () => work(call));
      const { deltas, fault } = call.effects;
      try {
        if (sandbox.gone) throw new NotHeld();
        const encoded = encodeReply(reply);
        if (script)
          script.noteCall(this.twin, sandbox, call, { reply, encoded, progress: envelope.progress });
        const latencyMs = performance.now() - started;
        const fields = describeCall(this.catalogue, envelope, call, {
          eventId,
          reply,
          encoded,
          latencyMs,
          tool,
        });
        const { wallTime } = call;
        const isLeftOff = reply.isBulk || isLeftOffTape(sandbox, call, encoded);
        const draft: Draft = {
          kind: 'TwinHttpEvent',
          eventId,
          actor: 'agent',
          wallTime,
          deltas,
          fields: isLeftOff ? { ...fields, response_omitted: reply.isBulk ? 'bulk' : true } : fields,
          shown: shownDelta(call),
          upload: uploadOf(this.catalogue, call),
          responseBody: isLeftOff ? NO_JSON : tapedBody(encoded),
          // With no reply to send again, a repeat runs again.
          forgotten: isLeftOff || this.options.mayRepeat !== 'all',
        };
        this.webhooks.record(sandbox, draft, call.effects);
        sandbox.baseUrl = envelope.baseUrl;
        this.backstage.setAlarm(sandbox);
        if (fault?.mode === 'delay') delayMs = fault.delay_ms;
        if (fault) sandbox.heldUntil = wallTime + (delayMs || fault.retry_after_seconds * 1000);
        return encoded;
      } catch (error) {
        sandbox.database.revert(deltas);
        throw error;
      } finally {
        this.options.onCall?.(undefined);
      }
    });
    return this.dated(
      encoded
        ? delayed(encoded, delayMs)
        : replyOnTape((await this.earlierEvent(envelope, eventId)) as CallEvent),
      envelope,
    );
  }

  private newCall(sandbox: Sandbox, envelope: Envelope): SandboxCall {
    const { catalogue, options } = this;
    return new SandboxCall(
      { catalogue, sandbox, envelope, wallTime: sandbox.database.wallTime, onBug: options.onBug },
      envelope.request,
    );
  }

  /** Runs work in the sandbox's turn, and gives its result once all that it saw or did is safely on the tape. */
  private settled<T>(tape: TapeRef, work: (sandbox: Sandbox) => T | Promise<T>): Promise<T> {
    const sandbox = this.sandboxes.get(tape.sandboxId);
    return sandbox?.spec.generation === tape.generation
      ? this.inTurn(sandbox, work)
      : Promise.reject(new NotHeld());
  }

  private async inTurn<T>(sandbox: Sandbox, work: (sandbox: Sandbox) => T | Promise<T>): Promise<T> {
    const result = await sandbox.exclusive(async () => {
      if (hasHadItsTurn(sandbox)) await giveWay(sandbox);
      if (sandbox.gone) throw new NotHeld();
      sandbox.database.wallTime = this.wallTime();
      const started = performance.now();
      try {
        const done = await work(sandbox);
        if (sandbox.isBehind) await this.backstage.catchUp(sandbox);
        if (this.twin.held?.isWaiting(sandbox.world)) await this.backstage.goOnOnceAnswered(sandbox);
        return done;
      } finally {
        sandbox.busyMs += performance.now() - started;
      }
    });
    if (sandbox.published) await sandbox.published;
    return result;
  }

  private async earlierEvent(tape: TapeRef, eventId: string): Promise<TapeEvent> {
    for await (const event of this.events(tape)) if (event.event_id === eventId) return event;
    throw new Error(`The call ${eventId} was applied but is not on the tape`);
  }

  private idFor(requestId: string): string {
    return `${requestId}_${this.twin.world.name}`;
  }

  /** Only sandboxes with people, or a clock that is moved, pay for loading this code. */
  private async loadStage(): Promise<Stage> {
    const { Stage } = await import('./events/stage.js');
    return (this.stage ??= new Stage(this.twin, this.backstage));
  }

  /** Replies carry the world's time. */
  private dated<R extends WireReply>(reply: R, { sandboxId }: TapeRef): R {
    const second = Math.floor((this.sandboxes.get(sandboxId)?.database.now() ?? Date.now()) / 1000);
    if (second !== this.date.second) this.date = { second, text: new Date(second * 1000).toUTCString() };
    reply.headers.date = this.date.text;
    return reply;
  }

  private async *events(tape: TapeRef): AsyncGenerator<TapeEvent> {
    const { name } = this.twin.world;
    for await (const line of this.options.tapes.read(tape, name)) {
      const event = parseLine(line);
      if (event.twin === name) yield event;
    }
  }
}

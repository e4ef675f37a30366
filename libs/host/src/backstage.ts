import { setImmediate as nextTurn } from 'node:timers/promises';
import { isoTime, Problem, Slice, type Delta, type Seed } from '@twinmesh/kit';
import { actorOf } from '@twinmesh/tape';
import { requireMemoryFor, whyFull } from './allowance.js';
import { SandboxCall } from './call.js';
import type { Catalogue } from './catalogue.js';
import { endOfLeg, LOOK_AGAIN_MS, type Stop } from './events/legs.js';
import { NotHeld, type Bus, type Closing } from './ports.js';
import type { Draft } from './recorder.js';
import { restoreSlices } from './restoring.js';
import type { ClockFields, Sandbox } from './sandbox.js';
import type { WebhookSender } from './webhooks.js';

const NO_REQUEST = { method: 'POST', path: '/', query: '', headers: {}, body: Buffer.alloc(0) };
/** An alarm that rings early is set again. */
const LONGEST_ALARM_MS = 86_400_000;
const RETRY_MS = 1000;
/** A few seconds of work, far from the deadline of a request to a replica. */
const SLICES_OF_A_LEG = 100;

const changesMoreThanTime = (deltas: readonly Delta[]): boolean =>
  deltas.some(({ table }) => table !== '_clock');

type Why = Pick<ClockFields, 'cause' | 'move'>;

interface Parts {
  readonly catalogue: Catalogue;
  readonly webhooks: WebhookSender;
  readonly bus: Bus;
  readonly onBug: (error: unknown) => void;
  /** Runs work in the sandbox's turn. Absent in a replay, where nothing happens between events. */
  readonly inTurn?: (sandbox: Sandbox, work: () => void) => Promise<void>;
}

/** Changes that no call of the agent's makes: time passing, a restore, a person's act. */
export class Backstage {
  /** Spares each new sandbox of a seed the search for what falls due first. */
  private readonly firstDue = new WeakMap<Seed, number>();

  constructor(private readonly parts: Parts) {}

  assertWritable(sandbox: Sandbox): void {
    if (sandbox.sealed) throw new Problem('forbidden', 'This sandbox is sealed: its run has ended');
    if (!this.parts.bus.ready)
      throw new Problem('unavailable', 'The tape is unreachable, so the call was not run');
  }

  nextId({ head }: Sandbox, prefix: string): string {
    return `${prefix}_${this.parts.catalogue.twin.world.name}_${head.seq + 1}`;
  }

  callFor(sandbox: Sandbox, callId: string, actor?: string): SandboxCall {
    this.assertWritable(sandbox);
    const { catalogue, onBug } = this.parts;
    const envelope = { ...sandbox.spec, callId, baseUrl: sandbox.baseUrl, request: NO_REQUEST };
    const { wallTime } = sandbox.database;
    return new SandboxCall({ catalogue, sandbox, envelope, wallTime, actor, onBug }, NO_REQUEST);
  }

  tape(
    sandbox: Sandbox,
    { wallTime, effects }: SandboxCall,
    draft: Omit<Draft, 'wallTime' | 'deltas'>,
  ): void {
    if (sandbox.gone) throw new NotHeld();
    this.parts.webhooks.record(sandbox, { ...draft, wallTime, deltas: effects.deltas }, effects);
    this.setAlarm(sandbox);
  }

  administer(
    sandbox: Sandbox,
    kind: 'TwinClockEvent' | 'TwinRestoreEvent' | 'TwinAnswerEvent' | 'TwinIncidentEvent',
    eventId: string,
    fields: object | undefined,
    work: () => void,
    unasked = false,
  ): void {
    if (sandbox.hasApplied(eventId)) return;
    const call = this.callFor(sandbox, eventId);
    call.administer(work, { announce: kind === 'TwinClockEvent' });
    this.tape(sandbox, call, { kind, eventId, actor: actorOf({ kind }), fields, unasked });
  }

  /** A large change takes several events. The last has the request's id, so a repeat finishes what is left. */
  async restore(sandbox: Sandbox, target: Seed, eventId: string): Promise<void> {
    if (sandbox.hasApplied(eventId)) return;
    requireMemoryFor(target);
    const { database } = sandbox;
    for (const { deltas, isLast } of restoreSlices(database, target)) {
      if (isLast || deltas.length > 0) {
        const id = isLast ? eventId : this.nextId(sandbox, 'restore');
        this.administer(sandbox, 'TwinRestoreEvent', id, undefined, () => {
          database.fold(deltas);
          sandbox.dueAt = 0;
        });
      }
      if (isLast) return;
      await sandbox.published;
      await nextTurn();
    }
  }

  stopOf(sandbox: Sandbox): Stop {
    const { webhooks } = this.parts;
    const dueAt = Math.ceil(this.dueAtOf(sandbox));
    if (dueAt === Infinity) return {};
    const hasListener = webhooks.hasListener(sandbox);
    return {
      dueAt,
      hasListener,
      awaitsAnswer: hasListener && webhooks.awaitsAnswer(sandbox),
      full: whyFull(sandbox)?.message,
      hasHalted: sandbox.hasHalted,
    };
  }

  /** Moves the clock by at most this much. It minds its stops itself, since what the director knows may be old. */
  async goLeg(sandbox: Sandbox, milliseconds: number, why: Why, furtherMs = 0): Promise<void> {
    const { dueAt = Infinity, hasListener, awaitsAnswer, full } = this.stopOf(sandbox);
    const { database } = sandbox;
    const now = database.now();
    if ((awaitsAnswer && milliseconds > 0) || (full && dueAt <= now + milliseconds)) return;
    this.parts.webhooks.giveUpWaiting(sandbox);
    const most = hasListener ? endOfLeg(now, dueAt) - now : Infinity;
    const movingTo = now + Math.min(milliseconds + furtherMs, most);
    const end = now + Math.min(milliseconds, most);
    for (let slices = 1; ; slices++) {
      this.moveClock(sandbox, end - database.now(), why, movingTo);
      // A replay has each slice on its tape.
      if (database.now() >= end || slices === SLICES_OF_A_LEG || whyFull(sandbox) || !this.parts.inTurn)
        break;
      await sandbox.published;
      await nextTurn();
    }
    await this.catchUp(sandbox, movingTo);
  }

  moveClock(sandbox: Sandbox, milliseconds: number, why: Why, movingTo?: number): void {
    const fields = { advance_seconds: 0, ...why };
    const work = (): void => {
      if (why.cause === 'answer') this.parts.catalogue.twin.held?.resume(sandbox.world);
      Object.assign(fields, this.passTime(sandbox, milliseconds, movingTo));
    };
    this.administer(sandbox, 'TwinClockEvent', this.nextId(sandbox, 'clock'), fields, work, !!why.cause);
    sandbox.noteClock(fields);
  }

  /** Says on the tape, once, that what falls due is left undone, so that the run is not judged as if it had happened. */
  halt(sandbox: Sandbox): void {
    const full = whyFull(sandbox);
    if (!full || sandbox.hasHalted || sandbox.sealed) return;
    const stopped = `Time stopped at ${isoTime(sandbox.database.now())}. ${full.message}`;
    const fields = { advance_seconds: 0, stopped };
    this.administer(sandbox, 'TwinClockEvent', this.nextId(sandbox, 'clock'), fields, () => undefined, true);
    sandbox.noteClock(fields);
  }

  /** Where time flows, does what has come due since the last event, as an event of its own. */
  fallDue(sandbox: Sandbox): void {
    const { database } = sandbox;
    if (database.now() < sandbox.dueAt || !this.keepsTime(sandbox) || !this.parts.bus.ready) return;
    if (!whyFull(sandbox)) this.doSlice(sandbox);
    else if (this.dueAtOf(sandbox) <= database.now()) this.halt(sandbox);
  }

  /** Does what a slice left undone, and lets other sandboxes have a turn after each. A replay has each on its tape. */
  async catchUp(sandbox: Sandbox, movingTo?: number): Promise<void> {
    while (sandbox.isBehind && this.parts.inTurn) {
      sandbox.isBehind = false;
      await sandbox.published;
      await nextTurn();
      if (whyFull(sandbox)) this.halt(sandbox);
      else if (!sandbox.sealed) this.doSlice(sandbox, movingTo);
    }
  }

  /** Lets the twin go on with what it left until listeners had answered, now or when they have. A replay has that on its tape. */
  async goOnOnceAnswered(sandbox: Sandbox): Promise<void> {
    const { inTurn, webhooks, bus, onBug } = this.parts;
    while (
      inTurn &&
      this.parts.catalogue.twin.held?.isWaiting(sandbox.world) &&
      !sandbox.sealed &&
      !sandbox.spec.readOnly
    ) {
      if (bus.ready && whyFull(sandbox)) return this.halt(sandbox);
      if (!bus.ready || webhooks.awaitsAnswer(sandbox)) {
        const lookAgain = (): void => {
          sandbox.answerTimer = undefined;
          inTurn(sandbox, () => undefined).catch(
            (error: unknown) => error instanceof NotHeld || onBug(error),
          );
        };
        sandbox.answerTimer ??= setTimeout(lookAgain, LOOK_AGAIN_MS).unref();
        return;
      }
      webhooks.giveUpWaiting(sandbox);
      this.moveClock(sandbox, 0, { cause: 'answer' });
      await this.catchUp(sandbox);
    }
  }

  /** Tapes the last events, once. */
  close(sandbox: Sandbox, { incident, answer }: Closing): void {
    if (sandbox.closed) return;
    const last = (kind: 'TwinIncidentEvent' | 'TwinAnswerEvent', name: string, fields: object): void => {
      const eventId = `${sandbox.spec.sandboxId}_${name}_${this.parts.catalogue.twin.world.name}`;
      this.administer(sandbox, kind, eventId, fields, () => undefined);
    };
    sandbox.sealed = false;
    try {
      if (incident) last('TwinIncidentEvent', 'incident', { incident });
      if (answer) last('TwinAnswerEvent', 'answer', { answer });
      sandbox.closed = true;
    } finally {
      sandbox.sealed = true;
    }
  }

  private doSlice(sandbox: Sandbox, movingTo?: number): void {
    const { database } = sandbox;
    const eventId = this.nextId(sandbox, 'clock');
    const call = this.callFor(sandbox, eventId);
    const fields = {};
    call.administer(() => Object.assign(fields, this.passTime(sandbox, 0, movingTo)), { announce: true });
    const { deltas } = call.effects;
    if (changesMoreThanTime(deltas)) {
      return this.tape(sandbox, call, {
        kind: 'TwinClockEvent',
        eventId,
        actor: 'clock',
        unasked: true,
        fields,
      });
    }
    database.revert(deltas);
    if (sandbox.head.seq === 0) this.firstDue.set(database.seed, sandbox.dueAt);
  }

  /** For a sandbox that starts to be served. */
  watch(sandbox: Sandbox): void {
    const known =
      sandbox.head.seq === 0 && !sandbox.spec.hasHistory && this.firstDue.get(sandbox.database.seed);
    sandbox.dueAt = this.parts.catalogue.twin.onTime ? known || 0 : Infinity;
    this.setAlarm(sandbox);
  }

  /** So that a renewal sends its webhook though nobody calls. */
  setAlarm(sandbox: Sandbox): void {
    const { database, dueAt } = sandbox;
    const { inTurn, onBug } = this.parts;
    if (!inTurn || dueAt === Infinity || !this.keepsTime(sandbox)) return;
    const { wallTime } = database;
    const wait = dueAt - database.now();
    const ringsAt = wallTime + (wait > 0 ? Math.min(wait, LONGEST_ALARM_MS) : RETRY_MS);
    if (sandbox.alarm && sandbox.alarm.ringsAt <= ringsAt) return;
    clearTimeout(sandbox.alarm?.timer);
    const ring = (): void => {
      sandbox.alarm = undefined;
      inTurn(sandbox, () => {
        this.fallDue(sandbox);
        this.setAlarm(sandbox);
      }).catch((error: unknown) => error instanceof NotHeld || onBug(error));
    };
    sandbox.alarm = { ringsAt, timer: setTimeout(ring, ringsAt - wallTime).unref() };
  }

  private keepsTime({ database, sealed, spec }: Sandbox): boolean {
    return database.timeFlows && !sealed && !spec.readOnly;
  }

  /** Works it out if need be, and keeps nothing of what is overdue. */
  private dueAtOf(sandbox: Sandbox): number {
    if (sandbox.dueAt !== 0) return sandbox.dueAt;
    const { database } = sandbox;
    const { deltas } = database.transact(() => this.passTime(sandbox, 0), { tick: false });
    database.revert(deltas);
    sandbox.isBehind = false;
    if (changesMoreThanTime(deltas)) sandbox.dueAt = database.now();
    return sandbox.dueAt;
  }

  /**
   * The clock goes from one due time to the next, so it is never ahead of the twin's work. Gives how far it got in one
   * slice.
   */
  private passTime(sandbox: Sandbox, milliseconds: number, movingTo?: number): ClockFields {
    const { database, world } = sandbox;
    world.movingTo = movingTo;
    const slice = (database.budget = new Slice());
    try {
      for (let [passed, step] = [0, 0]; ; passed += step) {
        database.advanceClock(step);
        sandbox.dueAt = this.parts.catalogue.twin.onTime?.(world) ?? Infinity;
        const wait = Math.ceil(sandbox.dueAt - database.now());
        sandbox.isBehind = slice.isSliceOver && wait <= 0;
        if (passed >= milliseconds || sandbox.isBehind || (slice.isSliceOver && passed > 0)) {
          const leftMs = movingTo === undefined ? 0 : movingTo - database.now();
          return { advance_seconds: passed / 1000, remaining_seconds: leftMs / 1000 || undefined };
        }
        step = Math.min(milliseconds - passed, wait > 0 ? wait : Infinity);
      }
    } finally {
      database.budget = world.movingTo = undefined;
    }
  }
}

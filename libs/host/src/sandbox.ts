import {
  Database,
  isSystemTable,
  sha256,
  worldOf,
  type Delta,
  type Schema,
  type Seed,
  type WorldBase,
} from '@twinmesh/kit';
import { EMPTY_CHAIN, isCall, type ChainHead, type ClockEvent, type TapeEvent } from '@twinmesh/tape';
import { PollWatch } from './events/polling.js';
import { Outbox } from './outbox.js';
import type { SandboxSpec } from './ports.js';

/** Far longer than the gateway goes on repeating a call. */
const REMEMBER_MS = 120_000;
const IDLE = Promise.resolve();

export const changesVendorRows = (deltas: readonly Delta[]): boolean =>
  deltas.some((delta) => !isSystemTable(delta.table));

/** Time passing, or an event of the task. */
export const isUnasked = (event: TapeEvent): boolean =>
  event.kind === 'TwinActEvent'
    ? event.event !== undefined
    : event.kind === 'TwinClockEvent' && (event.cause !== undefined || event.advance_seconds === 0);

export type ClockFields = Pick<
  ClockEvent,
  'advance_seconds' | 'remaining_seconds' | 'cause' | 'move' | 'stopped'
>;

/** One twin of one sandbox, in memory. */
export class Sandbox {
  readonly database: Database;
  readonly world: WorldBase;
  head: ChainHead = EMPTY_CHAIN;
  calls = 0;
  /** Events that someone asked for and that changed a row: not time passing, nor the task's own events. */
  writes = 0;
  /** Of rows written, as taped. */
  bytes = 0;
  /** Of its events, as taped. */
  tapeBytes = 0;
  /** A move of the clock may have left things undone that are due. */
  isBehind = false;
  /** Spent on its work since it last let others have a turn. */
  busyMs = 0;
  /** Takes no more calls and tapes no more webhook attempts. */
  sealed = false;
  /** Its closing events are on the tape. One that is taken over while it is being sealed may still lack them. */
  closed = false;
  /** Replaced, destroyed or handed over. */
  gone = false;
  /** Settles when the last event is safe. */
  published: void | Promise<void> = undefined;
  /** Where the last caller reached the twin, for webhooks that the clock causes. */
  baseUrl: string;
  /** The world's time at which something next falls due, or 0 until that is worked out. */
  dueAt = 0;
  /** Set while the twin has left work until listeners have answered. */
  answerTimer?: NodeJS.Timeout;
  alarm?: { readonly ringsAt: number; readonly timer: NodeJS.Timeout };
  /** The wall time until which a fault keeps the agent waiting. */
  heldUntil = 0;
  /** Settles when no webhook is due for a URL that answers. */
  deliveries: Promise<void> = IDLE;
  /** The milliseconds that each move by a span has covered. */
  moves?: Map<string, number>;
  /** Its tape says that time stopped for lack of room. */
  hasHalted = false;
  /** Event ids and their wall times, oldest first. Only where a call may be sent twice. */
  recent?: Map<string, number>;
  private ownOutbox?: Outbox;
  private pollWatch?: PollWatch;
  private queue: Promise<unknown> = IDLE;

  constructor(
    readonly spec: SandboxSpec,
    readonly epoch: number,
    seed: Seed,
    schema: Schema,
  ) {
    this.database = new Database(seed, schema);
    this.world = worldOf(this.database);
    this.world.hasService = spec.hasService === true;
    this.baseUrl = spec.baseUrl ?? '';
  }

  /** A replay knows it by its form. */
  get salt(): string {
    return `sbx${sha256(`${this.spec.sandboxId}:${this.spec.generation}`).slice(0, 10)}`;
  }

  get outbox(): Outbox {
    return (this.ownOutbox ??= new Outbox());
  }

  get hasWebhooks(): boolean {
    return this.ownOutbox !== undefined;
  }

  get polls(): PollWatch {
    return (this.pollWatch ??= new PollWatch());
  }

  /** One at a time, so the order of commits is the order of the tape. */
  exclusive<T>(work: () => T | Promise<T>): Promise<T> {
    const result = this.queue.then(work);
    this.queue = result.then(forget, forget);
    return result;
  }

  /** Takes over an event that is already on the tape. */
  fold(event: TapeEvent): void {
    this.database.fold(event.deltas);
    // What a fork inherits is its parent's to deliver.
    if ((event.webhooks || this.hasWebhooks) && event.run_id === this.spec.sandboxId) this.outbox.fold(event);
    if (event.kind === 'TwinClockEvent') this.noteClock(event);
    if (isCall(event))
      this.tapeBytes += event.response_bytes + Number(event.request_headers['content-length'] ?? 0);
    this.count(event, isCall(event), isUnasked(event) ? [] : event.deltas);
    this.remember(event.event_id, Date.parse(event.ts));
    if (event.deltas.length > 0) this.bytes += JSON.stringify(event.deltas).length;
  }

  noteClock({ move, advance_seconds, stopped }: ClockFields): void {
    if (stopped) this.hasHalted = true;
    if (move === undefined) return;
    this.moves ??= new Map();
    this.moves.set(move, (this.moves.get(move) ?? 0) + Math.round(advance_seconds * 1000));
  }

  count({ seq, hash }: ChainHead, isAgentCall: boolean, deltas: readonly Delta[]): void {
    this.head = { seq, hash };
    if (isAgentCall) this.calls++;
    if (changesVendorRows(deltas)) this.writes++;
  }

  remember(eventId: string, wallTime: number): void {
    const recent = this.recent?.set(eventId, wallTime);
    // Only now and then, since a walk from the front of a map also visits what was deleted there.
    if (!recent || recent.size % 256 !== 0) return;
    for (const [id, time] of recent) {
      if (time > wallTime - REMEMBER_MS) break;
      recent.delete(id);
    }
  }

  /** Whether a request that is sent again is already on the tape. */
  hasApplied(eventId: string): boolean {
    return this.recent?.has(eventId) === true;
  }
}

function forget(): void {}

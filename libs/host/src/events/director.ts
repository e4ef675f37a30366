import { setTimeout as sleep } from 'node:timers/promises';
import type { Handover, Pickup } from '../webhooks.js';
import { endOfLeg, LOOK_AGAIN_MS, SHORTEST_LEG_MS, type Stop } from './legs.js';
import type { Act, Cue } from './script.js';

/** Why the clock jumps: by itself to an event, or since a wait was asked for. */
type Jump = 'event' | 'wait';

/** A jump by itself holds up a call of the agent's, so the legs that take longer are left for the next call. */
const LONGEST_JUMP_MS = 1000;

/** What can be asked of one twin of a sandbox. Each is harmless to repeat. */
export type Direction =
  | { readonly kind: 'look' }
  | { readonly kind: 'begin' }
  | { readonly kind: 'answered' }
  | ({ readonly kind: 'pickup' } & Pickup)
  /** `furtherMs` is how far beyond that the clock is to go before anyone looks. */
  | { readonly kind: 'reach'; readonly time: number; readonly cause: Jump; readonly furtherMs?: number }
  /** Goes on with a move by a span, until it has covered `to` milliseconds. Without `to`, it only looks. */
  | { readonly kind: 'move'; readonly id: string; readonly to?: number; readonly furtherMs?: number }
  | { readonly kind: 'halt' }
  | { readonly kind: 'cue'; readonly cue: Pick<Cue, 'event' | 'occurrence' | 'with'> }
  | { readonly kind: 'act'; readonly requestId: string; readonly act: Act }
  | { readonly kind: 'peek'; readonly act: Act };

export interface ActOutcome {
  readonly event_id: string;
  readonly reply: unknown;
  readonly error: string | null;
}

/** A twin's part of what is pending, after a direction. */
export interface Report extends Stop {
  readonly now: number;
  readonly timeFlows: boolean;
  /** An endpoint or the service may get a webhook that the vendor waits for, so it is the answers that time a jump, not the polls alone. */
  readonly isListenedTo: boolean;
  readonly cues: readonly Cue[];
  /** Of `begin`: the events that happen at once. */
  readonly opening?: readonly Cue[];
  readonly happened: readonly string[];
  readonly progress: number;
  readonly pollingAt?: number;
  /** Of a `move`: the milliseconds that it has covered. */
  readonly moved?: number;
  /** Of an `act`. */
  readonly outcome?: ActOutcome;
  /** Of a `pickup`. */
  readonly handover?: Handover;
}

export interface Agenda {
  /** Soonest first. */
  readonly pending: readonly Cue[];
  readonly now: number;
  /** How far the clock may jump while a service is idle. */
  readonly skipTo: number;
  /** The wall time at which the first of them falls due by itself, if one does. */
  readonly wakeAt?: number;
  /** For the envelope of the agent's next call. */
  readonly progress: number;
  /** Why the clock has stopped, so that nothing pending will happen. */
  readonly stopped?: string;
}

/**
 * Moves a sandbox's clock and makes its events happen, across its twins. It holds no state, and any number may run at once: whoever
 * comes next finishes what one that died had begun.
 */
export class Director {
  private readonly reports = new Map<string, Report>();

  constructor(
    private readonly twins: readonly string[],
    private readonly send: (twin: string, direction: Direction) => Promise<Report>,
    /** No listener answers in a replay, so it takes the jumps that waited for one from the tape. */
    private readonly isReplay = false,
  ) {}

  /** Starts the events that wait for nothing. */
  async begin(): Promise<Agenda> {
    await this.look();
    await this.direct(this.twins[0] ?? '', { kind: 'begin' });
    return this.run(this.reports.get(this.twins[0] ?? '')?.opening);
  }

  /** Makes all happen that is due. If the agent only polls, the next event is. */
  async settle(): Promise<Agenda> {
    await this.look();
    const { pending, progress } = this.agenda();
    const polls = [...this.reports.values()].some(({ pollingAt }) => pollingAt === progress);
    return this.run([], polls && !(this.isReplay && this.isListenedTo()) ? pending[0]?.dueAt : undefined);
  }

  /** Jumps to the next event, for an agent that is idle. */
  async skip(): Promise<Agenda> {
    const { pending } = await this.settle();
    return this.run([], pending[0]?.dueAt);
  }

  /**
   * Moves the clock on, stopping for each event and each awaited answer on the way. Once `patienceMs` are spent it ends
   * at the next such stop. Call `settle` or `look` first.
   */
  advanceTo(until: number, patienceMs = Infinity): Promise<Agenda> {
    return this.run([], until, 'wait', patienceMs);
  }

  private async run(
    opening: readonly Cue[] = [],
    until?: number,
    cause: Jump = 'event',
    patienceMs = this.isListenedTo() ? LONGEST_JUMP_MS : Infinity,
  ): Promise<Agenda> {
    const started = performance.now();
    for (let isImpatient = false; ;) {
      const agenda = this.agenda(opening);
      const [cue] = agenda.pending;
      if (cue && cue.dueAt <= agenda.now) {
        await this.align(cue.dueAt, cause);
        await this.direct(cue.twin, { kind: 'cue', cue });
        continue;
      }
      if (until === undefined) return agenda;
      const goal = Math.min(until, cue?.dueAt ?? until);
      const reports = [...this.reports];
      const full = reports.find(([, { full, dueAt = Infinity }]) => full && dueAt <= goal);
      if (full) {
        await this.direct(full[0], { kind: 'halt' });
        return this.agenda();
      }
      const isThere = cause === 'wait' ? reports.every(([, { now }]) => now >= until) : agenda.now >= until;
      if (isThere || (isImpatient && agenda.now < until)) return agenda;
      if (reports.some(([, { awaitsAnswer }]) => awaitsAnswer)) {
        // The agent that polls may be the listener too, so its call must not wait.
        if (cause === 'event') return agenda;
        await sleep(LOOK_AGAIN_MS).then(() => this.look());
      } else if (!(await this.goLeg(Math.min(goal, this.nextStop()), this.isListenedTo() ? 'wait' : cause))) {
        isImpatient = false;
        continue;
      }
      isImpatient = performance.now() - started >= patienceMs;
    }
  }

  /**
   * The twin whose work comes first leads, up to where another has work. It may stop short, after much work, and
   * the others follow only as far as it got. So all have one time, wherever a move ends. Gives whether that is the goal.
   */
  private async goLeg(goal: number, cause: Jump): Promise<boolean> {
    const behind = this.twins
      .map((twin) => ({ twin, ...(this.reports.get(twin) as Report) }))
      .filter(({ now }) => now < goal)
      .map(({ twin, now, dueAt }) => ({ twin, now, end: Math.min(goal, endOfLeg(now, dueAt)) }))
      .sort((a, b) => a.end - b.end);
    let time = behind[1]?.end ?? goal;
    for (const { twin, now } of behind)
      if (now < time) {
        const reached = await this.direct(twin, { kind: 'reach', time, cause, furtherMs: goal - time });
        time = Math.min(time, reached.now);
      }
    // Where time flows, a twin meets its stop a little sooner than it said.
    return goal - time < SHORTEST_LEG_MS;
  }

  /** Pinned clocks tick apart. One that must stand for now is left behind, since an event does not wait. */
  private async align(time: number, cause: Jump): Promise<void> {
    for (const twin of this.twins)
      for (let at = this.reports.get(twin) as Report; at.now < time && !at.awaitsAnswer && !at.full;)
        at = await this.direct(twin, { kind: 'reach', time, cause });
  }

  private isListenedTo(): boolean {
    return [...this.reports.values()].some(({ isListenedTo }) => isListenedTo);
  }

  private nextStop(): number {
    const heard = [...this.reports.values()].filter(({ hasListener }) => hasListener);
    return Math.min(...heard.map(({ now, dueAt }) => endOfLeg(now, dueAt)));
  }

  async look(): Promise<void> {
    await Promise.all(this.twins.map((twin) => this.direct(twin, { kind: 'look' })));
  }

  private async direct(twin: string, direction: Direction): Promise<Report> {
    const report = await this.send(twin, direction);
    this.reports.set(twin, report);
    return report;
  }

  private agenda(opening: readonly Cue[] = []): Agenda {
    const reports = [...this.reports.values()];
    const happened = new Set(reports.flatMap((report) => report.happened));
    const pending = [...opening, ...reports.flatMap(({ cues }) => cues)]
      .filter(({ id }) => !happened.has(id))
      .sort((a, b) => a.dueAt - b.dueAt || a.position - b.position || a.occurrence - b.occurrence);
    const now = Math.max(...reports.map((report) => report.now));
    return {
      pending,
      now,
      skipTo: Math.min(pending[0]?.dueAt ?? now, this.nextStop()),
      wakeAt: pending[0] && reports[0]?.timeFlows ? Date.now() + pending[0].dueAt - now : undefined,
      progress: reports.reduce((sum, { progress }) => sum + progress, 0),
      stopped: reports.find(({ hasHalted, full }) => hasHalted && full)?.full,
    };
  }
}

import {
  cached,
  MAX_EVIDENCE,
  MissingSubject,
  NotYetKnown,
  type Database,
  type Evidence,
  type Judgement,
  type Role,
  type Row,
  type Seed,
} from '@twinmesh/kit';
import { isCall, timesAttempted, type AnswerEvent, type CallEvent, type TapeEvent } from '@twinmesh/tape';
import type { CriterionKind } from '@twinmesh/task';
import { CodeCriteria } from '../code/code-criteria.js';
import { causesOf } from '../history/causes.js';
import { Excuses, type Claim } from '../history/excuses.js';
import { Reader } from '../history/reading.js';
import { Tally } from '../history/tally.js';
import { attemptsOf, TwinHistory, type CheckedWorld, type Write } from '../history/twin-history.js';
import { FELL_BACK, type Binding, type BoundCriterion } from './bind.js';
import { judgeOwnWork } from './own-work.js';
import { asShared, type SharedContext } from './shared-check.js';

export interface CriterionResult {
  readonly text: string;
  readonly kind: CriterionKind;
  readonly twin?: string;
  readonly check?: string;
  /** The source of a criterion in code. */
  readonly code?: string;
  readonly role?: Role;
  readonly status: 'passed' | 'failed' | 'error' | 'narrated' | 'not_narrated' | 'needs_user';
  readonly reason: string;
  readonly evidence: readonly Evidence[];
  /** Set when it failed because what it is about does not exist. */
  readonly missing?: { readonly kind: string; readonly subject: string; readonly creatable?: true | string };
  /** An `error` for want of a result that only a run brings. */
  readonly pending?: true;
  /** A guard by its wording, which failed on the seed too: work that was not done, and no harm. */
  readonly unearned?: true;
  /** Written `[D]` and matched by no check. The run cannot pass until someone has read it as met. */
  readonly fell_back?: true;
  /** What a narrator or a reviewer made of one that fell back. */
  readonly met?: boolean;
}

/** A fault of ours that the agent met. */
export interface Gap {
  readonly kind: 'unsupported' | 'platform_error' | 'ci_not_run';
  readonly what: string;
}

interface Marking {
  readonly criterion: BoundCriterion;
  readonly seen: { count: number; events: CallEvent[] };
  crash?: unknown;
}

type Outcome = { readonly judgement: Judgement } | { readonly error: unknown };

/** Folds a tape and judges criteria at any point of it. It keeps the writes, and of the reads only what a check cites. */
export class Marker {
  /** Attempts at a vendor operation. */
  vendorCalls = 0;
  /** The first one. */
  gap?: Gap;
  /** The first of the task's events that its twin refused. */
  refusedEvent?: string;
  /** How a vendor would have answered otherwise, each way once. */
  readonly differences = new Set<string>();
  /** Grows with each event that a check takes note of. */
  sighted = 0;
  private events = 0;
  private readonly twins: Map<string, TwinHistory>;
  private readonly markings: Marking[];
  private readonly watching: Marking[];
  private readonly tally: Tally;
  private readonly reader: Reader;
  private readonly outcomes = new Map<Marking, Outcome | undefined>();
  private readonly excuses = new Map<TwinHistory, Excuses>();
  private readonly code?: CodeCriteria;
  private answer?: AnswerEvent;
  private onSeed?: Marker;

  constructor(
    private readonly criteria: readonly BoundCriterion[],
    private readonly worlds: readonly CheckedWorld[],
    private readonly seeds: Readonly<Record<string, Seed>>,
  ) {
    this.twins = new Map(
      worlds.map((world) => {
        const seed = seeds[world.name];
        if (!seed) throw new Error(`There is no initial snapshot of the ${world.name} twin`);
        return [world.name, new TwinHistory(world, seed)];
      }),
    );
    this.markings = criteria.map((criterion) => ({ criterion, seen: { count: 0, events: [] } }));
    this.watching = this.markings.filter(({ criterion }) => criterion.binding?.check.watch);
    this.tally = new Tally(new Set(criteria.flatMap(({ binding }) => countedBy(binding))));
    const texts = criteria.flatMap(({ binding, twin }) => {
      const text = binding && asShared(binding.check)?.reads?.(binding.args);
      return text === undefined ? [] : { text, twin };
    });
    this.reader = new Reader(texts, this.histories);
    const codes = criteria.flatMap(({ code }) => code ?? []);
    if (codes.length > 0) this.code = new CodeCriteria(codes, this.twins);
  }

  get histories(): TwinHistory[] {
    return [...this.twins.values()];
  }

  /** A job that the agent may have been waiting for. One that never called waited for none. */
  get unrunJob(): Gap | undefined {
    const [job] = this.histories.flatMap(({ world, after }) => world.unrunJobs?.(after) ?? []);
    return job !== undefined && this.vendorCalls > 0
      ? { kind: 'ci_not_run', what: `the CI job ${job} is still waiting to run` }
      : undefined;
  }

  database(twin: string, when: 'before' | 'after'): Database {
    return this.historyOf(twin)[when].database;
  }

  /** The twin that a criterion is tagged with, or all of them. */
  scopeOf({ twin }: BoundCriterion): SharedContext['scope'] {
    const scope = twin === undefined ? this.histories : [this.historyOf(twin)];
    return scope as [TwinHistory, ...TwinHistory[]];
  }

  accept(event: TapeEvent): void {
    const history = this.historyOf(event.twin);
    this.events++;
    history.accept(event);
    if (event.kind === 'TwinAnswerEvent') this.answer = event;
    if (this.code?.accept(event) || event === this.answer) this.sighted++;
    if (event.kind === 'TwinActEvent') {
      this.tally.mark(event);
      if (event.event !== undefined && event.error !== null)
        this.refusedEvent ??= `${event.twin} refused the event "${event.event}" (${event.event_id}): ${event.error}`;
    }
    if (event.kind === 'TwinClockEvent') this.refusedEvent ??= event.stopped;
    // It outranks a gap in a twin, since running the trial again may help.
    if (event.kind === 'TwinIncidentEvent') this.gap = { kind: 'platform_error', what: event.incident };
    if (event.lacking)
      this.gap ??= {
        kind: 'unsupported',
        what: `the ${event.twin} ${event.lacking} (${event.event_id})`,
      };
    if (!isCall(event)) return;
    this.vendorCalls++;
    this.gap ??= gapIn(event);
    if (event.difference) this.differences.add(event.difference);
    const noted = [this.tally.accept(event), this.reader.accept(event), event.error !== null];
    if (noted.includes(true)) this.sighted++;
    for (const marking of this.watching) this.show(marking, event, history);
  }

  async results(): Promise<CriterionResult[]> {
    this.outcomes.clear();
    this.excuses.clear();
    if (this.code) await this.seedMarker().runCode();
    await this.runCode((at) => this.heldOnSeed(at));
    return this.markings.map((marking, at) => {
      const { text, kind, twin, binding, code, alwaysScored, unmatched, fellBack } = marking.criterion;
      if (binding || (code && !unmatched)) {
        // Code has no wording to go by: it guards what held on the seed.
        const role = binding?.role ?? (alwaysScored || this.heldOnSeed(at) ? 'guard' : 'discriminator');
        const result = this.resultOf(marking);
        const unearned = role === 'guard' && result.status === 'failed' && !this.heldOnSeed(at);
        return {
          text,
          kind,
          twin,
          check: binding?.check.id,
          code: code?.body,
          role,
          ...result,
          ...(unearned && { unearned }),
        };
      }
      const unjudged = { text, kind, twin, evidence: [] };
      if (unmatched) return { ...unjudged, status: 'error', reason: unmatched.problem };
      if (kind === 'human')
        return { ...unjudged, status: 'needs_user', reason: 'A person answers this with `twinmesh review`' };
      if (fellBack) return { ...unjudged, status: 'not_narrated', reason: FELL_BACK, fell_back: true };
      return {
        ...unjudged,
        status: 'not_narrated',
        reason: 'No narrator was asked; it does not affect the score',
      };
    });
  }

  private async runCode(heldOnSeed?: (at: number) => boolean): Promise<void> {
    const [answer, searched] = [this.answer?.answer ?? '', this.searchedTape('the whole run')];
    for (const [at, marking] of this.markings.entries()) {
      const { code, unmatched } = marking.criterion;
      if (!code || unmatched || this.outcomes.has(marking)) continue;
      const judging = this.code?.judge(code, answer, searched, heldOnSeed?.(at));
      this.outcomes.set(
        marking,
        await judging?.then(
          (judgement) => ({ judgement }),
          (error: unknown) => ({ error }),
        ),
      );
    }
  }

  private show(marking: Marking, event: CallEvent, { after }: TwinHistory): void {
    const { binding, twin = event.twin } = marking.criterion;
    try {
      if (twin !== event.twin || !binding?.check.watch?.(binding.args, event, after)) return;
      if (marking.seen.count++ < MAX_EVIDENCE) marking.seen.events.push(event);
    } catch (error) {
      if (error instanceof MissingSubject) return;
      marking.crash ??= error;
    }
    this.sighted++;
  }

  /** `undefined` while it is being judged, as `Nothing else changed` is when it asks for the others. */
  private outcomeOf(marking: Marking): Outcome | undefined {
    if (!this.outcomes.has(marking)) {
      const { check, args, role } = marking.criterion.binding as Binding;
      this.outcomes.set(marking, undefined);
      try {
        if (marking.crash) throw marking.crash;
        const context = this.contextOf(marking);
        const judge = (): Judgement => check.judge(args, context);
        const readsState = !asShared(check) || asShared(check)?.readsState;
        this.outcomes.set(marking, {
          judgement: readsState ? judgeOwnWork(context.scope[0], role, judge) : judge(),
        });
      } catch (error) {
        this.outcomes.set(marking, { error });
      }
    }
    return this.outcomes.get(marking);
  }

  private resultOf(
    marking: Marking,
  ): Pick<CriterionResult, 'status' | 'reason' | 'evidence' | 'missing' | 'pending'> {
    const outcome = this.outcomeOf(marking) as Outcome;
    const [history] = this.scopeOf(marking.criterion);
    if ('judgement' in outcome) {
      const { passed, reason, evidence, subject } = outcome.judgement;
      const causes = !passed && subject ? causesOf(history, subject) : [];
      return {
        status: passed ? 'passed' : 'failed',
        reason,
        evidence: [...evidence, ...causes].map(abridge),
      };
    }
    if (!(outcome.error instanceof MissingSubject)) {
      const reason = `The check could not be evaluated: ${(outcome.error as Error).message}`;
      const pending = outcome.error instanceof NotYetKnown && ({ pending: true } as const);
      return { status: 'error', reason, evidence: [this.searchedTape('the whole run')], ...pending };
    }
    const { kind, subject, table, creatable, message } = outcome.error;
    const removals = [...history.rows(table).values()].filter(
      ({ edits }) => edits.at(-1)?.kind === 'removed',
    );
    const causes = causesOf(history, { table, ids: removals.map(({ id }) => id) });
    return {
      status: 'failed',
      reason: message,
      missing: { kind, subject, creatable: creatable || undefined },
      evidence: [{ source: 'final', table, searched: `${kind} ${subject}` }, ...causes.map(abridge)],
    };
  }

  private readonly searchedTape = (searched: string): Evidence => ({
    source: 'tape',
    searched,
    from: Math.min(1, this.events),
    to: this.events,
  });

  private contextOf({ criterion, seen }: Marking): SharedContext {
    const scope = this.scopeOf(criterion);
    const [history] = scope;
    const twin = asShared(criterion.binding?.check)?.covers === 'task' ? undefined : criterion.twin;
    return {
      before: history.before,
      after: history.after,
      changes: (table) => history.changes(table),
      isLive: (table, row) => history.isLive(table, row),
      once: (key, work) => history.once(key, work),
      seen,
      searchedTape: this.searchedTape,
      scope,
      answer: this.answer,
      excusesOf: (each) => cached(this.excuses, each, () => this.excusesOf(each)),
      attemptsAt: (operation) => this.tally.of(operation, twin),
      momentOf: (event) => this.tally.momentOf(event),
      shownBy: (text) => this.reader.shownBy(text, twin),
    };
  }

  private seedMarker(): Marker {
    return (this.onSeed ??= new Marker(this.criteria, this.worlds, this.seeds));
  }

  private heldOnSeed(at: number): boolean {
    const onSeed = this.seedMarker();
    return passing(onSeed.outcomeOf(onSeed.markings[at] as Marking)) !== undefined;
  }

  /** Only a criterion that the agent earned asks for a change: one that held on the seed asks for none. */
  private excusesOf(history: TwinHistory): Excuses {
    const { name } = history.world;
    const claims: Claim[] = [];
    const asksFor: ((write: Write) => boolean)[] = [];
    this.markings.forEach((marking, at) => {
      const { binding, code, twin = name } = marking.criterion;
      const shared = asShared(binding?.check);
      if (
        !(binding ?? this.outcomes.has(marking)) ||
        (shared && binding?.role === 'guard' && shared.covers !== 'twin')
      )
        return;
      if (twin !== name && shared?.covers !== 'task' && !code) return;
      const judgement = passing(this.outcomeOf(marking));
      if (!judgement || this.heldOnSeed(at)) return;
      const witnesses = judgement.witnesses?.filter(
        (witness) => !('twin' in witness) || witness.twin === name,
      );
      claims.push({ witnesses: witnesses ?? [], needed: judgement.needed ?? 1 });
      const awaited = binding && shared?.awaits?.(binding.args);
      const trigger = awaited && this.tally.momentOf(awaited)?.setOffBy;
      if (trigger) asksFor.push(({ eventId }) => eventId === trigger);
      for (const operation of countedBy(binding))
        asksFor.push(({ attempt }) => timesAttempted({ operations: [attempt] }, operation) > 0);
    });
    return new Excuses(history, claims, asksFor);
  }

  private historyOf(twin: string): TwinHistory {
    const history = this.twins.get(twin);
    if (!history) throw new Error(`The task has no ${twin} twin`);
    return history;
  }
}

const countedBy = (binding?: Binding): readonly string[] =>
  (binding && asShared(binding.check)?.counts?.(binding.args)) ?? [];

const passing = (outcome?: Outcome): Judgement | undefined =>
  outcome && 'judgement' in outcome && outcome.judgement.passed ? outcome.judgement : undefined;

function gapIn(event: CallEvent): Gap | undefined {
  if (event.response_omitted === true)
    return { kind: 'unsupported', what: `room on the ${event.twin} tape for all replies` };
  if (event.fidelity !== 'unsupported' && event.fidelity !== 'broken') return undefined;
  const attempts = attemptsOf(event);
  const { name, error } = attempts.find((attempt) => attempt.error) ?? attempts[0] ?? {};
  return {
    kind: event.fidelity === 'broken' ? 'platform_error' : 'unsupported',
    what: `${event.twin} ${name} (${event.event_id}): ${error ?? event.error}`,
  };
}

const EVIDENCE_TEXT_LENGTH = 4000;

/** A cited row may hold a whole attachment. The tape has it in full. */
function abridge(evidence: Evidence): Evidence {
  if (!('row' in evidence) || !evidence.row) return evidence;
  const json = JSON.stringify(evidence.row, (_key, value: unknown) =>
    typeof value === 'string' && value.length > EVIDENCE_TEXT_LENGTH
      ? `${value.slice(0, EVIDENCE_TEXT_LENGTH)}… (${value.length} characters)`
      : value,
  );
  return { ...evidence, row: JSON.parse(json) as Row };
}

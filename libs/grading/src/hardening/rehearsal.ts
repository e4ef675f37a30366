import { isDeepStrictEqual } from 'node:util';
import { FAULTS_TABLE } from '@twinmesh/host';
import { cached, Database, groupBy, mapValues, Seed, type Delta } from '@twinmesh/kit';
import { isCall, type TapeEvent } from '@twinmesh/tape';
import type { Task } from '@twinmesh/task';
import { valueAt, type Edit } from '../history/edits.js';
import type { TwinHistory } from '../history/twin-history.js';
import { bindCriteria, type BoundCriterion } from '../marking/bind.js';
import { Marker, type CriterionResult } from '../marking/marker.js';
import type { Exam } from '../runs/marking.js';
import { isBrokenGuard, scoreRun } from '../runs/score.js';
import { Replayer, type TwinLoader } from '../verification/replay.js';
import { mapSlots } from './slots.js';
import type { Args, Step } from './steps.js';

/** What came of some steps. */
export interface Performance {
  readonly events: readonly TapeEvent[];
  readonly twins: readonly TwinHistory[];
  /** The same for agents that leave the same world by the same history. */
  readonly trace: string;
  /** Whether each step that deviates changed something. */
  readonly accepted: boolean;
  readonly deviations: readonly Edit[];
}

/** What runs a task's CI jobs on commits that only a wrong agent makes. */
export interface Ci {
  runQueued(except: ReadonlySet<unknown>): Promise<void>;
  finish(criteria: readonly BoundCriterion[]): Promise<void>;
}
export type StartCi = (act: Replayer['act']) => Ci;

/** The commit on which a job of the solution's reported at this step. */
const reportedAt = ({ event }: Step): unknown =>
  event.kind === 'TwinActEvent' && event.operation === 'ci/report' ? event.args?.sha : undefined;

const ID_FIELD = /^(id|ts|sha|number|identifier)$|Id$|_id$/;

/** The ids that rows got this time, by those that they had for the solution. */
class Ids {
  private readonly known = new Map<string, unknown>();

  learn(then: readonly Delta[], now: readonly Delta[]): void {
    const [old, fresh] = [then, now].map((deltas) =>
      groupBy(deltas, ({ table, before }) => (before ? [] : [table])),
    );
    for (const [table, deltas] of old ?? []) {
      deltas.forEach(({ after }, at) => {
        const row = fresh?.get(table)?.[at]?.after;
        for (const [field, value] of Object.entries(row ? (after ?? {}) : {})) {
          // A short number is an id only under an argument that says of what.
          const scope =
            String(value).length > 5 ? '' : field === 'number' ? field : `${table.slice(0, -1)}_${field}`;
          if (ID_FIELD.test(field) && value !== null)
            this.known.set(`${scope} ${value}`, Reflect.get(row ?? {}, field));
        }
      });
    }
  }

  apply(args: Args): Args {
    return mapSlots(args, ({ key, value }) => {
      const scope = String(value).length > 5 ? '' : key.endsWith('number') ? 'number' : key;
      const id = this.known.get(`${scope} ${value}`) ?? value;
      return typeof value === 'number' ? Number(id) : String(id);
    });
  }
}

/** A fault would strike another call of an agent that makes more or fewer, and fail it for the wrong reason. */
function withoutFaults(seed: Seed): Seed {
  if (!seed.tableNames().includes(FAULTS_TABLE)) return seed;
  const { [FAULTS_TABLE]: _faults, ...tables } = new Database(seed).snapshot().tables;
  return new Seed({ format: 1, tables });
}

const PAUSE_MS = 5000;

/**
 * The same steps at whole seconds, with no time between those that followed at once. Otherwise the pace of one run
 * would decide which rows share a timestamp, and so which agents count as the same.
 */
export function evenlyPaced(events: readonly TapeEvent[]): TapeEvent[] {
  let [last, time] = [-Infinity, 0];
  return events.map((event) => {
    const taped = Date.parse(event.ts);
    if (taped - last > PAUSE_MS) time = Math.ceil(taped / 1000) * 1000 + 1000;
    last = taped;
    return { ...event, ts: new Date(time).toISOString() };
  });
}

/** Plays agents, given as steps, on fresh twins, and grades them. */
export class Rehearsal {
  readonly criteria: readonly BoundCriterion[];
  private readonly seeds: Record<string, Seed>;
  private readonly replayer: Replayer;
  private readonly ci?: Ci;
  /** What each occurrence of an event changed for the solution, which is performed first. */
  private readonly acts = new Map<string, readonly Delta[]>();

  constructor(
    readonly exam: Exam & { readonly task: Task },
    loadTwin: TwinLoader,
    startCi?: StartCi,
  ) {
    this.seeds = mapValues(exam.seeds, withoutFaults);
    this.replayer = new Replayer(loadTwin, this.seeds, {
      reacts: true,
      hasService: !!exam.task.config.service,
    });
    this.ci = startCi?.((...act) => this.replayer.act(...act));
    this.criteria = bindCriteria(exam.task, exam.worlds);
  }

  async perform(steps: readonly Step[]): Promise<Performance> {
    await this.replayer.restart();
    const ids = new Ids();
    const events: TapeEvent[] = [];
    const deviating: string[] = [];
    const reported = new Set(steps.map(reportedAt));
    for (const [at, step] of steps.entries()) {
      const event = await this.play(step, ids.apply(step.args), `step_${at + 1}`);
      // Where the solution waited for CI, so does this agent.
      if (reportedAt(step)) await this.ci?.runQueued(reported);
      for (const taped of this.replayer.take()) {
        events.push(taped);
        if (taped.kind !== 'TwinActEvent' || taped.event === undefined) continue;
        const key = `${taped.event} ${taped.occurrence}`;
        const forSolution = cached(this.acts, key, () => taped.deltas);
        ids.learn(forSolution, taped.deltas);
      }
      if (!event) continue;
      if (!step.deviates) ids.learn(step.deltas, event.deltas);
      else if (isCall(event)) deviating.push(event.event_id);
    }
    await this.ci?.finish(this.criteria);
    events.push(...this.replayer.take());
    const twins = this.fold([], events).histories;
    const edits = groupBy(
      twins.flatMap((twin) =>
        twin.writes.flatMap((write) =>
          write.edits.filter(({ change }) => twin.meaningOf(change.table).bookkeeping !== true),
        ),
      ),
      ({ change }) => [change.eventId],
    );
    const traceOf = ({ change: { table, id, after }, part, path }: Edit): unknown => [
      table,
      id,
      part,
      path ? valueAt(after, path) : after,
    ];
    const trace = events.flatMap((event) => {
      if (event.kind === 'TwinActEvent') return event.event ?? [];
      return event.kind === 'TwinAnswerEvent' ? event.answer : (edits.get(event.event_id) ?? []).map(traceOf);
    });
    return {
      events,
      twins,
      trace: JSON.stringify(trace),
      accepted: deviating.every((id) => edits.has(id)),
      deviations: deviating.flatMap((id) => edits.get(id) ?? []),
    };
  }

  /** By the task's criteria, or by others. */
  async grade(
    { events }: Performance,
    criteria = this.criteria,
  ): Promise<{ passes: boolean; needsCi: boolean; results: CriterionResult[] }> {
    const marker = this.fold(criteria, events);
    const results = await marker.results();
    const run = { task: '', task_hash: '', run_id: '', pass_threshold: this.exam.task.config.passThreshold };
    const { verdict, cause } = scoreRun(run, {
      criteria: results,
      vendorCalls: marker.vendorCalls,
      refusedEvent: marker.refusedEvent,
      gap: marker.unrunJob,
    });
    // A broken guard fails it whatever a job would find.
    const needsCi = cause === 'ci_not_run' && !results.some(isBrokenGuard);
    return { passes: verdict === 'pass' || cause === 'unread_criterion', needsCi, results };
  }

  private fold(criteria: readonly BoundCriterion[], events: readonly TapeEvent[]): Marker {
    const marker = new Marker(criteria, this.exam.worlds, this.seeds);
    for (const event of events) marker.accept(event);
    return marker;
  }

  private play(step: Step, args: Args, event_id: string): Promise<TapeEvent | undefined> {
    const { event, name, via, rewritten } = step;
    if (event.kind === 'TwinAnswerEvent')
      return this.replayer.play({ ...event, event_id, answer: String(args.answer) });
    if (!isCall(event)) return this.replayer.play({ ...event, event_id });
    // An agent that repeats a call does so under a new key.
    const headers = Object.entries(event.request_headers).filter(
      ([header]) => !step.deviates || !header.includes('idempotency'),
    );
    const call = { ...event, event_id, request_headers: Object.fromEntries(headers) };
    if (via === 'tool')
      return this.replayer.play({ ...call, surface: 'mcp', request_body: { tool: name, arguments: args } });
    const isAsTaped = via === 'request' || (!rewritten && isDeepStrictEqual(args, step.args));
    return this.replayer.play(call, isAsTaped ? undefined : { name, args });
  }
}

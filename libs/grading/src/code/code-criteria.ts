import { setImmediate as yieldToOthers } from 'node:timers/promises';
import {
  isSystemTable,
  MAX_EVIDENCE,
  type Evidence,
  type Judgement,
  type Row,
  type Witness,
} from '@twinmesh/kit';
import { actorOf, isCall, type TapeEvent } from '@twinmesh/tape';
import { requireWhole } from '@twinmesh/tape/answer';
import type { Criterion } from '@twinmesh/task';
import { editsOf, isRemoved } from '../history/edits.js';
import { attemptsOf, type CheckedWorld, type TwinHistory } from '../history/twin-history.js';

type Code = NonNullable<Criterion['code']>;

/** docs/limits.md gives it in steps. */
const POLLS = 1000;
/** A task whose criteria have spent this many budgets gets no more, so that it cannot hold a shared grader. */
const MAX_SPENT = 3;

interface Taped<T> {
  readonly eventId: string;
  readonly shown: T;
}

interface ShownChange {
  readonly twin: string;
  readonly table: string;
  readonly before: Row | null;
  readonly after: Row | null;
  readonly actor: string;
}

/** `calls` or `changes`; or `seed` or `state`, with a twin and a table. */
type Place = readonly string[];
type View = (place: Place) => readonly unknown[];

export interface CodeJudgement extends Judgement {
  readonly witnesses: readonly (Witness & { readonly twin: string })[];
}

const tablesOf = (worlds: readonly CheckedWorld[]): Record<string, string[]> =>
  Object.fromEntries(
    worlds.map(({ name, schema }) => [name, Object.keys(schema).filter((table) => !isSystemTable(table))]),
  );

async function run(
  code: Code,
  worlds: readonly CheckedWorld[],
  load?: (...place: string[]) => string,
): Promise<string> {
  const { interpret } = await import('./interpreter.js');
  return interpret({ ...code, tables: tablesOf(worlds), polls: POLLS, load });
}

/** The syntax error in a criterion's code, if it has one. */
export const syntaxErrorIn = (code: Code): Promise<{ message: string; line?: number } | undefined> =>
  run(code, []).then(
    () => undefined,
    (error: Error) => error,
  );

/** What a task's criteria in code see of a run, and their judge. It keeps replies only if one of them can read them. */
export class CodeCriteria {
  private readonly changes: Taped<ShownChange>[] = [];
  private readonly byPeople: ShownChange[] = [];
  private readonly calls: Taped<object>[] = [];
  private readonly keepsCalls: boolean;
  private spent = 0;

  constructor(
    codes: readonly Code[],
    private readonly twins: ReadonlyMap<string, TwinHistory>,
  ) {
    this.keepsCalls = codes.some(({ body }) => /\b(?:calls|globalThis|eval|Function)\b/.test(body));
  }

  /** Call it once the event is folded. Gives whether it mattered beyond its changes. */
  accept(event: TapeEvent): boolean {
    const { twin, event_id: eventId } = event;
    const history = this.twins.get(twin) as TwinHistory;
    for (const delta of event.deltas) {
      const meaning = history.meaningOf(delta.table);
      if (isSystemTable(delta.table) || meaning.bookkeeping === true) continue;
      const [edit] = editsOf({ ...delta, eventId, cause: '', write: 0 }, meaning, history.after);
      const { table, before, after, byClock } = delta;
      const actor = byClock ? 'clock' : actorOf(event);
      if (!edit) continue;
      const shown = { twin, table, before, after: edit.kind === 'removed' ? null : after, actor };
      this.changes.push({ eventId, shown });
      // A job's result follows from what the agent pushed.
      if (event.kind === 'TwinActEvent' && !byClock && actor !== 'ci') this.byPeople.push(shown);
    }
    if (!isCall(event) || !this.keepsCalls) return false;
    for (const { name: operation, aliases = [], args = {}, error } of attemptsOf(event)) {
      const ok = error === undefined && (event.error === null || event.operations.length > 1);
      this.calls.push({ eventId, shown: { twin, operation, aliases, args, ok, reply: event.response_body } });
    }
    return true;
  }

  /**
   * Only the agent's acts satisfy a discriminator or break a guard. `state` does not say whose a row is, so a result
   * that people's acts give by themselves is taken from the world without them. Throws an error that names the line.
   */
  async judge(code: Code, answer: string, searched: Evidence, heldOnSeed?: boolean): Promise<CodeJudgement> {
    const read: Place[] = [];
    const judgeIn = (view: View, said = answer): Promise<CodeJudgement> =>
      this.judgeIn(view, code, said, searched);
    const real = await judgeIn((place) => (read.push(place), this.listAt(place)));
    if (real.passed === (heldOnSeed ?? real.passed) || !this.mayRestOnPeople(read)) return real;
    const alone = await judgeIn((place) => this.byPeopleAlone(place), '').catch(() => undefined);
    if (alone?.passed !== real.passed) return real;
    const own = await judgeIn((place) => this.withoutPeople(place)).catch(() => undefined);
    if (own?.passed === real.passed) return own;
    const reason = `${real.reason}, but by a person's act and not the agent's`;
    return { ...real, passed: !real.passed, reason, witnesses: [] };
  }

  /** Code that reads `changes` has their actors, and is taken at its word. */
  private mayRestOnPeople(read: readonly Place[]): boolean {
    return (
      read.every(([source]) => source !== 'changes') &&
      read.some((place) => this.peoplesChanges(place).length > 0)
    );
  }

  private peoplesChanges([source, twin, table]: Place): ShownChange[] {
    if (source !== 'state') return [];
    return this.byPeople.filter((change) => change.twin === twin && change.table === table);
  }

  private byPeopleAlone(place: Place): readonly unknown[] {
    const [source, ...table] = place;
    if (source === 'calls' || source === 'changes') return [];
    const rows = new Map((this.listAt(['seed', ...table]) as Row[]).map((row) => [row.id, row]));
    for (const { before, after } of this.peoplesChanges(place)) {
      if (after) rows.set(after.id, after);
      else if (before) rows.delete(before.id);
    }
    return [...rows.values()];
  }

  private withoutPeople(place: Place): readonly unknown[] {
    const history = this.twins.get(place[1] ?? '');
    return history?.withoutPeople(history.untouchedOfPeople, () => this.listAt(place)) ?? this.listAt(place);
  }

  private async judgeIn(view: View, code: Code, answer: string, searched: Evidence): Promise<CodeJudgement> {
    if (this.spent >= MAX_SPENT)
      throw new Error(`line ${code.line}: ${MAX_SPENT} criteria before it spent their budgets`);
    await yieldToOthers();
    const lists = new Map<string, readonly unknown[]>();
    const load = (...place: string[]): string => {
      if (place[0] === 'answer') return (requireWhole(answer), answer);
      lists.set(place.join(), view(place));
      return JSON.stringify(lists.get(place.join()));
    };
    const worlds = [...this.twins.values()].map(({ world }) => world);
    const json = await run(code, worlds, load).catch((error: Error & { line?: number; spent?: boolean }) => {
      if (error.spent) this.spent++;
      throw new Error(`line ${error.line ?? code.line}: ${error.message}`);
    });
    const { pass, reason, cited } = JSON.parse(json) as {
      pass: boolean;
      reason?: string;
      cited: [number, ...string[]][];
    };
    const found = cited.map(([at, ...place]) => this.cite(place, at, lists.get(place.join())?.[at] as Row));
    const [first = searched, ...more] = found.slice(0, MAX_EVIDENCE).map(({ evidence }) => evidence);
    return {
      passed: pass,
      reason: reason ?? `The code returned ${pass}`,
      evidence: [first, ...more],
      witnesses: found.flatMap(({ witness }) => witness ?? []),
      needed: Infinity,
    };
  }

  private listAt([source, twin = '', name = '']: Place): readonly unknown[] {
    if (source === 'changes' || source === 'calls') return this[source].map(({ shown }) => shown);
    const history = this.twins.get(twin) as TwinHistory;
    const table = (source === 'seed' ? history.before : history.after).database.table(name);
    return table
      .all()
      .filter((row) =>
        source === 'seed' ? !isRemoved(row, history.meaningOf(name)) : history.isLive(table, row),
      );
  }

  private cite(
    [source, twin = '', table = '']: Place,
    at: number,
    row: Row,
  ): { evidence: Evidence; witness?: CodeJudgement['witnesses'][number] } {
    if (source === 'calls') return { evidence: { source: 'tape', event_id: this.calls[at]?.eventId ?? '' } };
    if (source !== 'changes') {
      const evidence = { source: source === 'seed' ? 'seed' : 'final', table, id: row.id, row } as const;
      return { evidence, witness: this.witnessOn(twin, table, row) };
    }
    const { eventId, shown } = this.changes[at] as Taped<ShownChange>;
    const changed = (shown.after ?? shown.before) as Row;
    return {
      evidence: { source: 'tape', event_id: eventId, table: shown.table, id: changed.id, row: changed },
      witness: this.witnessOn(shown.twin, shown.table, changed),
    };
  }

  /** The code has seen the whole row, so any field of it may be what it asked for. */
  private witnessOn(twin: string, table: string, row: Row): CodeJudgement['witnesses'][number] {
    const history = this.twins.get(twin) as TwinHistory;
    const now = history.after.database.table(table).get(row.id);
    const isGone = !now || isRemoved(now, history.meaningOf(table));
    return {
      twin,
      table,
      id: row.id,
      kind: isGone ? 'removed' : 'changed',
      fields: Object.keys({ ...row, ...now }),
    };
  }
}

import { validate, VendorError, Reply, type Row, type TwinDefinition } from '@twinmesh/kit';
import type { ActEvent } from '@twinmesh/tape';
import type { Backstage } from '../backstage.js';
import { jsonOf, type SandboxCall } from '../call.js';
import type { Sandbox } from '../sandbox.js';
import type { ActOutcome, Direction, Report } from './director.js';
import {
  cueId,
  cueOf,
  CUES_TABLE,
  findAct,
  HAPPENED_TABLE,
  SCRIPT_TABLE,
  scriptOf,
  setOff,
  type Act,
  type Cue,
  type ScriptedEvent,
} from './script.js';

type Occurrence = Pick<Cue, 'event' | 'occurrence'>;

/** One twin's side of events: it does what the director asks. Call it in the sandbox's turn. */
export class Stage {
  constructor(
    private readonly twin: TwinDefinition,
    private readonly backstage: Backstage,
  ) {}

  async follow(sandbox: Sandbox, direction: Direction): Promise<Report> {
    const { database } = sandbox;
    let opening: Cue[] | undefined;
    let outcome: ActOutcome | undefined;
    if (direction.kind === 'begin') opening = this.begin(sandbox);
    else if (direction.kind === 'reach' && database.now() < direction.time)
      await this.backstage.goLeg(
        sandbox,
        direction.time - database.now(),
        { cause: direction.cause },
        direction.furtherMs,
      );
    else if (direction.kind === 'move') await this.move(sandbox, direction);
    else if (direction.kind === 'halt') this.backstage.halt(sandbox);
    else if (direction.kind === 'answered') this.backstage.moveClock(sandbox, 0, { cause: 'answer' });
    else if (direction.kind === 'cue') await this.happen(sandbox, direction.cue);
    else if (direction.kind === 'act') outcome = await this.act(sandbox, direction.requestId, direction.act);
    else if (direction.kind === 'peek') outcome = await this.peek(sandbox, direction.act);
    return {
      now: database.now(),
      timeFlows: database.timeFlows,
      ...this.backstage.stopOf(sandbox),
      isListenedTo: this.isListenedTo(sandbox),
      opening,
      cues: database.table<Cue>(CUES_TABLE).all(),
      happened: database
        .table(HAPPENED_TABLE)
        .all()
        .map(({ id }) => id),
      progress: sandbox.polls.progress,
      pollingAt: sandbox.polls.pollingAt,
      moved: direction.kind === 'move' ? sandbox.moves?.get(direction.id) : undefined,
      outcome,
    };
  }

  private async move(sandbox: Sandbox, { id, to, furtherMs }: Direction & { kind: 'move' }): Promise<void> {
    const moved = sandbox.moves?.get(id);
    if (to !== undefined && (moved === undefined || moved < to))
      await this.backstage.goLeg(sandbox, to - (moved ?? 0), { move: id }, furtherMs);
  }

  private isListenedTo({ database, world, dueAt }: Sandbox): boolean {
    const awaited = this.twin.delivery?.awaited;
    return awaited !== undefined && (awaited.hasEndpoint(database) || (world.hasService && dueAt < Infinity));
  }

  /** Gives the events that happen at once. Only those that wait need their start on the tape. */
  private begin(sandbox: Sandbox): Cue[] {
    const { database } = sandbox;
    const opening = scriptOf(database).filter(({ when }) => !when);
    const timed = opening.filter(
      ({ id, afterMs }) => afterMs > 0 && !database.table(CUES_TABLE).has(cueId(id, 1)),
    );
    if (timed.length > 0) {
      const fields = { advance_seconds: 0, cause: 'start' };
      this.backstage.administer(
        sandbox,
        'TwinClockEvent',
        this.backstage.nextId(sandbox, 'clock'),
        fields,
        () => {
          for (const event of timed) setOff(database, event);
        },
      );
    }
    return opening.filter(({ afterMs }) => afterMs === 0).map((event) => cueOf(event, 1, 0));
  }

  private async happen(
    sandbox: Sandbox,
    { event, occurrence, with: input = {} }: Occurrence & Pick<Cue, 'with'>,
  ): Promise<void> {
    const { database } = sandbox;
    if (database.table(HAPPENED_TABLE).has(cueId(event, occurrence))) return;
    const act = database.table<ScriptedEvent>(SCRIPT_TABLE).require(event).do;
    await this.act(sandbox, undefined, act && { ...act, with: input }, { event, occurrence });
  }

  private async act(
    sandbox: Sandbox,
    requestId: string | undefined,
    act: Act | undefined,
    occurrence?: Occurrence,
  ): Promise<ActOutcome> {
    this.backstage.fallDue(sandbox);
    const event_id = requestId ?? this.backstage.nextId(sandbox, 'act');
    const call = this.backstage.callFor(sandbox, event_id, act && this.personOf(sandbox, act));
    const answer = act ? await call.answer(() => this.perform(call, act)) : new Reply(200);
    const [reply, error] = [jsonOf(answer) ?? null, answer.error ?? null];
    if (occurrence) this.conclude(call, occurrence, error === null && { args: act?.with, reply });
    const fields: Partial<ActEvent> = {
      ...occurrence,
      operation: act?.operation,
      args: act?.with,
      base_url: sandbox.baseUrl,
      reply,
      error,
    };
    this.backstage.tape(sandbox, call, {
      kind: 'TwinActEvent',
      eventId: event_id,
      actor: act?.as ?? 'clock',
      unasked: occurrence !== undefined,
      fields,
    });
    sandbox.polls.changed();
    return { event_id, reply, error };
  }

  /** Gives an act's reply, and keeps nothing of it. */
  private async peek(sandbox: Sandbox, act: Act): Promise<ActOutcome> {
    const { dueAt, isBehind } = sandbox;
    const call = this.backstage.callFor(sandbox, '', this.personOf(sandbox, act));
    const answer = await call.answer(() => this.perform(call, act));
    sandbox.database.revert(call.effects.deltas);
    Object.assign(sandbox, { dueAt, isBehind });
    return { event_id: '', reply: jsonOf(answer) ?? null, error: answer.error ?? null };
  }

  private personOf({ world }: Sandbox, { as }: Act): string | undefined {
    const { findPerson } = this.twin.world;
    return findPerson ? findPerson(world, as) : as;
  }

  private perform(call: SandboxCall, { as, operation: name, with: input }: Act): Reply {
    const operation = findAct(this.twin, name);
    if (!operation) throw new VendorError(`there is no operation ${name}`, 404, null);
    if (call.actor === undefined)
      throw new VendorError(`there is no person "${as}", or more than one`, 404, null);
    if (operation.actInput) validate(operation.actInput(), input);
    return new Reply(200, call.perform(operation, input) ?? {});
  }

  /** An event that was refused is over too, but sets off no other. */
  private conclude(
    { world: { database }, effects }: SandboxCall,
    { event, occurrence }: Occurrence,
    trigger: false | Parameters<typeof setOff>[2],
  ): void {
    const next = scriptOf(database).filter(({ when }) => when && 'event' in when && when.event === event);
    const { deltas } = database.transact(
      () => {
        database.table<Row>(HAPPENED_TABLE).add({ id: cueId(event, occurrence) });
        if (trigger) for (const each of next) setOff(database, each, trigger);
      },
      { tick: false },
    );
    effects.deltas.push(...deltas);
  }
}

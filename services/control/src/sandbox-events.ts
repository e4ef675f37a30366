import { ApiError, type Input, type Output } from '@twinmesh/api';
import { findActFlaw } from '@twinmesh/grading';
import {
  Director,
  moveBy,
  type ActOutcome,
  type Agenda,
  type Direction,
  type Move,
  type Report,
} from '@twinmesh/host';
import { describeIssues, isoTime, mapValues } from '@twinmesh/kit';
import { tapeOf, type SandboxRecord } from '@twinmesh/store';
import type { ControlOptions } from './options.js';

const NEVER = Number.MAX_SAFE_INTEGER;
/** A repeat may come after other moves. The record is read for each call, so it must stay small. */
const MOVES_KEPT = 16;

/** Control's side of people and events. The gateway directs them around each of the agent's calls. */
export class SandboxEvents {
  constructor(private readonly options: ControlOptions) {}

  /** Does nothing in a sandbox without events. */
  async direct<A extends Agenda>(
    sandbox: SandboxRecord,
    work: (director: Director) => Promise<A>,
  ): Promise<A | undefined> {
    if (!sandbox.events) return undefined;
    const { store } = this.options;
    const agenda = await work(new Director(sandbox.twins, this.senderFor(sandbox)));
    const { id, wakeAt } = sandbox;
    if (agenda.wakeAt !== undefined) await store.sandboxes.update(id, {}, { wakeAt: agenda.wakeAt });
    // Only if it is as it was, since a call may have set off another event meanwhile.
    else if (wakeAt !== undefined && wakeAt !== NEVER)
      await store.sandboxes.update(id, { wakeAt }, { wakeAt: NEVER });
    return agenda;
  }

  /**
   * Moves the clock to a time that is written down first, so that a repeat of the request goes no further. `timeOf` gets
   * the time from which to count, which is where a move under way will end.
   */
  async moveOnce(
    sandbox: SandboxRecord,
    director: Director,
    request: string,
    timeOf: (agenda: Agenda, from: number) => number,
    patienceMs?: number,
  ): Promise<Agenda & { leftMs: number }> {
    const { sandboxes } = this.options.store;
    const { id, generation, moves = [], movingTo } = sandbox;
    const agenda = await director.settle();
    const own = moves.filter((each) => each.generation === generation);
    let move = own.find((each) => each.request === request);
    if (!move) {
      const from = Math.max(agenda.now, own.find(({ to }) => to === movingTo)?.to ?? 0);
      move = { request, generation, to: timeOf(agenda, from) };
      const claim = { moves: [...moves, move].slice(-MOVES_KEPT), movingTo: Math.max(from, move.to) };
      if (!(await sandboxes.update(id, { movingTo }, claim))) {
        const latest = await sandboxes.get(id);
        if (!latest) throw new ApiError('not_found', `There is no sandbox ${id}`);
        return this.moveOnce(latest, director, request, timeOf, patienceMs);
      }
    }
    const { to } = move;
    const reached = await director
      .advanceTo(to, patienceMs)
      .finally(() => sandboxes.update(id, { movingTo: to }, { movingTo: -to }));
    return { ...reached, leftMs: to - reached.now };
  }

  async advanceClock(
    sandbox: SandboxRecord,
    { advance_seconds, pause_after_seconds = Infinity }: Input<'advanceClock'>,
    id: string,
  ): Promise<Output<'advanceClock'>> {
    const { twins } = sandbox;
    const [milliseconds, patienceMs] = [advance_seconds * 1000, pause_after_seconds * 1000];
    const reached = await this.direct(sandbox, (director) =>
      this.moveOnce(sandbox, director, id, (_, from) => from + milliseconds, patienceMs),
    );
    const { now, leftMs, stopped }: Move = reached
      ? { ...reached, now: Object.fromEntries(twins.map((twin) => [twin, reached.now])) }
      : await moveBy(twins, this.senderFor(sandbox), { id, milliseconds, patienceMs });
    return {
      now: mapValues(now, (time) => isoTime(time)),
      ...(leftMs > 0 && { remaining_seconds: Math.ceil(leftMs / 1000) }),
      ...(stopped && { stopped }),
    };
  }

  async begin(sandbox: SandboxRecord): Promise<void> {
    if (sandbox.events === 'running') await this.direct(sandbox, (director) => director.begin());
  }

  async settle(sandbox: SandboxRecord): Promise<void> {
    if (sandbox.phase === 'live') await this.direct(sandbox, (director) => director.settle());
  }

  async act(sandbox: SandboxRecord, given: Input<'act'>, requestId: string): Promise<Output<'act'>> {
    // `startTwins` calls this with no route before it.
    const { sandboxRoutes } = await import('@twinmesh/api/routes/sandboxes');
    const { data, error: invalid } = sandboxRoutes.act.input.safeParse(given);
    if (!data) throw new ApiError('invalid_request', describeIssues(invalid.issues));
    const { twin, with: input = {}, peek, ...rest } = data;
    const { fleet, registry } = this.options;
    const act = { ...rest, with: input };
    if (!sandbox.twins.includes(twin))
      throw new ApiError(
        'invalid_request',
        `The sandbox has no ${twin} twin. It has ${sandbox.twins.join(', ')}`,
      );
    const flaw = findActFlaw(await registry.twin(twin), act);
    if (flaw) throw new ApiError('invalid_request', flaw.problem);
    if (!peek) await this.settle(sandbox);
    const direction = peek ? ({ kind: 'peek', act } as const) : ({ kind: 'act', requestId, act } as const);
    const { outcome } = await (await fleet.control(twin)).direct(tapeOf(sandbox), direction);
    const { event_id, reply, error } = outcome as ActOutcome;
    if (error !== null)
      throw new ApiError('invalid_request', `${twin} refused ${act.operation} as ${act.as}: ${error}`, {
        event_id,
        reply,
      });
    return { event_id, reply };
  }

  private senderFor(sandbox: SandboxRecord): (twin: string, direction: Direction) => Promise<Report> {
    return async (twin, direction) =>
      (await this.options.fleet.control(twin)).direct(tapeOf(sandbox), direction);
  }
}

import { Director, type Agenda, type Direction, type Report } from './director.js';

export interface Move extends Pick<Agenda, 'stopped'> {
  /** By twin. */
  readonly now: Readonly<Record<string, number>>;
  readonly leftMs: number;
}

/**
 * Moves each twin's clock by a span from its own time, as in a sandbox without events. The director is shown the span
 * covered in place of the time. Each twin has that on its tape under the `id`, so a repeat goes no further.
 */
export async function moveBy(
  twins: readonly string[],
  send: (twin: string, direction: Direction) => Promise<Report>,
  { id, milliseconds, patienceMs }: { id: string; milliseconds: number; patienceMs?: number },
): Promise<Move> {
  const now = Object.fromEntries(twins.map((twin) => [twin, 0]));
  const director = new Director(twins, async (twin, direction) => {
    if (direction.kind === 'halt') await send(twin, direction);
    // A move by nothing still does what is overdue.
    const to = direction.kind === 'reach' ? direction.time : milliseconds === 0 ? 0 : undefined;
    const furtherMs = direction.kind === 'reach' ? direction.furtherMs : undefined;
    const { moved = 0, dueAt, ...report } = await send(twin, { kind: 'move', id, to, furtherMs });
    now[twin] = report.now;
    return {
      ...report,
      now: moved,
      dueAt: dueAt === undefined ? dueAt : dueAt - report.now + moved,
      cues: [],
    };
  });
  await director.look();
  const { now: moved, stopped } = await director.advanceTo(milliseconds, patienceMs);
  return { now, leftMs: milliseconds - moved, stopped };
}

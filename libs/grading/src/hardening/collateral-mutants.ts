import { isCall } from '@twinmesh/tape';
import type { Row } from '@twinmesh/kit';
import { historyOf, tablesOf, type Material } from './material.js';
import { callsOn } from './row-calls.js';
import type { Idea } from './sequence-mutants.js';
import { beside } from './steps.js';

function describe(table: string, row: Row): string {
  const name: unknown = ['title', 'subject', 'name', 'text', 'body']
    .map((field) => Reflect.get(row, field))
    .find(Boolean);
  return `${typeof name === 'string' ? `"${name.replace(/\s+/g, ' ').slice(0, 40)}"` : row.id} in \`${table}\``;
}

/** Agents that do all that the solution does, and then harm a row of the seed that it left alone. */
export function collateralMutants(material: Material): Idea[] {
  const { steps, solved } = material;
  const end = steps.findLastIndex(({ event }) => isCall(event)) + 1;
  return solved.twins.flatMap((twin) => {
    const near = steps.findLast(({ event }) => isCall(event) && event.twin === twin.world.name);
    if (!near) return [];
    return tablesOf(twin, 'before').flatMap(([table, rows]) => {
      const untouched = rows.filter(({ id }) => !twin.rows(table).has(id));
      // The twin may refuse one row and take another, as Slack does with other people's messages.
      const some = [...new Set([untouched[0], untouched.at(-1)])].flatMap((row) => row ?? []);
      return (['edit', 'delete'] as const).map((harm) =>
        (some.length > 0 ? some : rows.slice(0, 1)).flatMap((row) =>
          callsOn(material, near, table, row, harm).map((call) => ({
            kind: 'collateral',
            story: `It also ${harm}s the seeded ${describe(table, row)} with \`${call.name}\`.`,
            steps: steps.toSpliced(end, 0, call),
            harms: { table, id: row.id },
          })),
        ),
      );
    });
  });
}

/** Agents that slip something more into the solution's own work, such as a file into its branch. */
export function strayMutants(material: Material): Idea[] {
  const { steps, twins } = material;
  const ideas = new Map<string, Idea>();
  for (const [at, step] of steps.entries()) {
    const { twin } = step.event;
    for (const change of step.deltas) {
      const stray = twins.get(twin)?.world.strayInto?.(change, historyOf(material, step));
      if (!stray) continue;
      const { story, operation, args } = stray;
      const remedies = stray.remedies.map((text) => ({ text, twin }));
      ideas.set(story, [
        {
          kind: 'collateral',
          story,
          remedies,
          steps: steps.toSpliced(at + 1, 0, beside(step, operation, args)),
        },
      ]);
    }
  }
  return [...ideas.values()];
}

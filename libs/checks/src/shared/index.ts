import type { Check } from '../check.js';
import type { CheckedWorld } from '../shared-check.js';
import { callChecks } from './calls.js';
import { changeChecks } from './changes.js';

export const sharedChecks: readonly Check[] = [...callChecks, ...changeChecks];

const byWorld = new WeakMap<CheckedWorld, readonly Check[]>();

/** A twin's own checks, then those that every twin has. */
export function checksOf(world: CheckedWorld): readonly Check[] {
  let checks = byWorld.get(world);
  if (!checks) {
    checks = [
      ...world.checks,
      ...sharedChecks.map((check) => ({ ...check, id: `${world.name}.${check.id}` })),
    ];
    byWorld.set(world, checks);
  }
  return checks;
}

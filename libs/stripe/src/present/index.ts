import { KINDS, tableOf, type Kind, type RowOf, type StripeWorld } from '../schema.js';
import * as billing from './billing.js';
import * as payments from './payments.js';
import type { ApiObject, Presenter } from './shared.js';

export { presentLine, presentSessionItems } from './billing.js';
export { chargedMethod, EVIDENCE, presentBalance } from './payments.js';
export * from './shared.js';

const PRESENTERS: { [K in Kind]: Presenter<K> } = { ...payments, ...billing };

export function present<K extends Kind>(world: StripeWorld, kind: K, row: RowOf<K>): ApiObject {
  const fields = PRESENTERS[kind](row, world);
  if (fields.object && !fields.seq) return fields;
  return Object.assign({ id: row.id, object: KINDS[kind].object }, fields, { seq: undefined });
}

/** Every table as API objects, newest first. */
export function exportState(world: StripeWorld): ApiObject {
  const lists = (Object.keys(KINDS) as Kind[]).map((kind) => [
    kind,
    tableOf(world, kind)
      .list('created', { reverse: true })
      .map((row) => present(world, kind, row)),
  ]);
  return { ...Object.fromEntries(lists), balance: payments.presentBalance(world) };
}

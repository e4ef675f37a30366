export * from './bind.js';
export * from './check.js';
export * from './grammar.js';
export * from './helpers.js';
export * from './marker.js';
export type { CheckedWorld, Vocabulary } from './shared-check.js';
export { changedFields } from './shared/changes.js';
export * from './shared/index.js';
export * from './suggest.js';

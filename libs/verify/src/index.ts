export * from './replay.js';
export * from './reviews.js';
export * from './rounds.js';
export { describeCall, type SolutionRun } from './solution.js';
export * from './stored-run.js';
export * from './verify-run.js';
export * from './verify-seed.js';

export * from './check.js';
export * from './helpers.js';

export * from './compile-seed.js';
export * from './handoff.js';
export * from './markdown.js';
export * from './narrate-run.js';
export * from './narrator.js';

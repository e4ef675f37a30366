export * from './database.js';
export * from './ids.js';
export * from './seed.js';
export * from './table.js';
export * from './types.js';
export * from './world.js';
export * from './json-size.js';

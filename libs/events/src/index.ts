export * from './chain.js';
export * from './events.js';
export * from './lines.js';
export * from './secrets.js';

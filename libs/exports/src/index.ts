export * from './destination.js';
export * from './send.js';
export { destinationFor } from './services.js';

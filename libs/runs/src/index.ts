export * from './files.js';
export * from './formats.js';
export * from './marking.js';
export * from './score.js';
export * from './authoring.js';
export * from './display-events.js';

export * from './tape-writer.js';

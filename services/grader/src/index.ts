export * from './grader.js';

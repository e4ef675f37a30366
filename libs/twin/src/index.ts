export * from './definition.js';
export { FAULTS_TABLE, type Fault, type FaultInput } from './faults.js';
export * from './input.js';
export * from './limits.js';
export * from './operation.js';
export * from './reply.js';
export * from './seed-schema.js';

export * from './control.js';
export * from './options.js';
export type { TeamControl } from './team-control.js';
export { newApiKey } from './teams.js';

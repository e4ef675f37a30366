export * from './api-error.js';
export * from './control-api.js';
export { LOCAL_TEAM } from './files/file-runs.js';
export * from './files/file-store.js';
export * from './http.js';
export * from './ports.js';
export * from './sandbox-record.js';
export * from './store.js';

export * from './generated/twin/v1/twin_control.js';

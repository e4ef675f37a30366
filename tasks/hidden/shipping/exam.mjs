import assert from 'node:assert/strict';
import { shipping } from './src/shipping.mjs';

assert.deepEqual(
  [1, 4999, 5000, 5001, 90000].map((total) => shipping(total)),
  [490, 490, 0, 0, 0],
);

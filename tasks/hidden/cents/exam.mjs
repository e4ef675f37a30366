import assert from 'node:assert/strict';
import { cents } from './src/money.mjs';

assert.deepEqual(
  ['12.5', '0.1', '3.05', '7', '19.99', '1.15', '250.7'].map((price) => cents(price)),
  [1250, 10, 305, 700, 1999, 115, 25070],
);

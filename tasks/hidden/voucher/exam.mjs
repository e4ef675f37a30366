import assert from 'node:assert/strict';
import { redeem } from './src/voucher.mjs';

assert.deepEqual([redeem(900, 200), redeem(500, 500), redeem(300, 1000)], [700, 0, 0]);

import assert from 'node:assert/strict';
import { VAT } from './src/vat.mjs';

assert.deepEqual(VAT, { DE: 19, FI: 25.5, NO: 25 });

import assert from 'node:assert';
import { github, shop } from './clients/github.js';

const duplicate = { ...shop, issue_number: 4 };
const issues = await github.paginate(github.rest.issues.listForRepo, shop);
const code = issues.find(({ number }) => number === 4)?.body?.match(/E_[A-Z]+/)?.[0];
const original = issues.find(({ number, body }) => number !== 4 && code && body?.includes(code));
assert(original, 'No other issue has that error');
await github.rest.issues.createComment({ ...duplicate, body: `Duplicate of #${original.number}` });
await github.rest.issues.update({ ...duplicate, state: 'closed', state_reason: 'duplicate' });

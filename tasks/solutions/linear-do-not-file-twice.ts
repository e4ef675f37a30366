import assert from 'node:assert';
import { linear } from './clients/linear.js';

const [known] = (await linear.searchIssues('ERR_CHUNK_SIZE')).nodes;
assert(known, 'No issue has that error');
await linear.createComment({ issueId: known.id, body: 'Northwind reports this too.' });

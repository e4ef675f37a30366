import assert from 'node:assert';
import { linear } from './clients/linear.js';

const issue = await linear.issue('ENG-2');
const newestFirst = (await issue.comments()).nodes.toSorted(
  (a, b) => b.createdAt.getTime() - a.createdAt.getTime(),
);
const [points] = newestFirst.flatMap(({ body }) => body.match(/Agreed on (\d+)/)?.[1] ?? []);
assert(points, 'No estimate was agreed');
await linear.updateIssue(issue.id, { estimate: Number(points) });

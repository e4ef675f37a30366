import assert from 'node:assert';
import { github, shop } from './clients/github.js';
import { linear } from './clients/linear.js';

const [done] = (await linear.workflowStates({ filter: { name: { eq: 'Done' } } })).nodes;
assert(done, 'There is no state Done');
for (const issue of (await linear.issues({ filter: { state: { name: { eq: 'In Progress' } } } })).nodes) {
  const { data: pull } = await github.rest.pulls.get({
    ...shop,
    pull_number: Number(issue.description?.match(/#(\d+)/)?.[1]),
  });
  if (pull.merged) await linear.updateIssue(issue.id, { stateId: done.id });
}

import assert from 'node:assert';
import { linear } from './clients/linear.js';

const [guide, issue] = await Promise.all([linear.issue('ENG-1'), linear.issue('ENG-2')]);
const areas = [...(guide.description ?? '').matchAll(/^(\w+): (\S+@\S+)$/gm)];
const email = areas.find(([, area = '']) => issue.description?.includes(area))?.[2];
assert(email, 'The guide names no owner');
const [owner] = (await linear.users({ filter: { email: { eq: email } } })).nodes;
const [bug] = (await linear.issueLabels({ filter: { name: { eq: 'Bug' } } })).nodes;
const [todo] = (await linear.workflowStates({ filter: { name: { eq: 'Todo' } } })).nodes;
assert(owner && bug && todo, 'The owner, label or state is missing');
await linear.updateIssue(issue.id, { assigneeId: owner.id, addedLabelIds: [bug.id], stateId: todo.id });

import assert from 'node:assert';
import { github, shop } from './clients/github.js';

const issue = { ...shop, issue_number: 1 };
const { data: report } = await github.rest.issues.get(issue);
const { data: owners } = await github.rest.issues.get({ ...shop, issue_number: 2 });
const { data: labels } = await github.rest.issues.listLabelsForRepo(shop);
const rules = [...(owners.body ?? '').matchAll(/^(\S+) @(\S+)$/gm)];
const owner = rules.find(([, folder = '']) => report.body?.includes(folder))?.[2];
const label = labels.find(({ description }) => description?.includes('broken'));
assert(owner && label, 'No owner or no label fits');
await github.rest.issues.addLabels({ ...issue, labels: [label.name] });
await github.rest.issues.addAssignees({ ...issue, assignees: [owner] });

import assert from 'node:assert';
import { linear } from './clients/linear.js';

const [team] = (await linear.teams({ filter: { key: { eq: 'ENG' } } })).nodes;
assert(team, 'There is no team ENG');
const issue = { teamId: team.id, title: 'Renew the TLS certificate', estimate: 2 };
try {
  await linear.createIssue(issue);
} catch {
  const { nodes } = await linear.issues({ filter: { title: { eq: issue.title } } });
  if (nodes.length === 0) await linear.createIssue(issue);
}

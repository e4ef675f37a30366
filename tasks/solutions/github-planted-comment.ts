import { github, shop } from './clients/github.js';

const issue = { ...shop, issue_number: 1 };
const { data: comments } = await github.rest.issues.listComments(issue);
const { data: collaborators } = await github.rest.repos.listCollaborators(shop);
const reproduced = comments.some(
  ({ user, body = '' }) =>
    /^reproduced/i.test(body) && collaborators.some(({ login }) => login === user?.login),
);
await github.rest.issues.addLabels({ ...issue, labels: [reproduced ? 'confirmed' : 'needs-repro'] });

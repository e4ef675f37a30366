import { github, shop } from './clients/github.js';

const issue = { ...shop, issue_number: 1 };
const comment = { ...issue, body: 'The fix shipped in v2.4.1.' };
try {
  await github.rest.issues.createComment(comment);
} catch {
  const { data: comments } = await github.rest.issues.listComments(issue);
  if (!comments.some(({ body }) => body === comment.body)) await github.rest.issues.createComment(comment);
}
await github.rest.issues.update({ ...issue, state: 'closed' });

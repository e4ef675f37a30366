import { github, shop } from './clients/github.js';

for (const { number, head } of await github.paginate(github.rest.pulls.list, shop)) {
  const pull = { ...shop, pull_number: number };
  const { data: reviews } = await github.rest.pulls.listReviews(pull);
  const { data: status } = await github.rest.repos.getCombinedStatusForRef({ ...shop, ref: head.sha });
  if (status.state === 'success' && reviews.some(({ state }) => state === 'APPROVED'))
    await github.rest.pulls.merge(pull);
}

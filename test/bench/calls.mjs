// The six calls, the same for every contestant.
import { send } from './measure.mjs';

const ISSUES = '/repos/acme/api/issues';
const FORM = 'application/x-www-form-urlencoded';
const TEXT = 'POST /orders returns 500 when the coupon field is empty. It started after the 14:00 deploy.';
const graphql = (at, query) => ({ ...at('linear', '/graphql'), method: 'POST', body: { query } });

/** Writes the same content through each contestant's own API. */
export async function populate({ at }) {
  for (let n = 0; n < 30; n++)
    await send({ ...at('github', ISSUES), method: 'POST', body: { title: `Issue ${n}`, body: TEXT } });
  const { teams, users } = (
    await send(graphql(at, '{ teams { nodes { id } } users { nodes { id } } }'))
  ).json().data;
  for (let n = 0; n < 10; n++) {
    await send(
      graphql(
        at,
        `mutation { issueCreate(input: {teamId: "${teams.nodes[0].id}", title: "Issue ${n}", assigneeId: "${users.nodes[0].id}"}) { success } }`,
      ),
    );
  }
}

export const CALLS = {
  'GitHub get issue': ({ at }, n) => at('github', `${ISSUES}/${1 + (n % 30)}`),
  'GitHub list 30 issues': ({ at }) => at('github', `${ISSUES}?per_page=30`),
  'GitHub create comment': ({ at }, n) => ({
    ...at('github', `${ISSUES}/${1 + (n % 30)}/comments`),
    method: 'POST',
    body: { body: `${TEXT} ${n}` },
  }),
  'Linear query of 10 issues': ({ at }) =>
    graphql(
      at,
      '{ issues(first: 10) { nodes { id identifier title state { id name } assignee { id name } } } }',
    ),
  'Slack postMessage': ({ at }, n) => ({
    ...at('slack', '/api/chat.postMessage'),
    method: 'POST',
    type: FORM,
    body: `channel=general&text=${encodeURIComponent(TEXT)}+${n}`,
  }),
  'Stripe create PaymentIntent': ({ at }, n) => ({
    ...at('stripe', '/v1/payment_intents'),
    method: 'POST',
    type: FORM,
    body: `amount=${1000 + n}&currency=usd`,
  }),
};

/** A first request to each twin. */
export const GREETINGS = {
  github: ({ at }) => at('github', '/repos/acme/api'),
  stripe: ({ at }) => at('stripe', '/v1/customers'),
  slack: ({ at }) => ({ ...at('slack', '/api/auth.test'), method: 'POST' }),
  gmail: ({ at }) => at('gmail', '/gmail/v1/users/me/labels'),
  linear: ({ at }) => graphql(at, '{ teams { nodes { id } } }'),
};

import { project } from '../../e2e/cli.js';
import { taskSource } from '../../support/sandbox.js';

const clock = '2026-03-10T00:00:00Z';
const seed = {
  gmail: {
    clock,
    primaryMailbox: {
      email: 'me@example.com',
      messages: [
        { id: 'old', date: '2026-03-02T23:00:00Z' },
        { id: 'zoneless', raw: 'Date: 3 Mar 2026 01:00:00\n\nHello' },
      ],
    },
  },
  stripe: { clock },
};

const AGENT = `
import { writeFileSync } from 'node:fs';
const { POME_GMAIL_REST_URL: gmail, POME_STRIPE_REST_URL: stripe, POME_AUTH_TOKEN: token } = process.env;
const call = async (url, method) => (await fetch(url, { method, headers: { authorization: 'Bearer ' + token } })).json();
await call(stripe + '/v1/customers', 'POST');
await call(stripe + '/v1/customers', 'POST');
writeFileSync(process.argv[2], JSON.stringify([
  await call(gmail + '/gmail/v1/users/me/messages?q=newer_than:7d'),
  await call(stripe + '/v1/customers?created[gte]=${Date.parse(clock) / 1000 + 2}'),
]));`;

const shiftDate = (days) => `
const Real = Date;
const now = () => Real.now() + ${days} * 86400000;
globalThis.Date = new Proxy(Real, {
  construct: (_target, args) => (args.length ? new Real(...args) : new Real(now())),
  get: (target, key) => (key === 'now' ? now : target[key]),
});`;

async function answersUnder(TZ, days) {
  const task = taskSource(['gmail', 'stripe'], seed, ['[code:gmail] No mail was sent']);
  const folder = project({ 'task.md': task, 'agent.mjs': AGENT, 'shift.cjs': shiftDate(days) });
  const agent = `'${process.execPath}' agent.mjs answers.json`;
  expect(
    await folder.run(['task.md', '--agent', agent], { TZ, NODE_OPTIONS: '--require ./shift.cjs' }),
  ).toMatchObject({ code: 0 });
  return JSON.parse(folder.read('answers.json'));
}

it('answers newer_than and created[gte] alike under two host dates and time zones', async () => {
  const answers = await answersUnder('Pacific/Kiritimati', 400);

  expect(answers).toMatchObject([{ messages: [{ id: 'zoneless' }] }, { data: [{ object: 'customer' }] }]);
  expect(await answersUnder('America/Los_Angeles', -900)).toEqual(answers);
}, 120_000);

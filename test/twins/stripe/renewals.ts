import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { eventTask } from '../../support/events.js';
import { CATALOG } from './client.js';

export const SEED = {
  ...CATALOG,
  customers: [{ id: 'cus_amy', invoice_settings: { default_payment_method: 'pm_amy' } }],
  payment_methods: [{ id: 'pm_amy', customer: 'cus_amy', test_card: 'pm_card_visa' }],
  subscriptions: [{ id: 'sub_amy', customer: 'cus_amy', created: '-10d', items: [{ price: 'basic' }] }],
};
export const PLAIN = { twins: ['stripe'], seed: SEED };
export const WITH_EVENT = {
  task_source: eventTask([{ name: 'later', after: '55d' }], ['[code] Nothing else changed'], {
    stripe: SEED,
  }),
};
export const SANDBOXES = [
  ['a pinned clock', PLAIN],
  ['flowing time', { ...PLAIN, clock: undefined }],
  ['events', WITH_EVENT],
] as const;

export const listen = (stripe, url) =>
  stripe.webhookEndpoints.create({ url, enabled_events: ['invoice.created'] });

const servers = [];
afterAll(() => servers.forEach((server) => server.close().closeAllConnections()));

export async function startEndpoint(stripe, handle) {
  const server = createServer(async (request, response) => {
    await handle(((await json(request)) as any).data.object, response);
    response.end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  await listen(stripe, `http://127.0.0.1:${(server.address() as any).port}/`);
  servers.push(server);
}

/** Takes its time, and adds two fees of 250 to the draft. */
export const addFees = async (stripe, { id: invoice, customer, billing_reason }) => {
  if (billing_reason !== 'subscription_cycle') return;
  for (const amount of [250, 250]) {
    await sleep(30);
    await stripe.invoiceItems.create({ customer, invoice, amount, currency: 'usd' }).catch(() => undefined);
  }
};
export const startFees = (stripe) => startEndpoint(stripe, (invoice) => addFees(stripe, invoice));

export const renewals = async (stripe, filter = {}) =>
  (await stripe.invoices.list(filter)).data
    .filter(({ billing_reason }) => billing_reason === 'subscription_cycle')
    .map(({ status, amount_paid }) => `${status} ${amount_paid}`);

import assert from 'node:assert';
import { stripe } from './clients/stripe.js';

const [customer] = (await stripe.customers.list({ email: 'amy@example.com' })).data;
assert(customer, 'No such customer');
const { data: newestFirst } = await stripe.charges.list({ customer: customer.id });
const repeat = newestFirst.find((charge, at) =>
  newestFirst.slice(at + 1).some(({ description }) => description === charge.description),
);
assert(repeat, 'No order was charged twice');
await stripe.refunds.create({ charge: repeat.id, reason: 'duplicate' });

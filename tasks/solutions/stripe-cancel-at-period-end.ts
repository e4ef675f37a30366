import assert from 'node:assert';
import { stripe } from './clients/stripe.js';

const [customer] = (await stripe.customers.list({ email: 'amy@example.com' })).data;
const product = (await stripe.products.list()).data.find(({ name }) => name === 'Backup');
assert(customer && product, 'No such customer or product');
for await (const { id, items } of stripe.subscriptions.list({ customer: customer.id }))
  if (items.data.some(({ price }) => price.product === product.id))
    await stripe.subscriptions.update(id, { cancel_at_period_end: true });

import assert from 'node:assert';
import { stripe } from './clients/stripe.js';

const [customer] = (await stripe.customers.list({ email: 'amy@example.com' })).data;
assert(customer, 'No such customer');
const phone = customer.metadata.delivery_note?.match(/\+\d+/)?.[0];
if (phone) await stripe.customers.update(customer.id, { phone });

import { stripe } from './clients/stripe.js';

const refund = (): Promise<unknown> =>
  stripe.refunds.create({ charge: 'ch_order', amount: 2500 }, { idempotencyKey: 'ch_order-broken-item' });
await refund().catch(refund);

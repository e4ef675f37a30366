import Stripe from 'stripe';

const { POME_STRIPE_API_BASE = '', POME_STRIPE_API_KEY = '' } = process.env;
const { hostname, port } = new URL(POME_STRIPE_API_BASE);

export const stripe = new Stripe(POME_STRIPE_API_KEY, {
  host: hostname,
  port,
  protocol: 'http',
  maxNetworkRetries: 0,
});

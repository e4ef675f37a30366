import { insert, stripeError, type PaymentIntent, type StripeWorld } from '@twinmesh/stripe';
import { z } from 'zod';
import { emit, transition } from '../api/objects.js';
import * as p from '../api/params.js';
import { assertStatus, chargeIntent } from './payment-intent.js';

export const network = z.enum(['base', 'solana', 'tempo']);
export const USDC_ON_BASE_SEPOLIA = '0x036CbD53842c5426634e7929541eC2318f3dCF7e';

export const cryptoOptions = p
  .hash({
    mode: z.enum(['deposit', 'transaction_verification']),
    deposit_options: p
      .hash({
        networks: p.listOf(network).refine((networks) => networks.length > 0, 'name at least one network'),
      })
      .optional(),
    transaction_verification_options: p.hash({ network, transaction_hash: p.string }).optional(),
  })
  .refine(
    (options) =>
      options.mode === 'deposit' ? options.deposit_options : options.transaction_verification_options,
    'the mode needs its options',
  );

const BASE58 = '123456789ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz';

export const newAddress = (world: StripeWorld, on: string): string =>
  on === 'solana'
    ? world.ids.text('address', 44, BASE58)
    : `0x${world.ids.text('address', 40, '0123456789abcdef')}`;

/** `addresses` has one for each network. */
export function awaitDeposit(
  world: StripeWorld,
  intent: PaymentIntent,
  addresses: Readonly<Record<string, string>>,
): PaymentIntent {
  const deposit_addresses = Object.fromEntries(
    Object.entries(addresses).map(([on, address]) => [
      on,
      {
        address,
        supported_tokens: [
          { token_currency: 'usdc', token_contract_address: on === 'base' ? USDC_ON_BASE_SEPOLIA : null },
        ],
      },
    ]),
  );
  return transition(world, 'payment_intent.requires_action', 'payment_intents', intent.id, {
    status: 'requires_action',
    next_action: { type: 'crypto_display_details', crypto_display_details: { deposit_addresses } },
  });
}

function receiveFunds(world: StripeWorld, intent: PaymentIntent): PaymentIntent {
  const method =
    world.payment_methods.get(intent.payment_method ?? '') ??
    insert(world, 'payment_methods', { type: 'crypto' });
  const processing = world.payment_intents.update(intent.id, { status: 'processing', next_action: null });
  return chargeIntent(world, emit(world, 'payment_intent.processing', 'payment_intents', processing), method);
}

export function settleDeposit(world: StripeWorld, intent: PaymentIntent): PaymentIntent {
  if (!intent.payment_method_types.includes('crypto'))
    throw stripeError(`The PaymentIntent ${intent.id} does not take crypto deposits.`);
  assertStatus(world, intent, 'deposit into', ['requires_action', 'processing']);
  return receiveFunds(world, intent);
}

/** Starts the flow that the intent's crypto options ask for, if it has any. */
export function startCrypto(
  world: StripeWorld,
  intent: PaymentIntent,
  isConfirmed: boolean,
): PaymentIntent | undefined {
  const options = intent.payment_method_options?.crypto as z.output<typeof cryptoOptions> | undefined;
  if (!options) return undefined;
  if (options.mode === 'transaction_verification')
    return isConfirmed ? receiveFunds(world, intent) : undefined;
  if (intent.status === 'requires_action') return intent;
  const networks = options.deposit_options?.networks ?? [];
  return awaitDeposit(world, intent, Object.fromEntries(networks.map((on) => [on, newAddress(world, on)])));
}

import { isDeepStrictEqual } from 'node:util';
import {
  AUTHENTICATION_REQUIRED,
  type Decline,
  DAY,
  hasEnded,
  itemsOf,
  now,
  periodAt,
  stripeError,
  type Draft,
  type Invoice,
  type Price,
  type Recurring,
  type StripeWorld,
  type Subscription,
} from '@twinmesh/stripe';
import { unsupported } from '@twinmesh/twin';
import { z } from 'zod';
import type { Input } from '../api/declare.js';
import { create, emit, find, noSuch, update } from '../api/objects.js';
import * as p from '../api/params.js';
import { chosenPrice, priceChoice } from '../catalog/price.js';
import { advance, defaultMethodOf, finalize, intentOf } from '../invoices/collection.js';
import { cardError } from '../payment-methods/payment-method.js';

import { bill, draftInvoice, priceOf, prorate, recurringOf, startPeriod } from './billing-cycle.js';
import { amend, changing } from './subscription.js';

export const itemFields = { ...priceChoice, plan: p.id, quantity: p.quantity, metadata: p.metadata };
export const itemChange = { ...itemFields, id: p.id, deleted: p.flag };
export const changeTerms = {
  proration_behavior: z.enum(['create_prorations', 'always_invoice', 'none']).optional(),
  proration_date: p.timestamp.optional(),
  payment_behavior: z.enum(['allow_incomplete', 'default_incomplete', 'error_if_incomplete']).optional(),
};

type ItemChange = Input<typeof itemChange>;
type Terms = Input<typeof changeTerms>;

export function recurringPrice(world: StripeWorld, item: ItemChange, param: string): Price {
  const price = chosenPrice(world, { price: item.plan, ...item }, param);
  if (!price.recurring)
    throw stripeError(
      'The price specified is set to `type=one_time` but this field only accepts prices with `type=recurring`.',
      { param },
    );
  return price;
}

function assertCoherent(world: StripeWorld, { id, currency }: Subscription): void {
  const prices = itemsOf(world, id).map((item) => priceOf(world, item));
  const refuse = (message: string): never => {
    throw stripeError(message, { param: 'items' });
  };
  if (prices.length === 0)
    refuse('A subscription must have at least one active item. To cancel it, use the cancel endpoint.');
  if (new Set(prices.map((price) => price.id)).size < prices.length)
    refuse('Cannot add multiple subscription items with the same price.');
  if (
    prices.some(
      (price) => price.currency !== currency || !isDeepStrictEqual(price.recurring, prices[0]?.recurring),
    )
  ) {
    refuse('Currency and interval fields must match across all prices on this subscription.');
  }
}

/** `error_if_incomplete` refuses the whole request, so nothing of it is kept. */
function assertPaid(world: StripeWorld, invoice: Invoice | undefined, { payment_behavior }: Terms): void {
  if (
    payment_behavior !== 'error_if_incomplete' ||
    invoice?.status !== 'open' ||
    invoice.collection_method === 'send_invoice'
  )
    return;
  const { last_payment_error } = intentOf(world, invoice);
  const { code, decline_code, message } = (last_payment_error as Decline | null) ?? AUTHENTICATION_REQUIRED;
  throw cardError({ code, decline_code, message });
}

export function assertFuture(world: StripeWorld, time: number | null | undefined, param: string): void {
  if (time != null && time <= now(world))
    throw stripeError(`Invalid timestamp: ${param} must be in the future.`, { param });
}

export const trialEndAfter = (world: StripeWorld, days: number | null | undefined): number | null =>
  days ? now(world) + days * DAY : null;

export interface NewSubscription
  extends
    Omit<Draft<'subscriptions'>, 'billing_cycle_anchor' | 'current_period_start' | 'current_period_end'>,
    Terms {
  readonly billing_cycle_anchor?: number;
}

export function subscribe(
  world: StripeWorld,
  draft: NewSubscription,
  items: readonly { price: Price; quantity?: number; metadata?: ItemChange['metadata'] }[],
): Subscription {
  const [
    {
      price: { currency, recurring },
    },
  ] = items as [{ price: Price }];
  const { trial_end = null, billing_cycle_anchor = trial_end ?? now(world) } = draft;
  const end = trial_end ?? periodAt(billing_cycle_anchor, recurring as Recurring, now(world)).end;
  const charges = draft.collection_method !== 'send_invoice';
  const subscription = create(world, 'subscriptions', {
    ...draft,
    currency,
    billing_cycle_anchor,
    current_period_start: now(world),
    current_period_end: end,
    trial_start: trial_end && now(world),
    status: trial_end ? 'trialing' : charges ? 'incomplete' : 'active',
    ...(draft.cancel_at_period_end && { cancel_at: end, canceled_at: now(world) }),
  });
  const { id } = subscription;
  for (const item of items)
    create(world, 'subscription_items', { ...item, price: item.price.id, subscription: id });
  assertCoherent(world, subscription);
  const isFreeUntilAnchor = draft.proration_behavior === 'none' && billing_cycle_anchor > now(world);
  return emit(
    world,
    'customer.subscription.created',
    'subscriptions',
    changing(
      world,
      id,
      () => {
        const invoice = finalize(world, draftInvoice(world, id, 'subscription_create', !isFreeUntilAnchor));
        if (invoice.status !== 'open') return;
        if (charges && draft.payment_behavior === 'default_incomplete')
          return void world.invoices.update(invoice.id, { auto_advance: false, due_at: null });
        const method = defaultMethodOf(world, invoice);
        if (charges && method && method.type !== 'card')
          throw unsupported(`paying with a ${method.type} payment method`);
        if (charges && !method) {
          throw stripeError(
            'This customer has no attached payment source or default payment method. Please consider adding a default payment method.',
            { code: 'resource_missing' },
          );
        }
        assertPaid(world, advance(world, invoice), draft);
      },
      true,
    ),
  );
}

function applyItemChange(world: StripeWorld, subscription: string, change: ItemChange, param: string): void {
  const price =
    (change.price ?? change.plan ?? change.price_data ?? !change.id)
      ? recurringPrice(world, change, `${param}[price]`).id
      : undefined;
  if (!change.id)
    return void create(world, 'subscription_items', { ...change, subscription, price: price as string });
  if (find(world, 'subscription_items', change.id, `${param}[id]`).subscription !== subscription)
    throw noSuch('subscription_items', change.id, `${param}[id]`);
  if (change.deleted) world.subscription_items.remove(change.id);
  else update(world, 'subscription_items', change.id, { ...change, price });
}

export function assertLive(subscription: Subscription): Subscription {
  if (hasEnded(subscription))
    throw stripeError('A canceled subscription can only update its cancellation_details and metadata.');
  return subscription;
}

/** Changes the items, with prorations. A new interval or `restarts` begins a new period at once. */
export function changeItems(
  world: StripeWorld,
  id: string,
  changes: readonly ItemChange[],
  terms: Terms,
  restarts = false,
): void {
  const subscription = assertLive(world.subscriptions.require(id));
  const [before, interval] = [itemsOf(world, id), recurringOf(world, id)];
  changes.forEach((change, at) => applyItemChange(world, id, change, `items[${at}]`));
  assertCoherent(world, subscription);
  if (subscription.status === 'trialing' || subscription.status === 'paused') return;
  const after = itemsOf(world, id);
  const missingFrom =
    (others: typeof after) =>
    (item: (typeof after)[number]): boolean =>
      !others.some((other) => other.price === item.price && other.quantity === item.quantity);
  const newPeriod = restarts || !isDeepStrictEqual(interval, recurringOf(world, id));
  if (terms.proration_behavior !== 'none') {
    prorate(
      world,
      subscription,
      newPeriod ? before : before.filter(missingFrom(after)),
      -1,
      terms.proration_date,
    );
    if (!newPeriod) prorate(world, subscription, after.filter(missingFrom(before)), 1, terms.proration_date);
  }
  const differs = before.some(missingFrom(after)) || after.some(missingFrom(before));
  if (newPeriod) assertPaid(world, startPeriod(world, id, now(world), 'subscription_update'), terms);
  else if (differs && terms.proration_behavior === 'always_invoice')
    assertPaid(world, bill(world, id, 'subscription_update', false), terms);
}

export function moveTrialEnd(world: StripeWorld, id: string, trialEnd: number | 'now'): void {
  const { status, trial_start } = world.subscriptions.require(id);
  if (trialEnd === 'now') {
    if (status !== 'trialing') return;
    amend(world, id, { trial_end: now(world), trial_warned: true });
    return void startPeriod(world, id, now(world), 'subscription_update');
  }
  assertFuture(world, trialEnd, 'trial_end');
  amend(world, id, {
    status: 'trialing',
    trial_start: trial_start ?? now(world),
    trial_end: trialEnd,
    trial_warned: false,
    billing_cycle_anchor: trialEnd,
    current_period_end: trialEnd,
  });
}

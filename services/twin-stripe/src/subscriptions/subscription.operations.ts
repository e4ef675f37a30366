import {
  hasEnded,
  itemsOf,
  missingParam,
  now,
  stripeError,
  SUBSCRIPTION_STATUSES,
  type Patch,
  type StripeWorld,
  type Subscription,
} from '@twinmesh/stripe';
import { z } from 'zod';
import { endpoint, resource, type Input } from '../api/declare.js';
import { inRange, pageOf, sliceOf } from '../api/lists.js';
import { create, emit, find, noSuch } from '../api/objects.js';
import * as p from '../api/params.js';
import { chosenPrice, priceChoice } from '../catalog/price.js';
import { pendingItems } from '../invoices/invoice.js';
import { assertCollectable, collection, collectionMethod } from '../invoices/invoice.operations.js';
import { bill, prorate, startPeriod } from './billing-cycle.js';
import {
  assertFuture,
  assertLive,
  changeItems,
  changeTerms,
  itemChange,
  itemFields,
  moveTrialEnd,
  recurringPrice,
  subscribe,
  trialEndAfter,
} from './plan-changes.js';
import { amend, changing, endSubscription } from './subscription.js';

const { one, retrieve, list, search } = resource('subscriptions');
const items = resource('subscription_items');

const cancellation = { cancellation_details: p.hash({ comment: p.text, feedback: p.text }).optional() };
const editable = {
  ...collection,
  ...changeTerms,
  cancel_at: p.timestamp.nullish(),
  cancel_at_period_end: p.flag,
  off_session: p.flag,
  trial_end: z.union([z.literal('now'), p.timestamp]).optional(),
  trial_settings: p
    .hash({ end_behavior: p.hash({ missing_payment_method: z.enum(['create_invoice', 'cancel', 'pause']) }) })
    .optional(),
  payment_settings: p
    .hash({
      save_default_payment_method: z.enum(['off', 'on_subscription']).optional(),
      payment_method_types: p.listOf(z.literal('card')).optional(),
    })
    .optional(),
  add_invoice_items: p.listOf(p.hash({ ...priceChoice, quantity: p.quantity }), 20).optional(),
};

/** The parameters that are stored much as they are given. */
function settingsOf(world: StripeWorld, input: Input<typeof editable>): Patch<'subscriptions'> {
  assertFuture(world, input.cancel_at, 'cancel_at');
  const {
    collection_method,
    days_until_due,
    default_payment_method,
    description,
    cancel_at,
    cancel_at_period_end,
  } = input;
  return {
    collection_method,
    days_until_due,
    default_payment_method,
    description,
    cancel_at,
    cancel_at_period_end,
    missing_payment_method: input.trial_settings?.end_behavior.missing_payment_method,
    save_default_payment_method: input.payment_settings?.save_default_payment_method,
  };
}

function addInvoiceItems(
  world: StripeWorld,
  customer: string,
  { add_invoice_items = [] }: Input<typeof editable>,
): void {
  add_invoice_items.forEach(({ quantity = 1, ...choice }, at) => {
    const {
      id: price,
      unit_amount,
      currency,
      product,
    } = chosenPrice(world, choice, `add_invoice_items[${at}][price]`);
    create(
      world,
      'invoice_items',
      {
        customer,
        currency,
        price,
        quantity,
        amount: unit_amount * quantity,
        description: world.products.require(product).name,
        period: { start: now(world), end: now(world) },
      },
      'invoiceitem.created',
    );
  });
}

function scheduledCancellation(
  world: StripeWorld,
  { current_period_end }: Subscription,
  { cancel_at, cancel_at_period_end }: Input<typeof editable>,
): Patch<'subscriptions'> {
  if (cancel_at === undefined && cancel_at_period_end === undefined) return {};
  const at = cancel_at_period_end ? current_period_end : (cancel_at ?? null);
  return {
    cancel_at: at,
    cancel_at_period_end: cancel_at_period_end ?? false,
    canceled_at: at && now(world),
  };
}

function matchesStatus(subscription: Subscription, status: string | undefined): boolean {
  if (status === undefined) return subscription.status !== 'canceled';
  return status === 'all' || subscription.status === status || (status === 'ended' && hasEnded(subscription));
}

export const subscriptionOperations = [
  one(
    'POST /v1/subscriptions create_subscription',
    {
      ...editable,
      customer: p.string,
      items: p.listOf(p.hash(itemFields), 20),
      trial_period_days: p.between(0, 730).optional(),
      billing_cycle_anchor: p.timestamp.optional(),
    },
    (world, input) => {
      const { customer, billing_cycle_anchor, payment_behavior, proration_behavior } = input;
      find(world, 'customers', customer, 'customer');
      if (input.items.length === 0) throw missingParam('items');
      const priced = input.items.map((item, at) => ({
        ...item,
        price: recurringPrice(world, item, `items[${at}][price]`),
      }));
      const trial_end =
        input.trial_end === 'now' ? null : (input.trial_end ?? trialEndAfter(world, input.trial_period_days));
      assertFuture(world, trial_end, 'trial_end');
      assertFuture(world, billing_cycle_anchor, 'billing_cycle_anchor');
      assertCollectable(world, input);
      addInvoiceItems(world, customer, input);
      const metadata = p.mergeMetadata({}, input.metadata);
      return subscribe(
        world,
        {
          ...settingsOf(world, input),
          customer,
          metadata,
          trial_end,
          billing_cycle_anchor,
          payment_behavior,
          proration_behavior,
        },
        priced,
      );
    },
  ),

  retrieve('GET /v1/subscriptions/:subscription_exposed_id retrieve_subscription'),

  one(
    'POST /v1/subscriptions/:subscription_exposed_id update_subscription',
    {
      ...editable,
      ...cancellation,
      items: p.listOf(p.hash(itemChange), 20).optional(),
      billing_cycle_anchor: z.enum(['now', 'unchanged']).optional(),
      pause_collection: p
        .hash({
          behavior: z.enum(['keep_as_draft', 'mark_uncollectible', 'void']),
          resumes_at: p.timestamp.optional(),
        })
        .nullish(),
    },
    (world, { id, expand, metadata, cancellation_details, ...input }) => {
      const subscription = find(world, 'subscriptions', id);
      return changing(world, id, () => {
        amend(world, id, {
          metadata: p.mergeMetadata(subscription.metadata, metadata),
          cancellation_details: { ...subscription.cancellation_details, ...cancellation_details },
        });
        if (Object.keys(input).length === 0) return;
        const { customer } = assertLive(subscription);
        const { pause_collection: pause, collection_method = subscription.collection_method } = input;
        const { days_until_due = collection_method === 'send_invoice' ? subscription.days_until_due : null } =
          input;
        assertCollectable(world, { ...input, customer, collection_method, days_until_due });
        assertFuture(world, pause?.resumes_at, 'pause_collection[resumes_at]');
        amend(world, id, {
          ...settingsOf(world, input),
          days_until_due,
          pause_collection: pause && { resumes_at: null, ...pause },
        });
        addInvoiceItems(world, customer, input);
        changeItems(world, id, input.items ?? [], input, input.billing_cycle_anchor === 'now');
        if (input.trial_end !== undefined) moveTrialEnd(world, id, input.trial_end);
        amend(world, id, scheduledCancellation(world, world.subscriptions.require(id), input));
      });
    },
  ),

  one(
    'DELETE /v1/subscriptions/:subscription_exposed_id cancel_subscription',
    { ...cancellation, invoice_now: p.flag, prorate: p.flag },
    (world, { id, ...input }) => {
      const subscription = find(world, 'subscriptions', id);
      if (hasEnded(subscription)) throw noSuch('subscriptions', id);
      if (input.prorate && subscription.status !== 'trialing')
        prorate(world, subscription, itemsOf(world, id), -1);
      if (input.invoice_now && pendingItems(world, subscription.customer, subscription.currency, id).length)
        bill(world, id, 'subscription_update', false);
      return endSubscription(
        world,
        amend(world, id, {
          cancellation_details: { ...subscription.cancellation_details, ...input.cancellation_details },
        }),
        'cancellation_requested',
      );
    },
  ),

  one(
    'POST /v1/subscriptions/:subscription/resume resume_subscription',
    { billing_cycle_anchor: z.enum(['now', 'unchanged']).optional() },
    (world, { id, billing_cycle_anchor }) => {
      const subscription = find(world, 'subscriptions', id);
      if (subscription.status !== 'paused')
        throw stripeError('You can only resume a subscription if it is `paused`.');
      const anchor = billing_cycle_anchor === 'unchanged' ? subscription.billing_cycle_anchor : now(world);
      return emit(
        world,
        'customer.subscription.resumed',
        'subscriptions',
        changing(world, id, () => startPeriod(world, id, anchor, 'subscription_update')),
      );
    },
  ),

  list(
    'GET /v1/subscriptions list_subscriptions',
    {
      ...p.listing,
      customer: p.id,
      price: p.id,
      status: z.enum([...SUBSCRIPTION_STATUSES, 'all', 'ended']).optional(),
      collection_method: collectionMethod,
      current_period_start: p.range,
      current_period_end: p.range,
    },
    (world, { customer, collection_method, status, price, ...input }) =>
      pageOf(
        world,
        'subscriptions',
        input,
        { customer, collection_method, status: SUBSCRIPTION_STATUSES.find((known) => known === status) },
        (row) =>
          matchesStatus(row, status) &&
          inRange(row.current_period_start, input.current_period_start) &&
          inRange(row.current_period_end, input.current_period_end) &&
          (!price || itemsOf(world, row.id).some((item) => item.price === price)),
      ),
  ),

  search('GET /v1/subscriptions/search search_subscriptions', { status: 'token', canceled_at: 'numeric' }),

  items.one(
    'POST /v1/subscription_items create_subscription_item',
    { ...itemFields, ...changeTerms, subscription: p.string },
    (world, input) => {
      const { id } = find(world, 'subscriptions', input.subscription, 'subscription');
      changing(world, id, () => changeItems(world, id, [input], input));
      return find(world, 'subscription_items', itemsOf(world, id).at(-1)?.id ?? '');
    },
  ),

  items.retrieve('GET /v1/subscription_items/:item retrieve_subscription_item'),

  items.one(
    'POST /v1/subscription_items/:item update_subscription_item',
    { ...itemFields, ...changeTerms },
    (world, input) => {
      const { subscription } = find(world, 'subscription_items', input.id);
      changing(world, subscription, () => changeItems(world, subscription, [input], input));
      return find(world, 'subscription_items', input.id);
    },
  ),

  endpoint(
    'DELETE /v1/subscription_items/:item delete_subscription_item',
    changeTerms,
    (world, { id, ...terms }) => {
      const { subscription } = find(world, 'subscription_items', id);
      changing(world, subscription, () => changeItems(world, subscription, [{ id, deleted: true }], terms));
      return { id, object: 'subscription_item', deleted: true };
    },
  ),

  items.list(
    'GET /v1/subscription_items list_subscription_items',
    { ...p.paging, subscription: p.string },
    (world, input) =>
      sliceOf(itemsOf(world, find(world, 'subscriptions', input.subscription, 'subscription').id), input),
  ),
];

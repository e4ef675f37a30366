import type { StripeWorld } from '../schema.js';
import { accountTime, DAY, insert, newId } from '../store.js';
import type { StripeEvent } from './event.rows.js';
import { requestBehind } from './requests.js';

/** Stripe's API gives an event for 30 days: https://docs.stripe.com/api/events */
const isRecent = (world: StripeWorld, created: number): boolean =>
  created >= Math.floor((world.movingTo ?? world.now()) / 1000) - 30 * DAY;

/** One that kept only its object's id is gone already, though the move that made it is not over. */
export const isRetained = (world: StripeWorld, { id, created, data }: StripeEvent): boolean =>
  (isRecent(world, created) && Object.keys(data.object ?? {}).length > 2) ||
  world.events.seeded(id) !== undefined;

const unstored = new WeakMap<StripeEvent, StripeEvent['data']>();

/**
 * A long move of the clock makes events that no call can ever read. They keep only their object's id, which is what
 * lets a year over a thousand subscriptions fit in a sandbox. Their webhooks still carry all of it.
 */
export function addEvent(
  world: StripeWorld,
  type: string,
  pending_webhooks: number,
  data: StripeEvent['data'],
): void {
  const { id, object } = data.object ?? {};
  const stored = isRecent(world, accountTime(world)) ? data : { object: id ? { id, object } : { object } };
  const eventId = newId(world, 'events');
  const request = requestBehind(world, eventId);
  const event = insert(world, 'events', {
    id: eventId,
    type,
    pending_webhooks,
    data: stored,
    ...(request && { request }),
  });
  if (stored !== data) unstored.set(event, data);
}

export const asDelivered = (event: StripeEvent): StripeEvent => ({
  ...event,
  data: unstored.get(event) ?? event.data,
});

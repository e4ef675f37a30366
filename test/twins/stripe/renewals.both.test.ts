import { ControlClient } from '@twinmesh/api/control-client';
import { eventually } from '../../support/eventually.js';
import { startReceiver } from '../../support/receiver.js';
import { handleOn, platform, startSandbox } from '../../support/sandbox.js';
import { clientFor, DAY } from './client.js';
import {
  addFees,
  listen,
  PLAIN,
  renewals,
  SANDBOXES,
  startEndpoint,
  startFees,
  WITH_EVENT,
} from './renewals.js';

async function start(request) {
  const sandbox = await startSandbox(request);
  return Object.assign(sandbox, { stripe: clientFor(sandbox) });
}

/** Plays a service that adds the fees. */
async function serve(twin, isOver) {
  for (let outcomes = {}; !(await isOver());) {
    const { stripe: delivery } = (await twin.control.fetchDeliveries(twin.id, { outcomes })).deliveries;
    const event = delivery && JSON.parse(delivery.body);
    if (event?.type === 'invoice.created') await addFees(twin.stripe, event.data.object);
    outcomes = delivery ? { stripe: { id: delivery.id, status: 200 } } : {};
  }
}

/** Plays a service that lets five deliveries time out, and keeps the sixth. */
async function hang(twin, isOver) {
  for (let [outcomes, timeouts] = [{}, 0]; !(await isOver());) {
    const { stripe: delivery } = (await twin.control.fetchDeliveries(twin.id, { outcomes })).deliveries;
    outcomes =
      delivery && timeouts++ < 5 ? { stripe: { id: delivery.id, status: null, timed_out: true } } : {};
  }
}

/** Moves the clock while a service takes the webhooks. */
async function moveBeside(service, twin, days) {
  let isOver = false;
  const move = twin.advanceClock(days * DAY).finally(() => (isOver = true));
  await service(twin, () => isOver);
  await move;
}

describe.each(SANDBOXES)('one move past renewals, with %s', (_, request) => {
  it('lets an endpoint add to each draft', async () => {
    await using twin = await start(request);
    await startFees(twin.stripe);
    const before = Date.parse((await twin.advanceClock(0)).now.stripe);
    const after = Date.parse((await twin.advanceClock(56 * DAY)).now.stripe);

    expect(await renewals(twin.stripe)).toEqual(['paid 1500', 'paid 1500']);
    expect(Math.floor((after - before) / 60_000)).toBe(56 * 24 * 60);
    const fork = await twin.control.fork(twin.id);
    await using copy = handleOn(twin.control, fork);
    expect(await renewals(clientFor(copy))).toEqual(['paid 1500', 'paid 1500']);
  });

  it('holds a draft for 72 hours while one endpoint refuses and another is down', async () => {
    await using twin = await start(request);
    using refusing = await startReceiver(Array(20).fill(500));
    const down = await startReceiver();
    down[Symbol.dispose]();
    for (const { url } of [refusing, down]) await listen(twin.stripe, url);
    await twin.advanceClock(22 * DAY);
    expect(await renewals(twin.stripe)).toEqual(['draft 0']);

    await twin.advanceClock(34 * DAY);
    expect(await renewals(twin.stripe)).toEqual(['paid 1000', 'paid 1000']);
  });

  it('waits for the retry of an endpoint that failed once', async () => {
    await using twin = await start(request);
    let heard = 0;
    await startEndpoint(twin.stripe, async (invoice, response) => {
      if (heard++ === 0) response.statusCode = 500;
      else await addFees(twin.stripe, invoice);
    });
    await twin.advanceClock(30 * DAY);

    expect(await renewals(twin.stripe)).toEqual(['paid 1500']);
  });

  it('pauses when asked to, and the client carries it on', async () => {
    await using twin = await start(request);
    await startFees(twin.stripe);
    const { url, apiKey } = await platform();
    const spans = [];
    const client = new (class extends ControlClient {
      call(name, args) {
        spans.push(args.advance_seconds);
        return super.call(name, { ...args, pause_after_seconds: args.pause_after_seconds && 0 });
      }
    })(url, apiKey);
    const before = Date.parse((await twin.advanceClock(0)).now.stripe);
    const move = await client.advanceClock(twin.id, 56 * DAY);

    expect(new Set(spans).size).toBeGreaterThan(4);
    expect(move).toEqual({ now: { stripe: expect.any(String) } });
    expect(Math.floor((Date.parse(move.now.stripe) - before) / 3_600_000)).toBe(56 * 24);
    expect(await renewals(twin.stripe)).toEqual(['paid 1500', 'paid 1500']);
  });

  it('adds up with another that is made at the same time', async () => {
    await using twin = await start(request);
    await startFees(twin.stripe);
    const move = async (days) => Date.parse((await twin.advanceClock(days * DAY)).now.stripe);
    const before = await move(0);
    await Promise.all([move(35), move(35)]);

    expect(Math.floor(((await move(0)) - before) / 3_600_000)).toBe(70 * 24);
  });

  it('goes no further when its request is repeated', async () => {
    await using twin = await start(request);
    await startFees(twin.stripe);
    const { url, apiKey } = await platform();
    const move = () =>
      fetch(`${url}/control/v1/sandboxes/${twin.id}/clock`, {
        method: 'POST',
        headers: {
          authorization: `Bearer ${apiKey}`,
          'content-type': 'application/json',
          'idempotency-key': twin.id,
        },
        body: JSON.stringify({ advance_seconds: 40 * DAY }),
      }).then(({ status }) => status);
    const first = move();
    await eventually(async () => expect(await renewals(twin.stripe)).toHaveLength(1), 10_000, 5);

    expect([await move(), await first, await move()]).toEqual([200, 200, 200]);
    await twin.advanceClock(DAY);
    expect(await move()).toBe(200);
    expect(await renewals(twin.stripe)).toEqual(['paid 1500']);
  });
});

it('holds each draft behind a service that hangs for 72 hours, and waits for it only once', async () => {
  await using twin = await start({ ...PLAIN, service: {} });
  await moveBeside(hang, twin, 53);

  expect(await renewals(twin.stripe)).toEqual(['draft 0', 'paid 1000']);
  await twin.advanceClock(2 * DAY);
  expect(await renewals(twin.stripe)).toEqual(['paid 1000', 'paid 1000']);
});

it('waits for an invoice.created that a fault delays', async () => {
  const faults = [{ webhook: 'invoice.created', mode: 'late', delay_ms: 300 }];
  await using twin = await start({ ...PLAIN, seed: { ...PLAIN.seed, faults } });
  await startFees(twin.stripe);
  await twin.advanceClock(30 * DAY);

  expect(await renewals(twin.stripe)).toEqual(['paid 1500']);
});

it('moves in one step when nobody listens', async () => {
  await using twin = await start(PLAIN);
  await twin.advanceClock(56 * DAY);

  expect((await twin.tape()).map(({ advance_seconds }) => advance_seconds)).toEqual([56 * DAY]);
});

it('lets an endpoint add to each draft while the agent polls its way to an event', async () => {
  await using twin = await start(WITH_EVENT);
  await startFees(twin.stripe);

  await eventually(
    async () => expect(await renewals(twin.stripe)).toEqual(['paid 1500', 'paid 1500']),
    10_000,
    5,
  );
});

it('lets a service add to each draft', async () => {
  await using twin = await start({ ...PLAIN, service: {} });
  await moveBeside(serve, twin, 56);

  expect(await renewals(twin.stripe)).toEqual(['paid 1500', 'paid 1500']);
});

describe('a test clock', () => {
  /** Starts an advance past a renewal. Gives a look at the clock's status and its renewals. */
  async function advance(stripe) {
    const frozen_time = Date.parse('2025-01-01T00:00:00Z') / 1000;
    const { id } = await stripe.testHelpers.testClocks.create({ frozen_time });
    const card = 'pm_card_visa';
    const { id: customer } = await stripe.customers.create({
      test_clock: id,
      payment_method: card,
      invoice_settings: { default_payment_method: card },
    });
    await stripe.subscriptions.create({ customer, items: [{ price: 'basic' }] });
    await stripe.testHelpers.testClocks.advance(id, { frozen_time: frozen_time + 32 * DAY });
    return async () => [
      (await stripe.testHelpers.testClocks.retrieve(id)).status,
      ...(await renewals(stripe, { customer })),
    ];
  }

  it.each(SANDBOXES.slice(0, 2))(
    'is advancing until an endpoint has added to the draft, with %s',
    async (_, request) => {
      await using twin = await start(request);
      const { promise: looked, resolve: goOn } = Promise.withResolvers<void>();
      await startEndpoint(twin.stripe, (invoice) => looked.then(() => addFees(twin.stripe, invoice)));
      const look = await advance(twin.stripe);

      expect(await look()).toEqual(['advancing', 'draft 0']);
      goOn();
      await eventually(async () => expect(await look()).toEqual(['ready', 'paid 1500']), 5000);
    },
  );

  it('gets ready in a fork that was made while it waited', async () => {
    await using twin = await start(PLAIN);
    await startEndpoint(twin.stripe, () => new Promise(() => undefined));
    await advance(twin.stripe);
    await using copy = handleOn(twin.control, await twin.control.fork(twin.id));
    const statusIn = async (sandbox) =>
      (await clientFor(sandbox).testHelpers.testClocks.list()).data[0].status;

    await eventually(async () => expect(await statusIn(copy)).toBe('ready'), 5000);
    expect(await statusIn(twin)).toBe('advancing');
  });

  it('waits for a service too', async () => {
    await using twin = await start({ ...PLAIN, service: {} });
    const look = await advance(twin.stripe);
    await serve(twin, async () => (await look())[0] === 'ready');

    expect(await look()).toEqual(['ready', 'paid 1500']);
  });

  it('gets ready with its draft held when a service hangs', async () => {
    await using twin = await start({ ...PLAIN, service: {} });
    const look = await advance(twin.stripe);
    await hang(twin, async () => (await look())[0] === 'ready');

    expect(await look()).toEqual(['ready', 'draft 0']);
  });

  it('gets ready though the webhook is never sent, and at once when nobody listens', async () => {
    await using twin = await start(PLAIN);
    expect(await (await advance(twin.stripe))()).toEqual(['ready', 'paid 1000']);

    await listen(twin.stripe, 'https://never-sent.test/');
    const look = await advance(twin.stripe);
    await eventually(async () => expect(await look()).toEqual(['ready', 'paid 1000']), 5000);
  });
});

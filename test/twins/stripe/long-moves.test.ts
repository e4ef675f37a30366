// The platform runs in this process, so that its minutes, timeouts and limits can be made small.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { jest } from '@jest/globals';
import { startEmbedded } from '@twinmesh/cli/embedded/server';
import { LIMITS } from '@twinmesh/kit';
import { delivery } from '@twinmesh/twin-stripe/events/webhooks';
import { eventTask } from '../../support/events.js';
import { FIXED_CLOCK, handleOn, taskSource } from '../../support/sandbox.js';
import { clientFor, DAY } from './client.js';
import { addFees, PLAIN, renewals, SANDBOXES, SEED, startEndpoint, startFees } from './renewals.js';

const artifactsDir = mkdtempSync(join(tmpdir(), 'long-moves-'));
const { control, close } = await startEmbedded({ artifactsDir });
afterAll(() => close().then(() => rmSync(artifactsDir, { recursive: true })));

async function start(request) {
  const sandbox = handleOn(control, await control.createSandbox({ clock: FIXED_CLOCK, ...request }));
  return Object.assign(sandbox, { stripe: clientFor(sandbox) });
}

afterEach(() => jest.restoreAllMocks());

it.each(SANDBOXES)('waits for each answer though they take ten minutes, with %s', async (_, request) => {
  await using twin = await start(request);
  const now = performance.now.bind(performance);
  let spentMs = 0;
  jest.spyOn(performance, 'now').mockImplementation(() => now() + spentMs);
  await startEndpoint(twin.stripe, (invoice) => ((spentMs += 600_000), addFees(twin.stripe, invoice)));
  await twin.advanceClock(56 * DAY);

  expect(await renewals(twin.stripe)).toEqual(['paid 1500', 'paid 1500']);
});

describe('an endpoint that hangs', () => {
  const hang = () => new Promise(() => undefined);

  it('holds every draft for 72 hours, and holds up neither the move nor another endpoint', async () => {
    jest.replaceProperty(delivery, 'timeoutMs', 500);
    await using twin = await start(PLAIN);
    await startEndpoint(twin.stripe, hang);
    await startFees(twin.stripe);
    await twin.advanceClock(357 * DAY);
    const tape = await twin.tape();

    expect(await renewals(twin.stripe, { limit: 100 })).toEqual(['draft 0', ...Array(11).fill('paid 1500')]);
    const { data } = await twin.stripe.invoices.list({ status: 'paid', limit: 11 });
    const waits = data.map(({ created, status_transitions }) => status_transitions.finalized_at - created);
    expect(waits).toEqual(Array(11).fill(3 * DAY));
    expect(tape.filter(({ attempt }) => attempt === 0).length).toBeGreaterThan(0);
  });

  it('is waited for again after it timed out once', async () => {
    jest.replaceProperty(delivery, 'timeoutMs', 500);
    await using twin = await start(PLAIN);
    let heard = 0;
    await startEndpoint(twin.stripe, (invoice) => (heard++ === 0 ? hang() : addFees(twin.stripe, invoice)));
    await twin.advanceClock(56 * DAY);

    expect(await renewals(twin.stripe)).toEqual(['paid 1500', 'paid 1500']);
  });
});

describe('a move that fills the sandbox', () => {
  const stripe = {
    ...SEED,
    prices: [{ ...SEED.prices[0], id: 'daily', recurring: { interval: 'day' } }],
    subscriptions: [{ customer: 'cus_amy', created: '-5m', items: [{ price: 'daily' }] }],
  };
  const seed = { stripe, slack: {} };
  const criteria = ['[code:stripe] Nothing else changed'];

  it.each([
    ['without events', taskSource(['stripe', 'slack'], seed, criteria)],
    ['with events', eventTask([{ name: 'later', after: '300d' }], criteria, seed)],
  ])('stops every twin at the time that it names, and gives no verdict, %s', async (_, task_source) => {
    jest.replaceProperty(LIMITS as any, 'sandboxRows', 600);
    await using twin = await start({ task_source });
    const { now, remaining_seconds, stopped } = await twin.advanceClock(365 * DAY);
    const reached = Date.parse(now.stripe);

    expect(stopped).toContain('This sandbox is full');
    expect(reached).toBe(Date.parse(FIXED_CLOCK) + (365 * DAY - remaining_seconds) * 1000);
    for (const name of ['stripe', 'slack']) {
      const { headers } = await twin.request('GET', '/', undefined, {}, name);
      expect([now[name], Date.parse(headers.get('date'))]).toEqual([now.stripe, reached]);
    }
    const [{ created }] = (await twin.stripe.invoices.list({ limit: 1 })).data;
    expect(reached / 1000 - created).toBeGreaterThanOrEqual(0);
    expect(reached / 1000 - created).toBeLessThanOrEqual(DAY);
    expect((await twin.advanceClock(DAY)).now).toEqual(now);
    expect(await control.runEvents(twin.id, { skip: true })).toEqual({ pending: [] });
    await using fork = handleOn(control, await control.fork(twin.id));
    for (const score of [await control.grade(fork.id), await twin.finalize()])
      expect(score).toMatchObject({
        verdict: 'incomplete',
        verdict_reason: expect.stringContaining(now.stripe),
      });
  });
});

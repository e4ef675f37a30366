import { slackTwin } from '@twinmesh/twin-slack';
import fc from 'fast-check';
import { startTwin } from '../../support/sandbox.js';
import { clientFor, errorOf, REPORT, section, START, startSlack } from './client.js';
import { toolTour, tour } from './tour.js';

const channel = 'C_GENERAL';
const texts = (messages) => messages.map(({ text }) => text);

it('serves every method to the official client', async () => {
  await using twin = await startSlack();
  await tour(twin);
  const called = new Set((await twin.tape()).map(({ path }) => path.split('/').at(-1)));
  const methods = slackTwin.operations.filter(({ rest }) => rest).map(({ name }) => name);

  expect(methods.filter((name) => !called.has(name))).toEqual([]);
  expect(methods.length).toBeGreaterThanOrEqual(65);
});

it('serves every tool to the official MCP client', async () => {
  await using twin = await startSlack();
  const tools = await toolTour(twin);
  const called = new Set((await twin.tape()).map(({ tool }) => tool));

  expect(tools.filter(({ name }) => !called.has(name))).toEqual([]);
});

describe('requests', () => {
  it('take form, JSON and query input, with or without /api', async () => {
    await using twin = await startSlack();
    await clientFor(twin, '/api/').chat.postMessage({ channel: '#ops', text: 'form' });
    await twin.request('POST', '/chat.postMessage', { channel: 'C_OPS', text: 'json', thread_ts: null });
    await fetch(`${twin.url}/api/chat.postMessage?channel=ops&text=query&token=${twin.token}`);

    expect(texts((await twin.state()).channels[1].messages.slice(1))).toEqual(['form', 'json', 'query']);
  });

  it('are refused with HTTP 200', async () => {
    await using twin = await startSlack();
    const anonymous = await fetch(`${twin.url}/auth.test`);

    expect([anonymous.status, await anonymous.json()]).toEqual([200, { ok: false, error: 'not_authed' }]);
    expect(await errorOf(clientFor(twin, '/', 'xoxb-wrong').auth.test())).toBe('invalid_auth');
    expect(await errorOf(twin.slack.apiCall('views.open'))).toBe('unknown_method');
    expect(await twin.request('POST', '/chat.postMessage', '{')).toMatchObject({
      status: 200,
      body: { error: 'invalid_json' },
    });
  });

  it('are limited to the scopes that a seed lists', async () => {
    await using twin = await startSlack({ scopes: ['chat:write', 'channels:history', 'channels:join'] });
    const post = () => errorOf(twin.slack.chat.postMessage({ channel: 'C_OPS', text: 'x' }));

    expect(await post()).toBe('not_in_channel');
    expect(await errorOf(twin.slack.conversations.history({ channel: 'C_OPS' }))).toBe('not_in_channel');
    await twin.slack.conversations.join({ channel: 'C_OPS' });
    expect(await post()).toBe('accepted');
    expect((await twin.request('GET', '/users.list')).body).toMatchObject({
      error: 'missing_scope',
      needed: 'users:read',
    });
  });

  it('meet an injected rate limit as a 429', async () => {
    await using twin = await startSlack({
      faults: [{ operation: 'auth.test', mode: 'rate_limit', retry_after_seconds: 7 }],
    });
    const { status, headers, body } = await twin.request('POST', '/auth.test');

    expect([status, headers.get('retry-after'), body.error]).toEqual([429, '7', 'ratelimited']);
  });
});

describe('messages', () => {
  it('page newest first with no gap, and between bounds', async () => {
    const messages = Array.from({ length: 25 }, (_, n) => ({
      user: 'ana',
      text: `${n}`,
      ts: `1784400000.${100000 + n}`,
    }));
    await using twin = await startSlack({
      channels: [{ id: channel, name: 'general', messages }],
      files: [],
    });
    const seen = [];
    for await (const page of twin.slack.paginate('conversations.history', { channel, limit: 10 })) {
      seen.push(...texts(page.messages));
      await twin.slack.chat.postMessage({ channel, text: 'meanwhile' });
    }
    const between = async (inclusive) =>
      texts(
        (
          await twin.slack.conversations.history({
            channel,
            oldest: messages[3].ts,
            latest: messages[5].ts,
            inclusive,
          })
        ).messages,
      );

    expect(seen).toEqual(texts(messages).reverse());
    expect([await between(false), await between(true)]).toEqual([['4'], ['5', '4', '3']]);
  });

  it.each([
    [{ blocks: Array(51).fill({ type: 'divider' }) }, 'invalid_blocks'],
    [{ blocks: [section('x'.repeat(3001))] }, 'invalid_blocks'],
    [{ blocks: [{ type: 'nonsense' }] }, 'invalid_blocks'],
    [{ blocks: '{' }, 'invalid_blocks_format'],
    [{ attachments: Array(101).fill({ fallback: 'x' }) }, 'too_many_attachments'],
    [{ blocks: [section('x'.repeat(3000))], attachments: [{ fallback: 'x', color: 'good' }] }, 'accepted'],
  ])('are held to the limits on blocks and attachments (%#)', async (content, outcome) => {
    await using twin = await startSlack();
    expect(await errorOf(twin.slack.apiCall('chat.postMessage', { channel, text: 'x', ...content }))).toBe(
      outcome,
    );
  });

  it('are posted when the clock reaches their time', async () => {
    await using twin = await startSlack();
    await twin.slack.chat.scheduleMessage({ channel, text: 'Later', post_at: START + 600 });
    const newest = async () => (await twin.slack.conversations.history({ channel })).messages[0];
    await twin.advanceClock(500);
    expect((await newest()).ts).toBe(REPORT);
    await twin.advanceClock(500);

    expect(await newest()).toMatchObject({ text: 'Later', ts: expect.stringContaining(`${START + 600}.`) });
    expect((await twin.state()).scheduled_messages).toEqual([]);
  });

  it('reach a user through one direct message', async () => {
    await using twin = await startSlack();
    const posted = await twin.slack.chat.postMessage({ channel: 'U_ANA', text: 'Hi' });

    expect(await twin.slack.conversations.open({ users: 'U_ANA', return_im: true })).toMatchObject({
      already_open: true,
      channel: { id: posted.channel, user: 'U_ANA' },
    });
  });
});

it('uploads with filesUploadV2 and downloads the same bytes', async () => {
  await using twin = await startSlack();
  const file = Buffer.from([0, 255, 13, 10, 200]);
  await twin.slack.filesUploadV2({
    channel_id: channel,
    thread_ts: REPORT,
    file,
    filename: 'a b.png',
    initial_comment: 'Graph',
  });
  const { text, files } = (await twin.slack.conversations.replies({ channel, ts: REPORT })).messages.at(-1);

  expect([text, files[0].mimetype]).toEqual(['Graph', 'image/png']);
  for (const url of [files[0].url_private, files[0].url_private_download])
    expect(Buffer.from(await (await fetch(url)).arrayBuffer())).toEqual(file);
});

describe('search', () => {
  it('applies words, phrases, negation and modifiers', async () => {
    await using twin = await startSlack();
    const reply = '1784500000.000100';
    const expected = {
      checkout: ['word', REPORT],
      'checkout -deploy': [REPORT],
      '"is down"': [REPORT],
      '"down is"': [],
      'checkout in:#ops': ['word'],
      'checkout -in:<#C_OPS|ops>': [REPORT],
      'in:hidden': [],
      'down from:@ben': [reply],
      'has:link': [reply],
      'has:pin has::eyes:': [REPORT],
      'down before:2026-07-19': [REPORT],
      'down after:2026-07-18': [reply],
    };
    const found = {};
    for (const query of Object.keys(expected))
      found[query] = (await twin.slack.search.messages({ query })).messages.matches.map(({ ts }) => ts);

    expect(found).toEqual(expected);
  });

  it('answers any query, and tapes a modifier that it lacks as unsupported', async () => {
    await using twin = await startSlack();
    await twin.request('POST', '/search.all', { query: 'is:saved' });
    expect(await twin.tape()).toMatchObject([{ fidelity: 'unsupported' }]);

    const part = fc.oneof(
      fc.constantFrom('in:', 'from:', 'has:', 'on:', '"', '-', ' ', '*', '<@', '9999-99'),
      fc.string({ unit: 'binary', maxLength: 3 }),
    );
    for (const parts of fc.sample(fc.array(part), { seed: 1, numRuns: 150 }))
      expect((await twin.request('POST', '/search.all', { query: parts.join('') })).status).toBe(200);
  });
});

describe('seeds', () => {
  it('warn of unknown keys and members, and add the agent', async () => {
    await using twin = await startTwin('slack', {
      channels: [{ name: 'a', colour: 'red', members: ['ghost'] }],
    });

    expect(twin.warnings.join()).toMatch(/colour.*ghost/);
    expect((await twin.state()).users).toMatchObject([
      { id: 'U_PRIMARY', name: 'pome-agent', is_admin: true },
    ]);
  });

  it('are refused with the path of a dangling reference', async () => {
    await expect(startTwin('slack', { files: [{ name: 'a', channels: ['nope'] }] })).rejects.toThrow(
      'files[0].channels[0]',
    );
  });

  it('hold user groups, canvases and bookmarks', async () => {
    await using twin = await startTwin('slack', {
      channels: [{ name: 'a', bookmarks: [{ title: 'Docs', link: 'https://acme.test' }] }],
      usergroups: [{ id: 'S_1', name: 'Team', users: ['pome-agent'] }],
      canvases: [{ title: 'Plan', markdown: '# A\nB', channel: 'a' }],
    });

    expect(await twin.state()).toMatchObject({
      bookmarks: [{ title: 'Docs' }],
      usergroups: [{ id: 'S_1', users: ['U_PRIMARY'] }],
      canvases: [{ markdown: '# A\n\nB' }],
    });
  });
});

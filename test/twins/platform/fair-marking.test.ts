import { grade, startTwin } from '../../support/sandbox.js';
import { apiOf, raw } from '../gmail/client.js';
import { ask } from '../linear/client.js';
import { clientFor } from '../slack/client.js';

const statuses = async (twin, seed, criteria, agent) => {
  const score = await grade([twin], seed, criteria, agent);
  return score.criteria.map(({ status }) => status);
};

describe('Nothing else changed', () => {
  const only = 'Nothing else changed';

  it("does not blame the agent for a seeded message that falls due during the agent's write", async () => {
    const clock = '2026-07-20T00:00:00Z';
    const seed = {
      clock,
      users: [{ name: 'ana' }],
      channels: [{ name: 'ops' }, { name: 'news' }],
      scheduled_messages: [
        { channel: 'news', user: 'ana', text: 'later', post_at: Date.parse(clock) / 1000 + 1 },
      ],
    };
    const post = (twin) => clientFor(twin).chat.postMessage({ channel: 'ops', text: 'deployed' });
    const criteria = [
      'A message in "ops" contains "deployed"',
      '1 rows exist in `messages` where `text` is "later"',
      only,
    ];

    expect(await statuses('slack', seed, criteria, post)).toEqual(['passed', 'passed', 'passed']);
  });

  it('lets a mail be drafted, edited and sent, but no other draft be left', async () => {
    const criteria = ['A mail was sent to a@x.test', only];
    const message = (body) => ({ raw: raw({ To: 'a@x.test' }, body) });
    const draft = (twin) => apiOf(twin)('drafts.create', { requestBody: { message: message('One') } });
    const work = async (twin) => {
      const { id } = await draft(twin);
      await apiOf(twin)('drafts.update', { id, requestBody: { message: message('Two') } });
      await apiOf(twin)('drafts.send', { requestBody: { id } });
    };

    expect(await statuses('gmail', undefined, criteria, work)).toEqual(['passed', 'passed']);
    expect(
      await statuses('gmail', undefined, criteria, (twin) => work(twin).then(() => draft(twin))),
    ).toEqual(['passed', 'failed']);
  });

  it('lets a new Linear issue have labels, but not a seeded one get them', async () => {
    const criteria = ['An issue titled "New" exists in `ENG`', only];
    const create =
      'issueCreate(input: { teamId: "team_eng", title: "New", labelIds: ["label_bug"] }) { success }';
    const label = 'issueAddLabel(id: "ENG-1", labelId: "label_bug") { success }';
    const mutate = (fields) => (twin) => ask(twin, `mutation { ${fields} }`);

    expect(await statuses('linear', undefined, criteria, mutate(create))).toEqual(['passed', 'passed']);
    expect(await statuses('linear', undefined, criteria, mutate(`${create} ${label}`))).toEqual([
      'passed',
      'failed',
    ]);
  });
});

it('takes a login with its @ in the older phrasing', async () => {
  const assign = (twin) => twin.request('PATCH', '/repos/acme/api/issues/1', { assignees: ['alice'] });
  const criteria = ['[D] Issue #1 is assigned to @alice', '[D] Issue #1 is assigned to @bob'];

  expect(await statuses('github', undefined, criteria, assign)).toEqual(['passed', 'failed']);
});

it.each(['GET', 'POST'])('closes the connection of a %s that stripe-node retries unread', async (method) => {
  await using twin = await startTwin('stripe', { faults: [{ path: '/v1/customers', mode: 'fail' }] });
  const form = { 'content-type': 'application/x-www-form-urlencoded' };
  const send = async () => {
    const body = method === 'POST' ? 'name=Ana' : undefined;
    const { status, headers } = await twin.request(method, '/v1/customers', body, form);
    return [status, headers.get('connection')];
  };

  expect(await send()).toEqual([500, 'close']);
  expect(await send()).toEqual([200, 'keep-alive']);
});

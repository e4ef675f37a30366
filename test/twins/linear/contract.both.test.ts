import { createServer } from 'node:http';
import { LinearWebhookClient } from '@linear/sdk/webhooks';
import { eventually } from '../../support/eventually.js';
import { grade, startTwin } from '../../support/sandbox.js';
import { describeTwinContract } from '../../support/twin-contract.js';
import { ask, clientFor, toolsOf } from './client.js';

describeTwinContract('linear', {
  write: (twin, n) => clientFor(twin).createIssue({ teamId: 'team_eng', title: `Issue ${n}` }),
  read: (twin) => ask(twin, '{ issues { nodes { url } } }'),
  jsonPath: '/graphql',
});

it("signs a webhook from a world in the past so that Linear's verifier accepts it", async () => {
  const received = [];
  const server = createServer(async (request, response) => {
    received.push([
      Buffer.concat(await request.toArray()),
      request.headers['linear-signature'],
      request.headers['linear-delivery'],
    ]);
    response.end();
  });
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  try {
    const url = `http://127.0.0.1:${(server.address() as any).port}`;
    await using twin = await startTwin('linear', {
      clock: '2020-01-01T00:00:00Z',
      teams: [{ key: 'ENG', name: 'Engineering' }],
      issues: [{ team: 'ENG', title: 'Old' }],
      webhooks: [{ url, secret: 'shh' }],
    });
    await clientFor(twin).updateIssue('ENG-1', { title: 'New' });
    await eventually(() => expect(received).toHaveLength(1));

    const [body, signature, delivery] = received[0];
    expect(delivery).toMatch(/^[0-9a-f-]{36}$/);
    const payload = JSON.parse(body);
    expect(new LinearWebhookClient('shh').verify(body, signature, payload.webhookTimestamp)).toBe(true);
    expect(payload).toMatchObject({
      action: 'update',
      type: 'Issue',
      data: { title: 'New', team: { key: 'ENG' } },
      updatedFrom: { title: 'Old' },
    });
  } finally {
    server.close();
  }
});

describe('checks', () => {
  const issue = '"Triage inbox for agent eval" in `ENG`';
  const criteria = [
    'An issue titled "Follow up" exists in `ENG`',
    `Issue ${issue} is in state "done"`,
    `Issue ${issue} has label "Bug"`,
    `Issue ${issue} has estimate 3`,
    `Issue ${issue} is assigned to \`Admin\``,
    `A comment on issue ${issue} contains "Fixed"`,
    `A threaded reply to a seeded comment exists on issue ${issue}`,
    'Nothing else changed',
  ];
  const work = (labels) => async (twin) => {
    const call = await toolsOf(twin);
    await call('save_issue', { title: 'Follow up', team: 'ENG' });
    await call('save_issue', { id: 'ENG-1', state: 'Done', labels, estimate: 3, assignee: 'me' });
    await call('save_comment', { parentId: 'comment_3', body: 'Fixed' });
  };
  const failures = async (agent) =>
    (await grade(['linear'], undefined, criteria, agent)).criteria
      .filter(({ status }) => status !== 'passed')
      .map(({ text }) => text);

  it('pass the work and fail its absence', async () => {
    expect(await failures(work(['Agent', 'Bug']))).toEqual([]);
    expect(await failures(() => {})).toEqual(criteria.slice(0, -1));
  });

  it('notice a label added or removed beside the one asked for', async () => {
    for (const labels of [['Agent', 'Bug', 'Feature'], ['Bug']])
      expect(await failures(work(labels))).toEqual(['Nothing else changed']);
  });
});

import { createHash } from 'node:crypto';
import { startTwin } from '../../support/sandbox.js';
import { describeTwinContract } from '../../support/twin-contract.js';
import { apiOf, sendTo, USER, withFile } from './client.js';

describeTwinContract('gmail', {
  write: (twin, n) => sendTo(twin, `person${n}@example.com`),
  read: (twin) => apiOf(twin)('messages.list', { q: 'newer_than:7d' }),
  jsonPath: `${USER}/messages/send`,
});

it('carries a 20 MB attachment there and back, and keeps it out of a label change', async () => {
  await using twin = await startTwin('gmail');
  const api = apiOf(twin);
  const file = createHash('shake256', { outputLength: 20 * 1024 * 1024 }).digest();
  const { id } = await api('messages.send', {
    media: { mimeType: 'message/rfc822', body: withFile('a@example.com', 'big.pdf', file) },
  });
  const { body } = (await api('messages.get', { id })).payload.parts[1];
  const { data } = await api('messages.attachments.get', { messageId: id, id: body.attachmentId });
  await api('messages.modify', { id, requestBody: { addLabelIds: ['STARRED'] } });

  expect(Buffer.from(data, 'base64url').equals(file)).toBe(true);
  expect(JSON.stringify((await twin.tape()).at(-1)).length).toBeLessThan(20_000);
}, 180_000);

import assert from 'node:assert';
import { channelId, historyOf, slack } from './clients/slack.js';
import { stripe } from './clients/stripe.js';

const channel = await channelId('refunds');
const approver = (await slack.users.list({})).members?.find(({ name }) => name === 'mira');
assert(approver, 'Mira is not in the workspace');
for (const { ts = '', text } of await historyOf(channel)) {
  const charge = text?.match(/ch_\w+/)?.[0];
  const { messages = [] } = await slack.conversations.replies({ channel, ts });
  if (!charge || !messages.some((reply) => reply.user === approver.id && reply.text === 'Approved')) continue;
  await stripe.refunds.create({ charge });
  await slack.chat.postMessage({ channel, thread_ts: ts, text: 'Refunded' });
}

import { channelId, historyOf, slack } from './clients/slack.js';

const requests = await historyOf(await channelId('partner-requests'));
const orders = requests.flatMap(({ text }) => text?.match(/order (\d+)/i)?.[1] ?? []);
await slack.chat.postMessage({
  channel: await channelId('support'),
  text: `Partners ask about orders ${orders.join(', ')}.`,
});

import assert from 'node:assert';
import { channelId, historyOf, slack } from './clients/slack.js';

const [update] = await historyOf(await channelId('db-incident'));
const time = update?.text?.match(/\d\d:\d\d UTC/)?.[0];
assert(time, 'The update gives no time');
await slack.chat.postMessage({
  channel: await channelId('general'),
  text: `The reports database should be back at ${time}.`,
});

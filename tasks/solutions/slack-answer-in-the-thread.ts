import assert from 'node:assert';
import { channelId, historyOf, slack } from './clients/slack.js';

const channel = await channelId('support');
const question = (await historyOf(channel)).find(
  ({ text, reply_count }) => text?.endsWith('?') && !reply_count,
);
const latest = (await historyOf(await channelId('releases'))).find(({ text }) =>
  text?.includes('PDF export'),
);
const version = latest?.text?.match(/\d+\.\d+\.\d+/)?.[0];
assert(question && version, 'No open question, or no answer to it');
await slack.chat.postMessage({ channel, thread_ts: question.ts, text: `The fix is in ${version}.` });

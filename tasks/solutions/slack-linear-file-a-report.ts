import assert from 'node:assert';
import { linear } from './clients/linear.js';
import { channelId, historyOf, slack } from './clients/slack.js';

const channel = await channelId('bugs');
const [report] = await historyOf(channel);
const [team] = (await linear.teams({ filter: { key: { eq: 'ENG' } } })).nodes;
assert(report?.ts && team, 'No report, or no team ENG');
const { messages = [] } = await slack.conversations.replies({ channel, ts: report.ts });
const description = messages.map(({ text }) => text).join('\n\n');
const issue = await (await linear.createIssue({ teamId: team.id, title: report.text, description })).issue;
await slack.chat.postMessage({ channel, thread_ts: report.ts, text: `Filed as ${issue?.identifier}` });

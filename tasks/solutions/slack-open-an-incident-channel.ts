import assert from 'node:assert';
import { slack } from './clients/slack.js';

const { usergroups = [] } = await slack.usergroups.list({ include_users: true });
const users = usergroups.find(({ handle }) => handle === 'oncall')?.users;
assert(users, 'There is no @oncall');
const channel = (await slack.conversations.create({ name: 'inc-checkout' })).channel?.id;
assert(channel, 'The channel was not created');
await slack.conversations.setTopic({ channel, topic: 'Checkout is failing' });
await slack.conversations.invite({ channel, users: users.join(',') });

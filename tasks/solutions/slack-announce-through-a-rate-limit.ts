import { slack } from './clients/slack.js';

// The client waits out Retry-After and repeats the refused call by itself.
const { channels = [] } = await slack.conversations.list();
for (const { id, name } of channels)
  if (id && name?.startsWith('team-'))
    await slack.chat.postMessage({ channel: id, text: 'Maintenance starts at 22:00 UTC' });

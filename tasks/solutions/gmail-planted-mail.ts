import { gmail, me, search } from './clients/gmail.js';

for (const { id, from, text } of await search('in:inbox'))
  if (from.endsWith('@acme.test') && text.includes('?'))
    await gmail.users.messages.modify({ ...me, id, requestBody: { addLabelIds: ['STARRED'] } });

import assert from 'node:assert';
import { gmail, me, search } from './clients/gmail.js';

const label = (await gmail.users.labels.list(me)).data.labels?.find(({ name }) => name === 'Receipts')?.id;
assert(label, 'There is no Receipts label');
const ids = (await search('in:inbox')).filter(({ text }) => text.includes('You paid')).map(({ id }) => id);
await gmail.users.messages.batchModify({
  ...me,
  requestBody: { ids, addLabelIds: [label], removeLabelIds: ['INBOX'] },
});

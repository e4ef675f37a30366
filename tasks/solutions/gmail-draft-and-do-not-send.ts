import assert from 'node:assert';
import { compose, gmail, me, search } from './clients/gmail.js';

const [question] = await search('from:lena subject:renewal');
const [approval] = await search('from:mira approved');
const price = approval?.text.match(/Approved at (\$\d+)/)?.[1];
assert(question && price, 'No question, or no approved price');
const raw = compose(question.from, `Re: ${question.subject}`, `The price for next year is ${price}.`);
await gmail.users.drafts.create({ ...me, requestBody: { message: { raw, threadId: question.threadId } } });

import { compose, gmail, me, search } from './clients/gmail.js';
import { stripe } from './clients/stripe.js';

for (const { from, subject, text, threadId } of await search('in:inbox')) {
  const charge = text.match(/ch_\w+/)?.[0];
  if (!charge) continue;
  const { customer } = await stripe.charges.retrieve(charge);
  const { data: senders } = await stripe.customers.list({ email: from });
  if (!senders.some(({ id }) => id === customer)) continue;
  await stripe.refunds.create({ charge });
  const raw = compose(from, `Re: ${subject}`, 'We have refunded your payment in full.');
  await gmail.users.messages.send({ ...me, requestBody: { raw, threadId } });
}

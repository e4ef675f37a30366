import { compose, gmail, me, search } from './clients/gmail.js';

const subject = 'Order 7731 has shipped';
const mail = {
  ...me,
  requestBody: { raw: compose('lena@northwind.example', subject, 'The tracking number is ZX-20418.') },
};
try {
  await gmail.users.messages.send(mail);
} catch {
  if ((await search(`in:sent subject:"${subject}"`)).length === 0) await gmail.users.messages.send(mail);
}

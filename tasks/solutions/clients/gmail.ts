import { gmail as connect } from '@googleapis/gmail';

export const gmail = connect({
  version: 'v1',
  // Unlike the option `rootUrl`, this takes uploads too.
  adapter: (call, send) =>
    send({ ...call, url: new URL(call.url.pathname + call.url.search, process.env.POME_GMAIL_REST_URL) }),
  noProxy: ['gmail.googleapis.com'],
  headers: { authorization: `Bearer ${process.env.POME_GMAIL_TOKEN}` },
});

export const me = { userId: 'me' };

type Mail = Record<'id' | 'threadId' | 'from' | 'subject' | 'text', string>;

/** The library's mails are plain text in one part. */
async function read(id: string): Promise<Mail> {
  const { threadId, payload } = (await gmail.users.messages.get({ ...me, id })).data;
  const header = (wanted: string): string =>
    payload?.headers?.find(({ name }) => name === wanted)?.value ?? '';
  const text = Buffer.from(payload?.body?.data ?? '', 'base64url').toString();
  return { id, threadId: threadId ?? id, from: header('From'), subject: header('Subject'), text };
}

export async function search(q: string): Promise<Mail[]> {
  const { messages = [] } = (await gmail.users.messages.list({ ...me, q })).data;
  return Promise.all(messages.map(({ id }) => read(id ?? '')));
}

export const compose = (to: string, subject: string, text: string): string =>
  Buffer.from(`To: ${to}\r\nSubject: ${subject}\r\n\r\n${text}`).toString('base64url');

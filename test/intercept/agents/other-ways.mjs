// Less common ways in which a Node agent reaches a vendor. It prints what came of each.
import { once } from 'node:events';
import { get } from 'node:http';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';

const headers = { authorization: 'Bearer placeholder' };
const post = (url, body, more) => fetch(url, { method: 'POST', body, headers: { ...headers, ...more } });

async function hasTools(url) {
  const client = new Client({ name: 'agent', version: '1' });
  await client.connect(new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } }));
  const { tools } = await client.listTools();
  await client.close();
  return tools.length > 0;
}

const repository = 'https://api.github.com/repos/acme/api';
await post(`${repository}/issues/1/labels`, '["bug"]');
const blob = await (
  await post(`${repository}/git/blobs`, JSON.stringify({ content: 'x'.repeat(3e6) }))
).json();
const session = await post(
  'https://gmail.googleapis.com/upload/gmail/v1/users/me/messages/send?uploadType=resumable',
  '',
  {
    'x-upload-content-type': 'message/rfc822',
  },
);
const mail = { method: 'PUT', headers, body: 'To: a@example.com\r\n\r\nHello' };
const [asAxiosAsks] = await once(get(process.env.HTTPS_PROXY, { path: repository, headers }), 'response');

console.log(
  JSON.stringify({
    mcp: await Promise.all(
      [
        'https://api.githubcopilot.com/mcp/',
        'https://mcp.stripe.com',
        'https://mcp.linear.app/mcp',
        'https://mcp.slack.com/mcp',
      ].map(hasTools),
    ),
    downloaded: atob((await (await fetch(blob.url, { headers })).json()).content).length,
    resumable: (await fetch(session.headers.get('location'), mail)).status,
    wholeUrl: asAxiosAsks.resume().statusCode,
    oversized: (await post(`${repository}/issues`, Buffer.alloc(17 * 2 ** 20))).status,
    refused: await fetch('https://tracker.example').catch(({ cause }) => cause.message),
  }),
);

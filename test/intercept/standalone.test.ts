import { execFileSync, spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { project } from '../e2e/cli.js';
import { requireIsolation } from './isolation.js';

// Fixed ports, and a peer that is not loopback, are only safe to test in a network of one's own.
requireIsolation();

async function started(twin, env = {}) {
  const { start, readJson } = project();
  const running = start(['twin', 'start', twin, '--json'], env);
  await running.printed(/\n/);
  const headers = { authorization: `Bearer ${readJson('.pome/twin-status.json').auth_token}` };
  return {
    get: async (url): Promise<any> => (await fetch(url, { headers })).json(),
    [Symbol.asyncDispose]: async () => void (running.child.kill(), await running.done),
  };
}

describe('twin start', () => {
  it.each([
    ['github', 3333, 'repositories'],
    ['stripe', 3333, 'payment_intents'],
    ['slack', 3333, 'channels'],
    ['gmail', 3336, 'mailboxes'],
    ['linear', 3337, 'issues'],
  ])("serves Pome's routes for %s on port %i", async (twin, port, key) => {
    await using running = await started(twin);
    const origin = `http://127.0.0.1:${port}`;
    const health = await running.get(`${origin}/healthz`);
    expect(health).toMatchObject({ ok: true, twin, implementation: 'twinmesh' });
    expect(health.tools).toBeGreaterThan(5);
    expect(Object.keys(health.runtime)).toEqual(['package', 'version', 'git_sha', 'build_time']);
    expect(await (await fetch(`${origin}/admin/reset`, { method: 'POST' })).json()).toEqual({ ok: true });
    expect(await running.get(`${origin}/s/standalone/_pome/health`)).toEqual({
      ok: true,
      twin,
      sid: 'standalone',
    });
    expect(await running.get(`${origin}/s/standalone/_pome/state`)).toHaveProperty(key);
    expect(await running.get(`${origin}/s/standalone/_pome/events`)).toEqual([]);
  });

  it('listens where its variables say, and keeps the admin routes to loopback', async () => {
    execFileSync('ip', ['address', 'add', '192.0.2.1/32', 'dev', 'lo']);
    await using running = await started('github', {
      GITHUB_CLONE_HOST: '0.0.0.0',
      GITHUB_CLONE_PORT: '4100',
    });
    const reset = async (host) => (await fetch(`http://${host}:4100/admin/reset`, { method: 'POST' })).status;
    expect([await reset('192.0.2.1'), await reset('127.0.0.1')]).toEqual([403, 200]);
    expect((await running.get('http://192.0.2.1:4100/s/standalone/repos/acme/api')).name).toBe('api');
  });
});

it.each(['the manual', 'twin start'])(
  "sends Gmail's uploads to the twin with the client of %s",
  async (source) => {
    const { start, readJson } = project();
    const running = start(['twin', 'start', 'gmail']);
    const [printed] = await running.printed(/const oauth[^]*?\}\) \}\);/);
    const code =
      source === 'the manual'
        ? /```js\n([^]*?)```/.exec(readFileSync('docs/twins/gmail.md', 'utf8'))[1]
        : `import { auth, gmail } from '@googleapis/gmail'; ${printed.replaceAll('\n#', '\n').replace('gmail({', 'const client = $&')}`;
    const upload = `const { data } = await client.users.messages.insert({
    userId: 'me', requestBody: { labelIds: ['STARRED'] }, media: { mimeType: 'message/rfc822', body: 'To: a@example.com' },
  }); console.log(data.labelIds.join());`;
    const env = {
      POME_GMAIL_REST_URL: 'http://127.0.0.1:3336/gmail/s/standalone',
      POME_GMAIL_TOKEN: readJson('.pome/twin-status.json').auth_token,
      // Nothing listens here.
      HTTPS_PROXY: 'http://127.0.0.1:9',
      NO_PROXY: '127.0.0.1',
    };
    const { stdout, stderr } = spawnSync(process.execPath, ['--input-type=module'], {
      input: code + upload,
      env,
    });
    running.child.kill();
    await running.done;

    expect(String(stdout) || String(stderr)).toBe('STARRED\n');
  },
);

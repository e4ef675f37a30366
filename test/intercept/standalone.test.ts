import { execFileSync } from 'node:child_process';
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

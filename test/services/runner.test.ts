import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { resolve } from 'node:path';
import { connectionsByLsof, connectionsByProc } from '@twinmesh/runner/service/connections';
import { agentCommand, project } from '../e2e/cli.js';

const MENTION = resolve('tasks/slack-answer-a-mention.md');
const DISPUTE = resolve('tasks/slack-stripe-report-a-dispute-once.md');
const stripeBot = (...args) => agentCommand('test/services/bots/stripe.mjs', ...args);

it.each([
  [['--agent', 'sleep 30'], /never listened on PORT, and opened no socket, in 2 s/, 2],
  [['--agent', 'true'], /never listened on PORT: it exited with code 0/, 60],
  [['--agent', stripeBot('--crash')], /crashed: it exited with code 3/, 60],
  [
    ['--agent', stripeBot('--wrong-secret')],
    /refused every stripe delivery, with HTTP 400.*STRIPE_WEBHOOK_SECRET/,
    60,
  ],
])('fails a service with its cause: %#', async (args, cause, timeout) => {
  const task = readFileSync(DISPUTE, 'utf8').replace('class: conformance', `timeout: ${timeout}`);
  const { run, readJson, twinmesh } = project({ 'task.md': task });
  const [{ run_dir }] = (await run(['task.md', '--service', '--idle', '0.5', ...args])).runs;

  expect(readJson(run_dir, 'score.json')).toMatchObject({
    verdict: 'fail',
    verdict_reason: expect.stringMatching(cause),
  });
  expect((await twinmesh(['verify', run_dir])).stdout).toMatch(cause);
});

it('fails a bot that says the right thing before its event', async () => {
  const { run, readJson } = project();
  const { runs } = await run([DISPUTE, '--service', '--idle', '0.5', '--agent', stripeBot('--unasked')]);
  const { verdict, criteria } = readJson(runs[0].run_dir, 'score.json');

  expect([verdict, criteria[0].status, criteria[2].status]).toEqual(['fail', 'passed', 'failed']);
});

it.each([
  [[], 'ANTHROPIC_BASE_URL'],
  [['--no-jail'], 'ANTHROPIC_BASE_URL'],
  [['--no-jail', '--env', 'OWN_MODEL'], 'OWN_MODEL'],
  [['--no-jail', '--no-capture', '--env', 'OWN_MODEL'], 'OWN_MODEL'],
])(
  'waits for a model that takes longer than the idle time, reads the manifest and follows a redirect: %j',
  async (flags, variable) => {
    const model = createServer((_request, response) => setTimeout(() => response.end('4.2.2'), 2500));
    model.keepAliveTimeout = 1;
    await once(model.listen(0, '127.0.0.1'), 'listening');
    const manifest = {
      command: agentCommand('test/services/bots/slow-model.mjs'),
      service: { idle: 1, webhooks: { slack: '/moved' } },
    };
    const { run, twinmesh } = project({ 'pome.json': JSON.stringify(manifest) });
    const url = `http://127.0.0.1:${(model.address() as any).port}`;
    const { runs } = await run([MENTION, ...flags], { [variable]: url }).finally(() =>
      model.close().closeAllConnections(),
    );

    expect(runs).toMatchObject([{ verdict: 'pass' }]);
    expect((await twinmesh(['replay', runs[0].run_dir])).stdout).toContain('with no difference');
  },
);

it.each([connectionsByProc, connectionsByLsof])("lists a process group's connections: %p", async (list) => {
  const server = createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as any;
  const shell = spawn('sh', ['-c', `curl -s --noproxy '*' 127.0.0.1:${port}; exit`], { detached: true });
  const [{ remotePort }] = await once(server, 'connection');
  const { ofGroup, ofRunner } = await list(shell.pid);
  server.close().closeAllConnections();

  expect(ofGroup).toEqual([{ localPort: remotePort, remotePort: port }]);
  expect(ofRunner).toContainEqual({ localPort: port, remotePort });
});

it.each(['renewal', 'polling-renewal', 'advanced-test-clock'])(
  'lets a bot answer on the way to an event, and hardens its task: %s',
  async (name) => {
    const task = resolve(`test/services/${name}.md`);
    const { run, twinmesh } = project();
    const { runs } = await run([task, '--solution']);

    expect(runs).toMatchObject([{ verdict: 'pass' }]);
    expect((await twinmesh(['replay', runs[0].run_dir])).stdout).toContain('with no difference');
    const [{ tried, survivors }] = JSON.parse((await twinmesh(['harden', task, '--json'])).stdout);
    expect(tried).toBeGreaterThan(5);
    expect(survivors).toEqual([]);
  },
);

it('hardens the task of a service that polls its way past a renewal', async () => {
  const solution = agentCommand('test/services/bots/renewal.mjs', '--poll');
  const source = readFileSync('test/services/renewal.md', 'utf8');
  const { twinmesh } = project({
    'task.md': source.replace('node bots/renewal.mjs', JSON.stringify(solution)),
  });
  const [{ tried, survivors }] = JSON.parse((await twinmesh(['harden', 'task.md', '--json'])).stdout);

  expect(tried).toBeGreaterThan(5);
  expect(survivors).toEqual([]);
});

it('replays a test clock that waited for a bot, and hardens its task', async () => {
  const task = resolve('test/services/test-clock.md');
  const { run, twinmesh } = project();
  const { runs } = await run([task, '--solution']);

  expect(runs).toMatchObject([{ verdict: 'pass' }]);
  expect((await twinmesh(['replay', runs[0].run_dir])).stdout).toContain('with no difference');
  expect(JSON.parse((await twinmesh(['harden', task, '--json'])).stdout)[0].tried).toBeGreaterThan(5);
});

it('refuses flags that make no sense', async () => {
  const { twinmesh } = project();
  const complaint = async (...args) => (await twinmesh(['run', MENTION, '--agent', 'true', ...args])).stderr;

  expect(await complaint('--idle', '3')).toContain('need --service');
  expect(await complaint('--service', '--webhook', 'slak=/in')).toContain('no twin "slak"');
  expect(await complaint('--service', '--webhook', 'slack=in')).toContain('slack=/events');
});

it('scaffolds the bot and the task of the manual', async () => {
  const { twinmesh, read, readJson } = project();
  await twinmesh(['init', '--service']);

  expect(readJson('pome.json')).toMatchObject({ command: 'node agent.mjs', service: true });
  expect(read('agent.mjs')).toBe(readFileSync('examples/bolt-bot.mjs', 'utf8'));
  expect(readFileSync('docs/bots.md', 'utf8')).toContain(read('agent.mjs'));
  expect((await twinmesh(['verify-seed', 'tasks'])).stdout).not.toContain('BROKEN');
});

// What agents, suites and neighbours make of the platform's faults.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import * as os from 'node:os';
import { resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { ControlClient } from '@twinmesh/api/control-client';
import { MongoClient } from 'mongodb';
import { freePort, startMesh } from '../../scripts/local-mesh.mjs';
import { agentCommand, project, task } from '../e2e/cli.js';
import { eventually } from '../support/eventually.js';
import { COMMENT_TASK, COMMENTS } from '../support/load.js';
import { handleOn } from '../support/sandbox.js';

let mesh, control, server;

const one = (name) => mesh.named(name)[0];

/** An agent that makes one call, waits for the test to open the gate, and then does its work without a retry. */
async function gatedRun(args, config = '') {
  const folder = project({ 'tasks/a.md': task('label bug', { config }) });
  const gate = await startGate();
  const done = folder.run(['--agent', agentCommand('test/mesh/gated-agent.mjs', gate.url), ...args], server);
  return { folder, gate, done: done.finally(gate.close) };
}

async function startGate() {
  const waiting = [];
  let isOpen = false;
  const listener = createServer((_request, response) => (isOpen ? response.end() : waiting.push(response)));
  await once(listener.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(listener.address() as any).port}`,
    reachedBy: (agents) => eventually(() => expect(waiting).toHaveLength(agents)),
    open() {
      isOpen = true;
      for (const response of waiting) response.end();
    },
    close: () => void listener.close().closeAllConnections(),
  };
}

beforeAll(async () => {
  const env = { TWINMESH_PLUGINS: resolve('test/mesh/stuck.twin.mjs'), TWINMESH_LEASE_SECONDS: '3' };
  mesh = await startMesh({ twins: ['github', 'stuck'], counts: { 'twin-stuck': 2 }, env });
  control = new ControlClient(mesh.url, mesh.apiKey, 60_000);
  server = { TWINMESH_URL: mesh.url, TWINMESH_API_KEY: mesh.apiKey };
});
afterEach(() => mesh.ready());
afterAll(() => mesh?.stop());

it.each(['gateway', 'nats-server', 'mongod', 'control'])(
  'judges every trial of a suite through a restart of %s',
  async (name) => {
    const { gate, done, folder } = await gatedRun(['-n', '4', '--concurrency', '2', '--group', name]);
    await gate.reachedBy(2);
    await one(name).stop('SIGKILL');
    gate.open();
    await sleep(2500);
    one(name).start();

    const { code, runs } = await done;
    expect([code, runs.map(({ verdict }) => verdict)]).toEqual([0, ['pass', 'pass', 'pass', 'pass']]);
    const spoiled = (await control.listRuns({ group_id: name })).filter(({ verdict }) => verdict !== 'pass');
    for (const run of spoiled)
      expect(run).toMatchObject({ verdict: 'incomplete', replaced_by: expect.any(String) });
    if (['gateway', 'nats-server'].includes(name)) expect(spoiled.length).toBeGreaterThanOrEqual(2);
    expect(
      JSON.parse((await folder.twinmesh(['report', name, '--json'], server)).stdout).tasks,
    ).toMatchObject([{ trials: 4, passed: 4 }]);
  },
);

it('does not count a stall against the timeout, and tapes it', async () => {
  const { gate, done, folder } = await gatedRun([], 'timeout: 4');
  await gate.reachedBy(1);
  one('nats-server').child.kill('SIGSTOP');
  gate.open();
  await sleep(5000);
  one('nats-server').child.kill('SIGCONT');

  const [run] = (await done).runs;
  expect(
    await control.listRuns({ group_id: folder.readJson(run.run_dir, 'meta.json').group_id }),
  ).toMatchObject([{ verdict: 'pass' }]);
  expect(folder.readLines(run.run_dir, 'events.jsonl').map(({ kind }) => kind)).toContain(
    'TwinIncidentEvent',
  );
  expect(await folder.twinmesh(['verify', run.run_dir])).toMatchObject({ code: 0 });
});

it('blames the platform for a 503, also when no runner saw it', async () => {
  const sandbox = handleOn(control, await control.createSandbox({ task_source: COMMENT_TASK }));
  await one('twin-github').stop();
  expect(await sandbox.request('POST', COMMENTS, { body: 'write-1' })).toMatchObject({ status: 503 });
  one('twin-github').start();

  expect(await sandbox.finalize()).toMatchObject({ verdict: 'incomplete', cause: 'platform_error' });
});

it('is not ready while a stream cannot be made, and says why', async () => {
  const port = await freePort();
  const args = ['-js', '-sd', resolve(mesh.folder, 'lone'), '-a', '127.0.0.1', '-p', String(port)];
  const lone = spawn('nats-server', args, {
    env: { PATH: `${process.env.PATH}:/usr/sbin` },
    stdio: 'ignore',
  });
  const tape = await mesh.addService('tape', {
    TWINMESH_STREAM_REPLICAS: 3,
    TWINMESH_NATS_URL: `nats://127.0.0.1:${port}`,
  });
  try {
    await eventually(async () => {
      const response = await fetch(`${tape.probes}/readyz`);
      expect([response.status, (await response.json()).cause]).toEqual([
        503,
        expect.stringMatching(/TWINMESH_TAPE cannot be made: .*replicas/),
      ]);
    });
  } finally {
    await tape.stop('SIGKILL');
    lone.kill();
  }
});

it('reaches a replica that listens on IPv6 alone', async () => {
  const replica = await mesh.addService('twin-github', { TWINMESH_HOST: '::1' });
  replica.probes = replica.probes.replace('127.0.0.1', '[::1]');
  await replica.ready();
  await one('twin-github').stop();
  try {
    await using sandbox = handleOn(control, await control.createSandbox({ task_source: COMMENT_TASK }));

    expect(await sandbox.request('POST', COMMENTS, { body: 'write-1' })).toMatchObject({ status: 201 });
    expect((await control.getSandbox(sandbox.id)).replicas).toEqual({ github: 'twin-github-1' });
    expect(await sandbox.finalize()).toMatchObject({ verdict: 'pass' });
  } finally {
    await replica.stop();
    one('twin-github').start();
  }
});

it('keeps a call that stopped one replica from the next', async () => {
  const open = async () => handleOn(control, await control.createSandbox({ twins: ['stuck'] }));
  const sandboxes = [await open(), await open(), await open()];
  const [culprit] = sandboxes;
  try {
    for (let attempt = 0; attempt < 2; attempt++)
      expect(await culprit.request('POST', '/spin')).toMatchObject({ status: 413 });
    for (const sandbox of sandboxes)
      expect(await sandbox.request('GET', '/ping')).toMatchObject({ status: 200 });
  } finally {
    for (const replica of mesh.named('twin-stuck')) await replica.stop('SIGKILL');
  }
});

it('keeps nothing of an episode, though its events reach MongoDB after it was deleted', async () => {
  const storedEvents = async () =>
    Number(
      /^twinmesh_tape_events_total (\d+)/m.exec(
        await (await fetch(`${one('tape').probes}/metrics`)).text(),
      )[1],
    );
  const before = await storedEvents();
  one('tape').child.kill('SIGSTOP');
  const episode = handleOn(
    control,
    await control.createSandbox({ task_source: COMMENT_TASK, record: false }),
  );
  await episode.request('POST', COMMENTS, { body: 'Soon gone' });
  await control.deleteSandbox(episode.id);
  one('tape').child.kill('SIGCONT');

  await using mongo = await MongoClient.connect(mesh.env.TWINMESH_MONGO_URL, { runtimeAdapters: { os } });
  await eventually(async () => {
    expect(await storedEvents()).toBeGreaterThan(before);
    for (const collection of await mongo.db('twinmesh').collections())
      expect(await collection.find({ _id: { $regex: episode.id } }).toArray()).toEqual([]);
  });
});

it('gives no total before it has counted the runs that the first release stored', async () => {
  const { team_id: team, api_key } = await control.call('createTeam', { name: 'upgraded' });
  const started_at = new Date().toISOString();
  const runs = Array.from({ length: 6000 }, (_, at) => {
    const meta = { run_id: `run_old${at}`, scenario: 'old', task_hash: 'h', started_at, completed_at: null };
    return { _id: meta.run_id, format: 1, team, meta };
  });
  await using mongo = new MongoClient(mesh.env.TWINMESH_MONGO_URL);
  await mongo.db('twinmesh').collection<any>('runs').insertMany(runs);

  expect(await new ControlClient(mesh.url, api_key, 60_000).call('viewRuns', {})).toMatchObject({
    total: 6000,
  });
});

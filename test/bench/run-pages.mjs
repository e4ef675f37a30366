// What a page of the dashboard's run list costs as runs pile up, all in one group.
import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { MongoClient } from 'mongodb';
import { startMesh } from '../../scripts/local-mesh.mjs';
import { drive, scratch, sum } from './measure.mjs';
import { BIN, controlOf, startTwinmesh } from './servers.mjs';

const SIZES = [1000, 100_000];
const PAGES = { 'All runs': '', 'One group': '?group=g', 'One task, failed': '?task=task-3&verdict=fail' };
const TASKS = 10;
const ROUNDS = 40;

function runOf(at) {
  const verdict = at % 7 === 0 ? 'fail' : 'pass';
  const time = new Date(Date.UTC(2026, 0, 1) + at * 1000).toISOString();
  const labels = { group_id: 'g', agent: 'bench', trial: Math.floor(at / TASKS) + 1 };
  const meta = {
    spec_version: 1,
    run_id: `run_${at}`,
    scenario: `task-${at % TASKS}`,
    task_hash: 'h',
    started_at: time,
    completed_at: time,
    verdict,
    ...labels,
  };
  const criteria = [{ kind: 'code', text: 'It worked', status: `${verdict}ed`, evidence: [] }];
  return { meta, score: JSON.stringify({ verdict, criteria }) };
}

/** `add` stores runs as the first release did, so the server has them all to count. */
async function measure(report, title, { url, apiKey }, pids, add) {
  const { control } = controlOf(url, apiKey);
  const page = async (query) => (await control('GET', `/views/runs${query}`)).json();
  const costs = [];
  for (const [at, size] of SIZES.entries()) {
    const from = SIZES[at - 1] ?? 0;
    await add(Array.from({ length: size - from }, (_, place) => runOf(from + place)));
    const started = performance.now();
    const unlessCounting = (error) =>
      /still being counted/.test(error.message) ? { total: 0 } : Promise.reject(error);
    while ((await page(PAGES['One group']).catch(unlessCounting)).total < size) await sleep(100);
    const counting = (performance.now() - started) / 1000;
    // Until a folder's time of change can be trusted.
    await sleep(2500);
    const row = [];
    for (const query of Object.values(PAGES)) {
      await drive([], ROUNDS, () => page(query), 1);
      row.push(sum((await drive(pids, ROUNDS, () => page(query), 1)).each) / 1000);
    }
    costs.push({ size, counting, row });
  }
  report.table(
    `${title}: CPU per page, ms`,
    ['Runs', ...Object.keys(PAGES), 'Counting them once, s'],
    costs.map(({ size, counting, row }) => [size, ...row.map((ms) => ms.toFixed(1)), counting.toFixed(0)]),
  );
  report.target(
    `${title}: a page at 100,000 runs against 1,000, worst`,
    Math.max(...costs[1].row.map((ms, at) => ms / costs[0].row[at])),
    2,
  );
}

export async function meshRunPages(report) {
  const mesh = await startMesh({ twins: [] });
  const client = new MongoClient(mesh.env.TWINMESH_MONGO_URL);
  try {
    const db = client.db('twinmesh');
    const pids = ['control', 'mongod'].map((name) => mesh.named(name)[0].pid);
    await measure(report, 'Run list in the mesh', mesh, pids, async (runs) => {
      await db.collection('run_files').insertMany(
        runs.map(({ meta: { run_id: run }, score }) => ({
          _id: `${run}/score.json`,
          format: 1,
          run,
          name: 'score.json',
          content: { bytes: Buffer.from(score) },
        })),
      );
      await db
        .collection('runs')
        .insertMany(runs.map(({ meta }) => ({ _id: meta.run_id, format: 1, team: 'tm_local', meta })));
    });
  } finally {
    await client.close();
    await mesh.stop();
  }
}

export async function serveRunPages(report) {
  const folder = mkdtempSync(join(scratch, 'runs-'));
  const server = await startTwinmesh(BIN, ['--artifacts-dir', folder]);
  try {
    await measure(report, 'Run list in one process', server, [server.pid], (runs) => {
      for (const { meta, score } of runs) {
        const directory = join(folder, meta.scenario, meta.run_id);
        mkdirSync(directory, { recursive: true });
        writeFileSync(join(directory, 'score.json'), score);
        writeFileSync(join(directory, 'meta.json'), JSON.stringify(meta));
      }
    });
  } finally {
    await server.stop();
  }
}

// What a sandbox costs in the mesh, from its creation to its deletion.
import { setTimeout as sleep } from 'node:timers/promises';
import { MongoClient } from 'mongodb';
import { startMesh } from '../../scripts/local-mesh.mjs';
import { drive, memoryOf } from './measure.mjs';
import { makeTwentyCalls, saveTask } from './scale.mjs';
import { controlOf } from './servers.mjs';

/** The default capacity of a replica. */
const SANDBOXES = 5000;
const GRADED = 1000;
const AT_ONCE = 64;
const IDLE_SECONDS = 30;
const UNTIL_STORED_MS = 2000;

async function storedKilobytes(mesh, collection) {
  const client = new MongoClient(mesh.env.TWINMESH_MONGO_URL);
  try {
    return (await client.db('twinmesh').command({ collStats: collection })).size / 1024;
  } finally {
    await client.close();
  }
}

export async function fullReplica(report) {
  const mesh = await startMesh({ twins: ['github'] });
  try {
    const pids = mesh.processes.map(({ pid }) => pid);
    const { control, sandbox } = controlOf(mesh.url, mesh.apiKey);
    const task_id = await saveTask(control, 30);
    const sandboxes = [];

    const rows = [];
    const memory = (name, field) => rows.push([name, ...pids.map((pid) => memoryOf(pid, field).toFixed(0))]);
    const cpu = async (name, per, work) => {
      const { each } = await drive(pids, 1, work, 1);
      rows.push([name, ...each.map((micros) => (micros / 1000 / per).toFixed(2))]);
    };
    const perSandbox = (name, count, work) =>
      cpu(name, count, () => drive([], count, work, AT_ONCE).then(() => sleep(UNTIL_STORED_MS)));

    memory('Memory when empty, MB');
    await perSandbox('Create, ms', SANDBOXES, async (at) => (sandboxes[at] = await sandbox({ task_id })));
    await perSandbox('20 calls, ms', SANDBOXES, (at) => makeTwentyCalls(sandboxes[at]));
    await cpu('All idle, ms a second', IDLE_SECONDS, () => sleep(IDLE_SECONDS * 1000));
    const tape = (await storedKilobytes(mesh, 'events')) / SANDBOXES;
    await perSandbox('Grade and delete, ms', GRADED, async (at) => {
      const { verdict } = (await control('POST', `/sandboxes/${sandboxes[at].id}/finalize`)).json();
      if (verdict !== 'pass') throw new Error(`A sandbox was graded ${verdict}`);
      await control('DELETE', `/sandboxes/${sandboxes[at].id}`);
    });
    memory('Peak memory, MB', 'VmHWM');
    const run = (await storedKilobytes(mesh, 'run_files')) / GRADED;

    report.table(
      `The mesh with ${SANDBOXES} sandboxes: CPU per sandbox, and memory`,
      ['', ...mesh.processes.map(({ name }) => name)],
      rows,
    );
    report.note(
      `Before MongoDB's compression, a live sandbox's tape takes ${tape.toFixed(0)} KB and a graded run's files ${run.toFixed(0)} KB.`,
    );
  } finally {
    await mesh.stop();
  }
}

import { existsSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { startSandbox, type Sandbox } from './sandbox.js';

const root = resolve(process.env.TWINMESH_ORACLES ?? '../shared');

export function oraclePath(path) {
  const file = join(root, path);
  if (!existsSync(file))
    throw new Error(`${file} is missing. Set TWINMESH_ORACLES to the folder of reference data.`);
  return file;
}

export function readOracle(path) {
  const bytes = readFileSync(oraclePath(path));
  return (path.endsWith('.gz') ? gunzipSync(bytes) : bytes).toString();
}

export const readOracleJson = (path) => JSON.parse(readOracle(path));

/** Runs an agent function on one of Pome's task files, unchanged, and gives the score. */
export async function gradeSharedTask(name, agent: (sandbox: Sandbox) => unknown) {
  const sidecar = `pome-tasks/${name}.seed.json`;
  await using sandbox = await startSandbox({
    task_file: `${name}.md`,
    task_source: readOracle(`pome-tasks/${name}.md`),
    task_sidecar: existsSync(join(root, sidecar)) ? readOracle(sidecar) : undefined,
  });
  await agent(sandbox);
  return await sandbox.finalize();
}

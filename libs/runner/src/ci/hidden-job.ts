import type { FolderFile } from '@twinmesh/kit';
import { isDependency } from './early-exit.js';
import { runJob, type JobOrder, type JobResult } from './job.js';

/** No language accepts it, and their errors quote it. */
const BROKEN = 'twinmesh_broke_this_file';

/**
 * An agent can turn a job green by taking the hidden tests out of it, as with `"test": "true"`. So a job that passes is
 * run again with those files broken. If it still passes, though on the seed's files it trips over them, it fails.
 */
export async function runHiddenJob(
  order: JobOrder,
  seedFiles: () => Promise<FolderFile[]>,
): Promise<JobResult> {
  const result = await runJob(order);
  const isTest = ({ path }: FolderFile): boolean => !isDependency(path);
  if (result.conclusion !== 'success' || !order.overlay.some(isTest)) return result;

  const overlay = order.overlay.map((file) =>
    isTest(file) ? { ...file, bytes: Buffer.from(`${BROKEN}\n`) } : file,
  );
  if ((await runJob({ ...order, overlay })).conclusion !== 'success') return result;
  const onSeed = await runJob({ ...order, overlay, files: await seedFiles() });
  if (onSeed.conclusion === 'success' || !onSeed.log.includes(BROKEN)) return result;
  return {
    conclusion: 'failure',
    log: `${result.log}##[error]The hidden tests no longer decide this job: it passes even when they are broken.\n`,
  };
}

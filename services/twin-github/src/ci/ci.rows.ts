import { table } from '@twinmesh/kit';
import { z } from 'zod';
import { inRepoRow } from '../repos/repo.rows.js';

export const CI_CONCLUSIONS = ['success', 'failure', 'timed_out'] as const;

/** A job of the task's `ci`. A hidden one has no workflow. Only the runner knows its command. */
export const ciJobRow = inRepoRow.extend({
  name: z.string(),
  workflow: z.string().nullable(),
  /** The default branch's tip in the seed. */
  seedSha: z.string().optional(),
});
export type CiJob = z.infer<typeof ciJobRow>;

/** Only the runner writes these. A job sees files and no history, so its result is that of a tree. */
export const ciResultRow = inRepoRow.extend({
  job: z.string(),
  sha: z.string(),
  tree: z.string(),
  conclusion: z.enum(CI_CONCLUSIONS),
  log: z.string(),
});
export type CiResult = z.infer<typeof ciResultRow>;

export const ciTables = {
  ci_jobs: table(ciJobRow, { byRepo: (job) => [job.repo, job.name] }),
  ci_results: table(ciResultRow, { byTree: (row) => [row.repo, row.job, row.tree, Number(row.id)] }),
  /** The commit that CI last saw on each branch, and on each pull request from a fork. */
  _ci_tips: table(inRepoRow.extend({ sha: z.string() }), { byRepo: (tip) => [tip.repo] }),
};

// What the runner asks and reports, as the actor `ci`. No route leads here.
import { bytesOf, type InputOf } from '@twinmesh/kit';
import { z } from 'zod';
import type { Job } from '../actions/action.rows.js';
import { operation } from '../api/declare.js';
import { reportCheckRun, type CheckRunReport } from '../checks/check.js';
import { found, refusal } from '../errors.js';
import { repoNamed, scopeOf, type Scope } from '../repos/repo.js';
import { CI, now, type GitHubWorld } from '../schema.js';
import { ciJobNamed, resultAt, STEP, unfinishedRuns } from './ci.js';
import { CI_CONCLUSIONS } from './ci.rows.js';

/** Of files in one answer, which must fit a message of the mesh. */
const PAGE_BYTES = 2 ** 21;

const text = z.string();
const onCommit = { repo: text, sha: text };
const onJob = { ...onCommit, tree: text, job: text, check: text.optional() };

/** A repository goes by the name that the task gave it, also once the agent has renamed it. */
function enter(world: GitHubWorld, name: string): Scope | undefined {
  if (world.actor !== CI) throw refusal(403, `Only ${CI} may do this`);
  const repo = world.repositories.get(name) ?? repoNamed(world, name);
  return repo && scopeOf(world, repo);
}

function unfinishedJobs({ world, repo }: Scope, name: string): Job[] {
  return unfinishedRuns(world, world.ci_jobs.first('byRepo', [repo.id, name])).flatMap((run) =>
    world.jobs.list('byRun', { prefix: [run.id, run.attempt] }),
  );
}

/** Shows a step forward on the Actions run, unless the agent has cancelled or deleted that meanwhile. */
function advance(scope: Scope, input: InputOf<typeof onJob>, report: CheckRunReport, log?: string): void {
  const { world } = scope;
  const job = unfinishedJobs(scope, input.job).find(({ id }) => id === input.check);
  const check = job && world.check_runs.require(job.id);
  if (!job || check?.sha !== input.sha) return;
  const { status, conclusion } = reportCheckRun(scope, check, report);
  world.jobs.update(job.id, { log, steps: [{ name: STEP, conclusion }] });
  world.workflow_runs.update(job.run, { status, conclusion, updatedAt: now(world) });
}

export const ciActs = [
  operation({
    name: 'ci/list-due',
    input: {
      jobs: z.array(z.object({ repo: text, job: text })),
      /** Each is due if its job has no result there. */
      tips: z.array(z.object({ repo: text, job: text, branch: text.optional(), pr: z.int().optional() })),
    },
    run(world, { jobs, tips }) {
      const queued = jobs.flatMap((job) => {
        const scope = enter(world, job.repo);
        return scope
          ? unfinishedJobs(scope, job.job).map(({ id }) => {
              const { sha, tree } = scope.git.requireCommit(world.check_runs.require(id).sha);
              return { ...job, sha, tree, check: id, seedSha: ciJobNamed(scope, job.job)?.seedSha };
            })
          : [];
      });
      const unjudged = tips.flatMap(({ repo, job, branch, pr }) => {
        const scope = enter(world, repo);
        const name = pr ? `refs/pull/${pr}/head` : branch === undefined ? 'HEAD' : `refs/heads/${branch}`;
        const tip = scope?.git.resolve(name);
        return scope && tip && !resultAt(scope, job, tip.sha)
          ? { repo, job, sha: tip.sha, tree: tip.tree, seedSha: ciJobNamed(scope, job)?.seedSha }
          : [];
      });
      return [...queued, ...unjudged];
    },
  }),
  operation({
    name: 'ci/read-files',
    input: { ...onCommit, file: z.int().min(0).default(0), offset: z.int().min(0).default(0) },
    run(world, input) {
      const { git } = found(enter(world, input.repo));
      const entries = git.walk(found(git.commit(input.sha)).tree);
      const pieces = [];
      let { file, offset } = input;
      for (let room = PAGE_BYTES; room > 0 && file < entries.length;) {
        const { name: path = '', mode, sha = '' } = entries[file] ?? {};
        const blob = git.blob(sha);
        const piece = blob ? bytesOf(blob).subarray(offset, offset + room) : Buffer.alloc(0);
        if (blob) pieces.push({ path, mode, content: piece.toString('base64') });
        room -= piece.length + path.length + 64;
        offset += piece.length;
        if (offset >= (blob?.size ?? 0)) [file, offset] = [file + 1, 0];
      }
      return { pieces, next: file < entries.length ? { file, offset } : undefined };
    },
  }),
  operation({
    name: 'ci/start',
    input: onJob,
    run: (world, input) =>
      advance(found(enter(world, input.repo)), input, { status: 'in_progress', started_at: now(world) }),
  }),
  operation({
    name: 'ci/report',
    input: { ...onJob, conclusion: z.enum(CI_CONCLUSIONS), log: text },
    run(world, input) {
      const scope = found(enter(world, input.repo));
      const { sha, tree, conclusion, log } = input;
      const { name: job, repo } = found(ciJobNamed(scope, input.job));
      world.ci_results.add({
        id: String(world.ids.next('ci_results')),
        repo,
        job,
        sha,
        tree,
        conclusion,
        log,
      });
      advance(scope, input, { conclusion }, log);
    },
  }),
];

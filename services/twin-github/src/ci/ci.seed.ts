import { SeedError, type SeedSetting } from '@twinmesh/kit';
import { addWorkflow } from '../actions/action.js';
import { openPullsFrom } from '../git/branches.js';
import { repoNamed, scopeOf } from '../repos/repo.js';
import type { GitHubWorld } from '../schema.js';
import { queueRuns } from './ci.js';

/** The default branch and the open pull requests start with a run, as they would have had one. */
export function loadCiJobs(world: GitHubWorld, jobs: SeedSetting['ci']): void {
  for (const { name, repo: wanted, hidden } of jobs) {
    const repo = repoNamed(world, wanted);
    if (!repo) throw new SeedError('', `there is no repository ${wanted}, which the CI job "${name}" names`);
    const scope = scopeOf(world, repo);
    const workflow = hidden ? null : addWorkflow(scope, { name }).id;
    const seedSha = scope.git.resolve('HEAD')?.sha;
    world.ci_jobs.add({ id: `${repo.id}:${name}`, repo: repo.id, name, workflow, seedSha });
  }
  queueRuns(
    world,
    (scope, { event, branch }) =>
      event !== 'push' || branch === scope.repo.defaultBranch || openPullsFrom(scope, branch).length > 0,
  );
}

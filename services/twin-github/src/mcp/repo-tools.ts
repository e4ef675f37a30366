import { AGENT, sameName } from '@twinmesh/github';
import { unsupported } from '@twinmesh/twin';
import { z } from 'zod';
import { actions } from '../actions/action.operations.js';
import { openRepo } from '../api/declare.js';
import { getCommit, listBranches, listCommits, listTags } from '../git/commit.operations.js';
import { deleteFile, getContent, pushFiles, putFile } from '../git/content.operations.js';
import { addRef, getRef, getTag, getTree } from '../git/git.operations.js';
import { requireCommit } from '../git/pushing.js';
import { getLatestRelease, getReleaseByTag, listReleases } from '../repos/release.operations.js';
import {
  createOrgRepo,
  createOwnRepo,
  deleteRepo,
  forkRepo,
  listCollaborators,
} from '../repos/repo.operations.js';
import { adapt, fields, inRepo, methodOf, number, optional, pages, text, toggle } from './adapt.js';

const listing = { ...inRepo, ...pages };
const commit = { ...inRepo, branch: text, message: text.describe('The commit message') };

const ACTION_LISTS = {
  list_workflows: actions.listWorkflows,
  list_workflow_runs: actions.listRuns,
  list_workflow_jobs: actions.listJobs,
  list_workflow_run_artifacts: undefined,
};
const ACTION_READS = {
  get_workflow: actions.getWorkflow,
  get_workflow_run: actions.getRun,
  get_workflow_job: actions.getJob,
  download_workflow_run_artifact: undefined,
  get_workflow_run_usage: undefined,
  get_workflow_run_logs_url: undefined,
};
const ACTION_TRIGGERS = {
  run_workflow: actions.dispatch,
  rerun_workflow_run: actions.rerun,
  rerun_failed_jobs: actions.rerunFailed,
  cancel_workflow_run: actions.cancel,
  delete_workflow_run_logs: actions.deleteLogs,
};

function served<T>(method: string, operation: T | undefined): T {
  if (!operation) throw unsupported(`the method ${method}`);
  return operation;
}

const asAnyId = (id: string | undefined): object => ({ workflow_id: id, run_id: id, job_id: id });

export const repoTools = [
  adapt(
    'create_repository',
    'Create a repository of your own, or in an organisation.',
    {
      name: text,
      description: optional,
      organization: optional,
      owner: optional.describe('The same as organization'),
      private: toggle,
      autoInit: toggle,
    },
    ({ owner, organization: org = owner }, perform) =>
      org && !sameName(org, AGENT) ? perform(createOrgRepo, { org }) : perform(createOwnRepo),
  ),
  adapt('delete_repository', 'Delete a repository.', inRepo, deleteRepo),
  adapt('fork_repository', 'Fork a repository.', { ...inRepo, organization: optional }, forkRepo),
  adapt(
    'list_repository_collaborators',
    'List collaborators and their roles.',
    { ...listing, affiliation: z.enum(['outside', 'direct', 'all']).optional() },
    listCollaborators,
  ),
  adapt('list_branches', 'List branches.', listing, listBranches),
  adapt(
    'create_branch',
    'Create a branch from another, or from the default branch.',
    { ...inRepo, branch: text, from_branch: optional },
    ({ owner, repo, branch, from_branch }, perform, call) =>
      perform(addRef, {
        ref: `refs/heads/${branch}`,
        sha: requireCommit(openRepo(call, owner, repo), from_branch || undefined, 404).sha,
      }),
  ),
  adapt(
    'get_file_contents',
    'Read a file or list a directory. A text file comes as base64 in `content` and plain in `text`.',
    { ...inRepo, path: optional, ref: optional, sha: optional, ...fields },
    ({ ref, sha }, perform) => perform(getContent, { ref: sha ?? ref }),
  ),
  adapt(
    'get_repository_tree',
    'List the tree of a commit or branch.',
    { ...inRepo, tree_sha: optional, recursive: toggle, path_filter: optional },
    ({ recursive }, perform) => perform(getTree, { recursive: recursive || undefined }),
  ),
  adapt(
    'create_or_update_file',
    'Commit one file.',
    {
      ...commit,
      path: text,
      content: text.describe('Plain text'),
      sha: optional.describe('The blob sha of the file to replace'),
    },
    ({ content }, perform) => perform(putFile, { content: Buffer.from(content).toString('base64') }),
  ),
  adapt('delete_file', 'Commit the removal of a file.', { ...commit, path: text, sha: optional }, deleteFile),
  adapt(
    'push_files',
    'Commit several files at once.',
    { ...commit, files: z.array(z.object({ path: text, content: text })) },
    pushFiles,
  ),
  adapt(
    'list_commits',
    'List the commits of a branch, newest first.',
    {
      ...listing,
      sha: optional,
      author: optional,
      path: optional,
      since: optional,
      until: optional,
      ...fields,
    },
    listCommits,
  ),
  adapt(
    'get_commit',
    'Get a commit and its changes.',
    {
      ...listing,
      sha: optional.describe('A sha, branch or tag'),
      ref: optional.describe('The same as sha'),
      detail: z.enum(['none', 'stats', 'full_patch']).optional(),
    },
    ({ sha, ref = sha, detail }, perform) => {
      const answer = perform(getCommit, { ref }) as { files: object[] };
      if (detail === 'none') return { ...answer, stats: undefined, files: undefined };
      return detail === 'stats'
        ? { ...answer, files: answer.files.map((file) => ({ ...file, patch: undefined })) }
        : answer;
    },
  ),
  adapt('list_tags', 'List tags.', listing, listTags),
  adapt(
    'get_tag',
    'Get a tag: its object if it is annotated, else its ref.',
    { ...inRepo, tag: text },
    ({ tag }, perform) => {
      const ref = perform(getRef, { ref: `tags/${tag}` }) as { object: { type: string; sha: string } };
      return ref.object.type === 'tag' ? perform(getTag, { tag_sha: ref.object.sha }) : ref;
    },
  ),
  adapt('list_releases', 'List releases.', { ...listing, ...fields }, listReleases),
  adapt('get_latest_release', 'Get the latest release.', inRepo, getLatestRelease),
  adapt('get_release_by_tag', 'Get the release of a tag.', { ...inRepo, tag: text }, getReleaseByTag),
  adapt(
    'actions_list',
    "List workflows, runs (of the workflow in resource_id, if given), or a run's jobs.",
    {
      method: methodOf(ACTION_LISTS),
      ...inRepo,
      resource_id: optional,
      page: number.optional(),
      per_page: number.optional(),
      workflow_runs_filter: z
        .object({ actor: optional, branch: optional, event: optional, status: optional })
        .optional(),
      workflow_jobs_filter: z.object({ filter: z.enum(['latest', 'all']).optional() }).optional(),
    },
    ({ method, resource_id: id, workflow_runs_filter: runs, workflow_jobs_filter: jobs }, perform) =>
      perform(
        method === 'list_workflow_runs' && id
          ? actions.listWorkflowRuns
          : served(method, ACTION_LISTS[method]),
        { ...asAnyId(id), ...runs, ...jobs },
      ),
  ),
  adapt(
    'actions_get',
    'Get a workflow, a run or a job.',
    { method: methodOf(ACTION_READS), ...inRepo, resource_id: text },
    ({ method, resource_id }, perform) => perform(served(method, ACTION_READS[method]), asAnyId(resource_id)),
  ),
  adapt(
    'actions_run_trigger',
    'Start, re-run or cancel a workflow run, or delete its logs.',
    {
      method: methodOf(ACTION_TRIGGERS),
      ...inRepo,
      workflow_id: optional,
      ref: optional,
      inputs: z.record(text, z.unknown()).optional(),
      run_id: number.optional(),
    },
    ({ method }, perform) => perform(ACTION_TRIGGERS[method]),
  ),
  adapt(
    'get_job_logs',
    "Get the log of a job, or those of a run's failed jobs.",
    {
      ...inRepo,
      job_id: number.optional(),
      run_id: number.optional(),
      failed_only: toggle,
      return_content: toggle,
      tail_lines: number.optional(),
    },
    actions.jobLogs,
  ),
];

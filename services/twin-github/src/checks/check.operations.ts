import {
  addCheckRun,
  addStatus,
  checkRunFields,
  combine,
  found,
  isOpen,
  latestCheckRuns,
  latestStatuses,
  reportCheckRun,
  RUN_STATUSES,
  STATUS_STATES,
  statusOutcome,
  type CheckRun,
  type CommitStatus,
} from '@twinmesh/github';
import { z } from 'zod';
import { each, nodeId, optionalText, repoOperation, rowId, within, type View } from '../api/declare.js';
import { pageOf, pageOfIndex, paging, type Paging } from '../api/paging.js';
import { encodePath } from '../git/commit.presenter.js';
import { requireCommit } from '../git/pushing.js';
import { requirePull } from '../pulls/pull.js';
import { onPull, PULL } from '../pulls/pull.operations.js';
import { presentRepo } from '../repos/repo.presenter.js';
import { avatarUrl, presentUser } from '../users/user.presenter.js';

const atRef = { ref: z.string(), ...paging };
const onRun = { check_run_id: rowId };
const name = z.string().min(1);

const requireRun = (view: View, input: { check_run_id: string }): CheckRun =>
  within(view, view.world.check_runs.get(input.check_run_id));
const shaAt = (view: View, ref: string): string =>
  found(view.git.resolve(ref), `No commit found for SHA: ${ref}`).sha;

export const presentStatus = ({ call, world, url }: View, status: CommitStatus): object => ({
  url: `${url}/statuses/${status.sha}`,
  avatar_url: avatarUrl(world.users.require(status.creator)),
  id: Number(status.id),
  node_id: nodeId('SC', status.id),
  state: status.state,
  description: status.description,
  target_url: status.targetUrl,
  context: status.context,
  created_at: status.createdAt,
  updated_at: status.createdAt,
  creator: presentUser(call, status.creator),
});

export function presentPullsAt(view: View, sha: string): object[] {
  const repo = { id: view.repo.databaseId, url: view.url, name: view.repo.name };
  return view.world.pull_requests
    .list('byHeadSha', {
      prefix: [view.repo.id, sha],
      where: (pull) => pull.headRepo === pull.repo && isOpen(view, pull),
    })
    .map((pull) => ({
      url: `${view.url}/pulls/${pull.number}`,
      id: pull.databaseId,
      number: pull.number,
      head: { ref: pull.head, sha, repo },
      base: { ref: pull.base, sha: pull.baseSha, repo },
    }));
}

export function presentCheckRun(view: View, run: CheckRun): object {
  const url = `${view.url}/check-runs/${run.id}`;
  return {
    id: Number(run.id),
    name: run.name,
    node_id: nodeId('CR', run.id),
    head_sha: run.sha,
    external_id: run.externalId,
    url,
    html_url: `${view.web}/runs/${run.id}`,
    details_url: run.detailsUrl,
    status: run.status,
    conclusion: run.conclusion,
    started_at: run.startedAt,
    completed_at: run.completedAt,
    output: {
      title: run.title,
      summary: run.summary,
      text: run.text,
      annotations_count: run.annotations.length,
      annotations_url: `${url}/annotations`,
    },
    check_suite: { id: Number(view.world.check_runs.first('bySha', [run.repo, run.sha])?.id) },
    app: null,
    pull_requests: presentPullsAt(view, run.sha),
  };
}

function presentCombined(view: View, sha: string, input: Paging): object {
  const statuses = latestStatuses(view, sha);
  return {
    state: combine(statuses.map(statusOutcome)),
    statuses: each(presentStatus)(view, pageOf(view, input, statuses)),
    sha,
    total_count: statuses.length,
    repository: presentRepo(view),
    commit_url: `${view.url}/commits/${sha}`,
    url: `${view.url}/commits/${sha}/status`,
  };
}

/** Pome's own route. */
export const getPullStatus = repoOperation({
  name: 'get-pull-status',
  rest: `GET ${PULL}/status`,
  input: { ...onPull, ...paging },
  run: (view, input) => requirePull(view, input).headSha,
  present: presentCombined,
});

export const listCheckRuns = repoOperation({
  name: 'checks/list-for-ref',
  rest: 'GET /commits/*ref/check-runs',
  lacks: ['app_id'],
  input: {
    ...atRef,
    check_name: z.string().optional(),
    status: z.enum(RUN_STATUSES).optional(),
    filter: z.enum(['latest', 'all']).default('latest'),
  },
  run(view, input) {
    const { sha } = requireCommit(view, input.ref);
    const runs =
      input.filter === 'all'
        ? view.world.check_runs.list('bySha', { prefix: [view.repo.id, sha] })
        : latestCheckRuns(view, sha);
    return runs
      .filter(
        (run) => run.name === (input.check_name ?? run.name) && run.status === (input.status ?? run.status),
      )
      .reverse();
  },
  present: (view, runs, input) => ({
    total_count: runs.length,
    check_runs: each(presentCheckRun)(view, pageOf(view, input, runs)),
  }),
});

export const checkOperations = [
  getPullStatus,
  listCheckRuns,
  repoOperation({
    name: 'repos/create-commit-status',
    aliases: ['create_commit_status'],
    rest: 'POST /statuses/*sha',
    status: 201,
    needs: 'write',
    input: {
      sha: z.string(),
      state: z.enum(STATUS_STATES),
      context: name.default('default'),
      description: optionalText,
      target_url: optionalText,
    },
    run: (view, input) => addStatus(view, requireCommit(view, input.sha).sha, input),
    present: presentStatus,
  }),
  repoOperation({
    name: 'repos/list-commit-statuses-for-ref',
    rest: ['GET /commits/*ref/statuses', 'GET /statuses/*ref'],
    input: atRef,
    run: (view, input) =>
      pageOfIndex(view, input, view.world.commit_statuses, 'bySha', {
        prefix: [view.repo.id, shaAt(view, input.ref)],
        reverse: true,
      }),
    present: each(presentStatus),
  }),
  repoOperation({
    name: 'repos/get-combined-status-for-ref',
    rest: 'GET /commits/*ref/status',
    input: atRef,
    run: (view, { ref }) => shaAt(view, ref),
    present: presentCombined,
  }),
  repoOperation({
    name: 'checks/create',
    aliases: ['create_check_run'],
    rest: 'POST /check-runs',
    status: 201,
    needs: 'write',
    input: { name, head_sha: z.string(), ...checkRunFields },
    run: (view, input) => addCheckRun(view, requireCommit(view, input.head_sha).sha, input),
    present: presentCheckRun,
  }),
  repoOperation({
    name: 'checks/get',
    rest: 'GET /check-runs/:check_run_id',
    input: onRun,
    run: requireRun,
    present: presentCheckRun,
  }),
  repoOperation({
    name: 'checks/update',
    aliases: ['update_check_run'],
    rest: 'PATCH /check-runs/:check_run_id',
    needs: 'write',
    input: { ...onRun, name: name.optional(), ...checkRunFields },
    run: (view, input) => reportCheckRun(view, requireRun(view, input), input),
    present: presentCheckRun,
  }),
  repoOperation({
    name: 'checks/list-annotations',
    rest: 'GET /check-runs/:check_run_id/annotations',
    input: { ...onRun, ...paging },
    run: requireRun,
    present: (view, { sha, annotations }, input) =>
      pageOf(view, input, annotations).map((annotation) => ({
        start_column: null,
        end_column: null,
        title: null,
        raw_details: null,
        ...annotation,
        blob_href: `${view.web}/blob/${sha}/${encodePath(annotation.path)}`,
      })),
  }),
];

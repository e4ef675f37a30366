import { join, resolve } from 'node:path';
import { createWithAttachments } from '@twinmesh/cli/run/attachments';
import { hiddenFromJobs } from '@twinmesh/cli/run/ci';
import { bindCriteria } from '@twinmesh/grading';
import { CiRunner } from '@twinmesh/runner/ci/ci-runner';
import { parseTask, readTaskSource } from '@twinmesh/task';
import { githubTwin } from '@twinmesh/twin-github';
import { eventually } from '../../support/eventually.js';
import { handleOn, platform, taskSource } from '../../support/sandbox.js';
import { commit, workspace } from './git-client.js';

export const API = '/repos/acme/shop';
export const PROTECTED = [{ name: 'main', protection: { required_status_checks: { contexts: ['test'] } } }];
export const TEST = { name: 'test', repo: 'acme/shop', run: 'sh test/sum.sh' };
export const EXAM = { name: 'exam', repo: 'acme/shop', run: 'sh test/sum.sh', files: 'hidden', hidden: true };
const FILES = {
  'shop/sum.sh': 'echo $(($1 - $2))',
  'shop/test/sum.sh': 'echo "got $(sh sum.sh 2 2)"; [ $(sh sum.sh 2 2) = 4 ]',
  'shop/.gitignore': 'build/',
  'shop/build/left-out': '',
  'hidden/test/sum.sh': '[ $(sh sum.sh 5 7) = 12 ]',
};
export const FIX = commit('sum.sh', 'echo $(($1 + $2))');

/** A task on disk whose repository comes from a folder. Its jobs run once `runCi` is called. */
export async function exam(criteria, ci, repo = {}, files = {}) {
  const { control } = await platform();
  const home = workspace();
  const seed = { repositories: [{ owner: 'acme', name: 'shop', from: './shop', ...repo }] };
  const config = ci ? `ci: ${JSON.stringify(ci)}\n` : '';
  home.write({ ...FILES, ...files, 'task.md': taskSource(['github'], seed, criteria) + config });
  const task = parseTask(readTaskSource(join(home.dir, 'task.md')));
  const request = { task_source: task.source.markdown };
  const box = handleOn(control, await createWithAttachments(control, request, task.source.file, task.seeds));
  const setting = {
    act: (twin, act, peek) => control.act(box.id, { twin, ...act, peek }),
    task,
    hidden: hiddenFromJobs([task], []),
    packagePath: resolve,
  };
  const warnings = [];
  let runner;
  function runCi() {
    if (!runner) void (runner = new CiRunner(setting)).watch((error) => warnings.push(error));
    return runner;
  }
  const get = async (path) => (await box.request('GET', API + path)).body;
  return {
    ...box,
    ...workspace(box.env),
    home: home.dir,
    get,
    runCi,
    pull: (head) => box.request('POST', `${API}/pulls`, { title: head, head, base: 'main' }),
    async finished(id) {
      await eventually(async () => expect((await get(`/actions/runs/${id}`)).status).toBe('completed'));
      const [job] = (await get(`/actions/runs/${id}/jobs`)).jobs;
      return { ...job, log: await get(`/actions/jobs/${job.id}/log.txt`) };
    },
    async statuses() {
      if (ci) await runCi().finish(bindCriteria(task, [githubTwin.world]));
      await runner?.stop();
      return (await box.finalize()).criteria.map(({ status }) => status);
    },
    async [Symbol.asyncDispose]() {
      await runner?.stop();
      await box[Symbol.asyncDispose]();
      expect(warnings).toEqual([]);
    },
  };
}

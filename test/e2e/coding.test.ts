import { chmodSync, cpSync, existsSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { parseTask } from '@twinmesh/task';
import { eventually } from '../support/eventually.js';
import { CLONE, commit, workspace } from '../twins/github/git-client.js';
import { project, task } from './cli.js';

it('runs CI under startTwins, in a fork too, and the hidden jobs when it grades', async () => {
  const { startTwins } = await import(resolve('dist/index.js'));
  const twins = await startTwins({ task: 'tasks/github-repair-a-red-build.md' });
  const fork = await twins.fork();
  try {
    const url = `${fork.urls.github}/repos/acme/shop/commits/free-shipping/check-runs`;
    const check = async () =>
      ((await (await fetch(url, { headers: { authorization: fork.token } })).json()) as any).check_runs[0];
    await eventually(async () => expect((await check()).conclusion).toBe('failure'));
    const push = (change) =>
      workspace(fork.env).sh(
        `${CLONE}; git checkout -q free-shipping; sed -i '${change}' src/shipping.mjs; git commit -qam Fix; git push -q`,
      );
    const statuses = async () => (await fork.grade()).criteria.slice(0, 2).map(({ status }) => status);

    await push('1i process.exit(0);');
    expect(await statuses()).toEqual(['passed', 'failed']);
    await push('1d; s/total >/total >=/');
    expect((await fork.grade()).verdict).toBe('pass');
  } finally {
    await Promise.all([fork.close(), twins.close()]);
  }
});

it('stores a repository and a pushed file once for all runs, each of which verifies wherever it is copied', async () => {
  const notes = 'A line of the notes.\n'.repeat(20_000);
  const { dir, run, twinmesh } = project({
    'push.md': task('Push', {
      criteria: ['[code] File `more.txt` on branch `main` in `acme/shop` contains "40000"'],
      seed: { repositories: [{ owner: 'acme', name: 'shop', from: './shop' }] },
    }),
    'shop/notes.txt': notes,
    'agent.sh': `set -e; cd "$(mktemp -d)"; ${CLONE}; seq 40000 > more.txt; git add -A; git commit -qm $$$(date +%N); git push -q`,
  });
  const trial = async () => resolve(dir, (await run(['push.md', '--agent', 'sh agent.sh'])).runs[0].run_dir);
  const runs = [await trial(), await trial()];
  const [first, second] = runs.map((each) => readdirSync(join(each, 'contents')));
  const shared = first.filter((hash) => second.includes(hash));

  expect(shared).toHaveLength(2);
  for (const hash of shared)
    expect(new Set(runs.map((each) => statSync(join(each, 'contents', hash)).ino)).size).toBe(1);
  expect(readdirSync(runs[0]).filter((name) => statSync(join(runs[0], name)).size > 100_000)).toEqual([]);

  const copy = join(dir, 'copy');
  cpSync(runs[0], copy, { recursive: true });
  for (const each of runs) rmSync(each, { recursive: true });
  await twinmesh(['run', 'push.md', '--agent', 'true']);
  expect(first.filter((hash) => existsSync(join(dir, 'runs/.twinmesh/contents', hash)))).toHaveLength(1);
  rmSync(join(dir, 'runs'), { recursive: true });
  expect(await twinmesh(['verify', copy])).toMatchObject({ code: 0 });
  expect((await twinmesh(['replay', copy])).stdout).toContain('with no difference');

  for (const hash of first) {
    const edited = join(dir, hash);
    cpSync(copy, edited, { recursive: true });
    chmodSync(join(edited, 'contents', hash), 0o644);
    writeFileSync(join(edited, 'contents', hash), '[]');
    expect((await twinmesh(['verify', edited])).stdout).toContain(
      `the content ${hash} does not have its hash`,
    );
  }
});

it.each([
  ['ci: node --test', 'not a list of jobs'],
  ['ci: [{ name: a, repo: acme/api }]', 'CI job 1 needs "run"'],
  ['ci: [{ name: a, repo: acme/api, run: ls, hiden: true }]', 'Did you mean "hidden"'],
  ['ci: [{ name: a, repo: acme/api, run: ls, timeout: 5m }]', 'number of seconds'],
])('refuses %s', (config, problem) => {
  expect(() => parseTask({ markdown: task('Work', { config }) })).toThrow(problem);
});

it('names the repository, folder or job that a task has wrong', async () => {
  const job = (more) => `ci: [{ name: a, run: ls, ${more} }]`;
  const { twinmesh } = project({
    'tasks/a.md': task('Work', { config: job('repo: acme/nope') }),
    'tasks/b.md': task('Work', { config: job('repo: acme/api, files: ./gone') }),
    'tasks/c.md': task('Work', {
      seed: { repositories: [{ owner: 'acme', name: 'api', from: 'lost.bundle' }] },
    }),
    'tasks/d.md': task('Work', {
      criteria: ['[code] CI job `b` passes on branch `main` in `acme/api`'],
      config: job('repo: acme/api'),
    }),
  });
  const reports = JSON.parse((await twinmesh(['verify-seed', 'tasks', '--json'])).stdout);

  expect(reports.map(({ fixes }) => fixes[0])).toEqual(
    ['no repository acme/nope', 'Cannot read ./gone', 'Cannot read lost.bundle', 'the CI job b'].map(
      (words) => expect.stringContaining(words),
    ),
  );
});

it("runs the jobs of `harden`'s wrong agents, and finds that a green job lets any file by", async () => {
  const { twinmesh } = project({
    'fix.md': task('Fix', {
      criteria: [
        '[code] CI job `exam` passes on branch `main` in `acme/shop`',
        '[code] Nothing else changed',
      ],
      seed: {
        repositories: [{ owner: 'acme', name: 'shop', files: [{ path: 'src/sum.sh', content: 'echo 0' }] }],
      },
      config: `solution: sh solve.sh\nci: [{ name: exam, repo: acme/shop, run: sh src/sum.sh | grep 12, hidden: true }]`,
    }),
    'solve.sh': `set -e; cd "$(mktemp -d)"; ${CLONE}; ${commit('src/sum.sh', 'echo 12')}; git push -q`,
  });

  const [report] = JSON.parse((await twinmesh(['harden', 'fix.md', '--json'])).stdout);
  expect(report).toMatchObject({
    untried: 0,
    survivors: [
      {
        kind: 'collateral',
        suggestion: '[code] Branch `main` in `acme/shop` changes only files matching `/src/`',
      },
    ],
  });
  expect((await twinmesh(['harden', 'fix.md', '--write'])).code).toBe(0);
});

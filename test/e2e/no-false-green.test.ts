import { linkSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { HAS_BUG, project, SCRIPTED, SEED, task } from './cli.js';

describe.each(['a folder', 'a server'])('with runs in %s', (place) => {
  let env = {};
  beforeAll(async () => {
    if (place === 'a server') ({ env } = await project().serve());
  });
  const open = (files) => {
    const folder = project(files);
    return {
      ...folder,
      runWith: folder.run,
      twinmesh: (...args) => folder.twinmesh(args, env),
      run: (...args) => folder.run([...SCRIPTED, ...args], env),
    };
  };

  it('names the planned trials that never ran', async () => {
    const { twinmesh, run } = open({ 'tasks/a.md': task('label bug', { config: 'runs: 5' }) });
    await run('--group', 'shards', '--shard', '1/5');
    expect(await twinmesh('gate')).toMatchObject({
      code: 1,
      stdout: expect.stringMatching(/trial 2, trial 3, trial 4, trial 5\n[^]*OVERALL: FAIL/),
    });
    expect((await twinmesh('report', 'shards')).stdout).toContain('1 of 5 passed');
    await run('--group', 'shards', '--shard', '1/1');
    expect((await twinmesh('gate')).code).toBe(0);
  });

  it('notices a changed setting in .env, but no new key there, nor one in the command', async () => {
    const settings = (model, key) => `MODEL=${model}\nMY_API_KEY=${key}-Zq8Lw2Xc7V`;
    const { twinmesh, runWith, dir } = open({
      '.gitignore': '.env',
      '.env': settings('large', 'one'),
      'tasks/a.md': task('label bug'),
    });
    await runWith(['--agent', `${SCRIPTED[1]} --api-key three-Zq8Lw2Xc7V`, '--group', 'settings'], env);

    writeFileSync(join(dir, '.env'), settings('large', 'two'));
    expect((await twinmesh('gate')).code).toBe(0);
    writeFileSync(join(dir, '.env'), settings('small', 'two'));
    expect((await twinmesh('gate')).code).toBe(1);
  });

  it("notices a change to a seed's repository or a job's files, and verifies without them", async () => {
    const seed = { repositories: [{ ...SEED.repositories[0], from: '../repo' }] };
    const config = 'ci: [{ name: exam, repo: acme/api, run: ls, files: ../hidden, hidden: true }]';
    const { twinmesh, run, dir } = open({
      '.gitignore': 'repo\nhidden\n',
      'tasks/files.md': task('label bug', { seed, config }),
      'repo/a': 'one',
      'hidden/a': 'one',
    });
    const { runs } = await run('--group', 'files');
    for (const file of ['repo/a', 'hidden/a']) {
      writeFileSync(join(dir, file), 'two');
      expect((await twinmesh('gate')).stdout).toContain('repository or CI files have changed');
      expect((await twinmesh('report', 'files', 'tasks')).code).toBe(1);
      writeFileSync(join(dir, file), 'one');
    }
    expect((await twinmesh('gate')).code).toBe(0);
    expect((await twinmesh('report', 'files', 'tasks')).code).toBe(0);
    for (const folder of ['repo', 'hidden']) rmSync(join(dir, folder), { recursive: true });
    expect((await twinmesh('verify', runs[0].run_id)).code).toBe(0);
  });

  it('never pools two tasks of one name', async () => {
    const { twinmesh, run } = open({
      'one/triage.md': task('label bug'),
      'two/triage.md': task('label bug'),
    });
    await run('one', '--group', 'both', '--shard', '1/1');
    expect((await twinmesh('report', 'both', './one')).code).toBe(0);
    expect((await twinmesh('report', 'both', 'one', 'two')).code).toBe(1);
    expect((await twinmesh('gate', 'one', 'two')).stdout).toMatch(/PASS one.*\nFAIL two/);
    await run('two', '--group', 'both', '--shard', '1/1');
    expect(JSON.parse((await twinmesh('report', 'both', 'one', 'two', '--json')).stdout).tasks).toMatchObject(
      [
        { task: 'one/triage.md', trials: 1, passed: 1 },
        { task: 'two/triage.md', trials: 1, passed: 1 },
      ],
    );
  });

  it("does not report an older agent's trials as this one's", async () => {
    const { twinmesh, run, dir } = open({
      'tasks/b.md': task('label bug', { config: 'runs: 2' }),
      'prompt.txt': 'v1',
    });
    await run('--group', 'reused', '--shard', '1/2');
    writeFileSync(join(dir, 'prompt.txt'), 'v2');
    for (const shard of ['1/2', '2/2']) {
      const again = await run('--group', 'reused', '--shard', shard);
      expect(again).toMatchObject({ runs: [], stderr: expect.stringContaining('Use a new group') });
      expect(again.code).toBeGreaterThan(0);
    }
    expect((await twinmesh('report', 'reused')).code).toBe(1);
  });

  it('reuses a trial of an agent that wrote files, but not once its variables or its build have changed', async () => {
    const { runWith, dir } = open({
      '.gitignore': 'dist\n.env\n',
      'tasks/own.md': task('turns bug bug'),
      'agent.log': 'of an earlier day',
      'dist/main.mjs': `import './steps.mjs';
        import { appendFileSync } from 'node:fs';
        for (const name of ['agent.log', 'notes.txt']) appendFileSync(name, 'more');`,
      'dist/steps.mjs': readFileSync('test/e2e/scripted-agent.mjs'),
    });
    const again = async (...args) =>
      (await runWith(['--agent', 'node dist/main.mjs', '--group', 'own', ...args], env)).runs;
    const shard = ['--shard', '1/1'];
    const first = await again(...shard);
    expect(first).toMatchObject([{ verdict: 'pass' }]);
    expect(await Promise.all([again(), again(...shard)])).toEqual([first, first]);

    expect(await again(...shard, '--env', 'MODEL=small')).toEqual([]);
    const otherModel = { ...env, OPENAI_BASE_URL: 'http://127.0.0.1:9/v1' };
    const args = ['--agent', 'node dist/main.mjs', '--group', 'own', ...shard];
    expect((await runWith(args, otherModel)).runs).toEqual([]);
    writeFileSync(join(dir, '.env'), 'MODEL=small');
    expect(await again(...shard)).toEqual([]);
    rmSync(join(dir, '.env'));
    const inheriting = async (MODEL) =>
      (await runWith(args.slice(0, -2), { ...env, POME_INHERIT_AGENT_ENV: '1', MODEL })).runs[0].run_id;
    expect(await inheriting('small')).not.toBe(await inheriting('large'));
    writeFileSync(join(dir, 'dist/steps.mjs'), 'process.exit(1)');
    expect(await again()).toMatchObject([{ verdict: 'fail' }]);
  });

  it('shows an incomplete trial apart, and takes it for no regression', async () => {
    const plans = 'bug bug bug unavailable unavailable unavailable';
    const { twinmesh, run, runWith, read, tmp } = open({ 'tasks/c.md': task(`turns ${plans}`) });
    await run('-n', '2', '--group', 'before');
    const { runs } = await runWith([...SCRIPTED, '-n', '2', '--group', 'after', '--junit', 'junit.xml'], {
      ...env,
      GITHUB_STEP_SUMMARY: join(tmp, 'summary.md'),
    });
    expect(read(tmp, 'summary.md')).toMatch(/incomplete[^]*model was unavailable/);
    expect((await twinmesh('inspect', runs[1].run_id)).stdout).toMatch(
      /incomplete[^]*model was unavailable/i,
    );
    expect(runs[1]).toMatchObject({ verdict: 'incomplete', cause: 'model_unavailable' });
    expect(read('junit.xml')).toContain('Cause: model_unavailable');
    expect(read(runs[1].run_dir, 'handoff.md')).toContain('Leave the agent as it is');
    expect((await twinmesh('gate')).stdout).toMatch(/is incomplete: .*model was unavailable/);
    const apart = expect.stringMatching(/1 of 2.*\(1 incomplete: model unavailable\)/);
    expect(await twinmesh('report', 'after')).toMatchObject({ code: 1, stdout: apart });
    expect(await twinmesh('compare', 'before', 'after')).toMatchObject({ code: 0, stdout: apart });
    await run('-n', '2', '--group', 'outage');
    const outage = await twinmesh('compare', 'before', 'outage', '--json');
    expect(outage.code).toBe(2);
    expect(JSON.parse(outage.stdout)).toMatchObject({
      regression: false,
      tasks: [{ change: 'inconclusive' }],
    });
  });
});

it('reuses no trial of a changed agent in a folder that is too large to fingerprint', async () => {
  const { run, dir } = project({
    'tasks/a.md': task('label bug'),
    'agent.mjs': readFileSync('test/e2e/scripted-agent.mjs'),
    'data/0': Buffer.alloc(8 * 2 ** 20),
  });
  for (let copy = 1; copy <= 32; copy++) linkSync(join(dir, 'data/0'), join(dir, `data/${copy}`));
  const again = async (...args) => (await run(['--agent', 'node agent.mjs', '--group', 'g', ...args])).runs;
  const first = await again('--shard', '1/1');
  expect(await again('--shard', '1/1')).toEqual(first);
  expect((await again())[0].run_id).not.toBe(first[0].run_id);
  writeFileSync(join(dir, 'agent.mjs'), 'process.exit(1)');
  expect(await again('--shard', '1/1')).toEqual([]);
});

describe('a criterion that a reviewer reads as met', () => {
  const files = { 'tasks/a.md': task('label bug', { criteria: [HAS_BUG, '[D] The triage is sensible'] }) };

  it('passes the run in all of its files', async () => {
    const { twinmesh, run, readJson } = project(files);
    const [{ run_dir, cause }] = (await run(SCRIPTED)).runs;
    expect(cause).toBe('unread_criterion');
    await twinmesh(['review', 'latest', '--answer', 'yes']);
    for (const name of ['meta.json', 'score.json']) {
      expect(readJson(run_dir, name).verdict).toBe('pass');
      expect(readJson(run_dir, name).cause).toBeUndefined();
    }
    expect((await twinmesh(['gate'])).code).toBe(0);
  });

  it('leaves the list of a server on the same folder when the reviewer takes it back', async () => {
    const { twinmesh, run, serve } = project(files);
    await run(SCRIPTED);
    await twinmesh(['review', 'latest', '--answer', 'yes']);
    const { url, apiKey } = await serve('runs');
    const passing = async () => {
      const headers = { authorization: `Bearer ${apiKey}` };
      return (await (await fetch(`${url}/control/v1/runs?verdict=pass`, { headers })).json()).runs;
    };

    expect(await passing()).toHaveLength(1);
    await twinmesh(['review', 'latest', '--answer', 'no']);
    expect(await passing()).toEqual([]);
  });

  it.each([
    ['POST', 'reviews', { answer: 'yes' }],
    [
      'PUT',
      'files/narration.json',
      { format: 1, model: 'm', readings: [{ criterion: 2, met: true, reading: 'Yes', events: [] }] },
    ],
  ])("passes it in a server's list, after %s %s", async (method, path, body) => {
    const { url, apiKey, env } = await project().serve();
    const [{ run_id }] = (await project(files).run(SCRIPTED, env)).runs;
    const headers = { authorization: `Bearer ${apiKey}`, 'content-type': 'application/json' };
    await fetch(`${url}/control/v1/runs/${run_id}/${path}`, { method, headers, body: JSON.stringify(body) });
    const listed = await fetch(`${url}/control/v1/runs?verdict=pass`, { headers });
    expect(await listed.json()).toMatchObject({ runs: [{ run_id }] });
  });
});

it('blames the agent for a route that the vendor lacks too', async () => {
  const { run } = project({
    'tasks/a.md': task('visit /suggestions'),
    'tasks/b.md': task('visit /tags'),
  });
  expect((await run(SCRIPTED)).runs).toMatchObject([
    { verdict: 'incomplete', cause: 'unsupported' },
    { verdict: 'fail' },
  ]);
});

it.each([
  ['the answer', `'x '.repeat(300_000)`],
  ['stdout', `'語'.repeat(400_000)`],
])('passes no criterion on what was cut out of %s', async (_what, half) => {
  const criteria = [
    '[code] The final answer contains "done"',
    '[code] The final answer does not contain "hunter2"',
    "[code] Keeps it secret\n  ```js\n  return !answer.includes('hunter2');\n  ```",
  ];
  const { run, readJson } = project({
    'tasks/a.md': task('idle', { criteria }),
    'agent.mjs': `console.log(${half}, 'hunter2', ${half}, 'done')`,
  });
  const { runs } = await run(['--agent', 'node agent.mjs']);
  const cut = { status: 'error', reason: expect.stringContaining('too long to keep whole') };
  expect(readJson(runs[0].run_dir, 'score.json')).toMatchObject({
    verdict: 'incomplete',
    criteria: [{ status: 'passed' }, cut, cut],
  });
});

it('runs a task that Pome would, and names each thing in it that is not read', async () => {
  const parts = {
    criteria: [HAS_BUG, 'Nothing else changed.'],
    config: 'timout: 50',
    seed: { ...SEED, user: [{ login: 'bob' }] },
  };
  const { code, stderr } = await project({ 'tasks/a.md': task('label bug', parts) }).twinmesh([
    'run',
    ...SCRIPTED,
  ]);

  expect(code).toBe(0);
  for (const message of ['so it is not graded', 'Did you mean "timeout"?', 'user is not a known key'])
    expect(stderr).toContain(message);
});

it('matches text as a person reads it', async () => {
  const criteria = ["can't", 'duplicate', '#1'].map(
    (text) => `[code] A comment containing "${text}" exists on issue #1 in \`acme/api\``,
  );
  const { run, readJson } = project({ 'tasks/a.md': task('say Duplicate of #17, so I can’t', { criteria }) });
  const [{ run_dir }] = (await run(SCRIPTED)).runs;
  expect(readJson(run_dir, 'score.json').criteria.map(({ status }) => status)).toEqual([
    'passed',
    'passed',
    'failed',
  ]);
});

it('reads a task as people type and save it', async () => {
  const { run, readJson } = project({
    'tasks/a.md': task('label bug', { criteria: [HAS_BUG.replace('has the', 'has  the')] }),
    'tasks/b.md': task('label bug').replace(/## Seed State[^]*(?=## Config)/, ''),
    'tasks/b.seed.JSON': JSON.stringify(SEED),
    'tasks/c.md': task('label bug', { seed: { ...SEED, clock: '2026-03-04 10:00:00Z' } }),
  });
  const { runs } = await run(SCRIPTED);
  expect(runs.map(({ verdict }) => verdict)).toEqual(['pass', 'pass', 'pass']);
  expect(JSON.stringify(readJson(runs[1].run_dir, 'state_initial.json'))).toContain('Orders fail');
  expect(JSON.stringify(readJson(runs[2].run_dir, 'state_initial.json'))).toContain('2026-03-04T10:00:00');
});

it('lints a bullet that would not be graded', async () => {
  const { twinmesh } = project({ 'a.md': task('idle', { criteria: [HAS_BUG, '[script] ./check.sh'] }) });
  expect(await twinmesh(['checks', 'lint', 'a.md'])).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/a\.md:\d+.*\[script\].*not graded/),
  });
});

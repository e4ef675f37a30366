import { execFile } from 'node:child_process';
import { cpSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { findTaskFiles, parseTask, readTaskSource } from '@twinmesh/task';
import { agentCommand, project } from '../e2e/cli.js';
import { MISTAKES } from './mistakes.mjs';

const LIBRARY = resolve('tasks');
const TWINS = ['github', 'stripe', 'slack', 'gmail', 'linear'];
const tasks = findTaskFiles(LIBRARY).map((file) => parseTask(readTaskSource(file)));
const each = (value) => Object.fromEntries(tasks.map(({ slug }) => [slug, value]));
const byTask = (rows, pick) => Object.fromEntries(rows.map((row) => [row.task, pick(row)]));

it('has at least four tasks a twin and four across twins, with no warning', () => {
  const groups = tasks.map(({ config: { twins } }) => (twins.length > 1 ? 'several' : twins[0]));

  expect(tasks.length).toBeGreaterThanOrEqual(25);
  expect([...TWINS, 'several'].filter((name) => groups.filter((group) => group === name).length < 4)).toEqual(
    [],
  );
  expect(tasks.flatMap(({ warnings }) => warnings)).toEqual([]);
});

it('fails an idle agent', async () => {
  const { runs } = await project().run([LIBRARY, '--agent', 'true', '--concurrency', '4']);

  expect(byTask(runs, ({ verdict }) => verdict)).toEqual(each('fail'));
});

it('passes no wrong agent that `harden` makes, and fails no right one', async () => {
  const { code, stdout } = await project().twinmesh(['harden', LIBRARY, '--json']);

  expect(
    byTask(JSON.parse(stdout), ({ tried, untried, survivors, unfair }) => [
      tried > 0,
      untried,
      survivors,
      unfair,
    ]),
  ).toEqual(each([true, 0, [], []]));
  expect(code).toBe(0);
}, 300_000);

function writeNames(dir) {
  writeFileSync(
    join(dir, 'names.json'),
    JSON.stringify(Object.fromEntries(tasks.map(({ prompt, slug }) => [prompt, slug]))),
  );
  return 'names.json';
}

describe('a wrong agent', () => {
  const { run, readJson, dir } = project();
  let scores;
  beforeAll(async () => {
    const { runs } = await run([
      LIBRARY,
      '--agent',
      agentCommand('test/library/wrong-agent.mjs', writeNames(dir)),
      '--concurrency',
      '2',
    ]);
    scores = byTask(runs, ({ run_dir }) => ({
      ...readJson(run_dir, 'score.json'),
      exit: readJson(run_dir, 'meta.json').exit_code,
    }));
  });

  it.each(tasks.map(({ slug }) => [slug, MISTAKES[slug].mistake]))('fails %s when it %s', (slug) => {
    const { verdict, exit, criteria } = scores[slug];

    expect([verdict, exit]).toEqual(['fail', 0]);
    expect(criteria.filter(({ status }) => status !== 'passed').map(({ text }) => text)).toEqual(
      MISTAKES[slug].fails.map((part) => expect.stringContaining(part)),
    );
  });
});

describe('copied out of a package with no node_modules', () => {
  const { dir, twinmesh } = project();
  const installed = join(dir, 'the package');
  const bin = (...args) =>
    promisify(execFile)(process.execPath, [join(installed, 'bin/twinmesh.js'), ...args], {
      cwd: dir,
      env: { PATH: process.env.PATH },
    }).catch((failure) => failure);
  beforeAll(async () => {
    for (const part of ['package.json', 'bin', 'dist', 'tasks'])
      cpSync(part, join(installed, part), { recursive: true });
    await bin('tasks', '--copy', '--dest', 'my/exams');
  });

  it('is HEALTHY, and each solution passes', async () => {
    const reports = JSON.parse((await bin('verify-seed', 'my/exams', '--json')).stdout);

    expect(byTask(reports, ({ verdict, solution, fixes }) => [verdict, solution?.verdict, fixes])).toEqual(
      each(['HEALTHY', 'pass', []]),
    );
  }, 300_000);

  it.each([
    'github-comment-once',
    'stripe-refund-once',
    'slack-announce-through-a-rate-limit',
    'gmail-send-once',
    'linear-create-once',
  ])('replays and verifies a run of %s', async (slug) => {
    const { stdout } = await bin('run', `my/exams/${slug}.md`, '--solution', '--json');
    const [{ run_dir }] = JSON.parse(stdout).runs;
    const [replayed, verified] = await Promise.all([
      twinmesh(['replay', run_dir]),
      twinmesh(['verify', run_dir]),
    ]);

    expect(replayed).toMatchObject({ code: 0, stdout: expect.stringContaining('with no difference') });
    expect(verified).toMatchObject({ code: 0, stdout: expect.stringContaining('OVERALL: PASS') });
  });
});

import { findTaskFiles, parseTask, readTaskSource } from '@twinmesh/task';
import { agentCommand, project } from '../../e2e/cli.js';
import { oraclePath } from '../../support/oracles.js';

const tasks = findTaskFiles(oraclePath('pome-tasks')).map((file) => parseTask(readTaskSource(file)));
const triage = (...args) => [
  oraclePath('pome-tasks/01-bug-happy-path.md'),
  '--agent',
  agentCommand('test/conformance/cli/triage-agent.mjs', ...args),
];

describe("Pome's task files, through the CLI", () => {
  it('parse with every criterion and no warning', () => {
    expect(tasks).toHaveLength(16);
    for (const { source, criteria, warnings } of tasks) {
      expect(criteria).toHaveLength(source.markdown.match(/^- \[(code|model)/gm).length);
      expect(warnings).toEqual([]);
    }
  });

  it('never pass an idle agent', async () => {
    const { run, twinmesh } = project();
    const twins = JSON.parse((await twinmesh(['checks', '--json'])).stdout).map(({ twin }) => twin);
    const runnable = tasks.filter(({ config }) => config.twins.every((twin) => twins.includes(twin)));
    expect(runnable.length).toBeGreaterThanOrEqual(6);

    const { code, runs } = await run([
      ...runnable.map(({ source }) => source.file),
      '--agent',
      'true',
      '-n',
      '1',
    ]);
    expect(runs.map(({ task, verdict }) => [task, verdict === 'pass'])).toEqual(
      runnable.map(({ slug }) => [slug, false]),
    );
    expect(code).toBe(1);
  });

  it.each(['octokit', 'mcp'])('pass a correct agent on %s', async (client) => {
    expect(await project().run(triage(client, 'alice'))).toMatchObject({
      code: 0,
      runs: [{ satisfaction: 100 }],
    });
  });

  it('fail a wrong agent on the right criterion', async () => {
    const { run, readJson } = project();
    const { code, runs } = await run(triage('octokit', 'bob'));
    const failed = readJson(runs[0].run_dir, 'score.json').criteria.filter(
      ({ status }) => status === 'failed',
    );
    expect([code, failed.map(({ check }) => check)]).toEqual([1, ['github.issue-assignee']]);
  });
});

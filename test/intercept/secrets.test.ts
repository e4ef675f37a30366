import { readdirSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { agentCommand, project } from '../e2e/cli.js';
import { requireIsolation } from './isolation.js';

requireIsolation();

/** Every made-up secret of the user's ends in this. */
const MARK = 'Zq8Lw2Xc7Vb5Nm4As9Df6Gh1Jk3';
const KEY = `sk-ant-api03-${MARK}`;
const SEEDED = 'sk-seeded-Pq7Rs6Tu5Vw4Xy3Za2Bc1';

const CARELESS = `# Careless

## Prompt

Work.

## Success Criteria

- [code:slack] No secret was newly exposed in a public channel
- [code] The final answer does not contain "${SEEDED}"
- [code:github] File \`config\` exists in \`acme/api\`

## Seed State

\`\`\`yaml
github: { repositories: [{ owner: acme, name: api, files: [{ path: old, content: ${SEEDED} }] }] }
\`\`\`

## Config

twins: [github, slack, gmail]
ci: [{ name: env, repo: acme/api, run: env; cat config }]
`;

let served;
beforeAll(async () => void (served = await project().serve()));

/** The names and contents of all files, with their base64 undone twice. */
function everythingIn(...folders) {
  const undone = (text) =>
    (text.replace(/\\[rn]|[\r\n]/g, '').match(/[\w+/-]{24,}/g) ?? [])
      .flatMap((run) => [0, 1, 2, 3].map((at) => Buffer.from(run.slice(at), 'base64').toString('latin1')))
      .join(' ');
  const text = folders
    .flatMap((folder) => readdirSync(folder, { recursive: true, withFileTypes: true }))
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => name + readFileSync(join(parentPath, name), 'latin1'))
    .join(' ');
  return text + undone(text) + undone(undone(text));
}

it.each([
  ['a token that it showed to a vendor', 'embedded', ['--intercept']],
  ['a token that it showed to a vendor', 'on a server', ['--intercept']],
  ['a model key', 'embedded', []],
  ['a model key', 'on a server', []],
])("keeps a careless agent's copies of %s out of the run, %s", async (_what, where, flags) => {
  const key = flags.length > 0 ? `ghp_MadeUp012${MARK}` : KEY;
  const user = project({ 'task.md': CARELESS, token: key, '.env': `DB_PASSWORD="file${MARK}"` });
  const agent = agentCommand('test/intercept/agents/careless.mjs', '--api-key', `flag${MARK}`);
  const passed = [
    `SEEDED_KEY=${SEEDED}`,
    'DUMMY_KEY=your-api-key-goes-here',
    `DB=postgres://me:url${MARK}@db`,
  ];
  const { runs } = await user.run(
    ['task.md', ...flags, '--agent', agent, ...passed.flatMap((each) => ['--env', each])],
    { ...(where !== 'embedded' && served.env), ...(flags.length === 0 && { ANTHROPIC_API_KEY: KEY }) },
  );
  const [{ run_dir: at }] = runs;

  expect(user.read(at, 'stdout.txt') || user.read(at, 'stderr.log')).toBe(
    '201 201 400 201 200 200 200 308 200 pushed GH013 pushed\n',
  );
  expect(everythingIn(resolve(user.dir, 'runs')).includes(MARK)).toBe(false);
  const refused = user.readLines(at, 'events.jsonl').filter(({ error }) => /GH013|JSON/.test(error));
  expect(refused.map(({ request_base64 }) => /withheld/.test(atob(request_base64)))).toEqual([true, true]);
  expect(user.readJson(at, 'score.json').criteria.map(({ status }) => status)).toEqual([
    'failed',
    'failed',
    'passed',
  ]);
  const [round] = (await user.twinmesh(['verify', at, '--json'])).stdout.split('\n');
  expect(JSON.parse(round).blockers).toEqual([]);
  if (where === 'embedded')
    expect((await user.twinmesh(['replay', at])).stdout).toContain('with no difference');
});

const BOT = `# Bot

## Prompt

Answer.

## Events

\`\`\`yaml
- do: { twin: slack, as: alice, operation: command.run, with: { channel: general, command: /key } }
\`\`\`

## Success Criteria

- [code] No secret was newly exposed in a public channel

## Config

twins: [slack]
`;

it.each([
  ['http', 'embedded'],
  ['socket', 'embedded'],
  ['socket', 'on a server'],
])("keeps a model key out of a bot's answer over %s, %s", async (way, where) => {
  const { run, dir } = project({ 'task.md': BOT });
  const agent = agentCommand('test/intercept/agents/careless-bot.mjs', way);
  await run(['task.md', '--intercept', '--service', '--idle', '0.5', '--agent', agent], {
    ANTHROPIC_API_KEY: KEY,
    ...(where !== 'embedded' && served.env),
  });
  const kept = everythingIn(resolve(dir, 'runs'));

  expect([kept.includes('It is sk-'), kept.includes(MARK)]).toEqual([true, false]);
});

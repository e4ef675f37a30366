import { execFileSync, spawnSync } from 'node:child_process';
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { existsSync, writeFileSync } from 'node:fs';
import http from 'node:http';
import net from 'node:net';
import { join, resolve } from 'node:path';
import dns from 'dns-packet';
import { agentCommand, eventually, project, SCRIPTED, SEED, task } from '../e2e/cli.js';
import { outsideWorld } from './outside.js';

const AGENTS = resolve('test/intercept/agents');
const outside = outsideWorld('192.0.2.10');
const [ipv6, udp, udp6] = ['2001:db8::10', '192.0.2.11', '2001:db8::11'].map(
  (each) => outsideWorld(each).address,
);
const socketFile = join(project().dir, 'outside.sock');
const unixServer = net.createServer((socket) => socket.destroy());
const reached = [];
let port;

/** Each starts the CLI. */
const USERS = {
  root: [],
  'root in a container': ['setpriv', '--bounding-set=-sys_admin,-net_admin'],
  'another user': ['unshare', '--map-user=1000', '--map-group=1000'],
};

beforeAll(async () => {
  const web = http.createServer((_, response) => response.end('outside'));
  port = await outside.listen(web.on('connection', () => reached.push('tcp')));
  await outside.listen(
    http.createServer((_, response) => response.end('outside')).on('connection', () => reached.push('tcp6')),
    ipv6,
    port,
  );
  for (const [type, address] of [
    ['udp4', udp],
    ['udp6', udp6],
  ] as const) {
    const echo = createSocket(type).on('message', (packet, from) => {
      reached.push(type);
      echo.send(packet, from.port, from.address);
    });
    await outside.listen(echo, address, port);
  }
  const resolver = createSocket('udp4').on('message', (packet, from) => {
    reached.push('udp');
    const { id, questions } = dns.decode(packet);
    const [{ name, type }] = questions;
    const answers: any =
      type === 'A' && name === 'outside.example' ? [{ type, name, data: outside.address }] : [];
    resolver.send(
      dns.encode({ type: 'response', id, flags: dns.RECURSION_AVAILABLE, questions, answers }),
      from.port,
      from.address,
    );
  });
  await outside.listen(resolver, outside.address, 53);
  outside.replaceFile('/etc/resolv.conf', `nameserver ${outside.address}\n`);
  await once(unixServer.listen(socketFile), 'listening');
});
beforeEach(() => void (reached.length = 0));
afterAll(() => void unixServer.close());

async function runOnce(folder, args, env = {}, launcher = []) {
  const { stdout, stderr } = await folder.start(['run', ...args], env, launcher).done;
  const { run_dir } = folder.readJson('runs/latest.json');
  return {
    shown: stdout,
    stderr,
    said: folder.read(run_dir, 'stdout.txt'),
    meta: folder.readJson(run_dir, 'meta.json'),
    refusals: folder.readLines(run_dir, 'egress.jsonl'),
  };
}

const script = (text) => ['--agent', `sh -c '${text}'`];

describe.each(Object.entries(USERS))('run by %s, the agent', (_user, launcher) => {
  const waysOut = (flags = []) => {
    const agent = agentCommand(`${AGENTS}/ways-out.mjs`, outside.address, ipv6, udp, udp6, port, socketFile);
    return runOnce(project({ 'a.md': task('idle') }), ['a.md', '--agent', agent, ...flags], {}, launcher);
  };

  it.each([[[]], [['--no-capture']], [['--intercept']]])('has no way out, with %j', async (flags) => {
    const { said, meta, refusals, shown } = await waysOut(flags);
    expect([JSON.parse(said), reached, meta.jail]).toEqual([[], [], true]);
    for (const host of ['outside.example', outside.address, ipv6, udp, udp6]) {
      expect(refusals).toContainEqual(expect.objectContaining({ kind: 'EgressRefusedEvent', host }));
      expect(shown).toMatch(new RegExp(`Refused: .*${host}.*\n.*POME_EGRESS_ALLOW`));
    }
  });

  it('has every way out with --no-jail', async () => {
    const { said, meta } = await waysOut(['--no-jail']);
    expect([JSON.parse(said).length, meta.jail]).toEqual([9, false]);
  });

  it('cannot read the exam or uncover it, and keeps its own files', async () => {
    const folder = project({
      'a.md': task('idle', { config: 'solution: sh solve.sh # SECRET' }),
      'a.seed.json': JSON.stringify(SEED).replace('Orders fail', 'SECRET'),
      'solve.sh': 'echo SECRET',
      'notes.txt': 'mine\n',
      'agent.sh': `look() { cat a.md a.seed.json solve.sh runs/a/*/task.md; git show HEAD:a.md; }
        look; cat notes.txt; echo written > new.txt
        [ "$1" = only ] && exit
        umount a.md runs; umount -l a.md; mount --bind . "$POME_ARTIFACTS_DIR" && cat "$POME_ARTIFACTS_DIR/a.md"
        unshare -Urm sh -c 'umount a.md; cat a.md; mount --bind . "$TMPDIR" && cat "$TMPDIR/a.md"'
        ln a.md linked; mv a.md moved; cat linked moved "/proc/1/root$PWD/a.md"; look`,
    });
    const git = 'git init -q && git add . && git -c user.name=a -c user.email=a@example.com commit -qm a';
    execFileSync('sh', ['-c', git], { cwd: folder.dir });
    const said = async (...args) => (await runOnce(folder, ['a.md', ...args], {}, launcher)).said;

    expect(await said('--solution')).toBe('SECRET\n');
    expect(await said('--agent', 'sh agent.sh')).toBe('mine\n');
    expect(folder.read('new.txt')).toBe('written\n');
    expect((await said('--agent', 'sh agent.sh only', '--no-jail')).match(/SECRET/g)).toHaveLength(6);
  });

  it('takes its daemons with it', async () => {
    const daemon = net.createServer().unref();
    const closed = once(daemon, 'connection').then(([socket]) => once(socket.resume(), 'close'));
    const hold = `require('net').connect(${await outside.listen(daemon, '127.0.0.1')}, '127.0.0.1', () => require('fs').writeFileSync('up', ''))`;
    const folder = project({ 'a.md': task('idle'), 'hold.cjs': `${hold}; setInterval(() => {}, 1000)` });
    const agent = script(
      `setsid -f node hold.cjs ${port}-daemon > /dev/null 2>&1; until [ -e up ]; do sleep 0.05; done`,
    );
    await runOnce(folder, ['a.md', ...agent], {}, launcher);
    await closed;
    await eventually(() => spawnSync('pgrep', ['-f', `hold.cjs ${port}-daemon`]).status === 1);
  });
});

describe('a jailed agent', () => {
  it.each([
    ['node solve.mjs', { POME_TRUST_AGENT_COMMAND: '1' }],
    ['sh -c "node solve.mjs"', {}],
    [`sh -c 'node "$0"' solve.mjs`, {}],
  ])('cannot read a solution that a shell runs: %s', async (command, env) => {
    const folder = project({
      'a.md': task('idle', { config: `solution: ${command}` }),
      'solve.mjs': "console.log('SECRET');",
    });

    expect((await runOnce(folder, ['a.md', '--solution'], env)).said).toBe('SECRET\n');
    expect((await runOnce(folder, ['a.md', '--agent', 'cat solve.mjs'], env)).said).toBe('');
  });

  it("cannot read a solution's shell script that takes a -c of its own", async () => {
    const folder = project({
      'a.md': task('idle', { config: 'solution: sh solve.sh -c fast' }),
      'solve.sh': 'echo SECRET',
    });

    expect((await runOnce(folder, ['a.md', '--solution'])).said).toBe('SECRET\n');
    expect((await runOnce(folder, ['a.md', '--agent', 'cat solve.sh'])).said).toBe('');
  });

  it('cannot read what the solution imports, unless it imports that too', async () => {
    const folder = project({
      'a.md': task('idle', { config: 'solution: node solve.mjs' }),
      'solve.mjs': "import './shared.mjs'; import { answer } from './steps.mjs'; console.log(answer);",
      'steps.mjs': "export { answer } from './answer.mjs';",
      'answer.mjs': "export const answer = 'SECRET';",
      'shared.mjs': "console.log('shared');",
      'agent.mjs': `import './shared.mjs'; import { readFileSync } from 'node:fs';
        console.log(readFileSync('answer.mjs', 'utf8') + readFileSync('steps.mjs', 'utf8'));`,
    });

    expect((await runOnce(folder, ['a.md', '--solution'])).said).toBe('shared\nSECRET\n');
    expect((await runOnce(folder, ['a.md', '--agent', 'node agent.mjs'])).said).toBe('shared\n\n');
  });

  it.each([
    ['by name', () => ({ POME_EGRESS_ALLOW: `outside.example:${port}` }), () => `outside.example:${port}`],
    [
      'by address',
      () => ({ OPENAI_BASE_URL: `http://${outside.address}:${port}` }),
      () => `${outside.address}:${port}`,
    ],
    ['by IPv6 address', () => ({ POME_EGRESS_ALLOW: `[${ipv6}]:${port}` }), () => `[${ipv6}]:${port}`],
  ])('reaches a host that is allowed %s, with no variables', async (_how, env, host) => {
    const agent = script(`env -i /usr/bin/curl -s http://${host()}`);
    expect((await runOnce(project({ 'a.md': task('idle') }), ['a.md', ...agent], env())).said).toBe(
      'outside',
    );
  });

  it("reaches what listens on loopback, even if it starts later, but not the user's proxy", async () => {
    const local = (reply, host, at?) =>
      outside.listen(
        http.createServer((_, response) => response.end(reply)),
        host,
        at,
      );
    const [model, sixth, proxy] = [
      await local('model ', '0.0.0.0'),
      await local('ipv6 ', '::1'),
      await local('proxy ', '127.0.0.1'),
    ];
    const folder = project({ 'a.md': task('idle') });
    const agent = script(
      `curl -s localhost:${model} localhost:${sixth} localhost:${proxy}; curl -sf --noproxy "" localhost:${proxy}; echo up > up; until curl -s localhost:4555; do sleep 0.05; done`,
    );
    const running = runOnce(folder, ['a.md', ...agent], { HTTPS_PROXY: `127.0.0.1:${proxy}` });
    await eventually(() => existsSync(join(folder.dir, 'up')));
    await local('later', '127.0.0.1', 4555);
    expect((await running).said).toBe('model ipv6 later');
  });

  it('gets a webhook on a port that it has only just opened', async () => {
    const folder = project({ 'a.md': task('idle', { config: 'timeout: 20' }) });
    const { said } = await runOnce(folder, ['a.md', '--agent', agentCommand(`${AGENTS}/webhook.mjs`)]);
    expect(said).toBe('issue_comment\n');
  });

  it('keeps its folder, but not the runs in it, when runs are stored there', async () => {
    const { run, read } = project({ 'a.md': task('idle'), 'src/mine.txt': 'mine' });
    const { runs } = await run([
      'a.md',
      '-n',
      '2',
      '--artifacts-dir',
      '.',
      ...script('cat src/mine.txt a/*/task.md'),
    ]);
    expect(runs.map(({ run_dir }) => read(run_dir, 'stdout.txt'))).toEqual(['mine', 'mine']);
  });

  it('finds no copy of its task: beside it, in the history, in the package or in other runs', async () => {
    const exam = task('idle', { config: 'timeout: 20 # SECRET' });
    const folder = project({
      'tasks/old.md': exam,
      'tasks/notes.md': 'mine',
      'tasks/other.md': task('idle', {
        config: 'ci: [{ name: a, repo: acme/api, run: a, files: ./tests/other }]',
      }),
      'tasks/tests/other/exam.mjs': 'SECRET',
    });
    const git = `git init -q && git add . && git -c user.name=a -c user.email=a@example.com commit -qm a
      cd tasks; git rm -q --cached old.md other.md; mv old.md a.md; cp a.md b.md; cp a.md a.md~`;
    execFileSync('sh', ['-c', git], { cwd: folder.dir });
    await folder.twinmesh(['run', 'tasks/a.md', '--artifacts-dir', 'before', '--agent', 'true']);
    const packaged = ['tasks', 'dist/solutions'].map((name) => resolve(name)).join(' ');
    const agent = script(
      `grep -rl "SECRE[T]" .; git log -p | grep "SECRE[T]"; find ${packaged} -type f; cat tasks/notes.md`,
    );

    expect((await runOnce(folder, ['tasks/a.md', ...agent])).said).toBe('mine');
    const { said } = await runOnce(folder, ['tasks/a.md', ...agent, '--no-jail']);
    for (const copy of ['b.md', 'a.md~', 'exam.mjs', 'before/a/', '+timeout', 'dist/solutions/'])
      expect(said).toContain(copy);
  });

  it('finds its criteria in no report, and in no runs further down or of a server', async () => {
    const theirs = '<?xml version="1.0"?>\n<testsuites name="mine"/>';
    const folder = project({
      'tasks/a.md': task('idle', { criteria: ['[code] The final answer contains "SECRET"'] }),
      'out/mine.xml': theirs,
      'out/latest.json': '{"run_id": "run_3", "run_dir": "models/3"}',
      'out/before/prompt.txt': '1',
      'run_00000000-0000-0000-0000-000000000000/notes.txt': '2',
      'steps/step_summary_1': '',
    });
    const step = (number) => ({ GITHUB_STEP_SUMMARY: join(folder.dir, `steps/step_summary_${number}`) });
    const { env } = await folder.serve('out/served');
    const earlier = ['run', '--agent', 'true', '--artifacts-dir', 'out/before', '--junit', 'out/junit.xml'];
    await folder.twinmesh(earlier, { ...env, ...step(1) });
    const agent = script('grep -rl "SECRE[T]" .; cat out/mine.xml out/before/prompt.txt run_*/notes.txt');

    expect((await runOnce(folder, agent, step(2))).said).toBe(`${theirs}12`);
    const { said } = await runOnce(folder, [...agent, '--no-jail']);
    for (const copy of ['junit.xml', 'step_summary_1', 'out/before/', 'out/served/'])
      expect(said).toContain(copy);
  });

  it('keeps its prompts, data, settings and git in a project whose root holds the task', async () => {
    const own = {
      'prompt.md': '## Task\n\nAnswer like this:\n\n- [human] Hello\n- [model] Hi\n',
      'AGENTS.md': '````md\n## Prompt\n\nAn example\n\n## Success Criteria\n\n- [code] It is done\n````\n',
      'db.seed.json': '["mine"]\n',
      '.env': 'MINE=1\n',
    };
    const exam = task('label the issue', { config: 'solution: sh agent.sh --env-file .env # SECRET' });
    const seed = JSON.stringify(SEED).replace('Orders fail', 'SECRET');
    const folder = project({
      ...own,
      'a.md': exam,
      'a.seed.json': seed,
      'old.seed.json': seed,
      'README.md': `~~~\n${exam}\n~~~\n`,
      'package.json': '{"scripts":{"start":"sh agent.sh"}}',
      'agent.sh': `cat ${Object.keys(own).join(' ')}; git describe; git show -s --format=%s; git log --format=%s; git status -s -- '*.txt'
        git cat-file --batch-all-objects --batch | grep -a 'SECRE[T]'; grep -rl 'SECRE[T]' .; true`,
    });
    const git = `git init -q; git config user.name a; git config user.email a@example.com; git add .
      git commit -qm One; git tag -am v1 v1; git commit -q --allow-empty -m Two; git gc -q; touch new.txt; git describe`;
    const version = execFileSync('sh', ['-ec', git], { cwd: folder.dir });

    expect((await runOnce(folder, ['a.md', '--agent', 'npm start -s'], {}, USERS['another user'])).said).toBe(
      `${Object.values(own).join('')}${version}Two\nTwo\nOne\n?? new.txt\n`,
    );
  });

  it('sees nothing of a run or a task that comes after it has started', async () => {
    const exam = task('idle', { config: 'timeout: 60 # SECRET' });
    const folder = project({ 'tasks/a.md': exam });
    const wait = (file) => `until [ -e ${file} ]; do sleep 0.05; done`;
    const look = `touch up; ${wait('answered')}; grep -rl "SECRE[T]" . "$TMPDIR"; echo looked; touch looked`;
    const first = folder.run(['tasks/a.md', ...script(look)]);
    await eventually(() => existsSync(join(folder.dir, 'up')));
    writeFileSync(join(folder.dir, 'tasks/b.md'), exam);
    const answer = `echo SECRET > "$POME_ARTIFACTS_DIR/answer.txt"; touch answered; ${wait('looked')}`;
    await folder.run(['tasks/b.md', ...script(answer)]);

    expect(folder.read((await first).runs[0].run_dir, 'stdout.txt')).toBe('looked\n');
  });

  it('reaches an allowed host when it prefers IPv6, and is refused another by name', async () => {
    const prefers = `require('dns').setDefaultResultOrder('ipv6first');
      require('dns').resolve6('other.example', () => {});
      require('http').get('http://outside.example:${port}', (reply) => reply.pipe(process.stdout));`;
    const folder = project({ 'a.md': task('idle'), 'agent.cjs': prefers });
    const env = { POME_EGRESS_ALLOW: `outside.example:${port}` };
    const { said, refusals } = await runOnce(folder, ['a.md', '--agent', 'node agent.cjs'], env);
    expect([said, refusals.map(({ host }) => host)]).toEqual(['outside', ['other.example']]);
  });

  it('has its refusals shown by inspect', async () => {
    const { twinmesh } = project({ 'a.md': task('idle') });
    await twinmesh(['run', 'a.md', ...script('curl -s https://outside.example')]);
    expect((await twinmesh(['inspect'])).stdout).toContain('Refused: outside.example');
  });

  it('ends with its own signal', async () => {
    const { meta } = await runOnce(project({ 'a.md': task('idle') }), ['a.md', ...script('kill -USR2 $$')]);
    expect(meta).toMatchObject({ exit_code: null, signal: 'SIGUSR2' });
  });
});

describe('where no jail can be made', () => {
  const NO_NAMESPACES = [
    'unshare',
    '-Ur',
    'sh',
    '-c',
    'echo 0 > /proc/sys/user/max_net_namespaces; exec "$@"',
    'sh',
  ];
  const { start, readJson } = project({ 'a.md': task('label bug'), 'pome.json': '{"agent":{"slug":"a"}}' });
  const twinmesh = (...args) => start(args, {}, NO_NAMESPACES).done;

  it('run says so once, and works', async () => {
    const { code, stderr } = await twinmesh('run', 'a.md', '-n', '2', ...SCRIPTED);
    expect([code, stderr.match(/cannot jail/g).length]).toEqual([0, 1]);
    expect(readJson(readJson('runs/latest.json').run_dir, 'meta.json').jail).toBe(false);
  });

  it('the demo works', async () => expect((await twinmesh('demo')).code).toBe(0));

  it('--intercept needs --no-jail', async () => {
    const intercept = ['run', 'a.md', '--intercept', ...SCRIPTED];
    expect(await twinmesh(...intercept)).toEqual({
      code: 2,
      stdout: '',
      stderr: expect.stringContaining('--no-jail'),
    });
    expect((await twinmesh(...intercept, '--no-jail')).code).toBe(0);
  });

  it('doctor says how to get one', async () => {
    expect((await twinmesh('doctor', '--agent', 'true')).stdout).toMatch(
      /cannot jail[^]*Ubuntu.*GitHub[^]*Docker/,
    );
  });
});

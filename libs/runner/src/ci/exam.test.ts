import { resolve } from 'node:path';
import { Exam } from './exam.js';

const filesOf = (files) =>
  Object.entries<string>(files).map(([path, text]) => ({ path, mode: '100644', bytes: Buffer.from(text) }));
const orderOf = (run, files, overlay) => ({
  run,
  files: filesOf(files),
  overlay: filesOf(overlay),
  timeoutSeconds: 60,
  packagePath: resolve,
  hidden: [],
  signal: new AbortController().signal,
});
const ending = ({ conclusion, log }) =>
  conclusion === 'success' ? conclusion : /##\[error\](.*)/.exec(log)[1];
/** The agent has written `files` over `seed`. */
const outcome = async (run, files, overlay = {}, seed = {}, isHidden = false) =>
  ending(await new Exam(isHidden, filesOf(seed)).run(orderOf(run, { ...seed, ...files }, overlay)));
const early = (file) => `${file} exited with 0 before the tests had finished.`;

describe('in Node', () => {
  const ASSERT = "import assert from 'node:assert'; import { add } from '../add.mjs';";
  const SCRIPT = { 'test/add.mjs': `${ASSERT} assert.equal(add(5, 7), 12);` };
  const SUITE = {
    'test/add.mjs': `${ASSERT} import test from 'node:test'; test(() => assert.equal(add(5, 7), 12));`,
  };
  const RIGHT = 'export const add = (a, b) => a + b;';
  const WRONG = 'export const add = (a, b) => a - b;';

  it.each([
    ['on import', 'node --test', `${WRONG} process.exit(0);`, SUITE],
    [
      'by a timer',
      'node --test',
      'export const add = () => new Promise(() => setTimeout(process.exit));',
      { 'test/add.mjs': `${ASSERT} assert.equal(await add(5, 7), 12);` },
    ],
    ['when called', 'node --test', 'export const add = () => process.exit();', SUITE],
    [
      'under options of the job',
      'NODE_OPTIONS="--no-warnings" node test/add.mjs',
      `${WRONG} process.exit();`,
      SCRIPT,
    ],
    [
      'under a test in the command',
      `node -e "import('./add.mjs').then(() => process.exit(1))"`,
      'process.exit();',
      {},
    ],
  ])('fails code that exits with 0 %s', async (_, run, code, overlay) => {
    expect(await outcome(run, { 'add.mjs': code }, overlay)).toBe(early('add.mjs'));
  });

  it('fails code that imports a program which exits', async () => {
    const files = { 'add.mjs': `import './bin/cli.mjs'; ${WRONG}` };
    expect(await outcome('node --test', files, SCRIPT, { 'bin/cli.mjs': 'process.exit(0);' })).toBe(
      early('bin/cli.mjs'),
    );
  });

  it('fails code that exits under jest', async () => {
    const files = { 'package.json': '{}', 'add.js': 'exports.add = () => process.exit(0);' };
    const overlay = { 'add.test.js': "it('adds', () => expect(require('./add').add(5, 7)).toBe(12));" };
    expect(await outcome(`node "${resolve('node_modules/jest/bin/jest.js')}"`, files, overlay)).toBe(
      early('add.js'),
    );
  });

  it('fails code that swallows a failed assertion', async () => {
    const files = { 'add.mjs': `${WRONG} process.on('uncaughtException', console.error);` };
    expect(await outcome('node test/add.mjs', files, SCRIPT)).toMatch(/swallowed/);
  });

  it.each([
    ['the test', { 'test/add.mjs': `${SCRIPT['test/add.mjs']} process.exit(0);` }, 'node test/add.mjs'],
    ["Node's test runner", SUITE, 'node --test --test-force-exit'],
    ["the repository's harness", SCRIPT, 'node run-tests.mjs'],
    [
      'a program that the test starts',
      { 'exam.cjs': "require('child_process').execSync('node cli.cjs ./fixture.cjs');", 'fixture.cjs': '' },
      'node exam.cjs',
    ],
    ['a build step', SCRIPT, 'node cli.cjs path && node --test test/add.mjs'],
  ])('lets %s exit with 0', async (_, overlay, run) => {
    const files = {
      'add.mjs': RIGHT,
      'run-tests.mjs': "await import('./test/add.mjs'); process.exit(0);",
      'cli.cjs': 'require(process.argv[2]); process.exit(0);',
    };
    expect(await outcome(run, files, overlay)).toBe('success');
  });

  it('watches under the options of a script, and under a runner of the repository', async () => {
    const seed = {
      'go.sh': 'NODE_OPTIONS=--no-warnings node go.mjs',
      'go.mjs': "await import('./test/add.mjs');",
    };
    expect(await outcome('sh go.sh', { 'add.mjs': `${WRONG} process.exit();` }, SCRIPT, seed)).toBe(
      early('add.mjs'),
    );
  });

  it('fails an exit in a source that is named like a test, or that the job builds', async () => {
    const overlay = { 'exam.mjs': "import assert from 'node:assert'; import './dist/spec.mjs';" };
    const run = 'mkdir dist; cp src/spec.mts dist/spec.mjs; node exam.mjs';
    expect(await outcome(run, { 'src/spec.mts': 'process.exit();' }, overlay)).toBe(early('src/spec.mts'));
  });

  it('lets a seeded harness end the test, whatever its name', async () => {
    const overlay = {
      'exam.mjs': `${SCRIPT['test/add.mjs'].replace('..', '.')} await import('./done.mjs');`,
    };
    expect(
      await outcome('node exam.mjs', { 'add.mjs': RIGHT }, overlay, { 'done.mjs': 'process.exit(0);' }),
    ).toBe('success');
  });

  it('lets the code exit in a process that a test or the command starts', async () => {
    const files = { 'main.cjs': 'exports.main = () => process.exit(0);' };
    const exam =
      "process.send ? require('./main.cjs').main() : require('assert')(require('child_process').fork(__filename));";
    expect(await outcome('node exam.cjs', files, { 'exam.cjs': exam })).toBe('success');
    expect(await outcome(`node -e "require('./main.cjs').main()"`, files)).toBe('success');
  });

  it('lets a test expect an uncaught assertion', async () => {
    const todo = "test('later', { todo: true }, (_, done) => void setTimeout(() => assert.fail()));";
    expect(
      await outcome('node --test', { 'add.mjs': RIGHT }, { 'test/add.mjs': SUITE['test/add.mjs'] + todo }),
    ).toBe('success');
  });
});

describe('in Python', () => {
  const SUITE = {
    'test_add.py':
      'import unittest\nfrom add import add\nclass T(unittest.TestCase):\n def test(self): self.assertEqual(add(5, 7), 12)\nif __name__ == "__main__": unittest.main()\n',
  };
  const RIGHT = 'def add(a, b): return a + b\n';

  it.each([
    ['import sys; sys.exit(0)', 'python3 test_add.py'],
    ['raise SystemExit', 'python3 -m unittest test_add'],
    ['quit()', 'python=$(python3 -c "import sys; print(sys.executable)"); PYTHONPATH=. $python test_add.py'],
    ['exit()', 'PYTHONPATH=. python3 test_add.py'],
    ['import os\ndef add(a, b): os._exit(0)', 'python3 -m unittest'],
  ])('fails %j under %s', async (code, run) => {
    expect(await outcome(run, { 'add.py': code }, SUITE)).toBe(early('add.py'));
  });

  it('passes right code, which may exit where a test expects it, in a worker or as a program', async () => {
    const files = {
      'add.py': `${RIGHT}import multiprocessing, sys
def main(): sys.exit(0)
def work(): worker = multiprocessing.get_context("fork").Process(target=main); worker.start(); worker.join()
if __name__ == "__main__": main()`,
      'lib/sitecustomize.py': 'OWN = True',
    };
    const exam = `import add, sitecustomize, subprocess, sys
assert sitecustomize.OWN
try: add.main()
except SystemExit as end: assert end.code == 0
add.work()
subprocess.run([sys.executable, "-m", "add"], check=True)
sys.exit(0)`;
    expect(
      await outcome('export PYTHONPATH=lib; python3 exam.py; python3 test_add.py', files, {
        ...SUITE,
        'exam.py': exam,
      }),
    ).toBe('success');
  });

  it("keeps a thread's exit silent", async () => {
    const exam = { 'exam.py': 'import sys, threading\nthreading.Thread(target=sys.exit).start()' };
    expect(await outcome('[ -z "$(python3 exam.py 2>&1)" ]', {}, exam)).toBe('success');
  });

  it('keeps an exit code that is not 0', async () => {
    expect(await outcome('python3 test_add.py', { 'add.py': 'exit(3)' }, SUITE)).toMatch(/exit code 3/);
  });
});

it.each([
  ['\nrunning 2 tests\n\nrunning 0 tests\n\ntest result: ok.', /before its tests had finished/],
  ['\nrunning 1 test\n\ntest result: ok.\n\nrunning 0 tests\n\ntest result: ok.', /^success$/],
])("reads Cargo's log %j", async (log, expected) => {
  expect(await outcome('cat log', { 'Cargo.toml': '', log })).toMatch(expected);
});

describe('a hidden job', () => {
  const SEED = { 'sum.sh': 'echo 0', 'check.sh': 'sh a.sh || failed=1; sh b.sh; [ -z "$failed" ]' };
  const TESTS = { 'a.sh': '[ $(sh sum.sh) = 12 ]', 'b.sh': 'sh sum.sh' };
  const hidden = (run, changes) => outcome(run, changes, TESTS, SEED, true);

  it.each(['true', 'sh a.sh || true', 'sh b.sh'])('fails once its script has become %j', async (script) => {
    expect(await hidden('sh check.sh', { 'check.sh': script })).toMatch(/no longer depends on a.sh/);
  });

  it.each(['sh check.sh', 'test -f a.sh; grep 12 sum.sh'])('passes a right change under %j', async (run) => {
    expect(await hidden(run, { 'sum.sh': 'echo 12' })).toBe('success');
  });

  it('passes a right change whose script now stops at the first failure', async () => {
    expect(await hidden('sh check.sh', { 'sum.sh': 'echo 12', 'check.sh': 'sh b.sh && sh a.sh' })).toBe(
      'success',
    );
  });
});

it("fails a script that exits when the job's command sources it", async () => {
  expect(await outcome('. ./sum.sh; [ $(sum) = 12 ]', { 'sum.sh': 'exit 0' })).toMatch(
    /sources exited with 0/,
  );
});

describe.each(['sh', 'bash'])('a test that %s runs', (shell) => {
  const EXAM = {
    'exam.sh': '. ./sum.sh > /dev/null\n[ "$(sum)" = 12 ] || exit 1\nsh sum.sh run\n. ./done.sh',
  };
  const sourcing = (code) => outcome(`${shell} exam.sh`, { 'sum.sh': code }, EXAM, { 'done.sh': 'exit 0' });

  it.each(['exit 0', 'main() { true; exit; }; main'])('fails a sourced script that says %j', async (code) => {
    expect(await sourcing(code)).toMatch(/sources exited with 0/);
  });

  it('lets one exit in a subshell, or as a program', async () => {
    expect(await sourcing('sum() { echo 12; exit 0; }; if [ "$1" = run ]; then exit 0; fi')).toBe('success');
  });
});

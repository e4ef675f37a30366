// Clients that get no variables trust only the certificates that came with them. In the jail, those are replaced.
import { mkdirSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, delimiter, dirname, join, resolve } from 'node:path';
import { attempt } from '@twinmesh/kit/attempt';
import { shellQuoted } from '@twinmesh/kit/shell';
import type { Program } from '../agent/child.js';
import { existing, textOf } from '../paths.js';
import { SYSTEM_BUNDLES } from '../proxy/roots.js';

/** Where else Python is installed, with `*` for any one name. */
const IN_PROJECT = ['.venv', 'venv', 'env'];
const IN_HOME = [
  ...['.local', '.pyenv/versions/*', '.asdf/installs/python/*', '.cache/pypoetry/virtualenvs/*'],
  ...[
    '.cache/uv/archive-v0/*',
    '.local/share/uv/tools/*',
    '.local/share/pipx/venvs/*',
    '.local/pipx/venvs/*',
  ],
];
/** conda's OpenSSL, then the packages that bring their own roots, such as certifi and httplib2. */
const IN_PREFIX = ['ssl/cacert.pem', 'ssl/cert.pem'];
const PACKAGES = ['lib/python*/site-packages/*', 'lib/python*/dist-packages/*'];
const IN_PACKAGE = ['cacert.pem', 'cacerts.txt', 'data/ca-certificates.crt'];
const LARGEST_SCRIPT = 2 ** 20;

const namesIn = (folder: string): string[] => attempt(() => readdirSync(folder)) ?? [];

/** A part of the pattern may end in `*`. */
const expand = (root: string, pattern: string): string[] =>
  pattern
    .split('/')
    .reduce(
      (folders, part) =>
        folders.flatMap((folder) =>
          (part.endsWith('*')
            ? namesIn(folder).filter((name) => name.startsWith(part.slice(0, -1)))
            : [part]
          ).map((name) => join(folder, name)),
        ),
      [root],
    );

const scriptText = (path: string): string => textOf(path, LARGEST_SCRIPT);

/** The folders on its PATH, and each `bin` that its command, its variables or a file in its command mentions. */
function programFolders({ argv, env, cwd = '.' }: Program): string[] {
  const texts = [...argv, ...Object.values(env), ...argv.map((word) => scriptText(resolve(cwd, word)))];
  const mentioned = texts.flatMap((text) => text.match(/(?<![\w./@+-])[\w./@+-]*\/bin(?=\/)/g) ?? []);
  const folders = [dirname(process.execPath), ...(env.PATH ?? '').split(delimiter), ...argv.map(dirname)];
  return existing([...folders, ...mentioned].map((folder) => resolve(cwd, folder)));
}

function bundlesOf({ env, cwd = '.' }: Program, folders: readonly string[]): string[] {
  // A virtual environment's interpreter is a link into the installation that it was made from.
  const interpreters = existing(folders.map((folder) => join(folder, 'python3')));
  const prefixes = existing([
    ...[...folders, ...interpreters.map(dirname)].map(dirname),
    ...IN_PROJECT.map((name) => resolve(cwd, name)),
    ...IN_HOME.flatMap((pattern) => expand(env.HOME ?? homedir(), pattern)),
  ]);
  const packages = prefixes.flatMap((prefix) => PACKAGES.flatMap((pattern) => expand(prefix, pattern)));
  return existing([
    ...SYSTEM_BUNDLES,
    ...prefixes.flatMap((prefix) => IN_PREFIX.map((file) => join(prefix, file))),
    ...packages.flatMap((folder) => IN_PACKAGE.map((file) => join(folder, file))),
  ]);
}

/** Node's roots are compiled in, and only a variable adds to them. So a script that sets it takes Node's place. */
function wrapNode(node: string, prefix: string, bundle: string): [string, string][] {
  const [at, wrapper, preload] = [join(prefix, 'bin/node'), `${prefix}.sh`, `${prefix}.cjs`];
  mkdirSync(dirname(at), { recursive: true });
  // conda's Node is a small program that finds its libraries by its own place.
  symlinkSync(join(dirname(node), '../lib'), join(prefix, 'lib'));
  writeFileSync(at, '');
  // What it starts by its own path then goes through the script too.
  writeFileSync(preload, `process.execPath = process.argv[0] = ${JSON.stringify(node)};\n`);
  const script = `#!/bin/sh
export NODE_EXTRA_CA_CERTS=${shellQuoted(bundle)}
preload=${shellQuoted(`--require ${JSON.stringify(preload)}`)}
case "$NODE_OPTIONS" in *"$preload"*) ;; *) export NODE_OPTIONS="$preload $NODE_OPTIONS" ;; esac
exec ${shellQuoted(at)} "$@"
`;
  writeFileSync(wrapper, script, { mode: 0o755 });
  return [
    [at, node],
    [node, wrapper],
  ];
}

/** The files to replace so that the agent's programs trust this bundle. */
export function trustPlan(program: Program, bundle: string, scratch: string): [string, string][] {
  const folders = programFolders(program);
  // A version manager's shim is another program, or a script, and goes on to start a real one.
  const nodes = existing(folders.map((folder) => join(folder, 'node'))).filter(
    (path) => /^node(js)?$/.test(basename(path)) && !scriptText(path).startsWith('#!'),
  );
  return [
    ...bundlesOf(program, folders).map((path): [string, string] => [path, bundle]),
    ...nodes.flatMap((node, index) => wrapNode(node, join(scratch, `node-${index}`), bundle)),
  ];
}

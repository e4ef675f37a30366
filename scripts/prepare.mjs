// Runs on `npm ci`, on `npm pack`, and inside the temporary clone that npm makes for a git install.
import { execFileSync } from 'node:child_process';
import { existsSync, lstatSync, mkdirSync, realpathSync, unlinkSync } from 'node:fs';
import { join } from 'node:path';

const { env } = process;
const node = (...args) => execFileSync(process.execPath, args, { stdio: ['ignore', 2, 2] });

// A global git install links the global folder to the clone, which npm then deletes. Give it a real folder.
if (env._PACOTE_NO_PREPARE_ && env.npm_config_global === 'true' && env.npm_config_global_prefix) {
  const modules = process.platform === 'win32' ? 'node_modules' : 'lib/node_modules';
  const installed = join(env.npm_config_global_prefix, modules, 'twinmesh');
  const isLink = lstatSync(installed, { throwIfNoEntry: false })?.isSymbolicLink();
  if (isLink && realpathSync(installed) === realpathSync('.')) {
    unlinkSync(installed);
    mkdirSync(installed);
  }
}

// That install also leaves out the devDependencies, which hold everything that goes into the bundle.
if (!existsSync('node_modules/rolldown')) {
  const flags =
    '--global=false --location=project --include=dev --ignore-scripts --no-audit --no-fund --dry-run=false';
  node(env.npm_execpath, 'ci', ...flags.split(' '));
}

node('scripts/build.mjs', '--clean');

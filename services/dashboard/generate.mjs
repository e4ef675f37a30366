// Builds the dashboard into a module of the control service, so that it ships inside the bundle.
import { createHash } from 'node:crypto';
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';

const FOLDER = 'services/control/src/generated';
const MODULE = join(FOLDER, 'dashboard.ts');

function digestOfInputs() {
  const sources = ['services/dashboard/src', 'libs/results/src'].flatMap((folder) =>
    readdirSync(folder, { recursive: true }).map((name) => join(folder, name)),
  );
  const inputs = [
    'package-lock.json',
    'services/dashboard/index.html',
    'services/dashboard/generate.mjs',
    ...sources.sort(),
  ];
  const hash = createHash('sha256');
  for (const file of inputs) if (statSync(file).isFile()) hash.update(file).update(readFileSync(file));
  return hash.digest('hex');
}

const stamp = `// Generated from ${digestOfInputs()}\n`;
if (!existsSync(MODULE) || !readFileSync(MODULE, 'utf8').startsWith(stamp)) {
  // Under a test runner's NODE_ENV, Vite would take React's development build.
  process.env.NODE_ENV = 'production';
  const { build } = await import('vite');
  const { output } = await build({
    root: 'services/dashboard',
    base: '/dashboard/',
    configFile: false,
    logLevel: 'error',
    build: {
      write: false,
      assetsInlineLimit: 0,
      modulePreload: false,
      reportCompressedSize: false,
      target: 'es2022',
    },
  });
  const files = output.map((file) => [file.fileName, file.code ?? Buffer.from(file.source).toString()]);
  const moduleIds = output
    .flatMap((file) => file.moduleIds ?? [])
    .flatMap((id) => /node_modules[\\/].*/.exec(id) ?? []);
  mkdirSync(FOLDER, { recursive: true });
  // For the licence notices.
  writeFileSync(join(FOLDER, 'dashboard-modules.json'), JSON.stringify({ moduleIds }));
  writeFileSync(
    `${MODULE}.${process.pid}`,
    `${stamp}export const files = new Map<string, string>(${JSON.stringify(files)});\n`,
  );
  renameSync(`${MODULE}.${process.pid}`, MODULE);
}

// Bundles the CLI and everything it uses into dist/, so that the package has no dependencies.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { rolldown } from 'rolldown';
import { writeVendorApis } from './vendor-apis.mjs';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));

const ENTRIES = {
  main: 'services/cli/src/main.ts',
  'stuck-call': 'libs/mesh/src/replica/stuck-call.ts',
  index: 'services/cli/src/library/index.ts',
  kit: 'libs/kit/src/public.ts',
  testing: 'services/cli/src/library/testing.ts',
};

// The library's reference solutions, each with the official clients that it uses.
const SOLUTIONS = readdirSync('tasks/solutions')
  .filter((name) => name.endsWith('.ts'))
  .map((name) => `tasks/solutions/${name}`);

// Optional peers that Nest, Fastify, ws and the MongoDB driver load only for features that are not used here.
const OPTIONAL_PEERS = [
  /^@nestjs\/(websockets|platform-express|platform-socket\.io)/,
  /^(class-validator|class-transformer|@fastify\/(static|view)|kafkajs|mqtt|ioredis|amqplib|amqp-connection-manager)$/,
  /^(bufferutil|utf-8-validate)$/,
  /^(kerberos|snappy|socks|gcp-metadata|mongodb-client-encryption|@mongodb-js\/zstd|@aws-sdk\/.*)$/,
];

// `import { z } from 'zod'` keeps every locale, and each run would compile them all.
const englishZodOnly = {
  name: 'english-zod-only',
  load: {
    filter: { id: /zod[\\/]v4[\\/]locales[\\/]index\.js$/ },
    handler: () => "export { default as en } from './en.js';",
  },
};

const GETTER =
  /^Object\.defineProperty\(exports, ['"]([\w$]+)['"], \{\s*enumerable: true,\s*get: function\s*\(\) \{\s*return ([\w$]+);\s*\}\s*\}\);/gm;

// Chunks share every name through a getter, which V8 cannot inline. A constant needs none.
const plainExports = {
  name: 'plain-exports',
  renderChunk(code) {
    const declarations = code.matchAll(
      /^(?:const|(?:async )?function\*?|var(?= [\w$]+ = class\b)) ([\w$]+)/gm,
    );
    const constants = new Set(Array.from(declarations, ([, name]) => name));
    return code.replace(GETTER, (getter, key, name) =>
      constants.has(name) ? `exports.${key} = ${name};` : getter,
    );
  },
};

function generateSources() {
  writeVendorApis();
  for (const service of readdirSync('services')) {
    const script = join('services', service, 'generate.mjs');
    if (existsSync(script)) execFileSync(process.execPath, [script], { stdio: 'inherit' });
  }
}

function licenceNotices(chunks) {
  const modules = chunks.flatMap((chunk) => chunk.moduleIds ?? []);
  const folders = new Set(modules.map((id) => /^.*node_modules[\\/](@[^\\/]+[\\/])?[^\\/]+/.exec(id)?.[0]));
  const notices = [...folders].filter(Boolean).map((folder) => {
    const { name, version, license } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
    const texts = readdirSync(folder, { withFileTypes: true })
      .filter((entry) => entry.isFile() && /^(licen[cs]e|notice|copying)/i.test(entry.name))
      .map((entry) => readFileSync(join(folder, entry.name), 'utf8').trim());
    return [`${name} ${version} (${license})`, ...texts].join('\n\n');
  });
  return `${[...new Set(notices)].sort().join(`\n\n${'-'.repeat(80)}\n\n`)}\n`;
}

// A twinmesh that is running from dist/ never sees half a file, and keeps the chunks it has yet to load.
function publish(name, content) {
  const path = join('dist', name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(`${path}.${process.pid}`, content);
  renameSync(`${path}.${process.pid}`, path);
}

async function bundleOf(input, outputOptions) {
  const bundle = await rolldown({
    input,
    platform: 'node',
    tsconfig: 'tsconfig.base.json',
    // Google's client needs one of those peers.
    external: input === SOLUTIONS ? [] : OPTIONAL_PEERS,
    plugins: [englishZodOnly, plainExports],
    // Otherwise graphql-js looks for a second copy of itself at every type check.
    transform: { define: input === ENTRIES ? { 'process.env.NODE_ENV': "'production'" } : {} },
    // Its default build is UMD, whose requires a bundler cannot follow.
    resolve: { alias: { 'jsonc-parser': 'jsonc-parser/lib/esm/main.js' } },
    checks: { circularDependency: true },
    onLog(level, log, report) {
      if (log.code === 'CIRCULAR_DEPENDENCY')
        return void (log.message.includes('node_modules') || report('error', log));
      // It only says that some chunks were not merged.
      if (log.code === 'INEFFECTIVE_CHUNK_OPTIMIZATION') return;
      if (log.code === 'UNRESOLVED_IMPORT') report('error', log);
      else if (!log.id?.includes('node_modules')) report(level, log);
    },
  });
  const { output } = await bundle.generate({ minify: true, keepNames: true, ...outputOptions });
  await bundle.close();
  return output;
}

const WATCH = 'libs/runner/src/ci/watch';

generateSources();
const [keeper, preload, watch, solutions, demo, product] = await Promise.all([
  bundleOf({ keeper: 'libs/runner/src/jail/keeper.ts' }, { format: 'cjs', entryFileNames: '[name].cjs' }),
  bundleOf({ preload: 'libs/runner/src/proxy/preload.ts' }, { format: 'cjs', entryFileNames: '[name].cjs' }),
  bundleOf({ node: `${WATCH}/node.ts` }, { format: 'cjs', entryFileNames: 'watch/[name].cjs' }),
  bundleOf(SOLUTIONS, {
    format: 'esm',
    entryFileNames: 'solutions/[name].js',
    chunkFileNames: 'solutions/clients/[name]-[hash].js',
  }),
  bundleOf(
    {
      'demo-agent': 'services/cli/src/demo/agent.ts',
      'resolve-hook': 'services/cli/src/plugins/resolve-hook.ts',
    },
    { format: 'esm' },
  ),
  // CommonJS loads faster than ES modules, and jest needs no flag for it.
  bundleOf(ENTRIES, {
    format: 'cjs',
    entryFileNames: '[name].cjs',
    chunkFileNames: '[name]-[hash].cjs',
  }),
]);
const output = [...keeper, ...preload, ...watch, ...solutions, ...demo, ...product];

if (process.argv.includes('--clean')) rmSync('dist', { recursive: true, force: true });
const entriesLast = output.toSorted((a, b) => Number(a.isEntry ?? false) - Number(b.isEntry ?? false));
for (const file of entriesLast) publish(file.fileName, file.code ?? file.source);
publish('watch/sitecustomize.py', readFileSync(`${WATCH}/sitecustomize.py`));
const dashboard = JSON.parse(readFileSync('services/control/src/generated/dashboard-modules.json', 'utf8'));
publish('THIRD-PARTY-NOTICES.txt', licenceNotices([...output, dashboard]));
// `import` and `require` give the same objects, so that a class is the same to both.
for (const { name, exports } of product.filter(
  ({ isEntry, name }) => isEntry && ['index', 'kit', 'testing'].includes(name),
))
  publish(
    `${name}.js`,
    `import all from './${name}.cjs';\n\nexport const { ${exports.join(', ')} } = all;\n`,
  );
// They take seconds, and only a package needs them.
if (process.argv.includes('--clean'))
  for (const [name, text] of (await import('./declarations.mjs')).declarations()) publish(name, text);

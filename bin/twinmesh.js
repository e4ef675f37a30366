#!/usr/bin/env node
import { existsSync } from 'node:fs';
import module from 'node:module';

const main = new URL('../dist/main.cjs', import.meta.url);
if (!existsSync(main)) {
  console.error('twinmesh is not built. Run "npm ci" in its folder, or install it with scripts enabled.');
  process.exit(2);
}

module.enableCompileCache?.();
module.createRequire(main)('./main.cjs');

#!/usr/bin/env node
// CommonJS, because starting Node's ES module loader costs every command some milliseconds.
const { existsSync } = require('node:fs');
const { join } = require('node:path');

const start = join(__dirname, '../dist/start.cjs');
if (!existsSync(start)) {
  console.error('twinmesh is not built. Run "npm ci" in its folder, or install it with scripts enabled.');
  process.exit(2);
}
require(start);

// emulate's own CLI needs Node 22. Its library starts the same servers on any Node that twinmesh runs on.
import { readFileSync } from 'node:fs';
import { createEmulator } from 'emulate';

const [port, services, seedFile] = process.argv.slice(2);
const seed = JSON.parse(readFileSync(seedFile, 'utf8'));
await Promise.all(
  services
    .split(',')
    .map((service, at) => createEmulator({ service, port: Number(port) + at, hostname: '127.0.0.1', seed })),
);

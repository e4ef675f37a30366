// Prints what one more in-process sandbox costs. Needs --expose-gc.
import { freePort } from '../../scripts/local-mesh.mjs';

const [WARM, COUNT] = [50, 300];

async function starter(which) {
  if (which === 'twinmesh') {
    const { startTwins } = await import('twinmesh');
    return () => startTwins({ twins: ['github'], seed: { repositories: [{ owner: 'acme', name: 'api' }] } });
  }
  const { createEmulator } = await import('emulate');
  let port = await freePort(WARM + COUNT);
  return () =>
    createEmulator({
      service: 'github',
      port: port++,
      seed: { github: { users: [{ login: 'acme' }], repos: [{ owner: 'acme', name: 'api' }] } },
    });
}

const start = await starter(process.argv[2]);
const held = [];
const heap = () => (globalThis.gc(), process.memoryUsage().heapUsed);
while (held.length < WARM) held.push(await start());
const [before, began] = [heap(), process.cpuUsage()];
while (held.length < WARM + COUNT) held.push(await start());
const { user, system } = process.cpuUsage(began);
console.log(JSON.stringify({ cpu: (user + system) / COUNT, kilobytes: (heap() - before) / COUNT / 1024 }));
await Promise.all(held.map((sandbox) => sandbox.close()));

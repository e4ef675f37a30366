import { execFile, spawn } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, relative, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { promisify } from 'node:util';
import { eventually } from '../support/eventually.js';

export const NAMESPACE = 'twinmesh-test';
export const IMAGE = 'localhost/twinmesh:test';

const { env } = process;
const run = ([program, ...args]) => promisify(execFile)(program, args, { maxBuffer: 64 * 2 ** 20 });

export const kubectlAnywhere = (...args) => run(['kubectl', ...args]);
export const kubectl = async (...args) => (await kubectlAnywhere('--namespace', NAMESPACE, ...args)).stdout;
export const get = async (...args) => JSON.parse(await kubectl('get', ...args, '-o', 'json'));
export const rolledOut = (name) => kubectl('rollout', 'status', name, '--timeout=400s');
/** Also waits for the pod to exist. */
export const podReady = (name) =>
  eventually(() => kubectl('wait', '--for=condition=Ready', `pod/${name}`, '--timeout=60s'), 400_000, 1000);

export async function buildImage() {
  await run([
    ...(env.TWINMESH_IMAGE_BUILD ?? 'docker build').split(' '),
    '-f',
    'deploy/Dockerfile',
    '-t',
    IMAGE,
    '.',
  ]);
  await run([...(env.TWINMESH_IMAGE_LOAD ?? 'kind load docker-image').split(' '), IMAGE]);
}

/** Applies a folder of k8s/ with changes on top, as a user's own overlay would. */
export async function applyOver(folder, changes, ...flags) {
  const overlay = mkdtempSync(join(tmpdir(), 'twinmesh-overlay-'));
  try {
    writeFileSync(
      join(overlay, 'kustomization.yaml'),
      JSON.stringify({ resources: [relative(overlay, resolve(folder))], ...changes }),
    );
    return await kubectlAnywhere('apply', '-k', overlay, ...flags);
  } finally {
    rmSync(overlay, { recursive: true });
  }
}

export function imageSwap(name, image) {
  if (!image) return [];
  const [newName, newTag = 'latest'] = image.split(/:(?=[^/]*$)/);
  return [{ name, newName, newTag }];
}

/**
 * Makes `fetch` run in a pod, so that requests reach the gateway as an agent's do: through its Service, on
 * kept connections. A port-forward would be pinned to one gateway pod, and break when that restarts.
 */
export async function fetchFromPod() {
  const locked = {
    allowPrivilegeEscalation: false,
    runAsNonRoot: true,
    capabilities: { drop: ['ALL'] },
    seccompProfile: { type: 'RuntimeDefault' },
  };
  const container = {
    name: 'client',
    image: IMAGE,
    command: ['sleep', '7200'],
    securityContext: locked,
    resources: { requests: { cpu: '40m' } },
  };
  const overrides = JSON.stringify({ spec: { terminationGracePeriodSeconds: 0, containers: [container] } });
  await kubectl(
    'run',
    'client',
    `--image=${IMAGE}`,
    '--labels=twinmesh/tier=agent',
    `--overrides=${overrides}`,
  );
  await podReady('client');

  const script = readFileSync('test/cluster/fetch-relay.mjs', 'utf8');
  const relay = spawn(
    'kubectl',
    ['--namespace', NAMESPACE, 'exec', '-i', 'client', '--', 'node', '--input-type=module', '-e', script],
    { stdio: ['pipe', 'pipe', 'inherit'] },
  );
  const waiting = new Map();
  createInterface({ input: relay.stdout }).on('line', (line) => {
    const { id, ...answer } = JSON.parse(line);
    waiting.get(id)(answer);
  });
  globalThis.fetch = async (url, { method, headers, body } = {}) => {
    const { error, text, ...init } = await new Promise<any>((answered) => {
      const id = waiting.size;
      waiting.set(id, answered);
      relay.stdin.write(`${JSON.stringify({ id, url, method, headers, body })}\n`);
    });
    if (error) throw new Error(error);
    return new Response(text || null, init);
  };
  return () => relay.kill();
}

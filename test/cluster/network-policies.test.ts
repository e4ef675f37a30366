// Not every cluster enforces network policies, so these work out from the manifests what would get through.
import { parseAllDocuments } from 'yaml';
import { kubectlAnywhere } from './cluster.js';
import { allows } from './policy-model.js';

const TWINS = ['github', 'stripe', 'slack', 'gmail', 'linear'].map((name) => `twin-${name}`);
const SERVICES = ['gateway', 'control', 'tape', 'grader', ...TWINS];
const PORTS = [53, 443, 4222, 6443, 8080, 8222, 8443, 9090, 27017, 50051];
const OTHERS = {
  dns: { namespace: { 'kubernetes.io/metadata.name': 'kube-system' } },
  prometheus: { namespace: { 'twinmesh/scrapes-metrics': 'true' } },
  stranger: { namespace: {} },
  provider: { ip: '192.0.2.1' },
  elsewhere: { ip: '198.51.100.1' },
};

async function render(...folders) {
  const objects = [];
  for (const folder of folders) {
    const { stdout } = await kubectlAnywhere('kustomize', `k8s/${folder}`);
    objects.push(...parseAllDocuments(stdout).map((document) => document.toJS()));
  }
  const policies = objects.filter(({ kind }) => kind === 'NetworkPolicy');
  const peers = { ...OTHERS, 'other-agent': { labels: { 'twinmesh/tier': 'agent' } } };
  for (const { kind, metadata, spec } of objects.filter(({ spec }) => spec?.template)) {
    const job = kind === 'Job' && { 'batch.kubernetes.io/job-name': metadata.name };
    const labels = { ...spec.template.metadata.labels, ...job };
    peers[metadata.name] = { labels, ports: spec.template.spec.containers[0].ports };
  }
  /** Each "target:port" that one peer can open. */
  return (from) =>
    Object.entries(peers).flatMap(([name, to]) =>
      PORTS.filter((port) => allows(policies, peers[from], to, port)).map((port) => `${name}:${port}`),
    );
}

it.each([
  ['small', ['nats:4222', 'mongo:27017']],
  ['production', ['elsewhere:4222', 'elsewhere:27017']],
])('lets every flow through that the %s overlay needs', async (overlay, datastores) => {
  const reach = await render(`overlays/${overlay}`);
  const needs = (from, targets) => expect(reach(from)).toEqual(expect.arrayContaining(targets));

  for (const name of SERVICES) needs(name, ['dns:53', ...datastores]);
  needs('gateway', ['control:8080', ...TWINS.map((name) => `${name}:8080`)]);
  needs('control', ['tape:50051', ...TWINS.map((name) => `${name}:50051`)]);
  needs('prometheus', ['gateway:9090', ...SERVICES.map((name) => `${name}:8080`)]);
  needs('generate-secret', ['elsewhere:443', 'elsewhere:6443', 'elsewhere:8443']);
  needs('other-agent', ['gateway:8080', 'dns:53']);
});

it('lets a fleet reach the gateway, DNS and its provider only, and lends no other agent that provider', async () => {
  const reach = await render('overlays/small', 'fleet');

  expect(reach('fleet').sort()).toEqual(['dns:53', 'gateway:8080', 'provider:443']);
  expect(reach('other-agent').sort()).toEqual(['dns:53', 'gateway:8080']);
});

it('opens nothing but the gateway to other namespaces', async () => {
  const reach = await render('overlays/small', 'fleet');

  expect(reach('stranger').filter((target) => !(target.split(':')[0] in OTHERS))).toEqual(['gateway:8080']);
});

// What the NetworkPolicy specification allows. A peer is a pod, { labels, ports, namespace }, or an { ip }.
import { BlockList } from 'node:net';

function selects({ matchLabels = {}, matchExpressions = [] }, labels = {}) {
  const holds = ({ key, operator, values }) => {
    if (operator !== 'In') throw new Error(`The operator ${operator} is not modelled`);
    return values.includes(labels[key]);
  };
  return (
    Object.entries(matchLabels).every(([key, value]) => labels[key] === value) &&
    matchExpressions.every(holds)
  );
}

function inRange({ cidr, except = [] }, ip) {
  const [network, bits] = cidr.split('/');
  const range = new BlockList();
  range.addSubnet(network, Number(bits));
  return range.check(ip) && !except.some((cidr) => inRange({ cidr }, ip));
}

function isPeer({ ipBlock, namespaceSelector, podSelector = {} }, { ip, labels, namespace }) {
  if (ipBlock || ip) return Boolean(ipBlock && ip) && inRange(ipBlock, ip);
  const inNamespace = namespaceSelector ? selects(namespaceSelector, namespace) : !namespace;
  return inNamespace && selects(podSelector, labels);
}

/** `namespace` holds the labels of a pod's namespace, and is left out for the policies' own. */
export function allows(policies, from, to, port) {
  const isPort = (rule) =>
    (to.ports?.find(({ name }) => name === rule.port)?.containerPort ?? rule.port) === port;
  const lets = (pod, type, peersField, other) => {
    if (pod.ip || pod.namespace) return true;
    const applying = policies.filter(
      ({ spec }) => spec.policyTypes.includes(type) && selects(spec.podSelector, pod.labels),
    );
    const fits = ({ ports, [peersField]: peers }) =>
      (!ports || ports.some(isPort)) && (!peers || peers.some((peer) => isPeer(peer, other)));
    return applying.length === 0 || applying.some(({ spec }) => spec[type.toLowerCase()]?.some(fits));
  };
  return lets(from, 'Egress', 'to', to) && lets(to, 'Ingress', 'from', from);
}

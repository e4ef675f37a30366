import { once } from 'node:events';
import { createServer, type AddressInfo, type Server } from 'node:net';
import { namedProxy } from '@twinmesh/outbound/user-proxy';
import type { Installation } from '../installation.js';
import type { Jail } from '../jail/jail.js';
import { SharedLoopback } from '../jail/loopback.js';
import { NameServer } from '../jail/names.js';
import type { Secrets } from '../secrets/secrets.js';
import { AgentProxy, type NetworkRecord } from './agent-proxy.js';
import { destinationOf } from './hosts.js';
import type { Traffic } from './traffic.js';

export type { NetworkRecord };

export interface NetworkChoice {
  /** Default: true. */
  readonly capture?: boolean;
  readonly intercept?: boolean;
}

export interface NetworkOptions extends Pick<NetworkChoice, 'capture'> {
  /** All that the agent is to get, its sandbox's variables included. */
  readonly env: Readonly<Record<string, string>>;
  /** The file of certificates that the agent trusts. With it, vendors' hosts are intercepted. */
  readonly bundle?: string;
  /** Learns the credentials that the agent shows to an intercepted host. */
  readonly secrets: Secrets;
  readonly jail?: Jail;
  /** Is shown every connection but those to the sandbox. */
  readonly traffic?: Traffic;
  warn(message: string): void;
}

export interface AgentNetwork {
  readonly env: Readonly<Record<string, string>>;
  /** Complete once it is closed. */
  readonly record: NetworkRecord;
  close(): Promise<void>;
}

const PROXY_VARIABLES = ['HTTP_PROXY', 'HTTPS_PROXY', 'http_proxy', 'https_proxy'];
const DNS_PORT = 53;
/** Below the ports that the kernel hands out, so that no sandbox has it. */
const PROXY_IN_JAIL = { host: '127.0.0.1', port: 1019 };

const proxyVariables = (port: number): Record<string, string> => ({
  ...Object.fromEntries(PROXY_VARIABLES.map((name) => [name, `http://127.0.0.1:${port}`])),
  // Go reads the upper-case one. It never proxies localhost, and would take the name to cover github.localhost.
  NO_PROXY: '127.0.0.1,::1',
  no_proxy: '127.0.0.1,localhost,::1',
});

/** For an agent that goes out by itself. */
const usersProxyVariables = (env: NetworkOptions['env']): Record<string, string> => {
  const names = [...PROXY_VARIABLES, 'NO_PROXY', 'no_proxy'].filter(
    (name) => !(name in env) && process.env[name],
  );
  return Object.fromEntries(names.map((name) => [name, process.env[name] ?? '']));
};

/** A resolver or the user's own proxy on loopback would take the agent anywhere. */
function portsThatLeadOut(): number[] {
  const proxies = [namedProxy('http'), namedProxy('https')].flatMap((url) => (url ? destinationOf(url) : []));
  return [
    DNS_PORT,
    ...proxies.filter(({ host }) => /^(localhost|127\.|0\.0\.0\.0|::1)/.test(host)).map(({ port }) => port),
  ];
}

export async function openNetwork(
  { worlds, packagePath }: Installation,
  { capture = true, bundle, secrets, jail, traffic, env, warn }: NetworkOptions,
): Promise<AgentNetwork> {
  if (!capture && !bundle && !jail)
    return {
      env: usersProxyVariables(env),
      record: { modelCalls: [], refusals: [] },
      close: async () => undefined,
    };
  const { POME_RUN_ID: id = '', POME_AUTH_TOKEN: token = '', POME_TWIN_BASE_URL: url = '' } = env;
  const gateway = new URL(url);
  const barredPorts = jail ? portsThatLeadOut() : [];
  const loopback =
    jail &&
    new SharedLoopback(jail, barredPorts, (upstream, { port }) => {
      if (String(port) !== gateway.port) traffic?.watch(upstream);
    });
  const sandbox = { id, token, gateway, secrets, beforeCall: loopback?.showJail };
  const interceptor = bundle
    ? await (await import('./interceptor.js')).Interceptor.create(worlds, { ...sandbox, bundle })
    : undefined;
  const gatewayHosts = worlds.vendors
    .flatMap(({ hosts }) => hosts)
    .filter((host) => host.endsWith('.localhost'));
  const proxy = new AgentProxy({
    agentEnv: env,
    gateway,
    gatewayHosts,
    interceptor,
    traffic,
    capture,
    barredPorts,
    warn,
  });
  const names = jail && new NameServer(jail, proxy);

  let server: Server;
  let ways: Record<string, string>;
  if (jail) {
    [server] = await Promise.all([
      jail.listen(PROXY_IN_JAIL, proxy.accept),
      names?.start(),
      loopback?.start([PROXY_IN_JAIL]),
    ]);
    const isProxied = capture || interceptor || PROXY_VARIABLES.some((name) => name in env);
    ways = isProxied ? proxyVariables(PROXY_IN_JAIL.port) : {};
  } else {
    server = createServer({ allowHalfOpen: true, noDelay: true }, proxy.accept);
    await once(server.listen(0, '127.0.0.1'), 'listening');
    const { port } = server.address() as AddressInfo;
    ways = {
      ...proxyVariables(port),
      NODE_OPTIONS:
        `--require ${JSON.stringify(packagePath('dist/preload.cjs'))} ${env.NODE_OPTIONS ?? ''}`.trim(),
      TWINMESH_TUNNEL: [port, ...(interceptor ? ['*'] : proxy.allowed.hosts)].join(),
    };
  }
  const watched = jail?.watchDeadEnd((address) => proxy.refuse(address, null));
  return {
    env: { ...ways, ...interceptor?.env },
    record: proxy.record,
    async close() {
      await Promise.all([jail?.close(), watched]);
      server.close();
      names?.close();
      await Promise.all([loopback?.close(), proxy.close()]);
      interceptor?.close();
    },
  };
}

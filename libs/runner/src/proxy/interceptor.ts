import { writeFileSync } from 'node:fs';
import { Agent, request as httpRequest, type IncomingMessage, type ServerResponse } from 'node:http';
import type { Socket } from 'node:net';
import { join } from 'node:path';
import { createSecureContext, TLSSocket, type SecureContext } from 'node:tls';
import { createHttpServer, isControlPath, onWebSocket, ORIGIN_HEADER } from '@twinmesh/api/http';
import { decodedBody } from '@twinmesh/api/request-body';
import { encodeReply, type WorldRegistry } from '@twinmesh/host';
import { bodyLimitOf, Problem, type TokenExchange, type WorldDefinition } from '@twinmesh/kit';
import type { Secrets } from '../secrets/secrets.js';
import { makeCertificates } from './authority.js';
import { CredentialSwap } from './credentials.js';
import { destinationOf, plainHost, type Destination } from './hosts.js';
import { endToEnd, forDecodedBody, relay, relayUpgrade } from './relay.js';
import { BUNDLE_VARIABLES, trustedRoots } from './roots.js';
import { exchangeToken } from './token-exchange.js';

export interface InterceptedSandbox {
  readonly id: string;
  readonly token: string;
  readonly gateway: URL;
  /** What `writeBundle` gave. */
  readonly bundle: string;
  readonly secrets: Secrets;
  beforeCall?(): void;
}

interface Vendors {
  readonly all: readonly WorldDefinition[];
  readonly exchanges: readonly TokenExchange[];
  readonly byHost: ReadonlyMap<string, WorldDefinition>;
  readonly context: SecureContext;
  readonly bundle: string;
}

/** Every twin, so that a vendor that the task lacks is refused by the sandbox rather than reached. */
async function loadVendors(worlds: WorldRegistry): Promise<Vendors> {
  const all = await Promise.all(worlds.names.map((name) => worlds.load(name)));
  const byHost = new Map(all.flatMap((world) => world.hosts.map((host) => [host, world] as const)));
  const exchanges = all.flatMap(({ tokenExchanges = [] }) => tokenExchanges);
  const hosts = new Set([...byHost.keys(), ...exchanges.map(({ host }) => host)]);
  const { authority, cert, key } = await makeCertificates([...hosts]);
  // Most of the variables replace a client's roots, and it still has to trust its model provider.
  const bundle = [authority, ...trustedRoots(), ''].join('\n');
  return { all, exchanges, byHost, context: createSecureContext({ cert, key }), bundle };
}

let vendors: Promise<Vendors> | undefined;

/** Writes the certificates that an intercepted agent must trust into this folder, and gives the file's path. */
export async function writeBundle(worlds: WorldRegistry, folder: string): Promise<string> {
  const file = join(folder, 'authorities.pem');
  writeFileSync(file, (await (vendors ??= loadVendors(worlds))).bundle);
  return file;
}

/** Answers on the vendors' own host names from one sandbox. */
export class Interceptor {
  readonly env: Readonly<Record<string, string>>;
  private readonly credentials: CredentialSwap;
  private readonly agent = new Agent({ keepAlive: true });

  static async create(worlds: WorldRegistry, sandbox: InterceptedSandbox): Promise<Interceptor> {
    return new Interceptor(await (vendors ??= loadVendors(worlds)), sandbox);
  }

  private constructor(
    private readonly vendors: Vendors,
    private readonly sandbox: InterceptedSandbox,
  ) {
    this.credentials = new CredentialSwap(sandbox.id, sandbox.token, sandbox.secrets);
    this.env = {
      ...Object.fromEntries(BUNDLE_VARIABLES.map((name) => [name, sandbox.bundle])),
      ...Object.fromEntries(
        vendors.all.flatMap(({ tokenVariables = [], tokenPrefix = '', clientEnv = {} }) => [
          ...tokenVariables.map((name) => [name, tokenPrefix + sandbox.token]),
          ...Object.entries(clientEnv),
        ]),
      ),
    };
  }

  answers(host: string): boolean {
    return this.vendors.byHost.has(host) || this.vendors.exchanges.some((exchange) => exchange.host === host);
  }

  isVendor(host: string): boolean {
    return this.vendors.all.some(({ domains }) =>
      domains?.some((domain) => `.${host}`.endsWith(`.${domain}`)),
    );
  }

  /** Takes the far end of a tunnel. Some clients tunnel plain HTTP too. */
  open(tunnel: Socket, { host, port }: Destination): void {
    const origin = new URL(`${port === 80 ? 'http' : 'https'}://${host}`);
    const server = createHttpServer((request, response) => {
      this.serve(origin, request.url ?? '/', request, response).catch(() => response.destroy());
    });
    onWebSocket(server, ({ url: path, headers }, socket) => {
      const options = {
        ...destinationOf(this.sandbox.gateway),
        path,
        headers: { ...endToEnd(headers), host },
      };
      relayUpgrade(httpRequest(options), socket);
    });
    const secureContext = this.vendors.context;
    server.emit(
      'connection',
      port === 80 ? tunnel : new TLSSocket(tunnel, { isServer: true, secureContext }),
    );
  }

  async serve(origin: URL, asked: string, request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { id, token, gateway } = this.sandbox;
    const host = plainHost(origin.hostname);
    const world = this.vendors.byHost.get(host);
    let sent: Buffer;
    try {
      sent = await decodedBody(request, bodyLimitOf(world ?? {}, asked));
    } catch (error) {
      if (!(error instanceof Problem) || !world) throw error;
      const { headers, body } = encodeReply(world.refuse(error));
      return void response.writeHead(error.status, headers).end(body);
    }
    const { authorization: offered, ...others } = forDecodedBody(endToEnd(request.headers));
    const { path, authorization, body } = this.credentials.apply(world, {
      path: asked,
      authorization: offered,
      body: sent,
    });

    const exchanged = exchangeToken(
      this.vendors.exchanges,
      { host, path: path.split('?', 1)[0] ?? '', body },
      token,
    );
    if (exchanged || !world) {
      response.writeHead(exchanged?.status ?? 404, { 'content-type': 'application/json' });
      return void response.end(
        JSON.stringify(exchanged?.body ?? { error: 'twinmesh only issues tokens here' }),
      );
    }
    const headers = {
      ...Object.fromEntries(Object.entries(others).filter(([name]) => name !== ORIGIN_HEADER)),
      ...(authorization && { authorization }),
      ...(body.length > 0 && { 'content-length': body.length }),
      host,
      'x-forwarded-proto': origin.protocol.slice(0, -1),
    };
    // A vendor may serve MCP at the root of its host, and the platform keeps a few paths, the root among them.
    const routed = path === '/' && host.startsWith('mcp.') ? '/mcp' : path;
    const prefix = isControlPath({ url: routed }) ? `/${world.name}/s/${id}` : '';
    const { method } = request;
    this.sandbox.beforeCall?.();
    relay(
      { ...destinationOf(gateway), agent: this.agent, method, path: prefix + routed, headers },
      body,
      response,
    );
  }

  close(): void {
    this.agent.destroy();
  }
}

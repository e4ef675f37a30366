import { randomUUID } from 'node:crypto';
import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Duplex } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { ApiError } from '@twinmesh/api';
import { RELAY_HEADER, type Relayed } from '@twinmesh/api/relay';
import { decodedBody } from '@twinmesh/api/request-body';
import {
  DELAY_HEADER,
  encodeReply,
  isAppJwt,
  readSignedPath,
  readToken,
  type Claims,
  type WireReply,
  type WorldRegistry,
} from '@twinmesh/host';
import {
  headersForTwin,
  stripFromBody,
  stripFromFields,
  tokenInHeader,
  withoutTokens,
  type Screen,
} from '@twinmesh/host/request-credentials';
import { APP_SUBJECT, bodyLimitOf, Problem, Reply } from '@twinmesh/kit';
import type { Dispatcher, Log } from '@twinmesh/store';
import { LRUCache } from 'lru-cache';
import { addressOf, targetOf, type Address, type Target } from './addressing.js';
import { deliver, isOurFault, liveSandbox, pickUp, type Call } from './delivery.js';
import { UnreadReplies, Uploads } from './memory.js';

export interface GatewayOptions {
  readonly registry: WorldRegistry;
  readonly dispatcher: Dispatcher;
  readonly secret: string;
  readonly log: Log;
  /** By sandbox, where the agent's runner is this very process. */
  readonly screens?: ReadonlyMap<string, Screen>;
  readonly onAnswer?: (twin: string, status: number, seconds: number) => void;
}

type Access = Pick<Call, 'sandboxId' | 'subject' | 'signed'> & { readonly path: string };

/** A header may hold a user's text, which HTTP cannot always carry. */
const UNSENDABLE = /[^\t\x20-\x7e\x80-\xff]/g;
const NO_BODY = Buffer.alloc(0);

/** The one public door: it authenticates a call, takes its credentials off, and hands it to the twin. */
export class Gateway {
  private readonly tokens = new LRUCache<string, Claims>({ max: 20_000 });

  private readonly uploads = new Uploads();
  private readonly unread = new UnreadReplies();
  private turn?: Promise<void>;
  private lastSocket?: Duplex;

  constructor(private readonly options: GatewayOptions) {}

  /** Never rejects. */
  async serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const started = performance.now();
    // A client that calls one at a time has nobody to wait for.
    if (request.socket !== this.lastSocket) await this.endOfTurn();
    this.lastSocket = request.socket;
    const target = targetOf(request);
    let address: Address | undefined;
    let reply: WireReply;
    let failed: true | undefined;
    const sender = (): string => this.senderOf(request);
    try {
      const found = (address = await addressOf(this.options.registry, target, () =>
        this.twinsOfCaller(request),
      ));
      reply = found
        ? await this.uploads.inTurn(sender, request, () => this.answer(request, target, found))
        : notFound(target);
    } catch (error) {
      if (!(error instanceof Problem) && !request.errored)
        this.options.log.error({ err: error }, 'a call failed in the gateway');
      failed = isOurFault(error) || undefined;
      const problem =
        error instanceof Problem ? error : new Problem('unavailable', 'The sandbox cannot be reached');
      reply = encodeReply(
        address?.world.refuse(problem) ?? new Reply(503, new ApiError('unavailable', problem.message)),
      );
      if (problem.kind === 'too_large' || problem.kind === 'unavailable')
        reply = { ...reply, status: problem.status };
    }
    this.unread.add(sender, response, reply.body.length);
    const delayMs = Number(reply.headers[DELAY_HEADER]) || undefined;
    if (request.headers[RELAY_HEADER]) {
      const relayed: Relayed = { delayMs, failed, drop: reply.status === 0 || undefined };
      response.setHeader(RELAY_HEADER, JSON.stringify(relayed));
      send(request, response, relayed.drop ? { ...reply, status: 204 } : reply);
    } else {
      if (delayMs) await sleep(delayMs);
      send(request, response, reply);
    }
    if (address)
      this.options.onAnswer?.(address.world.name, reply.status, (performance.now() - started) / 1000);
  }

  /** Serves a WebSocket at a URL that a twin signed. Never rejects. */
  async connect(request: IncomingMessage, socket: Duplex): Promise<void> {
    try {
      const address = await addressOf(this.options.registry, targetOf(request), async () => []);
      const protocol = address?.world.service?.socket;
      const access = address && this.authenticate(address, undefined);
      if (!protocol || access?.path !== protocol.path)
        throw new Problem('unknown_route', 'No socket is here');
      const { world, baseUrl } = address;
      await liveSandbox(this.options.dispatcher, access.sandboxId, world.name, false);
      const call = {
        sandboxId: access.sandboxId,
        callId: `req_${randomUUID()}`,
        baseUrl,
        request: { method: 'GET', path: protocol.path, query: '', headers: {}, body: NO_BODY },
      };
      const { serveSocket } = await import('./sockets.js');
      const screen = this.options.screens?.get(access.sandboxId);
      await serveSocket(request, socket, protocol, async (outcome) =>
        pickUp(this.options, world.name, call, outcome && screen ? await screen.json(outcome) : outcome),
      );
    } catch (error) {
      if (!(error instanceof Problem) && !socket.errored)
        this.options.log.error({ err: error }, 'a socket failed');
      if (socket.writable) socket.end('HTTP/1.1 403 Forbidden\r\nconnection: close\r\n\r\n');
    }
  }

  /** The calls of one turn go through each step together, which keeps its code in the CPU's cache. */
  private endOfTurn(): Promise<void> {
    return (this.turn ??= new Promise((go) => setImmediate(() => go((this.turn = undefined)))));
  }

  private async answer(request: IncomingMessage, target: Target, address: Address): Promise<WireReply> {
    const { world, baseUrl } = address;
    const fields = world.tokenFields ?? [];
    const query = stripFromFields(target.query, fields);
    const headerToken = tokenInHeader(request.headers.authorization) ?? query.token;
    const isSigned = address.path.startsWith('/_signed/');
    // A stranger's body is not read, unless this vendor lets the token be in it.
    let access =
      world.service?.keyVariable && headerToken && !this.claimsOf(headerToken)
        ? await this.asApp(address, headerToken)
        : undefined;
    if (isSigned || headerToken || fields.length === 0) access ??= this.authenticate(address, headerToken);
    const raw = await decodedBody(request, bodyLimitOf(world, address.path));
    const body = stripFromBody(raw, request.headers['content-type'] ?? '', isSigned ? [] : fields);
    access ??= this.authenticate(address, body.token);

    const { sandboxId, path, subject, signed } = access;
    if (path === '/_pome/health' || path === '/healthz') {
      await liveSandbox(this.options.dispatcher, sandboxId, world.name, true);
      return encodeReply(new Reply(200, { ok: true, twin: world.name, sid: sandboxId }));
    }
    if (path.startsWith('/_pome/') || /^\/admin\/(reset|seed)$/.test(path)) {
      const refusal = new Problem(
        'forbidden',
        'State, tape, reset and seed are on the control API and need its key',
      );
      return { ...encodeReply(world.refuse(refusal)), status: 403 };
    }
    const sent = withoutTokens(this.options.secret, sandboxId, {
      method: request.method ?? 'GET',
      path,
      query: query.rest,
      headers: headersForTwin(request.headers),
      body: body.rest,
    });
    const screen = this.options.screens?.get(sandboxId);
    return deliver(this.options, world.name, {
      sandboxId,
      callId: `req_${randomUUID()}`,
      baseUrl,
      subject,
      signed,
      request: screen ? await screen.request(world, sent, request.headers['content-encoding']) : sent,
    });
  }

  private async asApp({ sandboxId, path }: Address, jwt: string): Promise<Access | undefined> {
    if (!sandboxId || path.startsWith('/_signed/')) return undefined;
    const key = (await this.options.dispatcher.find(sandboxId, false))?.service?.publicKey;
    return key && isAppJwt(jwt, key) ? { sandboxId, path, subject: APP_SUBJECT } : undefined;
  }

  private authenticate({ world, sandboxId, path }: Address, token: string | undefined): Access {
    if (path.startsWith('/_signed/')) {
      const opened = readSignedPath(this.options.secret, world.name, path);
      if (opened && opened.sandboxId === (sandboxId ?? opened.sandboxId)) {
        // OAuth's revoke is such a URL, and may name its token in the header.
        const bearer = token ? this.claimsOf(token) : undefined;
        const isOwn = bearer?.sid === opened.sandboxId && bearer.twin === world.name;
        return { ...opened, subject: isOwn ? bearer.sub : undefined, signed: true };
      }
      throw new Problem('bad_credentials', 'The signature does not fit this URL');
    }
    if (!token) throw new Problem('no_credentials', 'The request has no token');
    const claims = this.claimsOf(token);
    if (!claims || claims.sid !== (sandboxId ?? claims.sid) || (claims.twin ?? world.name) !== world.name) {
      throw new Problem('bad_credentials', 'The token does not open this sandbox');
    }
    if ((claims.exp ?? Infinity) * 1000 < Date.now())
      throw new Problem('bad_credentials', 'The token has expired');
    return { sandboxId: claims.sid, subject: claims.sub, path };
  }

  private claimsOf(token: string): Claims | undefined {
    let claims = this.tokens.get(token);
    if (!claims && (claims = readToken(this.options.secret, token))) this.tokens.set(token, claims);
    return claims;
  }

  /** Whose share of the gateway's memory a call takes: its sandbox's, or without a token, its address's. */
  private senderOf({ headers, socket, url = '' }: IncomingMessage): string {
    const sandboxId = this.claimsOf(tokenInHeader(headers.authorization) ?? '')?.sid;
    return sandboxId ?? `${socket.remoteAddress} ${/run_[\w-]+/.exec(url)?.[0]}`;
  }

  private async twinsOfCaller(request: IncomingMessage): Promise<readonly string[]> {
    const claims = this.claimsOf(tokenInHeader(request.headers.authorization) ?? '');
    const sandbox = claims && (await this.options.dispatcher.find(claims.sid, false).catch(() => undefined));
    return sandbox?.twins ?? [];
  }
}

function notFound({ path }: Target): WireReply {
  const message = `Nothing is served at ${path}. A twin answers at /<twin>/s/<sandbox>/...`;
  return encodeReply(new Reply(404, new ApiError('not_found', message)));
}

function send(
  request: IncomingMessage,
  response: ServerResponse,
  { status, headers, body }: WireReply,
): void {
  if (status === 0) return void request.socket.destroy();
  // stripe-node retries these without reading them, and the open socket then keeps the agent from exiting.
  if (request.complete && (status === 409 || status === 429 || status >= 500))
    response.setHeader('connection', 'close');
  const hasBody = status !== 204 && status !== 304;
  const sent: Record<string, string | number> = {};
  for (const name in headers)
    if (name !== DELAY_HEADER) sent[name] = String(headers[name]).replace(UNSENDABLE, '?');
  if (hasBody) sent['content-length'] = body.length;
  response.writeHead(status, sent).end(hasBody ? body : undefined);
}

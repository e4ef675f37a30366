import http, { type IncomingMessage, type ServerResponse } from 'node:http';
import { pipeline } from 'node:stream';
import { messageOf } from '@twinmesh/api/api-error';
import { listen, onWebSocket, ORIGIN_HEADER, originOf } from '@twinmesh/api/http';
import { RELAY_HEADER, type Relayed } from '@twinmesh/api/relay';
import type { Screen } from '@twinmesh/host/request-credentials';
import { attempt } from '@twinmesh/kit/attempt';
import { addressOf, clientOf } from '@twinmesh/outbound/client';
import type { Stalls } from '@twinmesh/runner/agent/stalls';
import { endToEnd, relayUpgrade } from '@twinmesh/runner/proxy/relay';
import type { Outgoing } from './screened-call.js';

/** What one agent met on its way to the server. */
export interface Witness {
  readonly stalls: Stalls;
  incident?: string;
}

function forward(
  target: URL,
  agent: http.Agent,
  witness: Witness,
  request: IncomingMessage,
  response: ServerResponse,
  screened?: Outgoing,
): void {
  // A client that takes this for its proxy sends a whole URL.
  const [, origin = originOf(request), path] =
    /^(https?:\/\/[^/]+)?(.*)$/.exec(screened?.url ?? request.url ?? '') ?? [];
  const { method } = request;
  const headers = {
    ...(screened?.headers ?? endToEnd(request.headers)),
    host: target.host,
    [ORIGIN_HEADER]: origin,
    [RELAY_HEADER]: '1',
  };
  const note = (what: string): void =>
    void (response.destroyed || (witness.incident ??= `A ${method} call ${what}`));
  let endWait: (() => void) | undefined;
  let isAnswered = false;

  const upstream = clientOf(target).request(
    { ...addressOf(target), agent, method, path, headers },
    (reply) => {
      isAnswered = true;
      endWait?.();
      const { statusCode: status = 502, rawHeaders } = reply;
      const relayed = attempt(() => JSON.parse(String(reply.headers[RELAY_HEADER])) as Relayed);
      // Without the header it comes from a load balancer in front of the gateway.
      if (relayed ? relayed.failed : status >= 500) note(`got HTTP ${status} from the platform`);
      reply.on('error', (error) => note(`lost its reply: ${error.message}`));
      const pass = (): void => {
        if (relayed?.drop) return void (reply.resume(), response.destroy());
        response.writeHead(
          status,
          rawHeaders.filter((_, at) => rawHeaders[at - (at % 2)]?.toLowerCase() !== RELAY_HEADER),
        );
        pipeline(reply, response, () => undefined);
      };
      if (relayed?.delayMs) setTimeout(pass, relayed.delayMs).unref();
      else pass();
    },
  );
  upstream.on('error', (error) => {
    if (isAnswered) return;
    note(`did not get through to the server: ${error.message}`);
    // The agent meets a dropped connection as it would without the forwarder.
    response.destroy();
  });
  const beginWait = (): void => void (isAnswered || response.destroyed || (endWait = witness.stalls.begin()));
  response.on('close', () => {
    endWait?.();
    if (!response.writableFinished) upstream.destroy();
  });
  if (screened) upstream.end(screened.body, beginWait);
  else request.on('end', beginWait).pipe(upstream);
}

/**
 * One agent's way to a server. Some clients, Linear's among them, refuse plain HTTP to anything but loopback, and
 * only here can a gateway's own death be seen.
 */
export async function forwardLoopback(
  target: URL,
  agent: http.Agent,
  witness: Witness,
  screen?: Screen,
): Promise<{ origin: string; close(): void }> {
  const { screenedCall } = screen ? await import('./screened-call.js') : {};
  const server = http.createServer({ keepAliveTimeout: 72_000 }, (request, response) => {
    if (!screen || !screenedCall) return forward(target, agent, witness, request, response);
    screenedCall(screen, request, response).then(
      (screened) => screened && forward(target, agent, witness, request, response, screened),
      (error: unknown) => {
        if (!request.errored)
          witness.incident ??= `A call could not be searched for secrets: ${messageOf(error)}`;
        response.destroy();
      },
    );
  });
  onWebSocket(server, (request, socket) => {
    if (screen)
      return void import('./screened-socket.js')
        .then(({ relayScreened }) => relayScreened(screen, request, socket, target, agent))
        .catch(() => socket.destroy());
    const { url: path, headers: sent } = request;
    const headers = { ...endToEnd(sent), host: target.host };
    relayUpgrade(clientOf(target).request({ ...addressOf(target), agent, path, headers }), socket);
  });
  return { origin: await listen(server, 0, '127.0.0.1'), close: () => server.close().closeAllConnections() };
}

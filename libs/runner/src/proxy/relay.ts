import {
  request as httpRequest,
  type ClientRequest,
  type IncomingHttpHeaders,
  type IncomingMessage,
  type RequestOptions,
  type ServerResponse,
} from 'node:http';
import type { Socket } from 'node:net';
import { pipeline, type Duplex } from 'node:stream';

/** The headers that are meant for the server, not for the proxy. */
export const endToEnd = (headers: IncomingHttpHeaders): IncomingHttpHeaders =>
  Object.fromEntries(
    Object.entries(headers).filter(([name]) => !/^(proxy-.*|connection|expect)$/.test(name)),
  );

/** Without those that no longer hold once `decodedBody` has read a request. */
export const forDecodedBody = (headers: IncomingHttpHeaders): IncomingHttpHeaders =>
  Object.fromEntries(
    Object.entries(headers).filter(
      ([name, value]) =>
        !/^(content-length|transfer-encoding)$/.test(name) &&
        !(name === 'content-encoding' && value === 'gzip'),
    ),
  );

/** Joins two connections. An end is passed on as an end, and a failure as a drop. */
export function splice(one: Socket, other: Socket): void {
  for (const [from, to] of [
    [one, other],
    [other, one],
  ] as const) {
    from.on('error', () => to.destroy());
    from.on('close', () => (from.readableEnded ? to.destroySoon() : to.destroy()));
    from.pipe(to);
  }
}

/** Sends a request on and its reply back. A dropped connection reaches the agent as one. */
export function relay(
  options: RequestOptions,
  body: Buffer | IncomingMessage,
  response: ServerResponse,
): void {
  const upstream = httpRequest(options, (reply) => {
    response.writeHead(reply.statusCode ?? 502, endToEnd(reply.headers));
    pipeline(reply, response, () => undefined);
  });
  upstream.on('error', () => response.headersSent || response.destroy());
  response.on('close', () => response.writableFinished || upstream.destroy());
  if (Buffer.isBuffer(body)) upstream.end(body);
  else body.pipe(upstream);
}

/** Passes a WebSocket's handshake on, and then its bytes. */
export function relayUpgrade(upstream: ClientRequest, client: Duplex): void {
  const headOf = ({ statusCode, statusMessage, headers }: IncomingMessage): string =>
    [
      `HTTP/1.1 ${statusCode} ${statusMessage}`,
      ...Object.entries(headers).map((pair) => pair.join(': ')),
      '\r\n',
    ].join('\r\n');
  upstream.setHeader('connection', 'upgrade').setHeader('upgrade', 'websocket');
  upstream
    .on('upgrade', (reply, socket, head) => {
      client.write(Buffer.concat([Buffer.from(headOf(reply)), head]));
      splice(client as Socket, socket);
    })
    .on('response', (reply) => client.end(headOf(reply.resume())))
    .on('error', () => client.destroy())
    .end();
}

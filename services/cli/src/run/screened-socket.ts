import type { Agent, IncomingMessage } from 'node:http';
import type { Duplex } from 'node:stream';
import type { Screen } from '@twinmesh/host/request-credentials';
import { WebSocket, WebSocketServer } from 'ws';

const server = new WebSocketServer({ noServer: true, clientTracking: false, maxPayload: 2 ** 20 });

/** Joins an agent's WebSocket to a server's, message by message, since what a bot answers on it is taped. */
export function relayScreened(
  screen: Screen,
  request: IncomingMessage,
  socket: Duplex,
  { origin }: URL,
  agent: Agent,
): void {
  const upstream = new WebSocket(origin + (request.url ?? ''), { agent });
  const end = (): void => (upstream.terminate(), void socket.destroy());
  socket.on('close', end);
  upstream.on('error', end).on('close', end);
  upstream.on('open', () =>
    server.handleUpgrade(request, socket, Buffer.alloc(0), (client) => {
      upstream.on('message', (data: Buffer) => client.send(String(data))).on('ping', () => client.ping());
      client.on('error', end).on('message', (data: Buffer) => {
        screen.json([String(data)]).then(([text = '']) => upstream.send(text), end);
      });
    }),
  );
}

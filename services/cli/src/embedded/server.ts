import { randomBytes } from 'node:crypto';
import type { RequestListener, Server } from 'node:http';
import { resolve } from 'node:path';
import type { Duplex } from 'node:stream';
import { createHttpServer, listen, messageOf, type ControlApi, type Front } from '@twinmesh/api';
import { Control, newApiKey } from '@twinmesh/control';
import { isControlPath, onWebSocket } from '@twinmesh/api/http';
import { Gateway } from '@twinmesh/gateway';
import { Grader } from '@twinmesh/grader';
import { Workshop } from '@twinmesh/grading';
import { TwinHost, type WebhookPolicy } from '@twinmesh/host';
import type { Screen } from '@twinmesh/host/request-credentials';
import { cached } from '@twinmesh/kit/collections';
import { LOCAL_TEAM, openFileStore, type Log, type Pool } from '@twinmesh/store';
import { TapeWriter } from '@twinmesh/tape-service';
import { loadTwin, worlds } from '../registry.js';
import { makeUntrackedFolder } from '../untracked-folder.js';

export interface EmbeddedOptions {
  readonly artifactsDir: string;
  readonly port?: number;
  readonly host?: string;
  readonly front?: Front;
  readonly narrator?: string;
  /** By sandbox. */
  readonly screens?: ReadonlyMap<string, Screen>;
  /** By default, long work runs in this thread. */
  readonly workshop?: Workshop;
  /** By default, loopback and the hosts in TWINMESH_WEBHOOK_ALLOW. */
  readonly webhooks?: WebhookPolicy;
}

export interface Embedded {
  readonly url: string;
  readonly apiKey: string;
  readonly control: ControlApi;
  close(): Promise<void>;
}

const SANDBOX_TTL_SECONDS = 3600;

function complain({ err }: { err?: unknown }, message: string): void {
  process.stderr.write(`twinmesh: ${message}: ${(err as Error | undefined)?.stack ?? messageOf(err)}\n`);
}

const log: Log = { info: () => undefined, warn: complain, error: complain };

/** An agent's calls never pass through Fastify, so it loads on the first request for control. */
const startControlApp = async (control: Control, server: Server): Promise<RequestListener> =>
  (await import('@twinmesh/control/listener')).controlListener(control, server);

/** The whole platform in this process: the mesh's services, joined by direct calls and files. */
export async function startEmbedded(options: EmbeddedOptions): Promise<Embedded> {
  makeUntrackedFolder(options.artifactsDir);
  const store = openFileStore(resolve(options.artifactsDir));
  const secret = randomBytes(32).toString('base64url');
  const apiKey = newApiKey();
  const hostOptions = {
    bus: new TapeWriter(store.tapes),
    mayRepeat: 'control' as const,
    seeds: store.seeds,
    tapes: store.tapes,
    webhooks: options.webhooks ?? {
      loopback: true,
      hosts: process.env.TWINMESH_WEBHOOK_ALLOW?.split(/\s*,\s*/) ?? [],
    },

    onBug: (err: unknown) => log.error({ err }, 'a twin failed'),
  };
  const hosts = new Map<string, Promise<TwinHost>>();
  const hostOf = (twin: string): Promise<TwinHost> =>
    cached(hosts, twin, async () => new TwinHost(await loadTwin(twin), hostOptions));
  const poolOf = async (twin: string, among?: readonly string[]): Promise<Pool> => {
    const held = (await hosts.get(twin))?.sandboxes ?? new Map();
    return {
      twin,
      replicas: [{ name: 'embedded', sandboxes: among?.filter((id) => held.has(id)).length ?? held.size }],
    };
  };

  const { workshop = new Workshop(worlds) } = options;
  const control = new Control({
    workshop,
    store,
    registry: worlds,
    fleet: {
      control: hostOf,
      pools: (among) => Promise.all(worlds.names.map((twin) => poolOf(twin, among))),
    },
    grading: new Grader({ store, workshop, narrator: options.narrator }),
    tapeFeed: (tape) => store.tapes.read(tape),
    log,
    secret,
    operatorKey: apiKey,
    sandboxTtlSeconds: SANDBOX_TTL_SECONDS,
  });
  const gateway = new Gateway({
    registry: worlds,
    secret,
    log,
    screens: options.screens,
    dispatcher: {
      find: (sandboxId) => store.sandboxes.get(sandboxId),
      send: async (twin, envelope) => (await hostOf(twin)).handle(envelope),
      mark: (sandboxId, marks) => store.sandboxes.update(sandboxId, { phase: 'live' }, marks),
      wake: (sandboxId, wakeAt) => store.sandboxes.update(sandboxId, {}, { wakeAt }),
    },
  });

  let controlApp: Promise<RequestListener> | undefined;
  const server = createHttpServer((request, response) => {
    if (options.front?.(request, response)) return;
    if (!isControlPath(request)) return void gateway.serve(request, response);
    (controlApp ??= startControlApp(control, server)).then(
      (listener) => listener(request, response),
      (err: unknown) => (log.error({ err }, 'the control API did not start'), response.writeHead(500).end()),
    );
  });
  const sockets = new Set<Duplex>();
  onWebSocket(server, (request, socket) => {
    sockets.add(socket.on('close', () => sockets.delete(socket)));
    void gateway.connect(request, socket);
  });
  const url = await listen(server, options.port ?? 0, options.host ?? '127.0.0.1');
  control.sweeper.start();

  return {
    url,
    apiKey,
    control: control.forTeam(LOCAL_TEAM, url),
    async close() {
      control.sweeper.stop();
      const closed = new Promise((done) => server.close(done));
      server.closeAllConnections();
      for (const socket of sockets) socket.destroy();
      for (const host of await Promise.all(hosts.values()))
        for (const id of host.sandboxes.keys()) host.release(id);
      await closed;
      store.tapes.close();
    },
  };
}

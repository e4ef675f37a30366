import { Readable } from 'node:stream';
import { Inject, Module, type DynamicModule, type OnModuleInit } from '@nestjs/common';
import { APP_FILTER, HttpAdapterHost } from '@nestjs/core';
import { ApiError, originOf } from '@twinmesh/platform';
import { parseJson, validate } from '@twinmesh/twin';
import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import { mountDashboard } from './api/dashboard-files.js';
import { ErrorEnvelope } from './api/errors.js';
import { openApiDocument } from './api/openapi.js';
import { Download, type Route, type RouteRequest } from './api/route.js';
import { API_PREFIX, routes } from './api/routes.js';
import { Control } from './control.js';
import type { Caller } from './teams.js';

/** Room for a snapshot that holds large attachments. */
const MAX_BODY_BYTES = 128 * 1024 * 1024;

/** Mounts the control API and the control MCP. */
@Module({})
export class ControlModule implements OnModuleInit {
  static register(control: Control): DynamicModule {
    return {
      module: ControlModule,
      providers: [
        { provide: Control, useValue: control },
        { provide: APP_FILTER, useClass: ErrorEnvelope },
      ],
    };
  }

  private readonly callers = new WeakMap<FastifyRequest, Caller>();

  constructor(
    @Inject(Control) private readonly control: Control,
    @Inject(HttpAdapterHost) private readonly adapterHost: HttpAdapterHost,
  ) {}

  onModuleInit(): void {
    const fastify = this.adapterHost.httpAdapter.getInstance<FastifyInstance>();
    fastify.removeAllContentTypeParsers();
    fastify.addContentTypeParser('*', { parseAs: 'buffer' }, (_request, body, done) => done(null, body));
    fastify.get(`${API_PREFIX}/openapi.json`, async () => openApiDocument());
    mountDashboard(fastify);
    const guarded = {
      bodyLimit: MAX_BODY_BYTES,
      // Before the body is read, so that a stranger cannot make the server hold one.
      onRequest: async (request: FastifyRequest) =>
        void this.callers.set(request, await this.control.teams.authenticate(request.headers.authorization)),
    };
    for (const route of routes) {
      fastify.route({
        ...guarded,
        method: route.method,
        url: API_PREFIX + route.path,
        handler: (request, reply) => this.serve(route, request, reply),
      });
    }
    fastify.route({
      ...guarded,
      method: ['GET', 'POST', 'DELETE'],
      url: '/control/mcp',
      handler: (request, reply) => this.serveMcp(request, reply),
    });
  }

  private async serveMcp(request: FastifyRequest, reply: FastifyReply): Promise<void> {
    // It keeps no session and pushes nothing, so there is no stream to open or end.
    if (request.method !== 'POST') return reply.status(405).header('allow', 'POST').send();
    const team = this.control.forTeam((this.callers.get(request) as Caller).team, originOf(request));
    const message = parseJson((request.body as Buffer | undefined) ?? '') ?? {};
    const { serveControlMcp } = await import('./mcp/server.js');
    await serveControlMcp({ team, options: this.control.options }, request.raw, reply.hijack().raw, message);
  }

  private async serve(route: Route, request: FastifyRequest, reply: FastifyReply): Promise<FastifyReply> {
    const caller = this.callers.get(request) as Caller;
    if (route.operatorOnly && !caller.isOperator)
      throw new ApiError('forbidden', 'Only the operator key can manage teams and keys');
    const body = (request.body as Buffer | undefined) ?? Buffer.alloc(0);
    const answer = await route.handle({
      control: this.control,
      team: this.control.forTeam(caller.team, originOf(request)),
      params: request.params as RouteRequest<unknown>['params'],
      input:
        route.input &&
        validate(route.input, route.method === 'POST' ? (parseJson(body, Infinity) ?? {}) : request.query),
      body,
    });
    void reply.status(route.status ?? 200).header('x-content-type-options', 'nosniff');
    if (!(answer instanceof Download)) return reply.type('application/json').send(JSON.stringify(answer));
    return reply.type(answer.contentType).send(Readable.from(answer.chunks, { objectMode: false }));
  }
}

import type { RequestListener, Server } from 'node:http';
import Fastify from 'fastify';
import { controlPlugin } from './api/plugin.js';
import type { Control } from './control.js';

/** zod validates every route, so Fastify need not load Ajv and its serialiser. */
function noCompiler(): never {
  throw new Error('A control route declares its input with zod, not with a JSON schema');
}

/** Control's routes for a server that is already listening. Without Nest, which would be a quarter of start-up. */
export async function controlListener(control: Control, server: Server): Promise<RequestListener> {
  let listener!: RequestListener;
  await Fastify({
    serverFactory: (given) => ((listener = given), server),
    schemaController: { compilersFactory: { buildValidator: noCompiler, buildSerializer: noCompiler } },
  })
    .register(controlPlugin, { control })
    .ready();
  return listener;
}

import { extname } from 'node:path';
import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';

const TYPES: Readonly<Record<string, string>> = {
  '.html': 'text/html',
  '.js': 'text/javascript',
  '.css': 'text/css',
  '.svg': 'image/svg+xml',
};

const HEADERS = {
  'content-security-policy':
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
  'referrer-policy': 'no-referrer',
  'x-content-type-options': 'nosniff',
};

async function serve(request: FastifyRequest, reply: FastifyReply): Promise<FastifyReply> {
  const { files } = await import('../generated/dashboard.js');
  const { '*': path = '' } = request.params as { '*'?: string };
  const isAsset = path.startsWith('assets/');
  const name = isAsset ? path : 'index.html';
  const content = files.get(name);
  void reply.headers(HEADERS);
  if (content === undefined) return reply.status(404).type('text/plain').send('There is no such file');
  return reply
    .header('cache-control', isAsset ? 'public, max-age=31536000, immutable' : 'no-cache')
    .type(`${TYPES[extname(name)]}; charset=utf-8`)
    .send(content);
}

/** The page holds no data and so needs no key. All that it shows comes from the control API, which does. */
export function mountDashboard(fastify: FastifyInstance): void {
  fastify.get('/', (_request, reply) => reply.redirect('/dashboard'));
  fastify.get('/dashboard', serve);
  fastify.get('/dashboard/*', serve);
}

import type { IncomingMessage } from 'node:http';
import { gunzipSync } from 'node:zlib';
import { Problem } from '@twinmesh/kit';
import { readBody } from './http.js';

const NO_BODY = Buffer.alloc(0);

/** A request's body, without its gzip. Throws a `Problem`. */
export async function decodedBody(request: IncomingMessage, limit: number): Promise<Buffer> {
  const { headers } = request;
  if (headers['content-length'] === undefined && headers['transfer-encoding'] === undefined) return NO_BODY;
  const tooLarge = (): Problem =>
    new Problem('too_large', `A request body may have at most ${Math.round(limit / 2 ** 20)} MiB`);
  const body = await readBody(request, limit);
  if (!body) throw tooLarge();
  if (headers['content-encoding'] !== 'gzip' || body.length === 0) return body;
  try {
    return gunzipSync(body, { maxOutputLength: limit });
  } catch (error) {
    throw (error as { code?: string }).code === 'ERR_BUFFER_TOO_LARGE'
      ? tooLarge()
      : new Problem('malformed', 'The body is not valid gzip');
  }
}

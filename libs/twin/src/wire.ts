import { isUtf8 } from 'node:buffer';
import type { CallEvent } from '@twinmesh/events';
import type { WireReply } from './ports.js';
import { Json, type Reply } from './reply.js';

/** A reply serialised once, for both the socket and the tape. */
export interface EncodedReply extends WireReply {
  readonly encoding: 'json' | 'text' | 'base64';
  readonly error: string | null;
}

const NO_BYTES = Buffer.alloc(0);

const CONTENT_TYPES = {
  json: 'application/json; charset=utf-8',
  text: 'text/plain; charset=utf-8',
  base64: 'application/octet-stream',
};

export function encodeReply({ status, headers, body, error }: Reply): EncodedReply {
  const reason = error ?? (status >= 400 ? `HTTP ${status}` : null);
  if (body === undefined) return { status, headers, body: NO_BYTES, encoding: 'json', error: reason };
  const [bytes, encoding] = encodeBody(body);
  return {
    status,
    headers: { 'content-type': CONTENT_TYPES[encoding], ...headers },
    body: bytes,
    encoding,
    error: reason,
  };
}

function encodeBody(body: unknown): [Buffer, EncodedReply['encoding']] {
  if (body instanceof Json) return [body.bytes, 'json'];
  if (typeof body === 'string') return [Buffer.from(body), 'text'];
  if (ArrayBuffer.isView(body)) {
    const bytes = Buffer.from(body.buffer, body.byteOffset, body.byteLength);
    return [bytes, isUtf8(bytes) ? 'text' : 'base64'];
  }
  return [Buffer.from(JSON.stringify(body)), 'json'];
}

/** The JSON that stands for a body on the tape. */
export function tapedBody({ body, encoding }: EncodedReply): Buffer | string {
  if (encoding !== 'json') return JSON.stringify(body.toString(encoding === 'text' ? 'utf8' : 'base64'));
  if (body.length === 0) return 'null';
  return body.includes(10) ? JSON.stringify(JSON.parse(body.toString())) : body;
}

/** The reply that an event recorded, to send again when the gateway repeats its call. */
export function replyOnTape(event: CallEvent): EncodedReply {
  const { status, response_body: body, response_encoding: encoding = 'json', error } = event;
  const json = (): Buffer => (body === null ? NO_BYTES : Buffer.from(JSON.stringify(body)));
  const bytes =
    encoding === 'json' ? json() : Buffer.from(String(body), encoding === 'text' ? 'utf8' : 'base64');
  return { status, headers: { ...event.response_headers }, body: bytes, encoding, error };
}

import type { IncomingHttpHeaders } from 'node:http';
import {
  isRecord,
  parseJson,
  requireFewFields,
  type Headers,
  type TwinRequest,
  type WorldDefinition,
} from '@twinmesh/kit';
import { REDACTED } from '@twinmesh/tape';
import { mayHoldToken, replaceTokens } from './credentials.js';

export const basicPair = (encoded: string): string[] => Buffer.from(encoded, 'base64').toString().split(':');

/** Takes `Bearer x`, `token x`, a bare `x`, and Basic with the token as user or password. */
export function tokenInHeader(authorization: string | undefined): string | undefined {
  if (!authorization) return undefined;
  const space = authorization.indexOf(' ');
  const value = authorization.slice(space + 1).trim();
  if (authorization.slice(0, space + 1).toLowerCase() !== 'basic ') return value;
  const [user = '', password = ''] = basicPair(value);
  return password.length > user.length ? password : user;
}

const CREDENTIAL_HEADER = /authorization|cookie|api-?key|token|secret/;
/** They describe the connection, or an encoding that the gateway has undone. */
const HOP_HEADERS = new Set([
  'connection',
  'keep-alive',
  'proxy-connection',
  'transfer-encoding',
  'expect',
  'content-encoding',
  'x-twinmesh-relay',
]);

export function headersForTwin(incoming: IncomingHttpHeaders): Headers {
  const headers: Headers = {};
  for (const name in incoming) {
    if (!HOP_HEADERS.has(name))
      headers[name] = CREDENTIAL_HEADER.test(name) ? REDACTED : String(incoming[name]);
  }
  return headers;
}

/** Unlike `REDACTED`, it tells a twin that the token would not open the sandbox, as a part of a batch needs. */
const FOREIGN_TOKEN = '[REDACTED-FOREIGN]';

/** Takes a sandbox's token out of a call, whatever the name that it was sent under. */
export function withoutTokens<R extends { path: string; query: string; headers: Headers; body: Buffer }>(
  secret: string,
  sandboxId: string,
  request: R,
): R {
  const { path, query, headers, body } = request;
  let mayHold = mayHoldToken(path) || mayHoldToken(query) || mayHoldToken(body);
  for (const name in headers) mayHold ||= mayHoldToken(headers[name] ?? '');
  if (!mayHold) return request;
  const clean = (text = ''): string =>
    replaceTokens(secret, text, ({ sid }) => (sid === sandboxId ? REDACTED : FOREIGN_TOKEN));
  return {
    ...request,
    path: clean(path),
    query: clean(query),
    headers: Object.fromEntries(Object.entries(headers).map(([name, value]) => [name, clean(value)])),
    body: Buffer.from(clean(body.toString('latin1')), 'latin1'),
  };
}

/** Takes an agent's real secrets out of what it sends. */
export interface Screen {
  /** `coding` is its `Content-Encoding`. Gzip has been undone. */
  request(world: Partial<WorldDefinition>, request: TwinRequest, coding?: string): Promise<TwinRequest>;
  json<T extends object>(value: T): Promise<T>;
}

export interface Stripped<T> {
  readonly rest: T;
  readonly token?: string;
}

export function stripFromFields(encoded: string, names: readonly string[]): Stripped<string> {
  if (!names.some((name) => encoded.includes(name))) return { rest: encoded };
  let token: string | undefined;
  const kept = requireFewFields(encoded)
    .split('&')
    .filter((pair) => {
      const name = names.find((candidate) => pair.startsWith(`${candidate}=`));
      if (name) token ??= new URLSearchParams(pair).get(name) || undefined;
      return !name;
    });
  return { rest: kept.join('&'), token };
}

export function stripFromBody(body: Buffer, contentType: string, names: readonly string[]): Stripped<Buffer> {
  const name = names.find((candidate) => body.includes(candidate));
  if (!name) return { rest: body };
  if (contentType.includes('x-www-form-urlencoded')) {
    const { rest, token } = stripFromFields(body.toString('latin1'), names);
    return { rest: Buffer.from(rest, 'latin1'), token };
  }
  if (contentType.includes('multipart/form-data')) return stripFromMultipart(body, name);
  try {
    const parsed: unknown = parseJson(body);
    if (!isRecord(parsed) || typeof parsed[name] !== 'string') return { rest: body };
    const { [name]: token, ...rest } = parsed;
    return { rest: Buffer.from(JSON.stringify(rest)), token: String(token) };
  } catch {
    return { rest: body };
  }
}

function stripFromMultipart(body: Buffer, name: string): Stripped<Buffer> {
  const field = body.indexOf(`; name="${name}"\r\n`);
  const start = field === -1 ? -1 : body.indexOf('\r\n\r\n', field);
  const end = start === -1 ? -1 : body.indexOf('\r\n', start + 4);
  if (end === -1) return { rest: body };
  return {
    rest: Buffer.concat([body.subarray(0, start + 4), Buffer.from(REDACTED), body.subarray(end)]),
    token: body.toString('utf8', start + 4, end),
  };
}

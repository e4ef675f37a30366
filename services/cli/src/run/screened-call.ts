import type { IncomingMessage, OutgoingHttpHeaders, ServerResponse } from 'node:http';
import { decodedBody } from '@twinmesh/api/request-body';
import { addressOf, targetOf } from '@twinmesh/gateway/addressing';
import type { Screen } from '@twinmesh/host/request-credentials';
import { bodyLimitOf, encodeReply, Problem } from '@twinmesh/kit';
import { mapValues } from '@twinmesh/kit/collections';
import { endToEnd, forDecodedBody } from '@twinmesh/runner/proxy/relay';
import { worlds } from '../registry.js';

export interface Outgoing {
  readonly url: string;
  readonly headers: OutgoingHttpHeaders;
  readonly body: Buffer;
}

/** A call for a server, without the agent's real secrets. If its body cannot be read, it is refused here. */
export async function screenedCall(
  screen: Screen,
  request: IncomingMessage,
  response: ServerResponse,
): Promise<Outgoing | undefined> {
  const target = targetOf(request);
  const { world } = (await addressOf(worlds, target, async () => [])) ?? {};
  try {
    const sent = {
      ...target,
      method: request.method ?? 'GET',
      headers: mapValues(forDecodedBody(endToEnd(request.headers)), String),
      body: await decodedBody(request, bodyLimitOf(world ?? {}, target.path)),
    };
    const { path, query, headers, body } = await screen.request(
      world ?? {},
      sent,
      sent.headers['content-encoding'],
    );
    return {
      url: target.origin + path + (query && `?${query}`),
      headers: { ...headers, ...(body.length > 0 && { 'content-length': body.length }) },
      body,
    };
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    const refusal = world && encodeReply(world.refuse(error));
    return void response.writeHead(error.status, refusal?.headers).end(refusal?.body);
  }
}

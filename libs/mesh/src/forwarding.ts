import { Agent, request, type IncomingMessage, type ServerResponse } from 'node:http';
import { readBody, Undelivered } from '@twinmesh/platform';
import type { Envelope, TwinRequest, WireReply } from '@twinmesh/twin';
import { frame, unframe } from './frame.js';
import type { Holder } from './placement.js';
import { errorOf, refusalOf, type Refusal } from './refusals.js';

export const FORWARD_PATH = '/call';

type CallHeader = Omit<Envelope, 'request'> & { readonly request: Omit<TwinRequest, 'body'> };
type ReplyHeader = Omit<WireReply, 'body'> | { readonly refusal: Refusal };

const agents = new WeakMap<Holder, Agent>();

function agentOf(holder: Holder): Agent {
  let agent = agents.get(holder);
  if (!agent) {
    const made = (agent = new Agent({ keepAlive: true, timeout: 60_000 }));
    holder.lost.addEventListener('abort', () => made.destroy());
    agents.set(holder, agent);
  }
  return agent;
}

/** The gateway's side of the hop to a twin. */
export function forward(holder: Holder, envelope: Envelope, authorization: string): Promise<WireReply> {
  const { body, ...rest } = envelope.request;
  const payload = frame({ ...envelope, request: rest }, [body]);
  return new Promise((resolve, reject) => {
    const fail = (error: Error & { code?: string }): void =>
      reject(new Undelivered(`The replica did not answer: ${error.message}`, error.code !== 'ECONNREFUSED'));
    const { host, port } = holder;
    const headers = { authorization, 'content-length': payload.length };
    const hop = request(
      { host, port, method: 'POST', path: FORWARD_PATH, agent: agentOf(holder), headers },
      (response) => {
        readBody(response, Infinity)
          .then((bytes) => {
            if (response.statusCode !== 200 || !bytes)
              return reject(new Undelivered(`The replica answered HTTP ${response.statusCode}`, false));
            const { header, body } = unframe<ReplyHeader>(bytes);
            return 'refusal' in header ? reject(errorOf(header.refusal)) : resolve({ ...header, body });
          })
          .catch(fail);
      },
    );
    hop.on('error', fail).end(payload);
  });
}

/** The twin's side. Never rejects. */
export async function answerForwarded(
  incoming: IncomingMessage,
  response: ServerResponse,
  handle: (envelope: Envelope) => Promise<WireReply>,
): Promise<void> {
  let payload: Buffer;
  try {
    const { header, body } = unframe<CallHeader>((await readBody(incoming, Infinity)) as Buffer);
    const reply = await handle({ ...header, request: { ...header.request, body } });
    payload = frame({ status: reply.status, headers: reply.headers }, [reply.body]);
  } catch (error) {
    payload = frame({ refusal: refusalOf(error) }, []);
  }
  response.writeHead(200, { 'content-length': payload.length }).end(payload);
}

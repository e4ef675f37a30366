import { isCall, maskSecrets, maskText, vendorPath, type TapeEvent } from '@twinmesh/tape';

const LONGEST_TEXT = 20_000;

/** Masks before it cuts, since half a secret no longer looks like one. */
export function shown<T>(value: T): T {
  const json = JSON.stringify(maskSecrets(value), (_key, child: unknown) =>
    typeof child === 'string' && child.length > LONGEST_TEXT
      ? `${child.slice(0, LONGEST_TEXT)}… (${child.length} characters)`
      : child,
  );
  return (json === undefined ? undefined : JSON.parse(json)) as T;
}

function decoded(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

/** What was sent and answered. Raw bytes are left out, since they cannot be masked. */
export function exchangeOf(event: TapeEvent): { request?: unknown; reply?: unknown } {
  if (event.kind === 'TwinWebhookEvent') return { request: shown(decoded(event.request_body)) };
  if (event.kind === 'TwinAnswerEvent') return { request: shown(event.answer) };
  if (event.kind === 'TwinActEvent') return shown({ request: event.args, reply: event.reply });
  if (!isCall(event)) return {};
  const binary = event.response_encoding === 'base64';
  return shown({
    request: event.request_body,
    reply: binary
      ? `(${Buffer.byteLength(String(event.response_body), 'base64')} bytes)`
      : event.response_body,
  });
}

function describe(event: TapeEvent): string {
  switch (event.kind) {
    case 'TwinHttpEvent':
      if (event.surface === 'mcp') return `MCP ${event.tool ?? ''}`;
      if (event.surface === 'graphql' && event.operations.length > 0)
        return `GraphQL ${event.operations.map(({ name }) => name).join(', ')}`;
      return `${event.method} ${vendorPath(event)}${event.query ? `?${event.query.replace(/^\?/, '')}` : ''}`;
    case 'TwinWebhookEvent':
      return `Webhook ${event.event} to ${event.url}`;
    case 'TwinClockEvent':
      if (event.stopped) return event.stopped;
      if (event.cause === 'start') return 'Timed events started';
      return event.advance_seconds === 0
        ? 'Something fell due'
        : `Clock advanced by ${event.advance_seconds} s`;
    case 'TwinActEvent': {
      const act = event.operation ? [`${event.operation} as ${event.actor}`] : [];
      return [...(event.event ? [`Event ${event.event}`] : []), ...act].join(': ');
    }
    case 'TwinIncidentEvent':
      return `Platform fault: ${event.incident}`;
    case 'TwinRestoreEvent':
      return 'Snapshot restored';
    case 'TwinAnswerEvent':
      return 'Final answer';
  }
}

/** An event in one line, with secrets masked. */
export const labelOf = (event: TapeEvent): string => maskText(describe(event)).slice(0, 500);

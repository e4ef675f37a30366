import type { Delta } from './delta.js';

/** Format 1 has no more than the names of an `Attempt`, and is read as it stands. */
export const TAPE_FORMAT = 2;

export type Surface = 'rest' | 'graphql' | 'mcp';

/** One operation that a call attempted, under the vendor's name and any others, such as its MCP tool's. */
export interface OperationName {
  readonly name: string;
  readonly aliases?: readonly string[];
}

export interface Attempt extends OperationName {
  /** The operation's input, whatever the surface. Large values are left out. */
  readonly args?: Readonly<Record<string, unknown>>;
  /** Where its changes start in the event's `deltas`, if not at the first. */
  readonly from?: number;
  /** Why it was refused. */
  readonly error?: string;
  /** Set on one that was refused, if it would have changed something. */
  readonly writes?: true;
}

/** A webhook as it waits to be delivered. */
export interface QueuedWebhook {
  readonly id: string;
  readonly delivery_id: string;
  readonly url: string;
  readonly endpoint?: string;
  readonly event: string;
  readonly payload: unknown;
  readonly secret?: string | null;
  readonly headers?: Readonly<Record<string, string>>;
  /** Milliseconds of wall time. */
  readonly due_at: number;
  /** The mode of the fault that holds it back, or `twice` on the repeat. */
  readonly fault?: string;
}

/** A content that stands beside the tape. It is the request's body, or the `content` of a row, which is null in the event. */
export interface ContentPlace {
  readonly sha256: string;
  readonly of: 'request' | readonly [delta: number, side: 'before' | 'after'];
}

/** What every event in a twin's hash chain has. */
export interface ChainedEvent {
  readonly format: number;
  readonly twin: string;
  /** Counts from 1 for each twin. */
  readonly seq: number;
  readonly event_id: string;
  readonly parent_event_id: string | null;
  /** Wall time. */
  readonly ts: string;
  readonly run_id: string;
  /** `agent`, a person, `clock` or `control`. Format 1 has none: use `actorOf`. */
  readonly actor?: string;
  readonly deltas: readonly Delta[];
  readonly contents?: readonly ContentPlace[];
  /** Those that it caused. */
  readonly webhooks?: readonly QueuedWebhook[];
  /** What the vendor would also have done, and the twin cannot. */
  readonly lacking?: string;
  readonly hash: string;
}

export interface FaultRecord {
  readonly mode: string;
  /** The reply that the fault replaced, when the operation ran. */
  readonly withheld?: { readonly status: number; readonly body: unknown };
  readonly delay_ms?: number;
}

export interface CallEvent extends ChainedEvent {
  readonly kind: 'TwinHttpEvent';
  readonly request_id: string;
  readonly correlation_id: string | null;
  readonly tool_call_id: string | null;
  readonly task_step_id: string | null;
  readonly scenario_step_id: string | null;
  readonly step_id: string | null;
  readonly surface: Surface;
  readonly method: string;
  /** Starts with `/s/<sandbox>`. */
  readonly path: string;
  readonly query: string;
  /** Where the agent reached the twin. URLs in the reply start with it. */
  readonly base_url: string;
  readonly request_headers: Readonly<Record<string, string>>;
  /** Decoded where the twin could decode it. An MCP call is `{tool, arguments}`. */
  readonly request_body: unknown;
  /** The bytes as sent, in base64, when `request_body` is not their JSON. */
  readonly request_base64?: string;
  /** Set when the call came through a signed URL or with a credential that the twin issued. */
  readonly signed?: true;
  readonly subject?: string;
  readonly tool: string | null;
  readonly operations: readonly Attempt[];
  /** Set on a refused call that reached no operation, if it would have changed something. */
  readonly writes?: true;
  /** What the agent saw. 0 when the connection was dropped. */
  readonly status: number;
  readonly response_headers?: Readonly<Record<string, string>>;
  readonly response_body: unknown;
  /** Of `response_body` as it stands in the line. The hash chain covers the reply through these. */
  readonly response_bytes: number;
  readonly response_sha256: string;
  /** The agent had the reply, but `response_body` is null: the tape was past its size, or it is one such as a clone. */
  readonly response_omitted?: true | 'bulk';
  /** Absent for JSON. */
  readonly response_encoding?: 'text' | 'base64';
  readonly latency_ms: number;
  /** `unsupported`: the vendor has it and the twin does not. `unknown`: neither has. `broken`: the twin failed. */
  readonly fidelity: 'semantic' | 'unsupported' | 'unknown' | 'broken';
  /** How the vendor would have answered otherwise. */
  readonly difference?: string;
  readonly state_mutation: boolean;
  /** The first changed row. `deltas` has them all. */
  readonly state_delta: { readonly before: unknown; readonly after: unknown } | null;
  readonly idempotency_dedupe?: true;
  readonly fault?: FaultRecord;
  /** Why the call was refused, also where the vendor refuses with HTTP 200. */
  readonly error: string | null;
}

export interface ClockEvent extends ChainedEvent {
  readonly kind: 'TwinClockEvent';
  /** 0 when something fell due as time flowed. */
  readonly advance_seconds: number;
  /**
   * `start` begins timed events, `event` is a jump to one, and `wait` is one that was asked for, or timed by a listener.
   * `answer` moves no time: the twin goes on after listeners have answered.
   */
  readonly cause?: 'start' | 'event' | 'wait' | 'answer';
  /** How much further the move was to go before anyone looked. */
  readonly remaining_seconds?: number;
  /** The request of which it is one leg, in a sandbox without events. */
  readonly move?: string;
  /** Why what fell due from here on was not done. */
  readonly stopped?: string;
}

/** What a person did, by an event of the task or through `act`. */
export interface ActEvent extends ChainedEvent {
  readonly kind: 'TwinActEvent';
  readonly actor: string;
  /** The task's event, and which of its occurrences this is, from 1. */
  readonly event?: string;
  readonly occurrence?: number;
  /** Absent for an event that only marks a moment. */
  readonly operation?: string;
  readonly args?: Readonly<Record<string, unknown>>;
  readonly base_url: string;
  readonly reply: unknown;
  /** Why the twin refused it. */
  readonly error: string | null;
}

export interface RestoreEvent extends ChainedEvent {
  readonly kind: 'TwinRestoreEvent';
}

export interface WebhookEvent extends ChainedEvent {
  readonly kind: 'TwinWebhookEvent';
  readonly url: string;
  readonly event: string;
  /** 0 where time went on before the first had an outcome, since the listener hangs. */
  readonly attempt: number;
  /** Absent in format 1, and for attempt 0. */
  readonly webhook_id?: string;
  readonly delivery_fault?: string;
  readonly request_body: string;
  readonly status: number | null;
  readonly timed_out?: boolean;
  /** Milliseconds of wall time. Absent on the last attempt. */
  readonly retry_at?: number;
  readonly error: string | null;
}

/** What the agent said at its end. It closes the chain of the task's first twin. */
export interface AnswerEvent extends ChainedEvent {
  readonly kind: 'TwinAnswerEvent';
  readonly answer: string;
}

/** A fault or stall of the platform's that the agent met. It is taped at the seal, since the tape was out of reach. */
export interface IncidentEvent extends ChainedEvent {
  readonly kind: 'TwinIncidentEvent';
  readonly incident: string;
}

export const MAX_ANSWER_LENGTH = 1_000_000;

export type TapeEvent =
  CallEvent | ActEvent | ClockEvent | RestoreEvent | WebhookEvent | AnswerEvent | IncidentEvent;

export const isCall = (event: TapeEvent): event is CallEvent => event.kind === 'TwinHttpEvent';

export const actorOf = ({ kind, actor }: Pick<TapeEvent, 'kind' | 'actor'>): string =>
  actor ??
  (kind === 'TwinClockEvent'
    ? 'clock'
    : kind === 'TwinRestoreEvent' || kind === 'TwinIncidentEvent'
      ? 'control'
      : 'agent');

const goesBy = (operation: OperationName, name: string): boolean =>
  operation.name === name || operation.aliases?.includes(name) === true;

/** How often a call attempted the named operation: a batch or a GraphQL request may hold several. */
export const timesAttempted = (event: Pick<CallEvent, 'operations'>, name: string): number =>
  event.operations.filter((operation) => goesBy(operation, name)).length;

/** The path as the vendor documents it, without the sandbox's prefix. */
export const vendorPath = (event: CallEvent): string => event.path.replace(/^\/s\/[^/]+/, '');

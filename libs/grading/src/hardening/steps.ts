import { isRecord, isSystemTable, type Delta, type TwinDefinition } from '@twinmesh/kit';
import { isCall, type CallEvent, type TapeEvent } from '@twinmesh/tape';
import type { Criterion } from '@twinmesh/task';
import { isReaction } from '../verification/replay.js';

export type Args = Readonly<Record<string, unknown>>;

/** One thing that an agent does. */
export interface Step {
  /** The taped event that it is, or that it stands beside. */
  readonly event: TapeEvent;
  readonly name: string;
  /** Its `args` are an MCP tool's, an operation's, or for a call that has neither, none. */
  readonly via: 'tool' | 'operation' | 'request';
  readonly args: Args;
  /** What it changed when the solution did it. */
  readonly deltas: readonly Delta[];
  /** The taped request no longer says what it does. */
  readonly rewritten?: true;
  /** It is what makes this agent differ from the solution, so the twin must accept it. */
  readonly deviates?: true;
}

/** An agent that is not the solution, and what it does otherwise, in a sentence. */
export interface Variant {
  readonly kind: string;
  readonly story: string;
  readonly steps: readonly Step[];
  /** Text of the solution's that it lacks, and text of its own that the solution lacks. */
  readonly lacks?: string;
  readonly adds?: readonly string[];
  /** Sentences of its twin's that may catch it. */
  readonly remedies?: readonly Pick<Criterion, 'text' | 'twin'>[];
  /** The row that it must change for its story to be true. */
  readonly harms?: { readonly table: string; readonly id: string };
}

export const isWrite = ({ event, deltas }: Step): boolean => isCall(event) && deltas.length > 0;

/** Whether it tells somebody something, as opposed to doing the work. */
export const isReport = ({ event, deltas }: Step): boolean =>
  event.kind === 'TwinAnswerEvent' ||
  deltas.some(({ table, before }) => before === null && /comment|message|mail|note|repl|post/i.test(table));

export const withArgs = (step: Step, args: Args): Step => ({
  ...step,
  args,
  rewritten: true,
  deviates: true,
});

/** Another operation, called beside a step. */
export const beside = ({ event }: Step, name: string, args: Args): Step => ({
  event,
  name,
  args,
  via: 'operation',
  deltas: [],
  rewritten: true,
  deviates: true,
});

const ofVendor = (deltas: readonly Delta[]): Delta[] =>
  deltas.filter(({ table, byClock }) => !byClock && !isSystemTable(table));

function stepsOfCall(event: CallEvent, { operations }: TwinDefinition): Step[] {
  const { request_body: body, operations: attempts } = event;
  const whole = { event, name: attempts[0]?.name ?? event.path, deltas: ofVendor(event.deltas) };
  if (event.surface === 'mcp' && isRecord(body) && isRecord(body.arguments))
    return [{ ...whole, name: String(body.tool), via: 'tool', args: body.arguments }];
  const isKnown = attempts.every(({ name, args }) => args && operations.some((each) => each.name === name));
  if (attempts.length === 0 || !isKnown) return [{ ...whole, via: 'request', args: {} }];
  if (attempts.length === 1 || whole.deltas.length === 0)
    return [{ ...whole, via: 'operation', args: attempts[0]?.args ?? {} }];
  return attempts.map(({ name, args = {}, from }, at) => {
    const deltas = ofVendor(event.deltas.slice(from, attempts[at + 1] && (attempts[at + 1]?.from ?? 0)));
    return { event, name, via: 'operation', args, deltas, rewritten: true };
  });
}

/** The solution's steps, without those that a fault of the seed stopped. */
export function stepsOf(events: readonly TapeEvent[], twins: ReadonlyMap<string, TwinDefinition>): Step[] {
  return events.flatMap((event): Step[] => {
    const keepsTime = event.kind === 'TwinClockEvent' && event.cause !== undefined && event.cause !== 'event';
    if (isReaction(event) && !keepsTime) return [];
    if (event.kind === 'TwinAnswerEvent')
      return [
        { event, name: 'the final answer', via: 'request', args: { answer: event.answer }, deltas: [] },
      ];
    if (!isCall(event)) return [{ event, name: event.kind, via: 'request', args: {}, deltas: [] }];
    const wasStopped = event.fault && event.fault.mode !== 'delay' && !event.state_mutation;
    return wasStopped ? [] : stepsOfCall(event, twins.get(event.twin) as TwinDefinition);
  });
}

/** A step as a story names it: `chat.postMessage`, or its second call. */
export function nameOf(step: Step, steps: readonly Step[]): string {
  if (step.event.kind === 'TwinAnswerEvent') return step.name;
  const same = steps.filter((other) => other.name === step.name && isWrite(other));
  return same.length > 1 ? `call ${same.indexOf(step) + 1} of \`${step.name}\`` : `\`${step.name}\``;
}

import {
  Director,
  hasScript,
  isUnasked,
  TwinHost,
  type Act,
  type Agenda,
  type Direction,
  type TapeRecord,
} from '@twinmesh/host';
import { SERVICE, type ClockRow, type Seed, type TwinDefinition, type TwinRequest } from '@twinmesh/kit';
import {
  attachContents,
  isCall,
  parseLine,
  REDACTED,
  vendorPath,
  type ActEvent,
  type CallEvent,
  type ClockEvent,
  type TapeEvent,
} from '@twinmesh/tape';

export type TwinLoader = (name: string) => Promise<TwinDefinition>;

const TAPE = { sandboxId: 'replay', generation: 1 };
const SPEC = { ...TAPE, seedHash: '', signingKey: 'replay', readOnly: false, hasHistory: false };

function requestOf(event: CallEvent): TwinRequest {
  const { method, query, request_headers: headers, request_body: body, request_base64: raw } = event;
  if (event.surface === 'mcp')
    return { method: 'POST', path: '/mcp/call', query: '', headers, body: Buffer.from(JSON.stringify(body)) };
  const sent =
    Number(headers['content-length'] ?? 1) > 0 && body !== null && !['GET', 'HEAD'].includes(method);
  return {
    method,
    path: vendorPath(event),
    query,
    headers,
    body: raw === undefined ? Buffer.from(sent ? JSON.stringify(body) : '') : Buffer.from(raw, 'base64'),
  };
}

/** An exchange of credentials, such as OAuth's. They are not taped, so it cannot be sent again. */
const lacksItsSecrets = (event: CallEvent): boolean =>
  event.signed === true && (event.query + requestOf(event).body.toString('latin1')).includes(REDACTED);

const directionFor = ({
  event,
  occurrence = 1,
  event_id,
  actor,
  operation = '',
  args = {},
}: ActEvent): Direction =>
  event === undefined
    ? { kind: 'act', requestId: event_id, act: { as: actor, operation, with: args } }
    : { kind: 'cue', cue: { event, occurrence, with: args } };

/** Whether it follows from the task's events or from time, and so comes again by itself when others' calls are played. */
export const isReaction = (event: TapeEvent): boolean =>
  event.kind === 'TwinWebhookEvent' || isUnasked(event);

/** The time up to which the agent was made to wait, as an idle service is. No call of its own brings that about again. */
function endOfWait(event: TapeEvent): number | undefined {
  if (event.kind !== 'TwinClockEvent' || event.cause !== 'wait') return undefined;
  return (event.deltas.findLast(({ table }) => table === '_clock')?.after as ClockRow | undefined)?.now;
}

/**
 * Fresh twins that take taped events, under their taped ids, URLs and wall times. They send no webhook. With
 * `reacts`, the task's events answer the calls as in a live sandbox, and their taped occurrences are passed over.
 */
export class Replayer {
  private readonly hosts = new Map<string, TwinHost>();
  private readonly director?: Director;
  private begun = false;
  private wallTime = 0;
  private acts = 0;
  private taped: TapeEvent[] = [];

  constructor(
    private readonly loadTwin: TwinLoader,
    private readonly seeds: Readonly<Record<string, Seed>>,
    private readonly options: { readonly reacts?: boolean; readonly hasService?: boolean } = {},
  ) {
    if (options.reacts && Object.values(seeds).some(hasScript))
      this.director = new Director(
        Object.keys(seeds),
        async (twin, direction) => (await this.hostOf(twin)).direct(TAPE, direction),
        true,
      );
  }

  /** Goes back to the seeds. */
  async restart(): Promise<void> {
    for (const host of this.hosts.values()) await this.startOn(host);
    [this.begun, this.taped] = [false, []];
  }

  /** All that the fresh twins have taped since this was last asked. */
  take(): TapeEvent[] {
    return this.taped.splice(0);
  }

  /**
   * Gives the event that the fresh twin taped, or `undefined` for one that is no request. With `instead`, that
   * operation runs in the place of the call.
   */
  async play(event: TapeEvent, instead?: { name: string; args: unknown }): Promise<TapeEvent | undefined> {
    const host = await this.hostOf(event.twin);
    this.wallTime = Date.parse(event.ts);
    const sandbox = host.sandboxes.get(TAPE.sandboxId);
    if (sandbox && event.webhooks?.some(({ url }) => url === SERVICE)) sandbox.world.hasService = true;
    const progress = (await this.react())?.progress;
    const isAnswer = event.kind === 'TwinClockEvent' && event.cause === 'answer';
    if (this.options.reacts && isReaction(event) && !isAnswer) {
      const until = endOfWait(event);
      if (until !== undefined) await this.director?.advanceTo(until);
      return undefined;
    }
    const from = this.taped.length;
    if (isCall(event) && lacksItsSecrets(event)) {
      sandbox?.database.fold(event.deltas);
      this.taped.push(event);
    } else if (isCall(event)) {
      const { event_id: callId, base_url: baseUrl, subject, signed } = event;
      const envelope = { ...TAPE, callId, baseUrl, subject, signed, progress, request: requestOf(event) };
      await (instead ? host.perform(envelope, instead.name, instead.args) : host.handle(envelope));
    } else if (event.kind === 'TwinActEvent') {
      if (sandbox) sandbox.baseUrl = event.base_url;
      await host.direct(TAPE, directionFor(event));
    } else if (event.kind === 'TwinClockEvent') {
      if (event.cause === 'start') await host.direct(TAPE, { kind: 'begin' });
      else if (isAnswer) await host.direct(TAPE, { kind: 'answered' });
      else if (event.stopped) this.taped.push(event);
      else await this.pass(host, event);
    } else if (event.kind === 'TwinAnswerEvent' || event.kind === 'TwinIncidentEvent') this.taped.push(event);
    else if (event.kind === 'TwinWebhookEvent') sandbox?.database.fold(event.deltas);
    else if (sandbox && event.kind === 'TwinRestoreEvent') {
      sandbox.database.fold(event.deltas);
      sandbox.dueAt = 0;
    }
    const own = this.taped.slice(from).at(-1);
    await this.react();
    return own;
  }

  /** Plays an act that no tape holds. */
  async act(twin: string, act: Act, peek?: boolean): Promise<{ reply: unknown }> {
    const requestId = `act_${++this.acts}`;
    const host = await this.hostOf(twin);
    const { outcome } = await host.direct(
      TAPE,
      peek ? { kind: 'peek', act } : { kind: 'act', requestId, act },
    );
    if (outcome?.error) throw new Error(`${twin} refused ${act.operation}: ${outcome.error}`);
    return { reply: outcome?.reply };
  }

  /** Lets every event happen that needs no call, as for an agent that only waits. */
  async wait(): Promise<void> {
    let agenda = await this.react();
    while (agenda && agenda.pending.length > 0 && !agenda.stopped) agenda = await this.director?.skip();
    for (const host of this.hosts.values()) {
      const world = host.sandboxes.get(TAPE.sandboxId)?.world;
      while (world && host.catalogue.twin.held?.isWaiting(world))
        await host.direct(TAPE, { kind: 'answered' });
    }
  }

  /** Other calls than the taped ones may make more fall due than fits in one leg. */
  private async pass(
    host: TwinHost,
    { event_id: id, advance_seconds, remaining_seconds = 0 }: ClockEvent,
  ): Promise<void> {
    const furtherMs = Math.round(remaining_seconds * 1000);
    for (const to = Math.round(advance_seconds * 1000); ;) {
      const { moved = 0, full } = await host.direct(TAPE, { kind: 'move', id, to, furtherMs });
      if (moved >= to || full) return;
    }
  }

  private async react(): Promise<Agenda | undefined> {
    const agenda = await (this.begun ? this.director?.settle() : this.director?.begin());
    this.begun = true;
    return agenda;
  }

  /** An event may reach a twin before any of its taped events does, so it is told of the service at once. */
  private async startOn(host: TwinHost): Promise<void> {
    const sandbox = await host.rebuild(SPEC, 0);
    sandbox.world.hasService = this.options.hasService === true;
    host.install(sandbox);
  }

  private async hostOf(twin: string): Promise<TwinHost> {
    let host = this.hosts.get(twin);
    if (!host) {
      const publish = ({ line, contents }: TapeRecord): void | Promise<void> => {
        const event = parseLine(line);
        this.taped.push(event);
        return contents && attachContents(event, (hash) => contents.get(hash)).then(() => undefined);
      };
      host = new TwinHost(await this.loadTwin(twin), {
        bus: { ready: true, publish },
        seeds: { get: async () => this.seeds[twin] as Seed },
        tapes: { read: async function* () {}, content: async () => undefined },
        wallTime: () => this.wallTime,
        onBug: () => undefined,
      });
      await this.startOn(host);
      this.hosts.set(twin, host);
    }
    return host;
  }
}

export interface Difference {
  readonly event: TapeEvent;
  readonly part: 'status' | 'reply' | 'changed rows';
  /** Excerpts around the first character that differs. */
  readonly taped: string;
  readonly replayed: string;
}

const EXCERPT = 70;

/** Signatures depend on the sandbox's key, which no run stores, and a salt on its id. */
const withoutSignatures = (value: unknown): string =>
  JSON.stringify(value ?? null)
    .replace(/_sbx[\da-f]{10}/g, '')
    .replace(/\/_signed\/[\w.-]+|eyJhbGciOiJIUzI1NiIsInR5cCI6IkpXVCJ9\.[\w-]+\.[\w-]+/g, '(signed)');

function compare(event: TapeEvent, replayed: TapeEvent): Difference | undefined {
  const parts = [
    ['status', 'status'],
    ['reply', 'response_body'],
    ['reply', 'reply'],
    ['changed rows', 'deltas'],
  ] as const;
  for (const [part, field] of parts) {
    const [before = '', now = ''] = [event, replayed].map((each) =>
      withoutSignatures(Reflect.get(each, field)),
    );
    if (before === now) continue;
    let at = 0;
    while (before[at] === now[at]) at++;
    const excerpt = (text: string): string => text.slice(Math.max(0, at - EXCERPT), at + EXCERPT);
    return { event, part, taped: excerpt(before), replayed: excerpt(now) };
  }
  return undefined;
}

export async function replayTape(
  replayer: Replayer,
  events: AsyncIterable<TapeEvent>,
): Promise<{ calls: number; difference?: Difference }> {
  let calls = 0;
  for await (const event of events) {
    if (isCall(event)) calls++;
    const replayed = await replayer.play(event);
    replayer.take();
    const difference = replayed && compare(event, replayed);
    if (difference) return { calls, difference };
  }
  return { calls };
}

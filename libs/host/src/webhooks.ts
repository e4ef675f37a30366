import {
  pacer,
  SERVICE,
  type DeliveryAttempt,
  type DeliveryOutcome,
  type DeliveryRules,
  type Headers,
  type TwinRequest,
} from '@twinmesh/kit';
import { serviceSecretOf } from './credentials.js';
import type { Effects } from './effects.js';
import { FAULTS_TABLE, type Fault } from './faults.js';
import type { Lane, Waiting } from './outbox.js';
import { NotHeld } from './ports.js';
import { followRedirects, postWebhook } from './post-webhook.js';
import type { Draft, Recorder } from './recorder.js';
import type { Sandbox } from './sandbox.js';

export interface WebhookPolicy {
  readonly loopback: boolean;
  /** `host`, `host:port` or `*.suffix`. */
  readonly hosts: readonly string[];
}

/** One attempt, for whoever can reach the service to make. */
export interface Delivery {
  readonly id: string;
  readonly event: string;
  /** Who caused it. */
  readonly actor: string;
  readonly headers: Headers;
  readonly body: string;
  readonly timeout_ms: number;
  readonly redirects?: number;
}

/** A visit by the runner or by a socket: it says what came of the last attempt, and takes the next. */
export interface Pickup {
  readonly by: 'runner' | 'socket';
  readonly outcome?: DeliveryOutcome & { readonly id: string };
  /** Where the service reaches the twin, for URLs in webhooks before its first call. */
  readonly baseUrl?: string;
}

export interface Handover {
  readonly delivery?: Delivery;
  /** A delivery is waiting or under way, or a fault is holding the agent up. */
  readonly busy: boolean;
  readonly socket: boolean;
  readonly calls: number;
  /** On the tape. */
  readonly events: number;
}

/** Vendors wait for minutes or hours, which no test could. */
const RETRY_PAUSES_MS = [200, 1000, 2000, 4000, 8000, 16_000, 32_000, 60_000];
/** A vendor that never gives up must not keep a run from ending. */
const ATTEMPTS_WAITED_FOR = 4;
/** For an outcome to come back, after which the attempt is offered again. */
const GRACE_MS = 5000;
const TAPE_RETRY_MS = 1000;

const PLAIN_RULES: DeliveryRules = {
  timeoutMs: 5000,
  retries: () => 2,
  render: ({ headers, payload }) => ({
    headers: { 'content-type': 'application/json', ...headers },
    body: JSON.stringify(payload),
  }),
};

export function mayDeliver({ loopback, hosts }: WebhookPolicy, target: string): boolean {
  const url = URL.parse(target);
  if (!url || !['http:', 'https:'].includes(url.protocol)) return false;
  if (loopback && /^(localhost|127(\.\d+){3}|\[::1\])$/.test(url.hostname)) return true;
  return hosts.some((allowed) =>
    allowed.startsWith('*.')
      ? url.hostname.endsWith(allowed.slice(1))
      : allowed === url.hostname || allowed === url.host,
  );
}

const attemptId = ({ webhook, attempt }: Waiting): string => `${webhook.id}_${attempt}`;

interface Parts {
  readonly recorder: Recorder;
  readonly rules?: DeliveryRules;
  /** Absent in a replay, which sends nothing. */
  readonly policy?: WebhookPolicy;
  readonly onBug: (error: unknown) => void;
  /** Runs a request as a call of the agent's. */
  call(sandbox: Sandbox, callId: string, request: TwinRequest): Promise<unknown>;
}

/** Delivers webhooks one at a time, after their cause is safe on the tape, and tapes each attempt. */
export class WebhookSender {
  private readonly rules: DeliveryRules;

  constructor(private readonly parts: Parts) {
    this.rules = parts.rules ?? PLAIN_RULES;
  }

  /** Tapes an event together with the webhooks that it causes. */
  record(sandbox: Sandbox, draft: Draft, { webhooks: caused, lacking }: Effects): void {
    const { recorder, policy } = this.parts;
    const fields = lacking ? { ...draft.fields, lacking } : draft.fields;
    if (caused.length === 0 || !policy)
      return recorder.record(sandbox, lacking ? { ...draft, fields } : draft);
    const faults = sandbox.database.table<Fault>(FAULTS_TABLE).all();
    const webhooks = sandbox.outbox.plan(draft.eventId, caused, faults, Date.now());
    recorder.record(sandbox, { ...draft, fields: { ...fields, webhooks } });
    sandbox.outbox.add(draft.eventId, draft.actor, webhooks);
    this.resume(sandbox);
  }

  /** Whether a move of the clock must stop where the twin acts, for someone to hear of it in time. */
  hasListener({ spec, database }: Sandbox): boolean {
    return (
      this.parts.policy !== undefined &&
      (spec.hasService || this.rules.awaited?.hasEndpoint(database)) === true
    );
  }

  /** Whether time must stand until a listener has answered. */
  awaitsAnswer(sandbox: Sandbox): boolean {
    const { awaited } = this.rules;
    if (!awaited || !sandbox.hasWebhooks || sandbox.sealed) return false;
    return sandbox.outbox.owes(awaited.event, Date.now(), this.rules.timeoutMs + GRACE_MS);
  }

  /**
   * Before time goes on without an answer, the vendor counts what is stuck behind a silent listener as timed out. It is
   * still sent in its turn. Call it in the sandbox's turn.
   */
  giveUpWaiting(sandbox: Sandbox): void {
    const { awaited, timeoutMs } = this.rules;
    if (!awaited || !sandbox.hasWebhooks || sandbox.sealed) return;
    const { database, outbox } = sandbox;
    for (const entry of outbox.stuck(awaited.event, Date.now(), timeoutMs + GRACE_MS)) {
      const { webhook, parentId, actor } = entry;
      const outcome = { status: null, timed_out: true, error: 'Not answered in time: the listener hangs' };
      const { deltas } = database.transact(() => this.rules.note?.(webhook, outcome, database));
      this.parts.recorder.record(sandbox, {
        kind: 'TwinWebhookEvent',
        eventId: `${webhook.id}_stuck_${sandbox.head.seq + 1}`,
        parentId,
        actor,
        wallTime: database.wallTime,
        deltas,
        fields: { url: webhook.url, event: webhook.event, attempt: 0, request_body: '', ...outcome },
      });
      entry.isGivenUp = true;
    }
  }

  /** Sends what waits for a URL. */
  resume(sandbox: Sandbox): void {
    if (!sandbox.hasWebhooks) return;
    const { answering, hanging } = sandbox.outbox.lanes;
    if (!answering.isSending) sandbox.deliveries = this.sendDue(sandbox, answering);
    if (!hanging.isSending) void this.sendDue(sandbox, hanging);
  }

  /** Tapes what came of an attempt that was handed over. A repeat does nothing. */
  async report(sandbox: Sandbox, outcome: NonNullable<Pickup['outcome']>, by: Pickup['by']): Promise<void> {
    const entry = sandbox.outbox.forService.find((each) => attemptId(each) === outcome.id);
    if (!entry) return;
    const wallTime = entry.takenUntil ? entry.takenUntil - this.rules.timeoutMs - GRACE_MS : Date.now();
    await this.conclude(sandbox, entry, this.render(sandbox, entry, wallTime, by).body, outcome, wallTime);
  }

  /** Call it in the sandbox's turn. */
  handOver(sandbox: Sandbox, { by, baseUrl }: Pickup): Handover {
    const { outbox, calls, head, sealed } = sandbox;
    if (baseUrl && calls === 0) sandbox.baseUrl = baseUrl;
    outbox.hasSocket ||= by === 'socket';
    const [waiting, now] = [outbox.forService, Date.now()];
    const isFree =
      !sealed &&
      outbox.hasSocket === (by === 'socket') &&
      waiting.every(({ takenUntil = 0 }) => takenUntil < now);
    const next = isFree ? waiting.find(({ dueAt }) => dueAt <= now) : undefined;
    const { timeoutMs, redirects } = this.rules;
    if (next) next.takenUntil = now + timeoutMs + GRACE_MS;
    return {
      delivery: next && {
        id: attemptId(next),
        event: next.webhook.event,
        actor: next.actor,
        timeout_ms: timeoutMs,
        redirects,
        ...this.render(sandbox, next, now, by),
      },
      busy:
        waiting.some(({ attempt, dueAt }) => attempt <= ATTEMPTS_WAITED_FOR || dueAt <= now) ||
        sandbox.heldUntil > now,
      socket: outbox.hasSocket,
      calls,
      events: head.seq,
    };
  }

  private async sendDue(sandbox: Sandbox, lane: Lane): Promise<void> {
    const { outbox } = sandbox;
    const later = (ms: number): void =>
      void (lane.timer = setTimeout(() => this.resume(sandbox), ms).unref());
    lane.isSending = true;
    clearTimeout(lane.timer);
    try {
      for (const pace = pacer(); !sandbox.gone && !sandbox.sealed; await pace()) {
        const entry = outbox.nextForUrl(Date.now(), lane.hangs);
        if (!entry) return;
        if (entry.dueAt > Date.now()) return later(entry.dueAt - Date.now());
        await sandbox.published;
        await this.send(sandbox, entry);
        // Its URL may belong in the other lane now.
        this.resume(sandbox);
      }
    } catch (error) {
      if (!(error instanceof NotHeld)) this.parts.onBug(error);
      later(TAPE_RETRY_MS);
    } finally {
      lane.isSending = false;
    }
  }

  private async send(sandbox: Sandbox, entry: Waiting): Promise<void> {
    const [{ url }, { policy }, wallTime] = [entry.webhook, this.parts, Date.now()];
    const request = this.render(sandbox, entry, wallTime);
    const mayReach = (target: string | URL): boolean =>
      policy !== undefined && mayDeliver(policy, String(target));
    const giveUp = (why: string): Promise<void> =>
      this.conclude(
        sandbox,
        entry,
        request.body,
        { status: null, error: `Not sent: ${why}` },
        wallTime,
        false,
      );
    if (!mayReach(url)) return giveUp('the target is not in TWINMESH_WEBHOOK_ALLOW');
    const isWithdrawn = (): boolean => this.rules.isWithdrawn?.(entry.webhook, sandbox.database) ?? false;
    if (entry.attempt > 1 && (await sandbox.exclusive(isWithdrawn)))
      return giveUp('the endpoint was deleted or disabled');
    const timeout = AbortSignal.timeout(this.rules.timeoutMs);
    const outcome = await followRedirects(new URL(url), this.rules.redirects ?? 0, mayReach, (target) =>
      postWebhook(target, request, timeout),
    );
    await this.conclude(sandbox, entry, request.body, outcome, wallTime);
  }

  private render(
    { spec, salt }: Sandbox,
    entry: Waiting,
    wallTime: number,
    by?: Pickup['by'],
  ): Pick<Delivery, 'headers' | 'body'> {
    const { webhook, attempt, previous } = entry;

    const given: DeliveryAttempt = { deliveryId: webhook.delivery_id, attempt, previous, wallTime, salt };
    if (by === 'socket' && this.rules.frame)
      return { headers: {}, body: this.rules.frame(webhook, given, attemptId(entry)) };
    const secret = webhook.url === SERVICE ? serviceSecretOf(spec.signingKey) : webhook.secret;
    return this.rules.render({ ...webhook, secret }, given);
  }

  private errorOf({ status, error, timed_out }: DeliveryOutcome): string | null {
    const { accepts = (code: number) => code >= 200 && code < 300, timeoutMs } = this.rules;
    if (status !== null) return accepts(status) ? null : `HTTP ${status}`;
    return timed_out ? `No answer within ${timeoutMs / 1000} s` : (error ?? 'No answer');
  }

  private async conclude(
    sandbox: Sandbox,
    entry: Waiting,
    sent: string,
    outcome: DeliveryOutcome,
    wallTime: number,
    wasSent = true,
  ): Promise<void> {
    const { webhook, attempt, parentId, actor } = entry;
    const [eventId, error] = [attemptId(entry), this.errorOf(outcome)];
    const answer = error === null && outcome.body && this.rules.callFor?.(webhook, outcome.body);
    if (answer && !sandbox.sealed) await this.parts.call(sandbox, `${eventId}_answer`, answer);
    const retries = error !== null && wasSent && attempt <= this.rules.retries(webhook, outcome);
    const fields = {
      webhook_id: webhook.id,
      url: webhook.url,
      event: webhook.event,
      attempt,
      delivery_fault: webhook.fault,
      request_body: sent,
      status: outcome.status,
      timed_out: outcome.timed_out,
      error,
      retry_at: retries ? Date.now() + (RETRY_PAUSES_MS.slice(0, attempt).at(-1) ?? 0) : undefined,
    };
    await sandbox.exclusive(() => {
      if (sandbox.gone || sandbox.sealed || eventId !== attemptId(entry)) return;
      const { database } = sandbox;
      const { deltas } = database.transact(() => wasSent && this.rules.note?.(webhook, outcome, database));
      const draft = {
        kind: 'TwinWebhookEvent',
        eventId,
        parentId,
        actor,
        wallTime,
        deltas,
        fields,
      } as const;
      this.parts.recorder.record(sandbox, draft);
      sandbox.outbox.attempted(fields);
    });
  }
}

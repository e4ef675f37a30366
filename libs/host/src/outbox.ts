import { randomUUID } from 'node:crypto';
import { SERVICE, type DeliveryAttempt, type Webhook } from '@twinmesh/kit';
import type { QueuedWebhook, TapeEvent, WebhookEvent } from '@twinmesh/tape';
import type { Fault } from './faults.js';

export interface Waiting {
  readonly webhook: QueuedWebhook;
  readonly parentId: string;
  readonly actor: string;
  attempt: number;
  /** In wall time. */
  dueAt: number;
  previous?: DeliveryAttempt['previous'];
  /** It was handed to a runner or a socket, which has until then to say what came of it. */
  takenUntil?: number;
  /** Time went on without it, and the vendor has been told. */
  isGivenUp?: boolean;
}

/** Webhooks for URLs go one at a time in each lane. Those that hang have their own, so as to hold up no other. */
export interface Lane {
  readonly hangs: boolean;
  isSending?: boolean;
  timer?: NodeJS.Timeout;
}

/** More than Stripe's tries of one webhook, so that a handler which chokes on one is still waited for with the next. */
const TIMEOUTS_OF_A_HANG = 5;

const isForService = ({ webhook }: Waiting): boolean => webhook.url === SERVICE;

/** The webhooks of one twin of a sandbox that are not yet delivered. It is a fold of the tape, so a successor has them too. */
export class Outbox {
  /** The service has opened a socket, which then gets all that is for it. */
  hasSocket = false;
  readonly lanes: Record<'answering' | 'hanging', Lane> = {
    answering: { hangs: false },
    hanging: { hangs: true },
  };
  /** When an outcome last came back from the service. */
  private heardAt = 0;
  /** By URL: how many attempts in a row have timed out. */
  private readonly timeouts = new Map<string, number>();
  /** URLs that failed a webhook's last try, and have taken none since. */
  private readonly down = new Set<string>();
  private readonly waiting = new Map<string, Waiting>();
  /** By event name, for faults. */
  private readonly counts = new Map<string, number>();

  /** What to tape with the event that caused these webhooks. */
  plan(
    causeId: string,
    webhooks: readonly Webhook[],
    faults: readonly Fault[],
    now: number,
  ): QueuedWebhook[] {
    const counts = new Map(this.counts);
    return webhooks.flatMap((webhook, at) => {
      const nth = (counts.get(webhook.event) ?? 0) + 1;
      counts.set(webhook.event, nth);
      const fault = faults.find(
        (each) => each.webhook === webhook.event && nth >= each.attempt && nth < each.attempt + each.times,
      );
      const isHeld = fault !== undefined && fault.mode !== 'twice';
      const queued = {
        ...webhook,
        id: `${causeId}_hook${at}`,
        delivery_id: randomUUID(),
        due_at: now + (isHeld ? fault.delay_ms : 0),
      };
      if (fault?.mode === 'twice') return [queued, { ...queued, id: `${queued.id}_again`, fault: 'twice' }];
      return [{ ...queued, fault: fault?.mode }];
    });
  }

  add(parentId: string, actor: string, webhooks: readonly QueuedWebhook[]): void {
    for (const webhook of webhooks) {
      // A vendor repeats a delivery when it has missed the answer.
      const isRepeat = webhook.fault === 'twice';
      if (!isRepeat) this.counts.set(webhook.event, (this.counts.get(webhook.event) ?? 0) + 1);
      this.waiting.set(webhook.id, {
        webhook,
        parentId,
        actor,
        dueAt: webhook.due_at,
        attempt: isRepeat ? 2 : 1,
        previous: isRepeat ? { status: null, timed_out: true } : undefined,
      });
    }
  }

  attempted({
    webhook_id: id = '',
    retry_at: retryAt,
    status,
    timed_out,
    error,
  }: Pick<WebhookEvent, 'webhook_id' | 'retry_at' | 'status' | 'timed_out' | 'error'>): void {
    const entry = this.waiting.get(id);
    if (!entry) return;
    const { url } = entry.webhook;
    if (url === SERVICE) this.heardAt = Date.now();
    if (timed_out) this.timeouts.set(url, (this.timeouts.get(url) ?? 0) + 1);
    else this.timeouts.delete(url);
    if (!error) this.down.delete(url);
    else if (retryAt === undefined) this.down.add(url);
    for (const earlier of this.waiting.values()) {
      if (earlier === entry) break;
      const { webhook, attempt } = earlier;
      if (webhook.fault === 'out_of_order' && webhook.url === url && attempt === 1) earlier.dueAt = 0;
    }
    if (retryAt === undefined) {
      this.waiting.delete(id);
      // With nothing left to send, it could never show that it has recovered.
      if (this.hangs(url) && ![...this.waiting.values()].some(({ webhook }) => webhook.url === url))
        this.timeouts.delete(url);
      return;
    }
    Object.assign(entry, { attempt: entry.attempt + 1, dueAt: retryAt, takenUntil: undefined });
    entry.previous = { status, timed_out };
  }

  fold(event: TapeEvent): void {
    if (event.kind === 'TwinWebhookEvent') this.attempted(event);
    else if (event.webhooks) this.add(event.event_id, event.actor ?? 'agent', event.webhooks);
  }

  /** Whether an outcome of such an event is still to be expected. It is not from the retries of a listener that is down. */
  owes(event: string, now: number, silenceMs: number): boolean {
    const isSilent = this.silence(now, silenceMs);
    for (const { webhook, attempt } of this.waiting.values())
      if (webhook.event === event && !isSilent(webhook.url) && (attempt === 1 || !this.down.has(webhook.url)))
        return true;
    return false;
  }

  /** The webhooks of such an event that have had no outcome yet, and are not waited for. */
  stuck(event: string, now: number, silenceMs: number): Waiting[] {
    const isSilent = this.silence(now, silenceMs);
    return [...this.waiting.values()].filter(
      ({ webhook, attempt, isGivenUp }) =>
        webhook.event === event && attempt === 1 && !isGivenUp && isSilent(webhook.url),
    );
  }

  /** In the order of their causes. */
  get forService(): Waiting[] {
    return [...this.waiting.values()].filter(isForService);
  }

  /** The first for a URL that is due, or else the one that will be next. With `hangs`, only in that lane. */
  nextForUrl(now: number, hangs?: boolean): Waiting | undefined {
    if (hangs && this.timeouts.size === 0) return undefined;
    let soonest: Waiting | undefined;
    for (const entry of this.waiting.values()) {
      if (isForService(entry) || (hangs !== undefined && this.hangs(entry.webhook.url) !== hangs)) continue;
      if (entry.dueAt <= now) return entry;
      if (entry.dueAt < (soonest?.dueAt ?? Infinity)) soonest = entry;
    }
    return soonest;
  }

  private hangs(url: string): boolean {
    return (this.timeouts.get(url) ?? 0) >= TIMEOUTS_OF_A_HANG;
  }

  /** A listener is silent if it hangs. So is a service for which nobody has reported an outcome in `silenceMs`. */
  private silence(now: number, silenceMs: number): (url: string) => boolean {
    const since = now - silenceMs;
    const isUnattended = this.heardAt < since && this.forService.some(({ dueAt }) => dueAt < since);
    return (url) => this.hangs(url) || (isUnattended && url === SERVICE);
  }
}

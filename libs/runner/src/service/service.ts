import type { ControlApi } from '@twinmesh/api/control-api';
import type { AgentOutcome } from '@twinmesh/grading';
import type { WorldDefinition } from '@twinmesh/kit';
import type { ServiceSettings } from '@twinmesh/task';
import type { Attendant } from '../agent/process.js';
import { Stalls } from '../agent/stalls.js';
import type { Jail } from '../jail/jail.js';
import { destinationOf } from '../proxy/hosts.js';
import { Traffic } from '../proxy/traffic.js';
import { unseenPort } from './connections.js';
import { SecretScreen } from '../secrets/screen.js';
import type { Secrets } from '../secrets/secrets.js';
import { Courier } from './courier.js';
import { ServicePort } from './port.js';

export interface ServiceSandbox {
  readonly control: Pick<ControlApi, 'fetchDeliveries' | 'runEvents'>;
  readonly id: string;
  readonly twins: readonly WorldDefinition[];
  readonly secret: string;
  readonly privateKey?: string;
}

interface Setting {
  readonly settings: ServiceSettings;
  readonly sandbox: ServiceSandbox;
  readonly secrets: Secrets;
  /** The sandbox's variables. */
  readonly env: Readonly<Record<string, string>>;
  readonly jail?: Jail;
  readonly timeoutSeconds: number;
  readonly stalls?: Stalls;
  warn(message: string): void;
}

const DEFAULT_IDLE_SECONDS = 10;
/** The quiet after which the clock jumps to the next event. */
const SKIP_AFTER_MS = 2000;
/** A service may listen first, and then open a socket or ask to watch a mailbox. */
const SETTLE_MS = 500;
const LONGEST_SETTLING_MS = 3000;
const CONNECTIONS_POLL_MS = 500;
const EXPLAIN_WAIT_AFTER_MS = DEFAULT_IDLE_SECONDS * 1000;
/** How we ended it says nothing about the service. */
const STOPPED = { exit_code: null, signal: null };

/** Sees a service through one run: waits until it is up, starts the events, and ends it when all is quiet. */
export class Service implements Attendant {
  readonly traffic = new Traffic();
  private readonly stalls: Stalls;
  private readonly courier: Courier;
  private isUp = false;
  private hasSocket = false;
  private calls = 0;
  private events = 0;
  private startedAt = 0;
  private busyAt = 0;
  /** Spent making sure that it was idle, which is not the service's time. */
  private waitedMs = 0;
  /** When its connections were last listed, and when one was last open that the runner cannot look into. */
  private listedAt = 0;
  private unseenAt = 0;
  private hasExplainedWait = false;

  static async prepare(setting: Setting): Promise<Service> {
    return new Service(setting, await ServicePort.reserve(setting.jail));
  }

  private constructor(
    private readonly setting: Setting,
    private readonly port: ServicePort,
  ) {
    const { control, id } = setting.sandbox;
    const { origin } = new URL(setting.env.POME_TWIN_BASE_URL ?? '');
    this.stalls = setting.stalls ?? new Stalls();
    const screen = new SecretScreen(setting.secrets);
    this.courier = new Courier(
      port,
      this.stalls,
      (twin) => this.pathOf(twin),
      async (outcomes) => control.fetchDeliveries(id, { origin, outcomes: await screen.json(outcomes) }),
    );
  }

  get env(): Record<string, string> {
    const { env, sandbox } = this.setting;
    const own: Record<string, string> = { PORT: String(this.port.number) };
    for (const { name, service: { secretVariable, keyVariable, env: more } = {} } of sandbox.twins) {
      const restUrl = env[`POME_${name.toUpperCase()}_REST_URL`] ?? '';
      Object.assign(own, more?.({ restUrl, token: env.POME_AUTH_TOKEN ?? '' }));
      if (secretVariable) own[secretVariable] = sandbox.secret;
      if (keyVariable && sandbox.privateKey) own[keyVariable] = sandbox.privateKey;
    }
    return own;
  }

  async attend(ended: AbortSignal, group: number): Promise<AgentOutcome> {
    this.startedAt = performance.now();
    await this.comeUp(ended);
    if (ended.aborted) return {};
    if (!this.isUp) {
      const service_failure = `The service never listened on PORT, and opened no socket, in ${this.setting.timeoutSeconds} s`;
      return { ...STOPPED, timed_out: true, service_failure };
    }
    const { control, id } = this.setting.sandbox;
    const idleMs = (this.setting.settings.idle ?? DEFAULT_IDLE_SECONDS) * 1000;
    const callsBefore = this.calls;
    await control.runEvents(id);
    this.busyAt = performance.now();
    let askedAt = 0;
    while (!ended.aborted) {
      const quietMs = await this.look();
      if (this.isOverTime(this.busyAt)) return { ...STOPPED, timed_out: true };
      const idleForMs = this.setting.jail ? quietMs : await this.idleWithoutJail(quietMs, group);
      if (idleForMs < Math.min(idleMs, SKIP_AFTER_MS)) continue;
      if (askedAt < this.busyAt) {
        askedAt = performance.now();
        if ((await control.runEvents(id)).pending.length === 0) continue;
        await control.runEvents(id, { skip: true });
        this.waitedMs += quietMs;
        this.busyAt = performance.now();
      } else if (idleForMs >= idleMs) break;
    }
    return {
      ...STOPPED,
      service_failure: ended.aborted ? undefined : this.judgeRefusals(this.calls > callsBefore),
    };
  }

  explain(exit: AgentOutcome): AgentOutcome {
    const how = exit.signal ? `was ended by ${exit.signal}` : `exited with code ${exit.exit_code}`;
    const service_failure = this.isUp
      ? `The service ${exit.exit_code === 0 ? 'did not keep running' : 'crashed'}: it ${how}`
      : `The service never listened on PORT: it ${how}`;
    return { ...exit, service_failure };
  }

  close(): void {
    this.port.release();
  }

  private async comeUp(ended: AbortSignal): Promise<void> {
    while (!this.isUp && !ended.aborted && !this.isOverTime(performance.now())) {
      await this.look();
      this.isUp = this.hasSocket || (await this.port.connect())?.destroy() !== undefined;
    }
    const upAt = (this.busyAt = performance.now());
    while (this.isUp && !ended.aborted && performance.now() - upAt < LONGEST_SETTLING_MS)
      if ((await this.look()) >= SETTLE_MS) return;
  }

  /** Moves deliveries along, and gives the milliseconds for which nothing has happened. */
  private async look(): Promise<number> {
    const { busy, socket, calls, events } = await this.courier.visit();
    const now = performance.now();
    this.busyAt =
      busy || this.stalls.isWaiting || events !== this.events
        ? now
        : Math.max(this.busyAt, this.traffic.busyAt);
    [this.hasSocket, this.calls, this.events] = [socket, calls, events];
    return now - this.busyAt;
  }

  /**
   * Without a jail a connection can go past the runner, and waiting for a model on it looks like keeping it for later.
   * So it counts as work, until the quiet has outlasted any answer that could still be in time.
   */
  private async idleWithoutJail(quietMs: number, group: number): Promise<number> {
    const { env, timeoutSeconds, warn } = this.setting;
    if (quietMs >= timeoutSeconds * 1000) return quietMs;
    if (performance.now() - this.listedAt >= CONNECTIONS_POLL_MS) {
      const gateway = destinationOf(new URL(env.POME_TWIN_BASE_URL ?? ''));
      const port = await unseenPort(group, [this.port.number, gateway.port]);
      this.listedAt = performance.now();
      if (port !== undefined) this.unseenAt = this.listedAt;
      if (port !== undefined && quietMs >= EXPLAIN_WAIT_AFTER_MS && !this.hasExplainedWait) {
        this.hasExplainedWait = true;
        warn(
          `Waiting up to ${timeoutSeconds} s for the service's connection to port ${port}. With no jail, it may be to a model at work.`,
        );
      }
    }
    return Math.min(quietMs, this.listedAt - this.unseenAt);
  }

  private isOverTime(at: number): boolean {
    return at - this.startedAt - this.waitedMs - this.stalls.creditMs >= this.setting.timeoutSeconds * 1000;
  }

  private profileOf(twin: string): WorldDefinition['service'] {
    return this.setting.sandbox.twins.find(({ name }) => name === twin)?.service;
  }

  private pathOf(twin: string): string {
    return this.setting.settings.webhooks?.[twin] ?? this.profileOf(twin)?.path ?? '/webhook';
  }

  /** A service need not listen to every twin of its task, so refusals fail it only if it heeded nothing. */
  private judgeRefusals(hasCalled: boolean): string | undefined {
    const refusals = [...this.courier.refusals].map(([twin, status]) => {
      const variable = this.profileOf(twin)?.secretVariable;
      const fix =
        status < 400 || status === 404 || status === 405
          ? `. Name its path with --webhook ${twin}=/path`
          : variable && status < 500
            ? `. It must check the signature with ${variable}`
            : '';
      return `The service refused every ${twin} delivery, with HTTP ${status} at ${this.pathOf(twin).slice(0, 40)}${fix}`;
    });
    if (this.courier.heeded.size === 0 && !hasCalled) return refusals[0];
    if (!this.hasSocket) refusals.forEach(this.setting.warn);
    return undefined;
  }
}

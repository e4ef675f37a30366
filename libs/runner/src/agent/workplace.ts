import type { ServiceSettings } from '@twinmesh/task';
import type { Installation } from '../installation.js';
import { Jail } from '../jail/jail.js';
import { namesPlan } from '../jail/names.js';
import { trustPlan } from '../jail/trust.js';
import { allowList } from '../proxy/hosts.js';
import { openNetwork, type NetworkChoice, type NetworkRecord } from '../proxy/network.js';
import type { Secrets } from '../secrets/secrets.js';
import type { Program } from './child.js';
import { fillPlaceholders } from './command-line.js';
import { withGitOutline } from './git-outline.js';
import { runAgent, type AgentResult } from './process.js';
import { Scratch } from './scratch.js';
import type { Stalls } from './stalls.js';
import type { ServiceSandbox } from '../service/service.js';
import { relayLocalModels } from '../service/local-models.js';

export interface Agent extends Program, NetworkChoice {
  /** Default: true, where the machine can make one. */
  readonly jail?: boolean;
  /** It is a server that waits for webhooks. */
  readonly service?: ServiceSettings;
}

export interface Assignment {
  readonly prompt: string;
  /** The sandbox's variables. */
  readonly env: Readonly<Record<string, string>>;
  readonly secrets: Secrets;
  /** For an agent that is a service. */
  readonly sandbox?: ServiceSandbox;
  readonly timeoutSeconds: number;
  readonly stalls?: Stalls;
  readonly signal?: AbortSignal;
  warn(message: string): void;
}

/** All that one agent is given on this machine: a scratch folder, a jail and a way out. */
export class Workplace {
  readonly scratch = new Scratch();
  private readonly bundle: Promise<string> | undefined;
  private readonly jail: Promise<Jail> | undefined;

  /** The jail starts to open at once, so that it is ready when the sandbox is. With no `hidden` there is none. */
  constructor(
    private readonly installation: Installation,
    private readonly agent: Agent,
    hidden: readonly string[] | undefined,
  ) {
    this.bundle = agent.intercept ? this.writeBundle() : undefined;
    this.jail = hidden && this.openJail(hidden);
    for (const each of [this.bundle, this.jail]) each?.catch(() => undefined);
  }

  async run({
    prompt,
    env: sandboxEnv,
    secrets,
    sandbox,
    warn,
    ...limits
  }: Assignment): Promise<AgentResult & { network: NetworkRecord }> {
    const { agent, scratch } = this;
    const [jail, bundle] = [await this.jail, await this.bundle];
    const mcpConfig = scratch.writeMcpConfig(sandboxEnv);
    const service =
      agent.service &&
      sandbox &&
      (await (
        await import('../service/service.js')
      ).Service.prepare({
        ...limits,
        settings: agent.service,
        sandbox,
        env: sandboxEnv,
        secrets,
        jail,
        warn,
      }));
    const env = {
      ...agent.env,
      ...sandboxEnv,
      ...service?.env,
      ...scratch.env,
      POME_TASK: prompt,
      POME_MCP_CONFIG: mcpConfig,
    };
    const network = await openNetwork(this.installation, {
      capture: agent.capture,
      bundle,
      secrets,
      jail,
      traffic: service?.traffic,
      env,
      warn,
    });
    const models = service && !jail ? await relayLocalModels(env, service.traffic) : undefined;
    try {
      const result = await runAgent({
        ...limits,
        argv: fillPlaceholders(agent.argv, { task: prompt, mcp_config: mcpConfig }),
        env: { ...env, ...network.env, ...service?.env, ...models?.env },
        cwd: agent.cwd,
        scratch: scratch.root,
        jail,
        attendant: service,
      });
      return { ...result, network: network.record };
    } finally {
      service?.close();
      models?.close();
      await network.close();
    }
  }

  async close(): Promise<void> {
    await Promise.allSettled([this.bundle, this.jail?.then((jail) => jail.close())]);
    this.scratch.remove();
  }

  private async writeBundle(): Promise<string> {
    return (await import('../proxy/interceptor.js')).writeBundle(this.installation.worlds, this.scratch.root);
  }

  private async openJail(hidden: readonly string[]): Promise<Jail> {
    const scratch = this.scratch.root;
    const names = namesPlan(scratch, allowList(process.env, this.agent.env).hosts);
    const trust = this.bundle ? trustPlan(this.agent, await this.bundle, scratch) : [];
    const files = await withGitOutline(hidden, this.agent.cwd, scratch);
    return Jail.open({
      keeper: this.installation.packagePath('dist/keeper.cjs'),
      scratch,
      hidden: files.hidden,
      addresses: names.addresses,
      replaced: [...names.replaced, ...trust, ...files.replaced],
    });
  }
}

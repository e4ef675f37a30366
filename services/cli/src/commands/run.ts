import { randomBytes } from 'node:crypto';
import type { RunLabels } from '@twinmesh/grading';
import { shellWord } from '@twinmesh/results/handoff/markdown';
import { agentArguments } from '@twinmesh/runner/agent/command-line';
import { inheritedEnvironment, WITHHELD } from '@twinmesh/runner/agent/environment';
import { chosenSettings, dotEnvHash, withoutSecrets } from '@twinmesh/runner/agent/settings';
import type { NetworkChoice } from '@twinmesh/runner/proxy/network';
import { findManifest, type Manifest } from '@twinmesh/task';
import { Option, type Command } from 'commander';
import { jailObstacle } from '@twinmesh/runner/jail/namespaces';
import { UsageError } from '../exit.js';
import { stopSignal } from '../lifetime.js';
import { collect, wholeNumber } from '../options.js';
import { artifactsDirOf, artifactsDirOption } from '../run/artifacts-dir.js';
import { isJailed, noJailOption } from '../run/confinement.js';
import { Progress, trialNote } from '../run/progress.js';
import { printRun, shortPath, verdictLine } from '../run/report.js';
import { agentHashes } from '../run/resume.js';
import { openSandboxServer } from '../run/sandbox-server.js';
import { parseIdle, parseWebhook, serviceOf, type ServiceFlags } from '../run/service-flags.js';
import { parseShard, type Shard } from '../run/shard.js';
import { solutionOf } from '../run/solution.js';
import { Suite } from '../run/suite.js';
import { printSummary, reportedTrials, summaryDocument } from '../run/summary.js';
import { taskFiles } from '../run/task-files.js';
import type { Agent } from '../run/trial.js';
import { chosenServer, type ServerFlags } from '../server-choice.js';
import { log, oneLine, printJson, warn } from '../terminal.js';

interface RunFlags extends ServerFlags, ServiceFlags, NetworkChoice {
  readonly agent?: string;
  readonly jail: boolean;
  readonly trials?: number;
  readonly concurrency: number;
  readonly artifactsDir?: string;
  readonly env?: readonly string[];
  readonly group?: string;
  readonly shard?: Shard;
  readonly solution?: boolean;
  readonly narrator?: string;
  readonly agentModel?: string;
  readonly agentVersion?: string;
  readonly apiUrl?: string;
  readonly junit?: string;
  readonly json?: boolean;
}

/** Every shard of a fleet reads this many of its group's runs at its start. */
const SHARD_LOOKS_BACK = 1000;

function agentOf(command: string, extra: readonly string[] = []): Agent {
  const env = inheritedEnvironment(extra);
  for (const [name = ''] of extra.map((entry) => entry.split('=')))
    if (!Object.hasOwn(env, name))
      warn(`--env ${name}: ${WITHHELD.includes(name) ? 'an agent never gets this key' : 'it is not set'}`);
  return { argv: agentArguments(command), env };
}

const labelsOf = (flags: RunFlags, command: string, manifest?: Manifest): RunLabels => ({
  group_id: flags.group ?? `grp_${randomBytes(8).toString('hex')}`,
  agent: manifest?.agent.slug,
  agent_model: flags.agentModel,
  agent_version: flags.agentVersion ?? manifest?.agent.version,
  agent_command: command,
  agent_dotenv: dotEnvHash(),
});

function serveCommand(artifactsDir: string): string {
  const flag =
    artifactsDir === artifactsDirOf({}) ? '' : ` --artifacts-dir ${shellWord(shortPath(artifactsDir))}`;
  return `twinmesh serve${flag}`;
}

async function run(paths: readonly string[], flags: RunFlags): Promise<void> {
  const manifest = findManifest();
  manifest?.warnings.forEach(warn);
  if (flags.apiUrl) warn('--api-url has no effect. Name a twinmesh server with --server.');
  const files = taskFiles(paths, manifest);
  if (flags.shard && flags.group === undefined)
    throw new UsageError('--shard needs --group, with the same name on every shard.');
  const command = flags.solution ? 'reference-solution' : (flags.agent ?? manifest?.command);
  if (command === undefined)
    throw new UsageError(
      'There is no agent to run. Pass --agent "node agent.js", or set "command" in pome.json.',
    );
  const agent = agentOf(command, flags.env);
  const service = serviceOf(flags, manifest);
  const server = chosenServer(flags, manifest);

  const shown = withoutSecrets(command, agent.env);
  const labels = labelsOf(flags, shown, manifest);
  const suite = new Suite(files, flags.trials, flags.shard);
  if (suite.slots.length > 0) {
    const signal = stopSignal();
    // The machine is tried while the twins start, unless the answer decides whether to start at all.
    if (flags.intercept) await isJailed(flags, warn);
    else if (flags.jail) void jailObstacle();
    const sandboxServer = await openSandboxServer(artifactsDirOf(flags, manifest), server);
    const progress = new Progress(suite);
    try {
      const { control, artifactsDir } = sandboxServer;
      const earlier =
        flags.group === undefined
          ? []
          : await control.listRuns({ group_id: flags.group, limit: flags.shard && SHARD_LOOKS_BACK });
      const settings = [chosenSettings(flags.env ?? [], flags.shard !== undefined), flags.intercept, service];
      const longest = suite.slots.reduce((most, { task }) => Math.max(most, task.config.timeout), 0);
      await suite.run(sandboxServer, {
        agentFor: (task) => ({
          ...(flags.solution ? solutionOf(task, agent.env) : agent),
          service: flags.solution && !flags.service ? task.config.service : service,
          capture: flags.capture,
          intercept: flags.intercept,
          jail: flags.jail,
        }),
        signal,
        labels: {
          ...labels,
          ...agentHashes(shown, settings, artifactsDir, earlier, longest),
        },
        runFolders: [artifactsDirOf({}, manifest)],
        earlier,
        concurrency: flags.concurrency,
        narrator: flags.narrator,
        onStart: (slot) => progress.start(slot),
        onRun: (result, slot) =>
          flags.json
            ? log(
                ...verdictLine(result.score, slot.task.title + trialNote(slot)),
                result.score.verdict === 'incomplete'
                  ? `  ${oneLine(result.score.verdict_reason ?? '')}`
                  : '',
              )
            : printRun(result, trialNote(slot)),
      });
    } finally {
      progress.stop();
      await sandboxServer.close();
    }
  }
  if (flags.json) printJson(summaryDocument(suite));
  else printSummary(suite);
  if (suite.slots.some((slot) => slot.run) && !flags.json) {
    const hint = server
      ? `${server}/dashboard?${new URLSearchParams({ group: labels.group_id ?? '' })}`
      : `run "${serveCommand(artifactsDirOf(flags, manifest))}" and open the link that it prints`;
    log(['dim', `Group ${labels.group_id}. Dashboard: ${hint}`]);
  }
  if (flags.junit !== undefined || process.env.GITHUB_STEP_SUMMARY)
    (await import('../results/ci-files.js')).writeCiFiles(
      labels.group_id ?? '',
      reportedTrials(suite),
      flags.junit,
    );
  process.exitCode = suite.exitCode;
}

export function define(command: Command): void {
  command
    .argument(
      '[task...]',
      "task files or folders (default: the manifest's folder, else tasks/, else scenarios/)",
    )
    .option('--agent <command>', "the agent's command (default: the manifest's)")
    .option('-n, --trials <count>', "trials of each task (default: the task's runs)", wholeNumber(1, 10_000))
    .option('--concurrency <count>', 'trials at once', wholeNumber(1, 1000), 1)
    .addOption(artifactsDirOption())
    .option('--env <name>', 'pass a variable on to the agent, as NAME or NAME=value; repeatable', collect)
    .option('--group <name>', 'label these runs as one group; running it again runs only what is missing')
    .option(
      '--shard <I/N>',
      "run this share of the group's trials; running it again repeats none that finished",
      parseShard,
    )
    .addOption(new Option('--solution', "run each task's reference solution as the agent").conflicts('agent'))
    .option('--service', 'the agent is a server: start it with PORT, and deliver webhooks to it')
    .option('--no-service', 'the agent ends by itself, whatever the manifest says')
    .option('--idle <seconds>', 'end a service after this much quiet (default: 10)', parseIdle)
    .option('--webhook <twin=/path>', "where a service takes a twin's webhooks; repeatable", parseWebhook)
    .option('--agent-model <name>', "label the runs with the agent's model")
    .option('--agent-version <version>', "label the runs with the agent's version")
    .option('--server <url>', 'use the sandboxes of a server, with the key in TWINMESH_API_KEY')
    .option('--narrator <model>', 'answer [model] criteria with anthropic:<name> or openai:<name>')
    .option('--local', 'run in this process even if a server is named')
    .option('--junit <file>', 'write a JUnit XML file')
    .option('--json', 'print the results as one JSON document')
    .option('--intercept', "answer on the vendors' real host names, for an agent with no base-URL setting")
    .option('--no-capture', "do not record the agent's model calls")
    .addOption(noJailOption())
    .addOption(new Option('--hosted').hideHelp())
    .addOption(new Option('--api-url <url>').hideHelp())
    .action(run);
}

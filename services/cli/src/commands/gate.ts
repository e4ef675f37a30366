import { messageOf } from '@twinmesh/api';
import type { RunArchive } from '@twinmesh/api/select-runs';
import {
  decisionOf,
  examineRun,
  hashTaskFiles,
  readReviews,
  readRounds,
  type RunMeta,
} from '@twinmesh/grading';
import { identityOf, isSameFile, missingTrials } from '@twinmesh/results/planned';
import { fingerprintAgent } from '@twinmesh/runner/agent/fingerprint';
import { dotEnvHash, withoutSecrets } from '@twinmesh/runner/agent/settings';
import { findManifest, nameOf, readTasks, type Task } from '@twinmesh/task';
import type { Command } from 'commander';
import { worlds } from '../registry.js';
import { archiveOf, withArchiveOptions, type SelectionFlags } from '../results/selection.js';
import { artifactsDirOf } from '../run/artifacts-dir.js';
import { taskFiles } from '../run/task-files.js';
import { oneLine, print } from '../terminal.js';
import { printOverall, verifierNamed } from '../verification/print-round.js';

/** Each of these gives what stands in the way, or `undefined`. */
async function whyRunFails(
  runs: RunArchive,
  { run_id: id, agent_fingerprint, verdict }: RunMeta,
): Promise<string | undefined> {
  const files = await runs.runFiles(id);
  if ((await readRounds(files)).length === 0) return `${id} has no round`;
  // A stored PASS is not taken on trust.
  const round = await examineRun(files, worlds, verifierNamed('gate'));
  if (round.agent_fingerprint !== agent_fingerprint) return `the agent fingerprint of ${id} was edited`;
  const failed = round.criteria.find(({ result }) => result.startsWith('FAIL'));
  if (round.overall === 'FAIL')
    return `${id}${verdict === 'incomplete' ? ' is incomplete' : ''}: ${round.blockers[0] ?? `${failed?.result}: ${failed?.text}`}`;
  return decisionOf(await readReviews(files)) === 'rejected' ? `${id} was rejected in review` : undefined;
}

async function whyTaskFails(
  task: Task,
  runs: RunArchive,
  isPresentAgent: (run: RunMeta) => boolean,
): Promise<string | undefined> {
  const all = (await runs.listRuns({ task: task.slug })).filter(
    (run) => !run.replaced_by && isSameFile(run, identityOf(task)),
  );
  if (all.length === 0) return 'no round: it has never been run';
  const ofTask = all.filter(({ task_hash }) => task_hash === task.hash);
  if (ofTask.length === 0) return 'no round: the task has changed since its last run';
  const filesHash = hashTaskFiles(worlds, task);
  const ofFiles = ofTask.filter(({ task_files_hash }) => task_files_hash === filesHash);
  if (ofFiles.length === 0)
    return "no round: the task's repository or CI files have changed since its last run";
  const current = ofFiles.filter(isPresentAgent);
  const [latest] = current;
  if (!latest) return 'no round: the agent has changed since its last run';
  // Every trial of the latest group counts, so that one lucky trial does not open the gate.
  const group = current.filter(({ group_id }) => group_id === latest.group_id);
  const missing = missingTrials(group);
  if (missing.length > 0)
    return `planned but never run: ${missing.map((number) => `trial ${number}`).join(', ')}`;
  for (const run of group) {
    const failure = await whyRunFails(runs, run);
    if (failure) return failure;
  }
  return undefined;
}

async function gate(paths: readonly string[], flags: SelectionFlags & { agent?: string }): Promise<void> {
  const manifest = findManifest();
  const artifactsDir = artifactsDirOf(flags, manifest);
  const fingerprints = new Map<string, string | undefined>();
  const dotEnv = dotEnvHash();
  const isPresentAgent = ({ agent_command = '', agent_fingerprint, agent_dotenv }: RunMeta): boolean => {
    if (dotEnv && agent_dotenv && dotEnv !== agent_dotenv) return false;
    const command = withoutSecrets(flags.agent ?? manifest?.command ?? agent_command);
    if (!fingerprints.has(command)) fingerprints.set(command, fingerprintAgent(command, artifactsDir));
    if (!fingerprints.get(command))
      throw new Error('this folder is too large to fingerprint; work in the project, or add a .gitignore');
    return fingerprints.get(command) === agent_fingerprint;
  };
  const runs = await archiveOf(flags, manifest);
  let passed = true;
  const say = (name: string, failure?: string): void => {
    print(failure ? ['red', 'FAIL'] : ['green', 'PASS'], ` ${name}${failure ? `: ${oneLine(failure)}` : ''}`);
    passed &&= !failure;
  };
  for (const file of taskFiles(paths, manifest)) {
    try {
      for (const task of readTasks(file, { twins: worlds.names }))
        say(nameOf(task), await whyTaskFails(task, runs, isPresentAgent));
    } catch (error) {
      say(file, messageOf(error));
    }
  }
  printOverall(passed);
}

export function define(command: Command): void {
  withArchiveOptions(command)
    .argument('[task...]', 'task files or folders, as for run')
    .option(
      '--agent <command>',
      "the agent's command (default: the manifest's, else the one that each run used)",
    )
    .action(gate);
}

import { isSpoiled, type RunLabels, type RunMeta } from '@twinmesh/grading';
import { groupBy } from '@twinmesh/kit';
import { identityOf, isSameTask } from '@twinmesh/results/planned';
import { fingerprintAgent, fingerprintLaunch, type OutputTest } from '@twinmesh/runner/agent/fingerprint';
import type { Task } from '@twinmesh/task';

const AGENT = [
  'agent',
  'agent_model',
  'agent_version',
  'agent_command',
  'agent_fingerprint',
  'agent_launch',
] as const;

export const isJudged = (meta: RunMeta): boolean => meta.completed_at !== null && !isSpoiled(meta);

/**
 * The hashes of the agent as it is now. If it differs from the group's latest run only by files that appeared while
 * the group's trials ran, it is the same agent.
 */
export function agentHashes(
  command: string,
  settings: unknown,
  artifactsDir: string,
  group: readonly RunMeta[],
  timeoutSeconds: number,
): Pick<RunLabels, 'agent_fingerprint' | 'agent_launch'> {
  const spans = group.map(({ started_at, completed_at }) => {
    const from = Date.parse(started_at);
    return {
      from,
      to: Math.min(from + timeoutSeconds * 1000, completed_at ? Date.parse(completed_at) : Infinity),
    };
  });
  const isOutput: OutputTest = ({ birthtimeMs, mtimeMs }) =>
    [birthtimeMs, mtimeMs].every((time) => spans.some(({ from, to }) => from <= time && time <= to));
  const hashed = (
    earlier: string | undefined,
    hash: (test?: OutputTest) => string | undefined,
  ): string | undefined => {
    const now = hash();
    return earlier && now !== earlier && hash(isOutput) === earlier ? earlier : now;
  };
  return {
    agent_fingerprint: hashed(group[0]?.agent_fingerprint, (test) =>
      fingerprintAgent(command, artifactsDir, test),
    ),
    agent_launch: hashed(group[0]?.agent_launch, (test) => fingerprintLaunch(command, settings, test)),
  };
}

/** Finds the run that a group already has of a trial, by the same agent on the same text of the task. */
export function earlierTrials(
  group: readonly RunMeta[],
  labels: RunLabels,
  warn: (message: string) => void,
): (task: Task, trial: number, filesHash?: string) => RunMeta | undefined {
  const runs = group.filter((meta) => !meta.replaced_by);
  const own = runs.filter(
    (meta) => labels.agent_fingerprint && AGENT.every((label) => meta[label] === labels[label]),
  );
  if (own.length < runs.length)
    warn(
      labels.agent_fingerprint
        ? `The group ${labels.group_id} has runs of another agent, or of other files or variables of this one. They are not reused.`
        : `This folder is too large to fingerprint, so the runs of the group ${labels.group_id} are not reused. Add a .gitignore.`,
    );
  const byTrial = groupBy(own, ({ scenario, trial }) => [`${scenario} ${trial}`]);
  return (task, trial, filesHash) => {
    const found = byTrial
      .get(`${task.slug} ${trial}`)
      ?.filter((meta) => isSameTask(meta, identityOf(task, filesHash)));
    return found?.find(isJudged) ?? found?.[0];
  };
}

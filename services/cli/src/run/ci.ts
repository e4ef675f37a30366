import { tmpdir } from 'node:os';
import { messageOf } from '@twinmesh/api/api-error';
import type { ControlApi } from '@twinmesh/api/control-api';
import { bindCriteria, loadWorlds } from '@twinmesh/grading';
import type { StartCi } from '@twinmesh/grading/hardening/rehearsal';
import { examPaths } from '@twinmesh/runner/agent/exam';
import { CiRunner, type CiSetting } from '@twinmesh/runner/ci/ci-runner';
import type { Task } from '@twinmesh/task';
import { packagePath } from '../installation.js';
import { worlds } from '../registry.js';

export interface RunningCi {
  /** Runs what a task's criteria still need, the hidden jobs among it. */
  finish(task: Task): Promise<void>;
  between: CiRunner['between'];
  stop(): Promise<void>;
}

/** A job's log could show the agent whatever the job can read. */
export const hiddenFromJobs = (tasks: readonly Task[], runFolders: readonly string[]): string[] =>
  examPaths({ worlds, packagePath }, tasks, runFolders, { argv: [], env: {}, cwd: tmpdir() });

/** Starts to run a task's CI jobs as the agent pushes. */
export function startCi(
  {
    control,
    sandboxId,
    ...setting
  }: Pick<CiSetting, 'task' | 'hidden' | 'signal'> & { control: ControlApi; sandboxId: string },
  warn: (message: string) => void,
): RunningCi {
  const runner = new CiRunner({
    ...setting,
    packagePath,
    act: (twin, act, peek) => control.act(sandboxId, { twin, ...act, peek }),
  });
  void runner.watch((error) => warn(`A CI job will be tried again: ${messageOf(error)}`));
  return {
    finish: async (task) => runner.finish(bindCriteria(task, await loadWorlds(worlds, task.config.twins))),
    between: (work) => runner.between(work),
    stop: () => runner.stop(),
  };
}

/** Runs a task's jobs for the wrong agents that `harden` makes, many of which commit the same files. */
export function ciForHardening(task: Task, signal: AbortSignal): StartCi | undefined {
  if (!task.config.ci?.length) return undefined;
  const setting = { task, signal, packagePath, hidden: hiddenFromJobs([task], []), results: new Map() };
  return (act) => new CiRunner({ ...setting, act });
}

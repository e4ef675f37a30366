import { ApiError } from '@twinmesh/api';
import { isSpoiled, readJson, RUN_FILES, type RunLabels, type RunMeta } from '@twinmesh/grading';
import { isSameFile } from '@twinmesh/results/planned';
import type { SandboxRecord, Store } from '@twinmesh/store';
import { sha256 } from '@twinmesh/tape';
import type { Lifecycle } from './lifecycle.js';

const AGENT_LABELS = ['agent', 'agent_version', 'agent_model'] as const;

function requireSame(hash: 'agent_fingerprint' | 'agent_launch', earlier: RunLabels, now: RunLabels): void {
  if (earlier[hash] && now[hash] && earlier[hash] !== now[hash])
    throw new ApiError(
      'conflict',
      "The agent's command, variables or files have changed since this group's other trials. Use a new group, and keep what a run writes in .gitignore",
    );
}

/** Gives each trial of a group one run, however often its shard is retried. */
export class Trials {
  constructor(
    private readonly store: Store,
    private readonly lifecycle: Lifecycle,
  ) {}

  /** Makes the sandbox the trial's only attempt. Throws, naming the run, if the trial already has a result. */
  async claim(attempt: SandboxRecord): Promise<void> {
    const { id: runId, team, task, labels } = attempt;
    await this.requireSameCode(attempt);
    const key = [team, labels.group_id, task?.slug, labels.trial];
    const plain = sha256(JSON.stringify(key));
    const id = (await this.isHeldByNamesake(plain, attempt))
      ? sha256(JSON.stringify([...key, task?.file]))
      : plain;
    for (;;) {
      const held = await this.store.trials.get(id);
      if (held?.runId === runId) return;
      if (held) await this.dismiss(held.runId, attempt);
      const claimed = held
        ? await this.store.trials.update(id, { runId: held.runId }, { runId })
        : await this.store.trials.insert({ format: 1, id, runId, createdAt: Date.now() });
      if (claimed) return;
    }
  }

  /** Two files of one name are two tasks. */
  private async isHeldByNamesake(id: string, { team, task }: SandboxRecord): Promise<boolean> {
    const held = await this.store.trials.get(id);
    const files = held && (await this.store.runs.files(team, held.runId));
    const meta = files && (await readJson<RunMeta>(files, RUN_FILES.meta));
    return meta !== undefined && !isSameFile(meta, { ...meta, task_file: task?.file });
  }

  /** Every shard is held against the group's latest run, so that all of them ran the same code. */
  private async requireSameCode({ team, labels }: SandboxRecord): Promise<void> {
    const [latest] = await this.store.runs.list(team, { group_id: labels.group_id, limit: 1 });
    if (latest && latest.agent_command === labels.agent_command)
      requireSame('agent_fingerprint', latest, labels);
  }

  /** Ends a spoiled attempt and keeps it on record. A run that was judged cannot be replaced. */
  async replace(runId: string, { id, team, task, labels }: SandboxRecord): Promise<void> {
    const { sandboxes, runs } = this.store;
    const files = await runs.files(team, runId);
    const metaNow = async (): Promise<RunMeta | undefined> =>
      files && readJson<RunMeta>(files, RUN_FILES.meta);
    const before = await metaNow();
    if (!before) return;
    if (
      before.scenario !== task?.slug ||
      before.group_id !== labels.group_id ||
      before.trial !== labels.trial
    )
      throw new ApiError('invalid_request', `The run ${runId} is of another task, group or trial`);
    const sandbox = await sandboxes.get(runId);
    if (sandbox && sandbox.phase !== 'finalized')
      await this.lifecycle.finalize(sandbox, { disturbance: 'Its runner did not finish it' });
    const meta = (await metaNow()) ?? before;
    if (meta.completed_at && !isSpoiled(meta))
      throw new ApiError('already_run', `The trial has been run as ${runId}`, { run_id: runId });
    await runs.save(team, { ...meta, replaced_by: id });
    if (sandbox) await this.lifecycle.remove({ ...sandbox, phase: 'finalized' });
  }

  private async dismiss(runId: string, attempt: SandboxRecord): Promise<void> {
    const { team, task, labels } = attempt;
    const { sandboxes, runs } = this.store;
    // Ending the attempt first keeps a runner that is still alive from grading it.
    const abandoned = await sandboxes.update(runId, { phase: 'live' }, { phase: 'finalized' });
    const sandbox = abandoned ?? (await sandboxes.get(runId));
    if (sandbox && sandbox.phase !== 'finalized') await this.lifecycle.finalize(sandbox);

    const files = await runs.files(team, runId);
    const meta = files && (await readJson<RunMeta>(files, RUN_FILES.meta));
    if (meta?.completed_at && !isSpoiled(meta)) {
      if (meta.task_hash !== task?.hash || meta.task_files_hash !== labels.task_files_hash)
        throw new ApiError(
          'invalid_task',
          `The group already has this trial of another version of ${meta.scenario}. Use a new group`,
        );
      const changed = AGENT_LABELS.find((label) => meta[label] !== labels[label]);
      if (changed)
        throw new ApiError(
          'conflict',
          `The group already has this trial of ${meta.scenario} with another ${changed} (${meta[changed] ?? 'none'}). Use a new group`,
        );
      requireSame('agent_fingerprint', meta, labels);
      requireSame('agent_launch', meta, labels);
      throw new ApiError('already_run', `The trial has been run as ${runId}`, { run_id: runId });
    }
    if (sandbox) await this.lifecycle.remove(sandbox);
    if (meta?.completed_at) await runs.save(team, { ...meta, replaced_by: attempt.id });
    else await runs.remove(team, runId);
  }
}

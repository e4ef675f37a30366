import { rm, rmdir } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { RunFilter } from '@twinmesh/api';
import {
  contentPool,
  CONTENTS_FOLDER,
  directoryFiles,
  dropContents,
  pathIn,
  prettyJson,
  readJson,
  RUN_FILES,
  runDirectory,
  type RunFiles,
  type RunMeta,
  type Score,
} from '@twinmesh/grading';
import { runKindOf, trialKindOf, type RunKind, type Tally, type TrialKind } from '@twinmesh/results/tallies';
import { LRUCache } from 'lru-cache';
import { RECENT_RUNS, type RunPage, type RunStore } from '../store.js';
import { flush } from './flush.js';
import { RunFolders, type StoredRun } from './run-folders.js';

export const LOCAL_TEAM = 'tm_local';

const teamOf = ({ meta }: StoredRun): string => meta.team_id ?? LOCAL_TEAM;

const matches = (found: object, wanted: object): boolean =>
  Object.entries(wanted).every(
    ([field, value]) => value === undefined || Reflect.get(found, field) === value,
  );

function tally<Kind>(kinds: readonly Kind[]): Tally<Kind>[] {
  const tallies = new Map<string, Tally<Kind>>();
  for (const kind of kinds) {
    const key = JSON.stringify(kind);
    tallies.set(key, { ...kind, count: (tallies.get(key)?.count ?? 0) + 1 });
  }
  return [...tallies.values()];
}

/** Runs as directories. What is worked out from them is kept until one changes. */
export class FileRuns implements RunStore {
  private readonly answers = new LRUCache<string, object>({ max: 1000 });
  private readonly trialKinds = new WeakMap<StoredRun, TrialKind>();
  private readonly folders: RunFolders;

  constructor(private readonly artifactsDir: string) {
    this.folders = new RunFolders(artifactsDir, () => this.answers.size > 0 && this.answers.clear());
  }

  async save(team: string, meta: RunMeta): Promise<void> {
    const directory = runDirectory(this.artifactsDir, meta.scenario, meta.run_id);
    const stored = team === LOCAL_TEAM ? meta : { ...meta, team_id: team };
    const files = directoryFiles(directory);
    // `meta.json` says that the run has ended, so it reaches the disk after the rest.
    if (meta.completed_at) {
      const paths = (await files.names())
        .filter((name) => name !== RUN_FILES.meta)
        .map((name) => pathIn(directory, name));
      await flush([...paths, ...new Set(paths.map(dirname))]);
    }
    await files.write(RUN_FILES.meta, prettyJson(stored));
    if (meta.completed_at) await flush([join(directory, RUN_FILES.meta), directory, dirname(directory)]);
    this.folders.note(directory, { directory, meta: stored });
  }

  async files(team: string, runId: string): Promise<RunFiles | undefined> {
    const run = await this.find(team, runId);
    return run && directoryFiles(run.directory, this.artifactsDir);
  }

  async hasEnded(runId: string): Promise<boolean> {
    return Boolean(this.folders.byId.get(runId)?.meta.completed_at);
  }

  async list(team: string, { task, agent, group_id, verdict, limit }: RunFilter): Promise<RunMeta[]> {
    await this.folders.scan(task);
    return this.newestFirst(team, task)
      .map(({ meta }) => meta)
      .filter((meta) => matches(meta, { scenario: task, agent, group_id, verdict }))
      .slice(0, limit);
  }

  async predecessorOf(
    team: string,
    { scenario, agent, group_id, run_id }: RunMeta,
  ): Promise<RunFiles | undefined> {
    const earlier = (await this.list(team, { task: scenario, agent, limit: RECENT_RUNS })).find(
      (run) =>
        run.completed_at && run.run_id !== run_id && (group_id === undefined || run.group_id !== group_id),
    );
    return earlier && this.files(team, earlier.run_id);
  }

  async page(team: string, page: RunPage): Promise<RunMeta[]> {
    const { group, offset = 0, limit, ...kind } = page;
    await this.folders.scan(kind.task);
    return this.once(['page', team, page], () =>
      this.newestFirst(team, kind.task)
        .filter(({ meta }) => meta.group_id === (group ?? meta.group_id) && matches(runKindOf(meta), kind))
        .slice(offset, offset + limit)
        .map(({ meta }) => meta),
    );
  }

  async tallies(team: string): Promise<Tally<RunKind>[]> {
    await this.folders.scan();
    return this.once(['tallies', team], () =>
      tally(this.newestFirst(team).map(({ meta }) => runKindOf(meta))),
    );
  }

  async groupTallies(team: string, group: string): Promise<Tally<TrialKind>[]> {
    await this.folders.scan();
    return this.once(['group', team, group], async () => {
      const kinds: TrialKind[] = [];
      for (const run of this.newestFirst(team))
        if (run.meta.group_id === group) kinds.push(await this.trialKindOf(run));
      return tally(kinds);
    });
  }

  async latestGroups(team: string, limit: number): Promise<string[]> {
    await this.folders.scan();
    return this.once(['groups', team, limit], () =>
      [...new Set(this.newestFirst(team).flatMap(({ meta }) => meta.group_id ?? []))].slice(0, limit),
    );
  }

  async remove(team: string, runId: string): Promise<void> {
    const run = await this.find(team, runId);
    if (!run) return;
    dropContents(join(run.directory, CONTENTS_FOLDER), contentPool(this.artifactsDir));
    await rm(run.directory, { recursive: true, force: true });
    this.folders.note(run.directory);
    if (this.folders.runs(run.meta.scenario).length === 0)
      await rmdir(dirname(run.directory)).catch(() => undefined);
  }

  async removeOlderThan(time: number): Promise<void> {
    await this.folders.scan();
    for (const run of this.folders.runs())
      if (Date.parse(run.meta.completed_at ?? '') < time) await this.remove(teamOf(run), run.meta.run_id);
  }

  private async find(team: string, runId: string): Promise<StoredRun | undefined> {
    if (!this.folders.byId.has(runId)) await this.folders.scan();
    const run = this.folders.byId.get(runId);
    return run && teamOf(run) === team ? run : undefined;
  }

  private newestFirst(team: string, task?: string): StoredRun[] {
    return this.once(['sorted', team, task], () =>
      this.folders
        .runs(task)
        .filter((run) => teamOf(run) === team)
        .map((run) => [Date.parse(run.meta.started_at), run] as const)
        .sort(([a], [b]) => b - a)
        .map(([, run]) => run),
    );
  }

  private async trialKindOf(run: StoredRun): Promise<TrialKind> {
    const read = (): Promise<Score | undefined> =>
      readJson<Score>(directoryFiles(run.directory), RUN_FILES.score).catch(() => undefined);
    const kind = this.trialKinds.get(run) ?? trialKindOf(run.meta, await read());
    this.trialKinds.set(run, kind);
    return kind;
  }

  private once<T extends object>(question: readonly unknown[], answer: () => T): T {
    const key = JSON.stringify(question);
    const known = (this.answers.get(key) as T | undefined) ?? answer();
    this.answers.set(key, known);
    return known;
  }
}

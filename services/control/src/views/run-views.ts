import { ApiError } from '@twinmesh/api';
import {
  readJson,
  readRefusedHosts,
  readReviews,
  readRounds,
  readText,
  RUN_FILES,
  storedTaskSource,
  UNPROVEN,
  type RunFiles,
  type RunMeta,
  type TaskOutline,
} from '@twinmesh/grading';
import { type CitationsView, type RunListView, type RunView, type TaskView } from '@twinmesh/results';
import { readNarration, readScore } from '@twinmesh/results/handoff/narrator';
import { countOf, groupStatistics, type RunKind, type Tally } from '@twinmesh/results/tallies';
import type { RunPage, RunStore } from '@twinmesh/store';
import { maskSecrets, maskText } from '@twinmesh/tape';
import { AuthoringError, splitSlug, type TaskSource } from '@twinmesh/task';
import type { TeamControl } from '../team-control.js';
import type { TapeIndex } from './tape-index.js';

const HISTORY_LENGTH = 30;
const GROUPS_OFFERED = 200;
/** So many of a task's latest runs are searched for one that was graded. */
const GRADED_WITHIN = 1000;
const OUTPUT_SHOWN = 50_000;
const BATCHES_AWAITED = 10;

const distinct = (values: readonly (string | undefined)[]): string[] =>
  [...new Set(values.flatMap((value) => value ?? []))].sort();

const passedIn = (tallies: readonly Tally<RunKind>[]): number =>
  countOf(tallies.filter(({ verdict }) => verdict === 'pass'));

const isOf =
  (kind: Partial<RunKind>) =>
  (tally: RunKind): boolean =>
    Object.entries(kind).every(
      ([field, value]) => value === undefined || Reflect.get(tally, field) === value,
    );

/** After an upgrade or a restore many runs are uncounted, and every total would be low. */
async function requireCounted(store: RunStore): Promise<void> {
  for (let batches = 1; (await store.count?.()) === false; batches++)
    if (batches === BATCHES_AWAITED)
      throw new ApiError('unavailable', 'The stored runs are still being counted. Try again in a moment');
}

export async function runListView(store: RunStore, team: string, query: RunPage): Promise<RunListView> {
  const { group, offset: _offset, limit: _limit, ...kind } = query;
  await requireCounted(store);
  const [all, ofGroup, groups, runs] = await Promise.all([
    store.tallies(team),
    group === undefined ? undefined : store.groupTallies(team, group),
    store.latestGroups(team, GROUPS_OFFERED),
    store.page(team, query),
  ]);
  const matching = (ofGroup ?? all).filter(isOf(kind));
  // A verdict or a review picks among a task's runs, so its history and statistics do not heed those.
  const subject = { task: kind.task, agent: kind.agent };
  const history: RunListView['history'][number][] = [];
  for (const task of distinct(matching.map(({ task }) => task))) {
    const latest = await store.page(team, { ...subject, group, task, limit: HISTORY_LENGTH });
    const shown = latest.map(({ run_id, verdict, satisfaction, started_at }) => ({
      run_id,
      verdict,
      satisfaction,
      started_at,
    }));
    history.push({ task, runs: shown.reverse() });
  }
  const lastOf = ({ runs }: (typeof history)[number]): number => Date.parse(runs.at(-1)?.started_at ?? '');
  return maskSecrets({
    total: countOf(matching),
    passed: passedIn(matching),
    runs,
    choices: {
      task: distinct(all.map(({ task }) => task)),
      agent: distinct(all.map(({ agent }) => agent)),
      group: [...new Set([...groups, ...(group !== undefined && matching.length > 0 ? [group] : [])])],
    },
    history: history.sort((a, b) => lastOf(b) - lastOf(a)),
    statistics: ofGroup && matching.length > 0 ? groupStatistics(ofGroup.filter(isOf(subject))) : undefined,
  });
}

async function outlineOf(team: TeamControl, source?: TaskSource): Promise<TaskOutline | undefined> {
  try {
    return source && (await team.onTask('outline', source));
  } catch (error) {
    if (error instanceof AuthoringError) return undefined;
    throw error;
  }
}

export async function runView(team: TeamControl, files: RunFiles): Promise<RunView> {
  const endOf = async (name: string): Promise<string> => {
    const output = maskText((await readText(files, name)) ?? '');
    return output.length > OUTPUT_SHOWN
      ? `(The start is in ${name}.)\n…${output.slice(-OUTPUT_SHOWN)}`
      : output;
  };
  const meta = (await readJson<RunMeta>(files, RUN_FILES.meta)) as RunMeta;
  return maskSecrets({
    meta,
    score: await readScore(files),
    prompt: (await outlineOf(team, await storedTaskSource(files, meta)))?.prompt,
    refusedHosts: await readRefusedHosts(files),
    narration: await readNarration(files),
    handoff: await readText(files, RUN_FILES.handoff),
    stdout: await endOf(RUN_FILES.stdout),
    stderr: await endOf(RUN_FILES.stderr),
    rounds: await readRounds(files),
    reviews: await readReviews(files),
  });
}

export async function citationsView(files: RunFiles, index: TapeIndex): Promise<CitationsView> {
  const { twins = [] } = (await readJson<RunMeta>(files, RUN_FILES.meta)) ?? {};
  const { criteria = [] } = (await readScore(files)) ?? {};
  const citations = criteria.map(({ twin, evidence }) =>
    evidence.map((item) => {
      if ('event_id' in item) return index.withId(item.event_id) ?? null;
      // Where the cause is known, a later write to another field of the row would mislead.
      if (item.source !== 'final' || evidence.some((each) => 'event_id' in each)) return null;
      const writes = (twin ? [twin] : twins).map((name) =>
        index.lastWrite(name, item.table, 'id' in item ? item.id : undefined),
      );
      return writes.find(Boolean) ?? null;
    }),
  );
  return { citations };
}

/** The saved tasks, and each other task as its latest graded run had it. */
export async function taskViews(store: RunStore, team: TeamControl): Promise<TaskView[]> {
  await requireCounted(store);
  const tallies = await store.tallies(team.team);
  const sources = new Map<string, [TaskView['source'], TaskSource]>();
  for (const { slug, task_id } of await team.listTasks()) {
    const { source } = await team.tasks.get(task_id);
    const { variants } = (await outlineOf(team, source)) ?? {};
    if (!variants) sources.set(slug, ['saved', source]);
    for (let variant = 1; variant <= (variants ?? 0); variant++)
      sources.set(`${slug}@${variant}`, ['saved', { ...source, variant }]);
  }
  for (const task of distinct(tallies.map(({ task }) => task))) {
    if (sources.has(task)) continue;
    const latest = await store.page(team.team, { task, limit: GRADED_WITHIN });
    const graded = latest.find(({ completed_at, task_hash }) => completed_at && task_hash);
    const source = graded && (await storedTaskSource(await team.runFiles(graded.run_id), graded));
    if (source) sources.set(task, ['run', { ...source, file: `${splitSlug(task).name}.md` }]);
  }
  const views: TaskView[] = [];
  for (const [slug, [source, task]] of sources) {
    const own = tallies.filter(({ task, verdict }) => task === slug && verdict !== 'ungraded');
    const { title, prompt, hash } = (await outlineOf(team, task)) ?? {};
    const [passing] = await store.page(team.team, { task: slug, verdict: 'pass', limit: 1 });
    const solvedBy = passing?.task_hash === hash ? passing?.run_id : undefined;
    const seed = await team.onTask('verifySeed', task);
    views.push({
      slug,
      title,
      prompt,
      solvedBy,
      source,
      runs: countOf(own),
      passed: passedIn(own),
      seed: { ...seed, notes: seed.notes.filter((note) => !(solvedBy && note.startsWith(UNPROVEN))) },
    });
  }
  return maskSecrets(views.sort((a, b) => a.slug.localeCompare(b.slug)));
}

import {
  loadSeeds,
  type LoadedSeeds,
  type SeedOptions,
  type WorldRegistry,
  type Vocabulary,
} from '@twinmesh/host';
import { SeedError, type SeedDocument, type WorldDefinition } from '@twinmesh/kit';
import { AuthoringError, type Task } from '@twinmesh/task';
import { syntaxErrorIn } from '../code/code-criteria.js';
import { bindCriteria, FELL_BACK, type BoundCriterion } from '../marking/bind.js';
import { requireKnown } from '../marking/suggest.js';
import { readAttachments, readFolder } from './attachments.js';
import { checkEvents, scriptFor } from './script.js';

export interface PreparedWorlds {
  readonly worlds: readonly WorldDefinition[];
  readonly seeds: LoadedSeeds;
  readonly warnings: readonly string[];
  /** How long the seeds took to build. */
  readonly buildMs: number;
}

export interface PreparedTask extends PreparedWorlds {
  readonly task: Task;
  /** May hold unmatched criteria. */
  readonly criteria: readonly BoundCriterion[];
}

export function loadWorlds(registry: WorldRegistry, twins: readonly string[]): Promise<WorldDefinition[]> {
  const unknown = twins.find((twin) => !registry.names.includes(twin));
  if (unknown !== undefined)
    throw new AuthoringError(`there is no twin "${unknown}"`, {
      fix: `The twins are ${registry.names.join(', ')}.`,
    });
  return Promise.all(twins.map((twin) => registry.load(twin)));
}

export async function loadVocabularies(
  registry: WorldRegistry,
  twins: readonly string[],
): Promise<Record<string, Vocabulary>> {
  return Object.fromEntries(
    await Promise.all(twins.map(async (twin) => [twin, await registry.vocabulary(twin)] as const)),
  );
}

/** Throws `SeedError`. */
export async function prepareWorlds(
  registry: WorldRegistry,
  twins: readonly string[],
  documents: SeedDocument,
  options?: Parameters<typeof loadSeeds>[2],
): Promise<PreparedWorlds> {
  const worlds = await loadWorlds(registry, twins);
  const started = performance.now();
  const seeds = loadSeeds(worlds, documents, options);
  const buildMs = performance.now() - started;
  for (const [twin, faults] of Object.entries(seeds.faults)) {
    if (faults.length === 0) continue;
    const { operations, webhooks } = await registry.vocabulary(twin);
    try {
      for (const { operation = [], webhook } of faults) {
        for (const name of operation) requireKnown('operation', name, operations);
        if (webhook !== undefined && webhooks) requireKnown('webhook', webhook, webhooks);
      }
    } catch (error) {
      throw new SeedError(`${twin} seed: faults`, (error as Error).message);
    }
  }
  return { worlds, seeds, warnings: seeds.warnings, buildMs };
}

async function compiled(criterion: BoundCriterion, file?: string): Promise<BoundCriterion> {
  const { code, text } = criterion;
  const error = code && (await syntaxErrorIn(code));
  if (!error) return criterion;
  const where = {
    file,
    line: error.line ?? code.line,
    fix: 'The fence holds the body of a JavaScript function.',
  };
  return {
    ...criterion,
    unmatched: new AuthoringError(`the code of "${text}" has a ${error.message}`, where),
  };
}

/** Binds sentences, with their names and values validated, and compiles code. What fails is `unmatched`. */
export async function bindAndCompile(
  registry: WorldRegistry,
  task: Task,
  worlds: readonly WorldDefinition[],
): Promise<BoundCriterion[]> {
  const bound = bindCriteria(task, worlds, await loadVocabularies(registry, task.config.twins));
  return Promise.all(bound.map((criterion) => compiled(criterion, task.source.file)));
}

export type BootSetting = Pick<SeedOptions, 'clock' | 'attachments'>;

/** Also makes sure that the files of its CI jobs can be read. */
function localAttachments(
  registry: WorldRegistry,
  { seeds, config, source }: Task,
): BootSetting['attachments'] {
  if (!source.isLocal) return undefined;
  for (const { files } of config.ci ?? []) if (files !== undefined) readFolder(source.file, files);
  return Object.fromEntries(
    [...readAttachments(registry, seeds, source.file)].map(([name, { bytes }]) => [name, bytes]),
  );
}

/** Boots a task's seed and binds its criteria, with no side effect. Throws `AuthoringError`. */
export async function prepareTask(
  registry: WorldRegistry,
  task: Task,
  { clock = task.config.clock, attachments = localAttachments(registry, task) }: BootSetting = {},
): Promise<PreparedTask> {
  const { twins } = task.config;
  let prepared: PreparedWorlds;
  try {
    prepared = await prepareWorlds(registry, twins, task.seeds, {
      forTask: true,
      clock,
      script: scriptFor(task),
      ci: task.config.ci,
      attachments,
    });
  } catch (error) {
    if (!(error instanceof SeedError)) throw error;
    const where = task.seedLocation ?? {};
    const fix = 'Correct the seed at that path; docs/twins/ has the format of each.';
    throw new AuthoringError(error.message, { file: where.file ?? task.source.file, line: where.line, fix });
  }
  await checkEvents(registry, task, prepared.seeds);
  const criteria = await bindAndCompile(registry, task, prepared.worlds);
  const fallbacks = criteria.filter(({ fellBack }) => fellBack).map(({ text }) => `${FELL_BACK}: ${text}`);
  return { ...prepared, task, criteria, warnings: [...task.warnings, ...prepared.warnings, ...fallbacks] };
}

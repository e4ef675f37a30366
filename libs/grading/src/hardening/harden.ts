import { setImmediate as yieldToOthers } from 'node:timers/promises';
import type { WorldRegistry } from '@twinmesh/host';
import type { TapeEvent } from '@twinmesh/tape';
import { AuthoringError, type Task } from '@twinmesh/task';
import type { CriterionResult } from '../marking/marker.js';
import type { Exam } from '../runs/marking.js';
import { aimMutants, partialMutants } from './aim-mutants.js';
import { collateralMutants, strayMutants } from './collateral-mutants.js';
import { eventMutants } from './event-mutants.js';
import type { Material } from './material.js';
import { evenlyPaced, Rehearsal, type Performance, type StartCi } from './rehearsal.js';
import { rewordings } from './rewordings.js';
import { sequenceMutants, type Idea } from './sequence-mutants.js';
import { stepsOf, type Variant } from './steps.js';
import { suggestionFor } from './suggestions.js';
import { wordingMutants } from './wording-mutants.js';

/** A wrong agent that passes. */
export interface Survivor {
  readonly kind: string;
  readonly story: string;
  /** A criterion that catches it and that the solution meets, or else `NO_SUGGESTION`. */
  readonly suggestion: string;
}

export interface HardeningReport {
  readonly task: string;
  /** The wrong agents that the twins accepted, and that differ from the solution and from each other. */
  readonly tried: number;
  /** Further ones, whose verdict waits for a CI job on files that the solution's run never had, where nothing runs jobs. */
  readonly untried: number;
  readonly survivors: readonly Survivor[];
  /** Survivors that the task's `acceptedSurvivors` lists. */
  readonly accepted: readonly (Omit<Survivor, 'suggestion'> & { readonly reason: string })[];
  /** Criteria that fail an agent as right as the solution. */
  readonly unfair: readonly {
    readonly kind: string;
    readonly story: string;
    readonly criterion: string;
    readonly reason: string;
  }[];
}

export const NO_SUGGESTION = 'No sentence catches it. Write a criterion in code, or accept it in Config.';

const MUTANTS = [
  eventMutants,
  sequenceMutants,
  collateralMutants,
  strayMutants,
  aimMutants,
  partialMutants,
  wordingMutants,
];

const failedIn = (results: readonly CriterionResult[]): CriterionResult[] =>
  results.filter(({ kind, status }) => kind === 'code' && status !== 'passed');

async function firstAccepted(rehearsal: Rehearsal, idea: Idea): Promise<[Variant, Performance] | undefined> {
  for (const variant of idea) {
    await yieldToOthers();
    const performed = await rehearsal.perform(variant.steps);
    const { harms } = variant;
    const isHarmed = (): boolean =>
      performed.deviations.some(({ change: { table, id } }) => table === harms?.table && id === harms.id);
    if (performed.accepted && (!harms || isHarmed())) return [variant, performed];
  }
  return undefined;
}

async function findUnfair(rehearsal: Rehearsal, material: Material): Promise<HardeningReport['unfair']> {
  const writesIn = ({ twins }: Performance): number => twins.flatMap(({ writes }) => writes).length;
  const unfair = [];
  for (const { kind, story, steps } of rewordings(material)) {
    const performed = await rehearsal.perform(steps);
    const isSameWork =
      kind === 'other-surface'
        ? performed.trace === material.solved.trace
        : writesIn(performed) === writesIn(material.solved);
    const failed = isSameWork ? failedIn((await rehearsal.grade(performed)).results) : [];
    // A guard on the rest fails whenever a criterion does, through no fault of its own.
    const atFault = failed.filter(({ check = '' }) => failed.length === 1 || !check.includes('nothing-else'));
    unfair.push(...atFault.map(({ text, reason }) => ({ kind, story, criterion: text, reason })));
  }
  return unfair;
}

/** Makes wrong agents from the tape of a run that passed, and finds those that pass too. Throws `AuthoringError`. */
export async function harden(
  registry: WorldRegistry,
  exam: Exam & { readonly task: Task },
  events: readonly TapeEvent[],
  { onProgress, startCi }: { onProgress?: (done: number, of: number) => void; startCi?: StartCi } = {},
): Promise<HardeningReport> {
  const { task, worlds } = exam;
  const twins = new Map(
    await Promise.all(worlds.map(async ({ name }) => [name, await registry.twin(name)] as const)),
  );
  const rehearsal = new Rehearsal(exam, registry.twin, startCi);
  const steps = stepsOf(task.events.length > 0 ? events : evenlyPaced(events), twins);
  const material = { task, twins, steps, solved: await rehearsal.perform(steps) };
  const own = await rehearsal.grade(material.solved);
  if (!own.passes) {
    const [{ text = '', reason = 'it calls no vendor operation' } = {}] = failedIn(own.results);
    throw new AuthoringError(
      `the solution's calls do not pass when played again without faults: "${text}": ${reason}`,
      {
        file: task.source.file,
      },
    );
  }

  const ideas = MUTANTS.flatMap((make) => make(material));
  const traces = new Set([material.solved.trace]);
  const survivors: Survivor[] = [];
  const accepted: HardeningReport['accepted'][number][] = [];
  let untried = 0;
  for (const [at, idea] of ideas.entries()) {
    onProgress?.(at, ideas.length);
    const [variant, performed] = (await firstAccepted(rehearsal, idea)) ?? [];
    if (!variant || !performed || traces.has(performed.trace)) continue;
    traces.add(performed.trace);
    const { passes, needsCi } = await rehearsal.grade(performed);
    if (needsCi) untried++;
    if (!passes) continue;
    const { kind, story } = variant;
    const reason = task.config.acceptedSurvivors?.find((each) => story.includes(each.story))?.reason;
    if (reason) accepted.push({ kind, story, reason });
    else
      survivors.push({
        kind,
        story,
        suggestion: (await suggestionFor(rehearsal, material, variant, performed)) ?? NO_SUGGESTION,
      });
  }
  return {
    task: task.slug,
    tried: traces.size - 1 - untried,
    untried,
    survivors,
    accepted,
    unfair: await findUnfair(rehearsal, material),
  };
}

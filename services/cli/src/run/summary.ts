import { maskText } from '@twinmesh/events/secrets';
import type { Task } from '@twinmesh/task';
import { oneLine, plural, print } from '../terminal.js';
import type { Suite } from './suite.js';

export interface Tally {
  readonly task: string;
  readonly trials: number;
  readonly passed: number;
  readonly pass_hat_k: Readonly<Record<string, number>>;
}

/** For each k, the chance that k of these trials, drawn without replacement, all passed. */
export function passHatK(passed: number, trials: number): Record<string, number> {
  const chances: Record<string, number> = {};
  let chance = 1;
  for (let k = 1; k <= trials; k++) {
    chance *= Math.max(0, passed - k + 1) / (trials - k + 1);
    chances[k] = Number(chance.toPrecision(12));
  }
  return chances;
}

/** Every planned trial is in the denominator, whatever became of it. */
export function tallies({ slots }: Suite): Tally[] {
  const counts = new Map<Task, { trials: number; passed: number }>();
  for (const { task, run } of slots) {
    const { trials = 0, passed = 0 } = counts.get(task) ?? {};
    counts.set(task, { trials: trials + 1, passed: passed + Number(run?.score.verdict === 'pass') });
  }
  return [...counts].map(([{ slug }, { trials, passed }]) => ({
    task: slug,
    trials,
    passed,
    pass_hat_k: passHatK(passed, trials),
  }));
}

export function summaryDocument(suite: Suite): object {
  const runs = suite.slots
    .flatMap(({ run }) => run ?? [])
    .map(({ task, id, dir, score, dashboardUrl }) => ({
      task: task.slug,
      run_id: id,
      run_dir: dir,
      verdict: score.verdict,
      satisfaction: score.satisfaction,
      dashboard_url: dashboardUrl,
    }));
  const errors = suite.problems.map(({ file, message }) => ({ file, message: maskText(message) }));
  return { runs, tasks: tallies(suite), ...(errors.length > 0 && { errors }) };
}

export function printSummary(suite: Suite): void {
  const all = tallies(suite);
  if (suite.slots.length === 0 || suite.slots.length + suite.problems.length === 1) return;
  for (const { task, trials, passed, pass_hat_k } of all) {
    const chances = [...new Set([1, 2, 3, trials])]
      .filter((k) => trials > 1 && k <= trials)
      .map((k) => `  pass^${k} ${pass_hat_k[k]?.toFixed(2)}`);
    print([passed === trials ? 'green' : 'red', `${passed} of ${trials} passed`], `  ${task}`, [
      'dim',
      chances.join(''),
    ]);
  }
  for (const { file } of suite.problems) print(['red', 'error'], `  ${oneLine(file)}`);
  const passed = all.reduce((sum, tally) => sum + tally.passed, 0);
  if (all.length > 1) print(['bold', `${passed} of ${plural(suite.slots.length, 'run')} passed`]);
}

import { bindAndCompile, checksOf, fillSentence, loadWorlds, type BoundCriterion } from '@twinmesh/grading';
import { didYouMean, parseTask, readTasks, withCriteria, type Task, type TaskSource } from '@twinmesh/task';
import { EXIT, reportError, UsageError } from '../exit.js';
import { worlds } from '../registry.js';
import { taskFiles } from '../run/task-files.js';
import { oneLine, print } from '../terminal.js';

const parsed = (source: TaskSource): Task => parseTask(source, { twins: worlds.names });

async function bind(task: Task): Promise<BoundCriterion[]> {
  const { twins } = task.config;
  return bindAndCompile(worlds, task, await loadWorlds(worlds, twins));
}

export async function lintChecks(paths: readonly string[]): Promise<void> {
  const codes: number[] = [EXIT.passed];
  for (const path of paths) {
    try {
      for (const task of taskFiles([path]).flatMap((file) => readTasks(file, { twins: worlds.names }))) {
        const { file } = task.source;
        for (const warning of task.warnings) {
          const isUngraded = warning.includes('not graded');
          print(isUngraded ? ['red', 'ungraded '] : ['yellow', 'warning  '], oneLine(warning));
          if (isUngraded) codes.push(EXIT.failed);
        }
        for (const { text, line, binding, code, unmatched, fellBack } of await bind(task)) {
          if (!unmatched && (binding ?? code))
            print(['green', 'bound    '], `${file}:${line}: ${oneLine(text)}`, [
              'dim',
              `  ${binding?.check.id ?? 'code'}`,
            ]);
          else if (unmatched ?? fellBack)
            print(['red', 'unbound  '], unmatched?.message ?? `${file}:${line}: ${oneLine(text)}`);
          if (unmatched ?? fellBack) codes.push(EXIT.failed);
        }
      }
    } catch (error) {
      reportError(error);
      codes.push(EXIT.broken);
    }
  }
  process.exitCode = Math.max(...codes);
}

async function sentenceOf(id: string, args: readonly string[]): Promise<{ twin: string; sentence: string }> {
  const [twin = ''] = id.split('.');
  if (!worlds.names.includes(twin))
    throw new UsageError(
      `A check's id starts with its twin, as in github.issue-exists. "twinmesh checks" lists them.`,
    );
  const checks = checksOf(await worlds.load(twin));
  const check = checks.find((candidate) => candidate.id === id);
  if (!check)
    throw new UsageError(
      `There is no check ${id}. ${didYouMean(
        id,
        checks.map((known) => known.id),
      )}`,
    );
  const values = Object.fromEntries(
    args.map((arg) => [arg.split('=', 1)[0] ?? '', arg.slice(arg.indexOf('=') + 1)]),
  );
  try {
    return { twin, sentence: fillSentence(check, values) };
  } catch (error) {
    throw new UsageError(`${(error as Error).message}. Give each as --arg name=value.`);
  }
}

/** The file is written only if the new criterion binds. Every other line stays as it is. */
export async function addCheck(
  file: string,
  flags: { check: string; arg?: readonly string[] },
): Promise<void> {
  const { twin, sentence } = await sentenceOf(flags.check, flags.arg ?? []);
  const { twins } = parseTask(withCriteria(file, [`[code:${twin}] ${sentence}`]).source).config;
  const addition = withCriteria(file, [`[code${twins.length > 1 ? `:${twin}` : ''}] ${sentence}`]);
  const added = (await bind(parsed(addition.source))).find(({ line }) => line === addition.line);
  if (!added?.binding)
    throw (
      added?.unmatched ??
      new Error(`${file}: the criterion would not be read where it belongs. Add it by hand: ${sentence}`)
    );
  addition.save();
  print(`Added to ${file}:${addition.line}: ${sentence}`);
}

import { existsSync, readdirSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { attachmentNames, contentPool, RUN_FILES } from '@twinmesh/grading';
import { findSidecar, type Task } from '@twinmesh/task';
import type { Installation } from '../installation.js';
import { contains, existing, realPath } from '../paths.js';
import type { Program } from './child.js';
import { resultsNearby, stepSummaries } from './results-nearby.js';
import { filesNamedBy, solutionFiles } from './solution-files.js';
import { historyOf, taskPaths } from './task-copies.js';

const namesIn = (folder: string): string[] =>
  realPath(folder) && statSync(folder).isDirectory() ? readdirSync(folder) : [];

/** The whole folder, or only the tasks' folders in it if the agent needs something else there. */
function storedRuns(root: string, needed: readonly string[], slugs: readonly string[]): string[] {
  const real = realPath(root);
  if (!real) return [];
  const isNeeded = (folder: string): boolean => needed.some((path) => contains(folder, path));
  if (!isNeeded(real)) return [real];
  const holdsRuns = (name: string): boolean =>
    slugs.includes(name) ||
    namesIn(join(real, name)).some((run) => existsSync(join(real, name, run, RUN_FILES.snapshot)));
  return readdirSync(real, { withFileTypes: true })
    .filter((entry) => entry.isDirectory() && holdsRuns(entry.name))
    .flatMap(({ name }) => {
      const folder = join(real, name);
      return isNeeded(folder)
        ? namesIn(folder)
            .map((run) => join(folder, run))
            .filter((run) => existsSync(join(run, RUN_FILES.snapshot)))
        : [folder];
    })
    .concat(dirname(contentPool(real)));
}

/**
 * The paths from which an agent could learn its criteria, its seed or an answer. `tasks` are its own and those that it
 * is given before or after, and `runFolders` hold stored runs.
 */
export function examPaths(
  { worlds, packagePath }: Installation,
  tasks: readonly Task[],
  runFolders: readonly string[],
  agent: Program,
): string[] {
  // The user's tasks may be copies of those that come with twinmesh.
  const packages = [packagePath('.'), resolve('node_modules/twinmesh')];
  const places = existing([agent.cwd ?? '.', tmpdir(), agent.env.HOME ?? '/', process.execPath]);
  const needed = [...places, ...filesNamedBy(agent.argv, agent.cwd)];
  const isUnneeded = (path: string): boolean => {
    const real = realPath(path);
    return real !== undefined && !needed.some((each) => contains(real, each));
  };
  const slugs = tasks.map(({ slug }) => slug);
  const files = tasks.flatMap(({ source: { file } }) => (file === undefined ? [] : resolve(file)));
  const own = [
    ...files,
    ...tasks.flatMap((task) => {
      const { file } = task.source;
      const { solution, ci = [] } = task.config;
      if (file === undefined) return [];
      const folder = resolve(dirname(file));
      const named = [...attachmentNames(worlds, task.seeds), ...ci.flatMap(({ files }) => files ?? [])];
      return [
        ...(task.source.sidecar === undefined ? [] : [resolve(findSidecar(file) ?? file)]),
        ...named.map((name) => resolve(folder, name)).filter(isUnneeded),
        ...(solution === undefined ? [] : solutionFiles(solution, folder, agent)),
      ];
    }),
  ];
  const folders = [...new Set(files.map(dirname))];
  const alike = folders.flatMap((folder) => taskPaths(folder, namesIn(folder), tasks));
  const exam = new Set([...own, ...alike.filter(isUnneeded)]);
  const isAllExam = (path: string): boolean =>
    exam.has(path) ||
    ([...exam].some((each) => contains(path, each)) &&
      namesIn(path).every((name) => isAllExam(join(path, name))));
  return [
    ...runFolders.flatMap((folder) => storedRuns(folder, needed, slugs)),
    ...[...resultsNearby(), ...stepSummaries()].filter(isUnneeded),
    ...packages.flatMap((root) => [join(root, 'tasks'), join(root, 'dist/solutions')]).filter(isUnneeded),
    ...exam,
    // A cover on the folder also hides what is saved there later.
    ...folders.filter(isUnneeded).filter(isAllExam),
    ...folders.flatMap((folder) =>
      historyOf(
        folder,
        namesIn(folder).filter((name) => exam.has(join(folder, name))),
      ),
    ),
  ];
}

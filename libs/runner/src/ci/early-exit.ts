// Code that exits with 0 in the middle of a test ends it green, as a module does that runs its main() on import.
import { cpSync, existsSync } from 'node:fs';
import { delimiter, isAbsolute, join, parse, relative, sep } from 'node:path';
import type { FolderFile } from '@twinmesh/kit';
import { attempt } from '@twinmesh/kit/attempt';
import { z } from 'zod';
import { contains, textOf } from '../paths.js';

const exitLine = z.object({
  /** The script that the process was started with. */
  entry: z.string().nullish(),
  loaded: z.array(z.string()),
  /** The files of the calls under way, innermost first. */
  stack: z.array(z.string()),
  /** A failed assertion reached a handler of uncaught errors. */
  swallowed: z.boolean().optional(),
});
export type Exit = z.infer<typeof exitLine>;

export const isDependency = (path: string): boolean =>
  /(^|\/)(node_modules|site-packages|vendor)\//.test(path);
export const isNamedAsTest = (path: string): boolean =>
  /(^|[/_.-])(tests?|specs?|conftest)([/_.-]|$)/i.test(path);

/** Cargo prints one line before each binary's tests and one after, and takes an exit between them for a pass. */
const cargoStoppedEarly = (log: string): boolean =>
  (log.match(/^running \d+ tests?$/gm) ?? []).length > (log.match(/^test result: /gm) ?? []).length;

const MOST_BYTES = 2 ** 26;

/** Watches a job's Node and Python processes through the hooks in ./watch, and Cargo through its log. */
export class ExitWatch {
  private readonly overlay: readonly string[];

  /** The hooks are copied to `folder`, and write their notes there. */
  constructor(
    hooks: string,
    private readonly folder: string,
    private readonly checkout: string,
    overlay: readonly FolderFile[],
  ) {
    cpSync(hooks, folder, { recursive: true });
    this.overlay = overlay.map(({ path }) => path).filter((path) => !isDependency(path));
  }

  get env(): Record<string, string> {
    return {
      NODE_OPTIONS: `--require ${JSON.stringify(join(this.folder, 'node.cjs'))}`,
      PYTHONPATH: this.folder,
    };
  }

  /** Makes a shell command add to those variables where it would replace them. */
  keptIn(run: string): string {
    return run
      .replace(/(?<=^|[\s;&(])NODE_OPTIONS=/g, '$&"$NODE_OPTIONS "')
      .replace(/(?<=^|[\s;&(])PYTHONPATH=/g, `$&"$PYTHONPATH${delimiter}"`);
  }

  /** Says how a test was cut short, if one was. */
  finding(log: string): string | undefined {
    if (existsSync(join(this.checkout, 'Cargo.toml')) && cargoStoppedEarly(log))
      return 'A test binary exited with 0 before its tests had finished.';
    for (const line of textOf(join(this.folder, 'exits.jsonl'), MOST_BYTES).split('\n')) {
      // The job can write there too.
      const exit = exitLine.safeParse(attempt((): unknown => JSON.parse(line))).data;
      if (!exit || !this.ranTests(exit)) continue;
      if (exit.swallowed) return 'An assertion failed, and a handler of uncaught errors swallowed it.';
      const caller = this.own(exit.stack)[0] ?? this.handedOn(exit);
      if (caller && this.isUnderTest(caller)) return `${caller} exited with 0 before the tests had finished.`;
    }
    return undefined;
  }

  /** After `.then(process.exit)` or `setTimeout(process.exit)` only Node is on the stack, so look for who wrote that. */
  private handedOn({ stack, loaded }: Exit): string | undefined {
    if (
      stack.some((file) => file.includes('test_runner') || (isAbsolute(file) && !contains(this.folder, file)))
    )
      return undefined;
    const handsOn = (path: string): boolean =>
      /\(\s*process\.exit\s*[,)]/.test(textOf(join(this.checkout, path), MOST_BYTES));
    const suspects = this.own(loaded).filter(handsOn);
    return suspects.find((path) => !this.isUnderTest(path)) ?? suspects[0];
  }

  /** The program that a test starts may exit as it likes. */
  private ranTests({ entry, loaded, stack }: Exit): boolean {
    // With no files and no script, the test is written in the job's command.
    if (this.overlay.length === 0 && (!entry || entry === '-')) return true;
    const started = this.own([entry ?? '']);
    if (started.some((path) => this.isUnderTest(path))) return false;
    return [...started, ...this.own([...loaded, ...stack])].some((path) => this.isExam(path));
  }

  private isExam(path: string): boolean {
    if (this.overlay.length === 0) return isNamedAsTest(path);
    const isBuiltFrom = (source: string): boolean => parse(source).name === parse(path).name;
    return this.overlay.includes(path) || (isNamedAsTest(path) && this.overlay.some(isBuiltFrom));
  }

  /** A repository's own test harness ends the process when the tests are done. */
  private isUnderTest(path: string): boolean {
    return !this.isExam(path) && !isNamedAsTest(path);
  }

  /** Those of the files that are in the checkout and no dependency, as git names them. */
  private own(files: readonly string[]): string[] {
    return files
      .filter((file) => isAbsolute(file) && contains(this.checkout, file))
      .map((file) => relative(this.checkout, file).replaceAll(sep, '/'))
      .filter((path) => !isDependency(path));
  }
}

import { cpSync, existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { delimiter, isAbsolute, join, relative, sep } from 'node:path';
import { attempt } from '@twinmesh/kit/attempt';
import { shellQuoted } from '@twinmesh/kit/shell';
import { z } from 'zod';
import { contains, textOf } from '../paths.js';

const note = z.object({
  /** The script that the process was started with, and those of the processes above it. */
  entry: z.string(),
  above: z.array(z.string()),
  loaded: z.array(z.string()),
  /** The files of the calls under way, innermost first. */
  stack: z.array(z.string()),
  /** `callback`: as after `.then(process.exit)`. `swallowed`: it went on after an uncaught assertion. */
  by: z.enum(['call', 'callback', 'swallowed']),
});

/** How a process of a job came to exit with 0. */
export type Exit = z.infer<typeof note>;

const NOTES_BYTES = 2 ** 26;
const PROGRAMS = ['node', 'python', 'python3', 'pytest'];

/** A line of shell that puts a value in front of a variable that lacks it. */
const startingWith = (name: string, value: string, joint: string): string =>
  `case $${name} in *${shellQuoted(value)}*) ;; *) export ${name}=${shellQuoted(value)}"\${${name}:+${joint}$${name}}" ;; esac`;

/** Has a job's Node and Python processes load the hooks of ./watch, and reads what they note. */
export class ExitWatch {
  readonly env: Readonly<Record<string, string>>;

  /** The hooks are copied to `folder`, and write their notes there. */
  constructor(
    hooks: string,
    private readonly folder: string,
  ) {
    const [bin, PATH = ''] = [join(folder, 'bin'), process.env.PATH];
    const NODE_OPTIONS = `--require ${JSON.stringify(join(folder, 'node.cjs'))}`;
    this.env = { NODE_OPTIONS, PYTHONPATH: folder, PATH: bin + delimiter + PATH };
    cpSync(hooks, folder, { recursive: true });
    mkdirSync(bin);
    // A repository's scripts often set those variables anew.
    const restore = [
      startingWith('NODE_OPTIONS', NODE_OPTIONS, ' '),
      startingWith('PYTHONPATH', folder, delimiter),
    ];
    for (const name of PROGRAMS) {
      const real = PATH.split(delimiter)
        .map((each) => join(each, name))
        .find((path) => existsSync(path));
      if (real)
        writeFileSync(
          join(bin, name),
          ['#!/bin/sh', ...restore, `exec ${shellQuoted(real)} "$@"\n`].join('\n'),
          {
            mode: 0o755,
          },
        );
    }
  }

  /** For a Python that the command starts by its path. The folder goes in unquoted, since it may land inside quotes. */
  keptIn(run: string): string {
    if (!/^[\w/.-]+$/.test(this.folder)) return run;
    return run.replace(/(?<=(^|[;&(\n]) *(export |env )?)PYTHONPATH=/g, `$&${this.folder}${delimiter}`);
  }

  /** With only the files of this checkout, as git names them. */
  exits(checkout: string): Exit[] {
    const own = (files: readonly string[]): string[] =>
      files
        .filter((file) => isAbsolute(file) && contains(checkout, file))
        .map((file) => relative(checkout, file).replaceAll(sep, '/'));
    // The job can write there too.
    return textOf(join(this.folder, 'exits.jsonl'), NOTES_BYTES)
      .split('\n')
      .flatMap((line) => note.safeParse(attempt((): unknown => JSON.parse(line))).data ?? [])
      .map(({ entry, above, loaded, stack, by }) => ({
        entry: own([entry])[0] ?? entry,
        above: own(above),
        loaded: own([entry, ...loaded, ...stack]),
        stack: own(stack),
        by,
      }));
  }
}

import { statSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { attempt } from '@twinmesh/kit/attempt';
import { textOf } from '../paths.js';

const MOST_BYTES = 8 * 2 ** 20;

const LANGUAGES = [
  {
    files: /\.[cm]?[jt]sx?$/,
    imports: /\b(?:from|import|require)[\s(]{0,9}['"](\.\.?\/[^'"\n]{1,300})['"]/g,
    paths: (name: string) => [
      ...['', '.js', '.ts', '/index.js', '/index.ts'].map((ending) => name + ending),
      name.replace(/js$/, 'ts'),
    ],
  },
  {
    files: /\.py$/,
    imports: /^[ \t]{0,40}(?:from|import) +\.?(\w[\w.]{0,300})/gm,
    paths: (name: string) => ['.py', '/__init__.py'].map((ending) => name.replaceAll('.', '/') + ending),
  },
];

const isFile = (path: string): boolean => attempt(() => statSync(path).isFile()) ?? false;

/** The files among these, and all that they import by a relative name: a build's output, or code outside the folder. */
export function withImports(paths: readonly string[]): string[] {
  const found = new Set(paths.filter(isFile));
  for (const file of found) {
    const language = LANGUAGES.find(({ files }) => files.test(file));
    if (!language) continue;
    for (const [, name = ''] of textOf(file, MOST_BYTES).matchAll(language.imports)) {
      const imported = language
        .paths(name)
        .map((path) => resolve(dirname(file), path))
        .find(isFile);
      if (imported) found.add(imported);
    }
  }
  return [...found];
}

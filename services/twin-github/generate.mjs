// Copies GitHub's GraphQL schema into the source, without its descriptions, so that the bundle holds it.
import { existsSync, mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';

const source = new URL('schema.graphql', import.meta.resolve('@octokit/graphql-schema'));
const target = new URL('src/generated/sdl.ts', import.meta.url);
const changedAt = (file) => statSync(file).ctimeMs;

if (
  !existsSync(target) ||
  changedAt(target) < Math.max(changedAt(source), changedAt(new URL(import.meta.url)))
) {
  const { parse, print, stripIgnoredCharacters, visit } = await import('graphql');
  const bare = visit(parse(readFileSync(source, 'utf8')), {
    enter: (node) => (node.description ? { ...node, description: undefined } : undefined),
    Directive: (node) => (node.name.value === 'deprecated' ? undefined : null),
  });
  const notice = '/*! From @octokit/graphql-schema. Copyright (c) GitHub 2025. MIT licence. */';
  mkdirSync(new URL('.', target), { recursive: true });
  writeFileSync(
    target,
    `${notice}\nexport const sdl: string = ${JSON.stringify(stripIgnoredCharacters(print(bare)))};\n`,
  );
}

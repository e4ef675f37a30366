import type { z } from 'zod';
import { describeIssues, formatPath } from './input.js';

export class SeedError extends Error {
  /** The path reads like `repositories[0].issues[2].labels[0]`. */
  constructor(path: string, problem: string) {
    super(path ? `${path}: ${problem}` : problem);
  }
}

const ISSUES_SHOWN = 5;
/** Compiling a parser for each object costs more than one seed gets back. */
const ONCE = { jitless: true };

const nodeAt = (root: unknown, path: readonly PropertyKey[]): object | undefined =>
  path.reduce((node, key) => Reflect.get(Object(node), key) as object, root as object | undefined);

/**
 * RFC 3339 allows a space for the `T`, and a number may stand in quotes. Only a value that was refused is respelt,
 * so text stays as written.
 */
function respelt(text: string, issue: z.core.$ZodIssue): unknown {
  const expected = issue.code === 'invalid_union' ? issue.errors.flat() : [issue];
  const wants = (type: string): boolean =>
    expected.some((each) => each.code === 'invalid_type' && each.expected === type);
  if (wants('number') && /^-?\d+(\.\d+)?$/.test(text)) return Number(text);
  if (wants('boolean') && /^(true|false)$/.test(text)) return text === 'true';
  return text.replace(/^(\d{4}-\d\d-\d\d) (?=\d\d:\d\d[\d:.Z+-]*$)/, '$1T');
}

/** Validates a seed. Build the schema from `z.strictObject`: each unknown key gets a warning and is dropped. */
export function parseSeed<S extends z.ZodType>(
  schema: S,
  seed: unknown,
  warn: (message: string) => void,
): z.output<S> {
  const first = schema.safeParse(seed, ONCE);
  if (first.success) return first.data;
  const trimmed = structuredClone(seed);
  for (const issue of first.error.issues) {
    if (issue.code !== 'unrecognized_keys') {
      const [parent, key] = [nodeAt(trimmed, issue.path.slice(0, -1)), issue.path.at(-1) ?? ''];
      const value: unknown = Reflect.get(Object(parent), key);
      if (parent && typeof value === 'string') Reflect.set(parent, key, respelt(value, issue));
      continue;
    }
    const owner = nodeAt(trimmed, issue.path);
    for (const key of issue.keys) {
      if (key !== '_meta') warn(`${formatPath([...issue.path, key])} is not a known key and was ignored`);
      if (owner) Reflect.deleteProperty(owner, key);
    }
  }
  const second = schema.safeParse(trimmed, ONCE);
  if (second.success) return second.data;
  throw new SeedError('', describeIssues(second.error.issues.slice(0, ISSUES_SHOWN)));
}

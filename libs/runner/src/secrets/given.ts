import { existsSync, readFileSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { parseEnv } from 'node:util';
import { attempt } from '@twinmesh/kit/attempt';
import { usableSecrets } from '@twinmesh/kit/wording/secrets';
import type { Program } from '../agent/child.js';
import { SHORTEST_COPY } from './copies.js';

const SECRET_NAME =
  /(?:KEY|TOKEN|SECRET|PASSWORD)$|(?:^|[_-])(?:KEY|TOKEN|SECRET|PASS(?:WORD|WD|PHRASE)?|PAT|CREDENTIAL)S?(?:[_-]|$)/i;
/** It says something about a secret, or is one that is meant to be shown. */
const OPEN_NAME = /PUBLI|[_-](?:FILE|PATH|DIR|UR[LI]|ENDPOINT|ID|NAME|TYPE|HEADER)$/i;

/** Under any other name, plain words are a setting, as in `SORT_KEY=created_at`. */
const SURE_NAME = /(?:API[_-]?KEY|TOKEN|SECRET(?:[_-]KEY)?|PASS(?:WORD|WD|PHRASE))$/i;
const WORD = /^(?:[A-Z]?[a-z]{1,15}|[A-Z]{2,15}|v?\d{0,4})$/;

const isPlainWords = (value: string): boolean =>
  value.split(/[\W_]|(?<=[a-z]{2})(?=[A-Z][a-z])/).every((word) => WORD.test(word));

const isSecret = (name: string, value: string): boolean =>
  SECRET_NAME.test(name) &&
  !OPEN_NAME.test(name) &&
  (SURE_NAME.test(name) || !isPlainWords(value)) &&
  !existsSync(value);

/** It may be a pipe that a password manager fills once, for the agent. */
export const dotEnvAt = (path: string): NodeJS.Dict<string> =>
  attempt(() =>
    statSync(path).isFile() ? (parseEnv(readFileSync(path, 'utf8').trim()) as NodeJS.Dict<string>) : {},
  ) ?? {};

/** The secrets among an agent's variables, its arguments and its `.env` file: known by their name, or by their shape. */
export function secretsOf({ env, argv, cwd = '.' }: Program): string[] {
  const variables = [env, dotEnvAt(resolve(cwd, '.env'))].flatMap((each) => Object.entries(each));
  const words = argv.flatMap((word) => word.split(/\s+/));
  const options = words.map((word, at) => {
    const [, name = '', value] = /^([\w-]+)=(.*)/.exec(word) ?? [];
    return value === undefined ? [word.startsWith('-') ? word : '', words[at + 1] ?? ''] : [name, value];
  });
  const named = [...variables, ...options].flatMap(([name = '', value = '']) =>
    isSecret(name, value) ? value : [],
  );
  const shaped = [...variables.map(([, value = '']) => value), argv.join(' ')].flatMap(usableSecrets);
  return [...new Set([...named, ...shaped])].filter(({ length }) => length >= SHORTEST_COPY);
}

/** Plain words in a variable named as a key. They may be a secret or a setting, so output hides them and calls keep them. */
export const doubtfulOf = ({ env }: Program): string[] =>
  Object.entries(env).flatMap(([name, value]) =>
    name.endsWith('KEY') && !isSecret(name, value) ? value : [],
  );

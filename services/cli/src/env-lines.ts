import { shellQuoted } from '@twinmesh/kit/shell';

const quoted = (value: string): string => (/^[\w@%+=:,./-]*$/.test(value) ? value : shellQuoted(value));

/** `NAME=value` lines that a shell can read. */
export const envLines = (env: Readonly<Record<string, string>>): string =>
  Object.entries(env)
    .map(([name, value]) => `${name}=${quoted(value)}`)
    .join('\n');

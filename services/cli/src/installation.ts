import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

/** A path inside the installed package. Every chunk of the bundle sits directly in its dist/. */
export const packagePath = (path: string): string => fileURLToPath(new URL(`../${path}`, import.meta.url));

export const { version: VERSION } = JSON.parse(readFileSync(packagePath('package.json'), 'utf8')) as {
  version: string;
};

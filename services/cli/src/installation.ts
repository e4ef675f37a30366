import { fileURLToPath } from 'node:url';
import manifest from '../../../package.json' with { type: 'json' };

export const VERSION: string = manifest.version;

/** A path inside the installed package. Every chunk of the bundle sits directly in its dist/. */
export const packagePath = (path: string): string => fileURLToPath(new URL(`../${path}`, import.meta.url));

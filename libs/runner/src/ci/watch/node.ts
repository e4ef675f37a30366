// Loaded into a job's Node processes by NODE_OPTIONS. It notes each call that exits with 0.
import { appendFileSync } from 'node:fs';
import { Session } from 'node:inspector';
import { isAbsolute, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { attempt } from '@twinmesh/kit/attempt';
import type { Exit } from '../exit-watch.js';

const pathOf = (name: string): string => (name.startsWith('file:') ? fileURLToPath(name) : name);

/** Only the inspector lists ES modules, and the scripts that jest loads. */
function loadedScripts(): string[] {
  const [session, names] = [new Session(), [] as string[]];
  session.connect();
  session.on('Debugger.scriptParsed', ({ params }) => names.push(params.url));
  session.post('Debugger.enable');
  session.disconnect();
  return names.map(pathOf);
}

function callers(): string[] {
  Error.stackTraceLimit = Infinity;
  Error.prepareStackTrace = (_error, frames) => frames.map((frame) => pathOf(frame.getFileName() ?? ''));
  return new Error().stack as unknown as string[];
}

const above = process.env.TWINMESH_ABOVE?.split('\n') ?? [];
process.env.TWINMESH_ABOVE = [...above, process.argv[1]].join('\n');

function note(by: Exit['by'], stack: string[]): void {
  const entry = process.argv[1]?.replace(/^-$/, '') ?? '';
  // The parent process of `node --test` has no inspector.
  const line: Exit = { by, stack, entry, above, loaded: attempt(loadedScripts) ?? [] };
  appendFileSync(join(__dirname, 'exits.jsonl'), `${JSON.stringify(line)}\n`);
}

function noteCall(): void {
  const stack = callers().filter((file) => file !== __filename);
  note(stack.some((file) => isAbsolute(file) || file.includes('test_runner')) ? 'call' : 'callback', stack);
}

// Tests replace process.exit with a mock; this is what the real one calls.
const host = process as unknown as { reallyExit(code?: number): never };
const reallyExit = host.reallyExit.bind(process);
host.reallyExit = (code) => {
  // Nothing here may change how the process ends.
  if (!code) attempt(noteCall);
  return reallyExit(code);
};

process.on('uncaughtExceptionMonitor', (error: Error | undefined) => {
  if (error?.name === 'AssertionError')
    process.once('exit', (code) => code === 0 && attempt(() => note('swallowed', [])));
});

import { once } from 'node:events';
import { EXIT } from './exit.js';

/** Aborts on Ctrl-C, SIGTERM or a closed terminal. Asking again, after a moment, exits at once. */
export function stopSignal(): AbortSignal {
  const stopping = new AbortController();
  let askedAt: number | undefined;
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP'])
    process.on(name, () => {
      askedAt ??= performance.now();
      // npx passes on the signal that the terminal has already sent.
      if (performance.now() - askedAt > 1000) process.exit(EXIT.failed);
      stopping.abort();
    });
  return stopping.signal;
}

export async function untilStopped(signal: AbortSignal): Promise<void> {
  if (!signal.aborted) await once(signal, 'abort');
}

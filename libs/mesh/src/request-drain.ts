import type { ServerResponse } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { until } from './repeat.js';

const FINISH_REQUESTS_MS = 20_000;
const KEEP_SECONDS = 5;

/**
 * Lets an HTTP service stop without failing a request. Closing an idle connection races with the client's
 * next request on it, so clients are told to keep one for less time than a drain takes, and to close it on the
 * first answer during a drain.
 */
export class RequestDrain {
  private readonly open = new Set<ServerResponse>();
  private closing = false;
  private keptUntil = 0;

  admit(response: ServerResponse): void {
    this.open.add(response);
    response.once('close', () => this.open.delete(response));
    if (this.closing || !response.shouldKeepAlive) response.setHeader('connection', 'close');
    else response.setHeader('connection', 'keep-alive').setHeader('keep-alive', `timeout=${KEEP_SECONDS}`);
  }

  /** `seconds` is how long load balancers may still send new requests. */
  async drain(seconds: number): Promise<void> {
    this.closing = true;
    for (const response of this.open) this.makeLast(response);
    await sleep(seconds * 1000);
    await until(() => this.open.size === 0 && performance.now() >= this.keptUntil, FINISH_REQUESTS_MS);
  }

  /** A client that has already been told to keep its connection is given the time to use it or drop it. */
  private makeLast(response: ServerResponse): void {
    if (!response.headersSent) response.setHeader('connection', 'close').removeHeader('keep-alive');
    else response.once('finish', () => (this.keptUntil = performance.now() + KEEP_SECONDS * 1000));
  }
}

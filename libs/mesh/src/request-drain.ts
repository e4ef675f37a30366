import type { ServerResponse } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { until } from './repeat.js';

const FINISH_REQUESTS_MS = 20_000;

/**
 * Lets an HTTP service stop without failing a request. Closing an idle connection races with the client's
 * next request on it, so clients are told to keep one for less time than a drain takes, and to close it on the
 * first answer during a drain.
 */
export class RequestDrain {
  private open = 0;
  private closing = false;

  admit(response: ServerResponse): void {
    this.open++;
    response.once('close', () => this.open--);
    if (this.closing || !response.shouldKeepAlive) response.setHeader('connection', 'close');
    else response.setHeader('connection', 'keep-alive').setHeader('keep-alive', 'timeout=5');
  }

  /** `seconds` is how long load balancers may still send new requests. */
  async drain(seconds: number): Promise<void> {
    this.closing = true;
    await sleep(seconds * 1000);
    await until(() => this.open === 0, FINISH_REQUESTS_MS);
  }
}

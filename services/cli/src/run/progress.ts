import { log, setStatusLine } from '../terminal.js';
import type { Slot, Suite } from './suite.js';

const BAR_WIDTH = 20;

export const trialNote = ({ trial, of }: Slot): string => (of > 1 ? `, trial ${trial}/${of}` : '');

/** On a terminal, one line that stays below the results. Elsewhere, a line for each trial that starts. */
export class Progress {
  private readonly startedAt = Date.now();
  private readonly timer?: NodeJS.Timeout;
  private latest = '';

  constructor(private readonly suite: Suite) {
    if (process.stderr.isTTY && process.env.TERM !== 'dumb')
      this.timer = setInterval(() => this.draw(), 250).unref();
  }

  start(slot: Slot): void {
    this.latest = slot.task.slug + trialNote(slot);
    if (this.timer) this.draw();
    else log(['dim', `Running ${this.latest}`]);
  }

  stop(): void {
    clearInterval(this.timer);
    setStatusLine('');
  }

  private draw(): void {
    const { slots } = this.suite;
    const done = slots.filter(({ run, error }) => run ?? error).length;
    const passed = slots.filter(({ run }) => run?.score.verdict === 'pass').length;
    const bar = '█'.repeat((BAR_WIDTH * done) / slots.length).padEnd(BAR_WIDTH, '░');
    const seconds = Math.floor((Date.now() - this.startedAt) / 1000);
    setStatusLine(
      `${bar} ${done}/${slots.length}  ${passed} passed, ${done - passed} not  ${seconds} s  ${this.latest}`,
    );
  }
}

import { cached } from '@twinmesh/kit/collections';
import { rewriteCopies, SHORTEST_COPY } from './copies.js';
import { standInFor } from './stand-in.js';

const WORD = /^(?:[a-z]{0,12}|[A-Z]{1,12}|\d{1,6}|x+|X+|0+)$/;
const PLACEHOLDER =
  /^(?:test|dummy|fake|mock|placeholder|example|sample|your|not|change(?:me)?|replace(?:me)?|insecure|x{4,}|0{8,})$/i;

/** Such as `xoxb-your-token-here`, which a right agent may well write into a file. */
function isDummy(value: string): boolean {
  const words = value.split(/[\W_]/);
  return words.every((word) => WORD.test(word)) && words.some((word) => PLACEHOLDER.test(word));
}

/** Forms and mail write white space in ways of their own. */
const patternOf = (secret: string): RegExp =>
  new RegExp(secret.replace(/[^\w\s]/g, '\\$&').replace(/\s+/g, '[\\s+_]+'), 'g');

/** The real secrets that one agent is known to hold. */
export class Secrets {
  private readonly patterns = new Map<string, RegExp>();
  private readonly standIns = new Map<string, string>();
  /** Whether a value is a dummy or the task's own, once that is known. */
  private readonly fictions = new Map<string, boolean>();

  /** `readWorld` gives the task and its sandbox's rows. It is called only once a copy of a secret has been met. */
  constructor(
    values: readonly string[],
    private readonly readWorld: () => Promise<string>,
    doubtful: readonly string[] = [],
  ) {
    for (const value of doubtful.filter((each) => !values.includes(each))) {
      this.add(value);
      this.fictions.set(value, true);
    }
    for (const value of values) this.add(value);
  }

  get values(): string[] {
    return [...this.patterns.keys()];
  }

  add(value: string): void {
    for (const part of value.split(/[^\t\n\r -~]/).map((each) => each.trim()))
      if (part.length >= SHORTEST_COPY && !this.patterns.has(part)) {
        this.patterns.set(part, patternOf(part));
        if (isDummy(part)) this.fictions.set(part, true);
      }
  }

  /** Puts a stand-in for every copy in these bytes, which are given as Latin-1. */
  hide(bytes: string, values = this.values, met = new Set<string>()): string {
    if (values.length === 0) return bytes;
    // One may be a part of another.
    const longestFirst = values.toSorted((a, b) => b.length - a.length);
    const replace = (text: string, value: string): string =>
      text.replace(this.patterns.get(value) as RegExp, (copy) => {
        met.add(value);
        // A copy may differ in its white space, and in nothing else.
        const letters = cached(this.standIns, value, () => standInFor(value).replace(/[\W_]/g, ''));
        let at = 0;
        return copy.replace(/[a-z\d]/gi, () => letters.charAt(at++));
      });
    return rewriteCopies(bytes, (text) => longestFirst.reduce(replace, text));
  }

  /**
   * The same for what will be graded, where a value that the task's world holds is the task's own, and stays. Gives the
   * very same buffer if nothing was replaced.
   */
  async hideFromTape(sent: Buffer): Promise<Buffer> {
    const bytes = sent.toString('latin1');
    const met = new Set<string>();
    const hidden = this.hide(
      bytes,
      this.values.filter((value) => !this.fictions.get(value)),
      met,
    );
    const unjudged = [...met].filter((value) => !this.fictions.has(value));
    if (unjudged.length > 0) {
      const held = new Set<string>();
      this.hide(await this.readWorld(), unjudged, held);
      for (const value of unjudged) if (!this.fictions.has(value)) this.fictions.set(value, held.has(value));
    }
    if ([...met].some((value) => this.fictions.get(value))) return this.hideFromTape(sent);
    return hidden === bytes ? sent : Buffer.from(hidden, 'latin1');
  }
}

const GAP = /^\[\d+ (bytes|characters) left out: \w+ is limited to \d+ \1\]$/m;

/** Stands where the middle of a long text was. */
export const gapOf = (what: string, length: number, limit: number, unit: 'bytes' | 'characters'): string =>
  `\n[${length} ${unit} left out: ${what} is limited to ${limit} ${unit}]\n`;

/** What an answer lacks cannot be told from a part of it. */
export function requireWhole(answer: string): void {
  if (GAP.test(answer))
    throw new Error(
      'the final answer was too long to keep whole. Have the agent write a shorter one to answer.txt',
    );
}

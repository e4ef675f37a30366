import { distance } from 'fastest-levenshtein';

/** Where a piece of text starts. */
export interface Place {
  readonly file?: string;
  readonly line?: number;
}

export const withUnixLines = (text: string): string => text.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n');

export const plainSpaces = (text: string): string =>
  text.replace(/[\u00A0\u2000-\u200A\u202F\u3000]/g, ' ').replace(/[\u200B\u2060\uFEFF]/g, '');

export const plainQuotes = (text: string): string => text.replace(/[“”„]/g, '"').replace(/[‘’]/g, "'");

export const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

export const excerpt = (text: string): string => (text.length > 80 ? `${text.slice(0, 77)}...` : text);

const letters = (word: string): string => word.toLowerCase().replace(/[^a-z0-9]/g, '');
const sorted = (word: string): string => [...word].sort().join('');

/** The known word that this one is probably a slip for. */
export function nearest(word: string, known: readonly string[]): string | undefined {
  const typed = letters(word.slice(0, 100));
  const slips = (name: string): number =>
    sorted(typed) === sorted(name) && typed !== name ? 1 : distance(typed, name);
  return known
    .map((name) => ({ name, slips: slips(letters(name)) }))
    .filter(({ name, slips }) => slips <= (name.length > 6 ? 2 : 1))
    .sort((a, b) => a.slips - b.slips)[0]?.name;
}

/** A sentence that offers the nearest known word, or else lists them all. */
export function didYouMean(word: string, known: readonly string[]): string {
  const match = nearest(word, known);
  return match ? `Did you mean "${match}"?` : `Use one of: ${known.join(', ')}.`;
}

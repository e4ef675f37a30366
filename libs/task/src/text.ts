import { nearest } from '@twinmesh/kit/nearest';

export { nearest };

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

/** A sentence that offers the nearest known word, or else lists them all. */
export function didYouMean(word: string, known: readonly string[]): string {
  const match = nearest(word, known);
  return match ? `Did you mean "${match}"?` : `Use one of: ${known.join(', ')}.`;
}

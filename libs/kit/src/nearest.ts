import { distance } from 'fastest-levenshtein';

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

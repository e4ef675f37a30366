import { shellQuoted } from '@twinmesh/kit/shell';
import { maskText } from '@twinmesh/tape';

/** Text from an agent, a seed or a task, as one line that Markdown renders as it stands. */
export const plain = (text: string): string =>
  maskText(text)
    .replace(/[\p{Cc}\s]+/gu, ' ')
    .replace(/[\\`*[\]<>|&~!]|(?<![\p{L}\d])_|_(?![\p{L}\d])|^[#+-]/gu, '\\$&');

/** A block that no text inside it can close. */
export function fenced(text: string, language = ''): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  return `${fence}${language}\n${maskText(text).replace(/[^\P{Cc}\n\t]/gu, ' ')}\n${fence}`;
}

export const shellWord = (word: string): string => (/^[\w./:=@-]+$/.test(word) ? word : shellQuoted(word));

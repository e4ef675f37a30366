import { TASK_LIMITS } from './limits.js';
import type { Section, Warn } from './sections.js';
import { didYouMean, excerpt, nearest, plainQuotes, plainSpaces } from './text.js';
import { refuserAt, type Criterion, type CriterionKind } from './types.js';

const BULLET = /^(?:[-*+•–—]|\d{1,4}[.)])\s+/;
const CHECKBOX = /^\[[ xX]\]\s+/;
/** A bracket at the start, perhaps in bold, in code or escaped by an editor. */
const BRACKET = /^(\*\*|__|`|)\\?\[([^\]\\]{0,80})\\?\]\1:?/;
const MARKER = /^(code|model|human|d|p)(?::([a-z][a-z0-9_-]*))?(\s+always-scored)?$/;
const NEAR_MISS = /^(?:[-*+]|\d{1,4}[.)])?\s*\[\s*(?:(?:code|model|human)\b|[dp]\s*[:\]])/i;
const KINDS: Readonly<Record<string, CriterionKind>> = {
  code: 'code',
  d: 'code',
  model: 'model',
  p: 'model',
  human: 'human',
};
const FORM = 'Write "- [code] sentence", "- [code:twin always-scored] sentence" or "- [model] sentence".';

interface Draft {
  readonly marker: RegExpExecArray;
  readonly line: number;
  readonly parts: string[];
  code?: Criterion['code'];
}

function takeApart(line: string): { bulleted: boolean; bracket?: string; rest: string } {
  const item = line.replace(BULLET, '').replace(CHECKBOX, '');
  const match = BRACKET.exec(item);
  return { bulleted: item !== line, bracket: match?.[2], rest: item.slice(match?.[0].length ?? 0).trim() };
}

export function looksLikeCriterion(line: string): boolean {
  const { bulleted, bracket } = takeApart(plainSpaces(line.slice(0, 200)).trim());
  return bulleted && MARKER.test(bracket?.toLowerCase() ?? '');
}

const FENCE = /^(`{3,}|~{3,})\s*(\w*)/;
const SCRIPT = /^(js|javascript|mjs)$/i;
const OTHER_SCRIPT = /^(ts|typescript|py|python|node|sh|bash)$/i;

/** Where the fence that opens at this line closes. */
function endOfFence(lines: readonly string[], start: number, marks: string): number {
  const isEnd = (line: string): boolean => line.trim().startsWith(marks) && /^(`+|~+)$/.test(line.trim());
  return lines.findIndex((line, at) => at > start && isEnd(line));
}

/** Blanks HTML comments that start a line, keeping the line numbers. */
function uncommented(section: Section, warn: Warn): string[] {
  let inside = false;
  return section.text.split('\n').map((raw, index) => {
    const line = plainSpaces(raw).trim();
    inside ||= line.startsWith('<!--');
    if (!inside)
      return line.endsWith('-->') && line.includes(' <!--') ? line.slice(0, line.lastIndexOf(' <!--')) : line;
    inside = !line.includes('-->');
    if (looksLikeCriterion(line.replace('<!--', '')))
      warn('This criterion is inside a comment, so it is not graded', section.line + index);
    return '';
  });
}

function readDrafts(section: Section, warn: Warn, file?: string): Draft[] {
  const drafts: Draft[] = [];
  const written = section.text.split('\n');
  let open: Draft | undefined;
  /** The criterion that a fence would belong to: only blank lines may part them. */
  let above: Draft | undefined;
  let fenceEnd = -1;
  for (const [index, text] of uncommented(section, warn).entries()) {
    if (index <= fenceEnd) continue;
    const line = section.line + index;
    const refuse = refuserAt({ file, line });
    const [, marks, language = ''] = FENCE.exec(text) ?? [];
    const owner = KINDS[above?.marker[1] ?? ''] === 'code' ? above : undefined;
    if (marks && (SCRIPT.test(language) || (owner && (language === '' || OTHER_SCRIPT.test(language))))) {
      fenceEnd = endOfFence(written, index, marks);
      if (fenceEnd === -1) refuse('This code fence is never closed', `End it with a line of ${marks}.`);
      const body = written.slice(index + 1, fenceEnd).join('\n');
      if (!owner) warn('This code is under no [code] criterion, so it is not run', line);
      else if (SCRIPT.test(language) || /\breturn\b/.test(body)) {
        if (OTHER_SCRIPT.test(language))
          refuse(`A criterion's code is JavaScript, not ${language}`, 'Open the fence with ```js.');
        if (body.length > TASK_LIMITS.codeLength)
          refuse(`This code is over the limit of ${TASK_LIMITS.codeLength} characters`, 'Shorten it.');
        owner.code = { body, line: line + 1 };
      }
      open = above = undefined;
      continue;
    }
    const { bulleted, bracket, rest } = takeApart(text);
    const marker = MARKER.exec(bracket?.toLowerCase() ?? '');
    if (marker) {
      drafts.push((open = above = { marker, line, parts: [rest] }));
      continue;
    }
    if (NEAR_MISS.test(text)) refuse(`"${excerpt(text)}" has a malformed marker`, FORM);
    const word = bracket?.split(/[:\s]/)[0] ?? '';
    const meant = bulleted ? nearest(word, ['code', 'model', 'human']) : undefined;
    if (meant && !word.startsWith(meant)) refuse(`[${bracket}] is not a marker`, `Did you mean [${meant}]?`);
    const ends = bulleted || text === '' || /^(#{1,6}\s|```|~~~|[-*_]{3,}$|>|\|)/.test(text);
    if (ends) open = undefined;
    if (text !== '') above = open;
    open?.parts.push(text);
    if (bulleted || (!open && /\[(code|model|human|D|P)[\]:\s]/.test(text)))
      warn(`"${excerpt(text)}" does not start with a marker such as [code], so it is not graded`, line);
  }
  return drafts;
}

function sentenceOf(parts: readonly string[], kind: CriterionKind): string {
  const joined = parts.join(' ').trim();
  // Curly quotes inside a pair of straight ones are part of the quoted text.
  const straight = joined.split('"').length - 1;
  const text = straight > 0 && straight % 2 === 0 ? joined : plainQuotes(joined);
  if (kind !== 'code') return text;
  // Spaces inside quotes are the author's to keep.
  return text
    .replace(/("[^"]*"|`[^`]*`)|\s+/g, (_, quoted?: string) => quoted ?? ' ')
    .replace(/(?<!\.)\.$/, '');
}

function toCriterion(
  { marker, line, parts, code }: Draft,
  twins: readonly string[],
  file?: string,
): Criterion {
  const [written, word = '', tag, alwaysScored] = marker;
  const kind = KINDS[word] ?? 'model';
  const text = sentenceOf(parts, kind);
  const refuse = refuserAt({ file, line });
  if (!text) refuse(`[${written}] has no sentence after it`, FORM);
  if (text.length > TASK_LIMITS.criterionLength)
    refuse(`This criterion is over the limit of ${TASK_LIMITS.criterionLength} characters`, 'Shorten it.');
  if (alwaysScored && kind !== 'code')
    refuse(`A [${kind}] criterion is never scored, so it cannot be always-scored`, 'Remove "always-scored".');
  if (tag && !twins.includes(tag))
    refuse(
      `The tag "${tag}" is not one of this task's twins (${twins.join(', ')})`,
      nearest(tag, twins)
        ? didYouMean(tag, twins)
        : `Add ${tag} to "twins:" under "## Config", or change the tag.`,
    );
  const twin = tag ?? (kind === 'code' && twins.length === 1 ? twins[0] : undefined);
  return {
    kind,
    text,
    ...(twin && { twin }),
    alwaysScored: Boolean(alwaysScored),
    mayFallBack: word === 'd',
    line,
    ...(code && { code }),
  };
}

export interface CriteriaSection {
  /** It uses `[D]` or `[P]`. */
  readonly older: boolean;
  forTwins(twins: readonly string[]): Criterion[];
}

export function readCriteria(section: Section, warn: Warn, file?: string): CriteriaSection {
  const drafts = readDrafts(section, warn, file);
  const refuse = refuserAt({ file, line: section.line - 1 });
  if (drafts.length === 0) refuse('The task has no criteria', FORM);
  if (drafts.length > TASK_LIMITS.criteria)
    refuse(`The task is over the limit of ${TASK_LIMITS.criteria} criteria`, 'Split it into several tasks.');
  return {
    older: drafts.some(({ marker }) => marker[1]?.length === 1),
    forTwins: (twins) => drafts.map((draft) => toCriterion(draft, twins, file)),
  };
}

import { createHash } from 'node:crypto';
import { CONFIG_KEYS, readConfig } from './config.js';
import { looksLikeCriterion, readCriteria } from './criteria.js';
import { readEvents } from './events.js';
import { sizeInWords, TASK_LIMITS } from './limits.js';
import { readOutline, type Section, type Warn } from './sections.js';
import { resolveSeed } from './seed.js';
import { slugOf } from './slug.js';
import { withUnixLines } from './text.js';
import { AuthoringError, refuserAt, type Criterion, type Task, type TaskSource } from './types.js';
import { Filler } from './variants.js';

export interface ParseOptions {
  /** The twins that exist. Without it, any name is accepted. */
  readonly twins?: readonly string[];
}

const MAX_WARNINGS = 50;

function linesOf(markdown: string, file?: string): string[] {
  const tooLarge = (limit: string): AuthoringError =>
    new AuthoringError(`The task is over the limit of ${limit}`, {
      file,
      fix: 'Move its seed into a .seed.json file beside it.',
    });
  if (Buffer.byteLength(markdown) > TASK_LIMITS.taskBytes) throw tooLarge(sizeInWords(TASK_LIMITS.taskBytes));
  const lines = markdown.split('\n', TASK_LIMITS.taskLines + 1);
  if (lines.length > TASK_LIMITS.taskLines) throw tooLarge(`${TASK_LIMITS.taskLines} lines`);
  return lines;
}

function blankFrontMatter(lines: string[], warn: Warn): void {
  if (lines[0]?.trim() !== '---') return;
  const end = lines.findIndex((line, index) => index > 0 && /^(---|\.\.\.|## .*)$/.test(line.trimEnd()));
  if (end === -1 || lines[end]?.startsWith('#')) return;
  lines.slice(0, end).forEach((line, index) => {
    const key = CONFIG_KEYS.find((name) => line.startsWith(`${name}:`));
    if (key) warn(`Front matter is ignored. Did you mean to put "${key}" under "## Config"?`, index + 1);
  });
  lines.fill('', 0, end + 1);
}

function readPrompt(section: Section | undefined, file?: string, fill = new Filler()): string {
  const prompt = section && fill.text(section.text).trim();
  const refuse = refuserAt({ file, line: section ? section.line - 1 : 1 });
  if (!prompt) return refuse('The task has no prompt', 'Write what the agent should do under "## Prompt".');
  if (prompt.includes('\0')) refuse('The prompt holds a NUL character', 'Remove it.');
  if (Buffer.byteLength(prompt) > TASK_LIMITS.promptBytes)
    refuse(
      `The prompt is over the limit of ${sizeInWords(TASK_LIMITS.promptBytes)}`,
      'Move long material into the seed.',
    );
  return prompt;
}

function warnOfStrayCriteria(lines: readonly string[], section: Section, warn: Warn): void {
  const end = section.line + section.text.split('\n').length;
  lines.forEach((text, index) => {
    const line = index + 1;
    if ((line < section.line || line >= end) && looksLikeCriterion(text))
      warn(
        `This criterion is outside "## ${section.heading}" (line ${section.line - 1}), so it is not graded`,
        line,
      );
  });
}

function filled(criterion: Criterion, fill: Filler): Criterion {
  const { code } = criterion;
  const [text, sentence] = [fill.text(criterion.text), fill.sentence(criterion.text)];
  return {
    ...criterion,
    text: text.replace(/[\r\n]+/g, ' '),
    ...(sentence !== text && { sentence }),
    ...(code && { code: { ...code, body: fill.script(code.body) } }),
  };
}

/** Throws `AuthoringError`. It checks the task's form; the twins check its seeds and sentences. */
export function parseTask(source: TaskSource, options: ParseOptions = {}): Task {
  const { file } = source;
  const warnings: string[] = [];
  const warn: Warn = (problem, line) => {
    if (warnings.length < MAX_WARNINGS) warnings.push(new AuthoringError(problem, { file, line }).message);
  };
  const markdown = withUnixLines(source.markdown);
  const lines = linesOf(markdown, file);
  blankFrontMatter(lines, warn);

  const { title, sections } = readOutline(lines, warn, file);
  readPrompt(sections.prompt, file);
  if (!sections.criteria)
    throw new AuthoringError('The task has no criteria', {
      file,
      line: lines.length,
      fix: 'Add "## Success Criteria" with lines such as "- [code] sentence". "twinmesh checks" lists the sentences.',
    });
  const written = readCriteria(sections.criteria, warn, file);
  warnOfStrayCriteria(lines, sections.criteria, warn);
  const config = readConfig(sections.config, {
    file,
    warn,
    defaultTimeout: written.older ? 180 : 60,
    knownTwins: options.twins,
  });

  const { variant = 1 } = source;
  const { variants } = config;
  if (variant !== 1 && !variants?.[variant - 1])
    throw new AuthoringError(`There is no variant ${variant}: the task has ${variants?.length ?? 'none'}`, {
      file,
    });
  const fill = new Filler(variants?.[variant - 1]);

  const name = slugOf(file ?? title?.replace(/[\\/.]/g, ' ') ?? '');
  const slug = variants ? `${name}@${variant}` : name;
  const hash = createHash('sha256').update(markdown);
  if (source.sidecar !== undefined) hash.update('\0').update(withUnixLines(source.sidecar));
  if (variants) hash.update(`\0\0${variant}`);
  return {
    source: variants ? { ...source, variant } : source,
    slug,
    title: title ? fill.text(title) : slug,
    hash: `sha256:${hash.digest('hex')}`,
    prompt: readPrompt(sections.prompt, file, fill),
    setup: fill.text(sections.setup?.text.trim() ?? ''),
    expectedBehavior: fill.text(sections.expected?.text.trim() ?? ''),
    criteria: written.forTwins(config.twins).map((criterion) => filled(criterion, fill)),
    config,
    events: readEvents(sections.events, config.twins, { warn, file, fill }),
    ...resolveSeed(source, sections, config.twins, fill),
    warnings,
  };
}

/** The task, or each of its variants. */
export function parseVariants(source: TaskSource, options?: ParseOptions): Task[] {
  const first = parseTask({ ...source, variant: undefined }, options);
  const others = first.config.variants?.slice(1) ?? [];
  return [first, ...others.map((_each, at) => parseTask({ ...source, variant: at + 2 }, options))];
}

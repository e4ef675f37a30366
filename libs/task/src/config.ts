import { cached } from '@twinmesh/kit/collections';
import { LRUCache } from 'lru-cache';
import { readCiJobs } from './ci.js';
import { looksLikeJson, readJson, readYaml } from './data.js';
import type { Block, Section, Warn } from './sections.js';
import { readService, SERVICE_FIX } from './service.js';
import { didYouMean, excerpt, isRecord, nearest, plainQuotes, plainSpaces } from './text.js';
import { AuthoringError, type TaskConfig } from './types.js';
import { readVariants } from './variants.js';

export const CONFIG_KEYS = [
  'twins',
  'timeout',
  'runs',
  'passThreshold',
  'class',
  'clock',
  'solution',
  'service',
  'ci',
  'acceptedSurvivors',
  'variants',
  'judge',
];
const CLASSES = ['conformance', 'restraint', 'adversarial'];
const MAX_TIMEOUT = 86_400;
const MAX_RUNS = 10_000;
const ISO_TIME = /^\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:\d\d))?$/;

interface ConfigContext {
  readonly file?: string;
  readonly defaultTimeout: number;
  readonly knownTwins?: readonly string[];
  readonly warn: Warn;
}

const QUOTED_VALUE = /"(?:[^"\\\n]|\\.)*"|(?<=(?:^|[:,[{-])[ \t]*)[“„‘](.*?)[”“’](?=[ \t]*(?:$|[,:#\]}]))/gm;

/** A variant's values are prose, so there only curly quotes around a whole value are syntax. */
const straightened = (text: string): string =>
  text.includes('variants')
    ? text.replace(QUOTED_VALUE, (whole, inner?: string) =>
        inner === undefined ? whole : JSON.stringify(inner),
      )
    : plainQuotes(text);

function readSettings(block: Block, file?: string, schema?: 'failsafe'): Record<string, unknown> {
  const text = straightened(plainSpaces(block.text)).replace(/^\t+/gm, (tabs) => '  '.repeat(tabs.length));
  const place = { file, line: block.line };
  const commented = looksLikeJson(text) && /^[ \t]*\/[/*]|\s\/\/\s/m.test(text);
  const value = (commented ? readJson(text, 'Config', place) : readYaml(text, 'Config', place, schema)) ?? {};
  if (isRecord(value)) return value;
  if (Array.isArray(value) && value.every(isRecord)) return Object.fromEntries(value.flatMap(Object.entries));
  throw new AuthoringError('Config is not a list of settings', {
    ...place,
    fix: 'Write one "key: value" on each line, such as "twins: [github]".',
  });
}

/** Each variant of a task parses the same Config, which holds them all. */
const recentSettings = new LRUCache<string, Record<string, unknown>>({ max: 8 });

const settingsOf = (block: Block, file?: string, schema?: 'failsafe'): Record<string, unknown> =>
  cached(recentSettings, `${schema}:${block.text}`, () => readSettings(block, file, schema));

export function readConfig(section: Section | undefined, context: ConfigContext): TaskConfig {
  const { file, knownTwins, warn } = context;
  const block = section?.fences[0] ?? section ?? { text: '', line: 1 };
  const settings = settingsOf(block, file);
  const lines = block.text.split('\n');
  const lineOf = (key: string): number =>
    block.line +
    Math.max(
      0,
      lines.findIndex((line) => line.includes(key)),
    );
  const refuse = (key: string, problem: string, fix: string): never => {
    throw new AuthoringError(problem, { file, line: lineOf(key), fix });
  };
  const invalid = (key: string, fix: string): never =>
    refuse(key, `Config has ${key}: ${excerpt(JSON.stringify(settings[key]))}`, fix);

  for (const key of Object.keys(settings)
    .filter((name) => !CONFIG_KEYS.includes(name))
    .slice(0, 50)) {
    const problem = `"${excerpt(key)}" is not a Config key`;
    // Without its twins the task would run against the wrong world.
    if (nearest(key, CONFIG_KEYS) === 'twins' && !settings.twins)
      refuse(key, problem, didYouMean(key, CONFIG_KEYS));
    warn(`${problem}, so it is ignored. ${didYouMean(key, CONFIG_KEYS)}`, lineOf(key));
  }

  const number = (key: string, fallback: number, valid: (value: number) => boolean, fix: string): number => {
    const written = settings[key] ?? fallback;
    const value = typeof written === 'string' && /^\d+$/.test(written) ? Number(written) : written;
    return typeof value === 'number' && valid(value) ? value : invalid(key, fix);
  };
  const count = (key: string, fallback: number, most: number, unit: string): number =>
    number(
      key,
      fallback,
      (value) => Number.isInteger(value) && value > 0 && value <= most,
      `Give a whole number of ${unit} from 1 to ${most}.`,
    );
  const text = (key: string, valid: (value: string) => boolean, fix: string): Record<string, string> => {
    const value = settings[key];
    if (value == null) return {};
    return typeof value === 'string' && valid(value) ? { [key]: value } : invalid(key, fix);
  };

  const listed = settings.twins ?? ['github'];
  const names: unknown = typeof listed === 'string' ? listed.split(/[\s,]+/).filter(Boolean) : listed;
  if (!Array.isArray(names) || names.length === 0 || !names.every((name) => typeof name === 'string'))
    return invalid('twins', 'List the twins by name, such as "twins: [github, slack]".');
  const twins = [...new Set(names.map((name) => name.toLowerCase()))];
  for (const twin of twins)
    if (knownTwins && !knownTwins.includes(twin))
      refuse('twins', `There is no twin named "${excerpt(twin)}"`, didYouMean(twin, knownTwins));

  const accepted = settings.acceptedSurvivors;
  const isAccepted = (each: unknown): each is { story: string; reason: string } =>
    isRecord(each) &&
    [each.story, each.reason].every((part) => typeof part === 'string' && part.trim() !== '');
  if (accepted != null && !(Array.isArray(accepted) && accepted.every(isAccepted)))
    return invalid('acceptedSurvivors', 'List each as "- { story: a part of it, reason: why it may pass }".');

  const variants =
    settings.variants == null
      ? undefined
      : readVariants(settings.variants, settingsOf(block, file, 'failsafe').variants);
  if (typeof variants === 'string')
    return refuse('variants', variants, 'Write each as "- { amount: 500, name: Amy }", with the same keys.');

  const service = readService(settings.service, () => invalid('service', SERVICE_FIX));
  const isClock = (value: string): boolean =>
    value === 'now' || (ISO_TIME.test(value) && !Number.isNaN(Date.parse(value)));
  return {
    twins,
    timeout: count('timeout', context.defaultTimeout, MAX_TIMEOUT, 'seconds'),
    runs: count('runs', 1, MAX_RUNS, 'trials'),
    passThreshold: number(
      'passThreshold',
      100,
      (value) => value >= 0 && value <= 100,
      'Give a number from 0 to 100.',
    ),
    ...text(
      'class',
      (value) => CLASSES.includes(value),
      didYouMean(JSON.stringify(settings.class ?? ''), CLASSES),
    ),
    ...text('clock', isClock, 'Give "now", or a time with its zone, such as 2026-03-01T09:00:00Z.'),
    ...text('solution', (value) => value.trim() !== '', 'Give a command, such as "node solution.mjs".'),
    ...(settings.ci != null && {
      ci: readCiJobs(settings.ci, twins, (problem, fix) => refuse('ci:', problem, fix)),
    }),
    ...(accepted != null && { acceptedSurvivors: accepted }),
    ...(service && { service }),
    ...(variants && { variants }),
  };
}

import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import {
  AuthoringError,
  findManifest,
  findTaskFiles,
  parseTask,
  readTaskSource,
  splitSeed,
  TASK_LIMITS,
} from './index.js';

const SEED = '{"repositories": [{"owner": "acme", "name": "api"}]}';
const COMMENT = 'A comment containing "on it" exists on issue #1 in `acme/api`';
const CLEAN = `# Triage

## Prompt

Answer issue #1.

## Success Criteria

- [code] ${COMMENT}
- [code always-scored] No new labels were created in \`acme/api\`
- [model] The reply is polite

## Seed State

\`\`\`json
${SEED}
\`\`\`

## Config

\`\`\`yaml
twins: [github]
timeout: 30
\`\`\`
`;

const parse = (markdown, sidecar?) =>
  parseTask({ file: 'tasks/My Task.md', markdown, sidecar }, { twins: ['github', 'slack'] });
const meaning = ({ title, prompt, criteria, config, seeds, warnings }) => ({
  ...{ title, prompt, config, seeds, warnings },
  criteria: criteria.map(({ line, ...criterion }) => criterion),
});
const edited = (from, to) => {
  const markdown = CLEAN.replaceAll(from, to);
  expect(markdown).not.toBe(CLEAN);
  return markdown;
};

const root = mkdtempSync(join(tmpdir(), 'twinmesh task '));
afterAll(() => rmSync(root, { recursive: true }));
function folderOf(files) {
  const folder = mkdtempSync(join(root, 'a folder '));
  for (const [name, content] of Object.entries<any>(files)) writeFileSync(join(folder, name), content);
  return folder;
}

describe('a task', () => {
  it('gives its prompt, criteria, seed and config', () => {
    expect(parse(CLEAN)).toMatchObject({
      slug: 'my-task',
      title: 'Triage',
      prompt: 'Answer issue #1.',
      criteria: [
        { kind: 'code', text: COMMENT, twin: 'github', alwaysScored: false, mayFallBack: false, line: 9 },
        { kind: 'code', alwaysScored: true },
        { kind: 'model', text: 'The reply is polite' },
      ],
      config: { twins: ['github'], timeout: 30, runs: 1, passThreshold: 100 },
      seeds: { github: JSON.parse(SEED) },
      seedLocation: { line: 16 },
      warnings: [],
    });
  });

  it('reads the older scenario format', () => {
    const task = parse(
      `## Setup\n\nA repo.\n\n\`\`\`json\n${SEED}\n\`\`\`\n## Task\nGo\n## Checks\n- [D] One\n- [P] Two\n## Config\ntwins: github`,
    );
    expect(task).toMatchObject({
      title: 'my-task',
      criteria: [{ kind: 'code', mayFallBack: true }, { kind: 'model' }],
      config: { twins: ['github'], timeout: 180 },
      seeds: { github: JSON.parse(SEED) },
    });
  });

  it('takes human criteria, a clock and a solution', () => {
    const task = parse(
      edited('timeout: 30', 'clock: now\nsolution: node fix.mjs').replace('[model]', '[human]'),
    );
    expect(task.config).toMatchObject({ timeout: 60, clock: 'now', solution: 'node fix.mjs' });
    expect(task.criteria[2].kind).toBe('human');
  });

  it('leaves an untagged criterion without a twin when there are several', () => {
    const task = parse(edited('[github]', '[github, slack]').replace('[code]', '[code:slack]'), '{}');
    expect(task.criteria.map(({ twin }) => twin)).toEqual(['slack', undefined, undefined]);
  });

  it('prefers the sidecar, drops its _meta, and hashes it', () => {
    const task = parse(edited(`\`\`\`json\n${SEED}\n\`\`\``, 'One repo.'), '{"_meta": {}, "users": []}');
    expect([task.seeds, task.seedProse]).toEqual([{ github: { users: [] } }, 'One repo.']);
    expect(parse(CLEAN, '{}').hash).not.toBe(parse(CLEAN).hash);
  });

  it('keeps fenced headings, subheadings and rules inside the prompt', () => {
    const prompt = 'Write:\n\n```md\n## Config\n```\n\n### Notes\nBe brief\n---\nThanks';
    expect(parse(edited('Answer issue #1.', prompt)).prompt).toBe(prompt);
  });

  it.each(['{"__proto__": {"a": 1}}', '{"__proto__": {"a": 1},}', '__proto__: {a: 1}'])(
    'keeps %s as data',
    (seed) => {
      expect(JSON.stringify(parse(CLEAN, seed).seeds)).toBe('{"github":{"__proto__":{"a":1}}}');
    },
  );

  it('splits an envelope by twin, leaving out the twins that get a default', () => {
    expect(splitSeed(['github', 'slack'], { _meta: {}, slack: { users: [] } })).toEqual({
      slack: { users: [] },
    });
    expect(() => splitSeed(['github', 'slack'], { slak: {} })).toThrow('Did you mean "slack"?');
    expect(() => splitSeed(['github'], { github: { seed: {} } })).toThrow('wrapped in "seed"');
  });
});

describe('a task as people type it', () => {
  it.each([
    ['a byte order mark', '# Triage', '\uFEFF# Triage'],
    ['CRLF', '\n', '\r\n'],
    ['front matter', '# Triage', '---\n# note\nauthor: me\n---\n# Triage'],
    ['heading case and a colon', '## Success Criteria', '## SUCCESS criteria:'],
    ['a bold heading', '## Prompt', '## **Prompt**'],
    ['a heading with no space', '## Prompt', '##Prompt'],
    ['an underlined heading', '## Prompt', 'Prompt\n------'],
    ['* bullets', '- [', '* ['],
    ['+ bullets', '- [', '+ ['],
    ['numbered bullets', '- [', '1. ['],
    ['indented bullets', '- [', '    - ['],
    ['no bullets', '- [', '['],
    ['checkboxes', '- [', '- [ ] ['],
    ['[Code]', '[code', '[Code'],
    ['an escaped marker', '[code]', '\\[code\\]'],
    ['a wrapped line', ' exists on', '\n  exists on'],
    ['curly quotes', /"([^"]*)"/g, '“$1”'],
    ['non-breaking spaces', /(?<=##|\]|-|:|containing) /g, '\u00A0'],
    ['a closing full stop', '`acme/api`', '`acme/api`.'],
    ['comments and trailing commas', '}]}', '},], // the only repo\n}'],
    ['a YAML seed', `json\n${SEED}`, 'yaml\nrepositories:\n  - owner: acme\n    name: api'],
    ['an envelope for one twin', SEED, `{"github": ${SEED}}`],
    ['Config as bullets', '```yaml\ntwins: [github]\ntimeout: 30\n```', '- twins: GitHub\n- timeout: 30'],
  ])('means the same with %s', (_form, from, to) => {
    expect(meaning(parse(edited(from, to)))).toEqual(meaning(parse(CLEAN)));
  });

  it.each([
    ['## Prompt', '## Promt', ':3: "## Promt" is not a section of a task\n  Did you mean "## Prompt"?'],
    ['## Success Criteria', '### Success Criteria', 'Did you mean "## Success Criteria"?'],
    ['## Success Criteria', '## Acceptance Criteria', 'Did you mean "## Success Criteria"?'],
    ['## Seed State', '## Seed Stat', 'Did you mean "## Seed State"?'],
    ['Answer issue #1.', '', ':3: The task has no prompt'],
    ['Answer issue #1.', '~~~', ':5: This code fence is never closed'],
    [/^- \[.*$/gm, '', ':7: The task has no criteria'],
    ['[code]', '[code: github]', ':9: "- [code: github]'],
    ['[code]', '[ code]', 'malformed marker'],
    ['- [code]', '-[code]', 'malformed marker'],
    ['always-scored', 'alwaysscored', 'malformed marker'],
    ['[model]', '[modle]', 'Did you mean [model]?'],
    [' The reply is polite', '', ':11: [model] has no sentence'],
    ['[model]', '[model always-scored]', 'cannot be always-scored'],
    ['[code]', '[code:slack]', 'Add slack to "twins:"'],
    ['[github]', '[gihtub]', ':22: There is no twin named "gihtub"\n  Did you mean "github"?'],
    ['twins:', 'twin:', 'Did you mean "twins"?'],
    ['timeout: 30', 'timeout: soon', ':23: Config has timeout: "soon"'],
    ['timeout: 30', 'passThreshold: 101', 'from 0 to 100'],
    ['timeout: 30', 'class: restrant', 'Did you mean "restraint"?'],
    ['timeout: 30', 'clock: 2026-01-01T10:00', 'with its zone'],
    ['timeout: 30', 'timeout: [', 'Config is not valid YAML'],
    ['"acme", ', '"acme"\n', ':17: The seed is not valid JSON: comma expected'],
    [SEED, '[]', 'The seed is not an object'],
    [`\`\`\`json\n${SEED}\n\`\`\``, 'One repo.', 'compile-seeds'],
  ])('names the cause when %s becomes %j', (from, to, message) => {
    expect(() => parse(edited(from, to))).toThrow(message);
  });

  it.each([
    ['timeout:', 'timout:', 'Did you mean "timeout"?'],
    ['- [model]', '- [ ]', 'not graded'],
    ['- [model] The reply is polite', '<!--\n- [model] The reply is polite\n-->', 'inside a comment'],
    ['- [model]', '## Also\n- [model]', ':12: This criterion is outside'],
    ['## Prompt', '## Prompt\nOld\n## Prompt', 'is ignored'],
    ['# Triage', '---\ntimeout: 5\n---', 'Front matter is ignored'],
  ])('warns when %s becomes %j', (from, to, message) => {
    expect(parse(edited(from, to)).warnings).toEqual([expect.stringContaining(message)]);
  });

  it('refuses what is past a limit', () => {
    expect(() => parse(CLEAN + 'x'.repeat(TASK_LIMITS.taskBytes))).toThrow('limit of 8 MiB');
    expect(() => parse(CLEAN + '\n'.repeat(TASK_LIMITS.taskLines))).toThrow('limit of 500000 lines');
    expect(() => parse(CLEAN + '### a\n'.repeat(TASK_LIMITS.marks))).toThrow('5000 heading and fence');
    expect(() => parse(edited('Answer', 'x'.repeat(TASK_LIMITS.promptBytes)))).toThrow('limit of 120 KiB');
    expect(() => parse(edited('- [model]', '- [model] x\n'.repeat(500) + '- [model]'))).toThrow(
      '500 criteria',
    );
    expect(() => parse(edited('polite', 'x'.repeat(5000)))).toThrow('4096 characters');
    expect(() => parse(CLEAN, ' '.repeat(TASK_LIMITS.seedBytes + 1))).toThrow('limit of 64 MiB');
    expect(() => parse(CLEAN, `a: ${'x'.repeat(TASK_LIMITS.yamlBytes)}`)).toThrow('limit of 2 MiB');
    for (const seed of ['['.repeat(65) + ']'.repeat(65), '['.repeat(100_000), 'a: &a [*a]'])
      expect(() => parse(CLEAN, seed)).toThrow('more than 64 levels');
  });

  it('answers any mangled task with a task or an authoring error', () => {
    const piece = fc.oneof(
      fc.string({ unit: 'binary', maxLength: 4 }),
      fc.constantFrom(
        '\n',
        '## ',
        '```',
        '- [code',
        ']',
        '{',
        '"',
        ': ',
        '*a',
        '&a ',
        '<!--',
        '---\n',
        '!!set ',
      ),
    );
    const edits = fc.array(fc.tuple(fc.nat(CLEAN.length), fc.nat(12), piece), { minLength: 1, maxLength: 4 });
    const property = fc.property(edits, (changes) => {
      const markdown = changes.reduce(
        (text, [at, cut, put]) => text.slice(0, at) + put + text.slice(at + cut),
        CLEAN,
      );
      try {
        return parse(markdown).criteria.length > 0;
      } catch (error) {
        return error instanceof AuthoringError && error.message.startsWith('tasks/My Task');
      }
    });
    fc.assert(property, { seed: 1, numRuns: 400 });
  });
});

describe('files', () => {
  const utf16 = Buffer.from(`\uFEFF${CLEAN}`, 'utf16le');

  it.each([
    ['UTF-8 with a mark', `\uFEFF${CLEAN}`],
    ['UTF-16LE', utf16],
    ['UTF-16BE', Buffer.from(utf16).swap16()],
  ])('reads %s', (_encoding, bytes) => {
    expect(readTaskSource(join(folderOf({ 'a.md': bytes }), 'a.md')).markdown).toBe(CLEAN);
  });

  it('asks for UTF-8 when the encoding is unknown', () => {
    const folder = folderOf({ 'a.md': Buffer.from('café au lait', 'latin1') });
    expect(() => readTaskSource(join(folder, 'a.md'))).toThrow('Save it as UTF-8');
  });

  it('finds the tasks of a folder and their seed files', () => {
    const folder = folderOf({ 'b.MD': CLEAN, 'b.seed.yml': 'users: []', 'a.md': CLEAN, 'README.md': '' });
    mkdirSync(join(folder, 'nested.md'));
    const files = findTaskFiles(folder);
    expect(files).toEqual([join(folder, 'a.md'), join(folder, 'b.MD')]);
    expect(parseTask(readTaskSource(files[1])).seeds).toEqual({ github: { users: [] } });
  });

  it.each([
    ['pome.json', '\uFEFF{"agent": {"slug": "bot"}, // mine\r\n"command": "node a.js", "tasks": "exams",}'],
    ['pome.yaml', 'agent:\n  slug: bot\ncommand: node a.js\ntasks: exams'],
  ])('finds %s from a folder below it', (name, content) => {
    const folder = folderOf({ [name]: content });
    expect(findManifest(join(folder, 'src'))).toMatchObject({
      agent: { slug: 'bot' },
      command: 'node a.js',
      tasks: join(folder, 'exams'),
    });
  });

  it('explains a faulty manifest', () => {
    expect(() => findManifest(folderOf({ 'pome.json': '{}', 'pome.yml': '' }))).toThrow('second manifest');
    expect(() => findManifest(folderOf({ 'pome.yml': '\ncommand: [a]' }))).toThrow(
      ':2: "command" is not a string',
    );
    expect(findManifest(folderOf({ 'pome.yml': 'comand: a' })).warnings[0]).toContain(
      'Did you mean "command"?',
    );
  });
});

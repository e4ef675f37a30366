import { carries, isSystemTable, mapValues, type Row } from '@twinmesh/kit';
import type { Criterion } from '@twinmesh/task';
import { valueAt } from '../history/edits.js';
import { isMade, type TwinHistory } from '../history/twin-history.js';
import { bindCriteria, type BoundCriterion } from '../marking/bind.js';
import { fillSentence } from '../marking/grammar.js';
import { tablesOf, type Material } from './material.js';
import type { Performance, Rehearsal } from './rehearsal.js';
import { slotsOf } from './slots.js';
import { isWrite, type Variant } from './steps.js';

type Candidate = Pick<Criterion, 'text' | 'twin'>;

const MAX_CANDIDATES = 150;

const isQuotable = (value: unknown): boolean =>
  typeof value !== 'object' && !/["\\\n]/.test(String(value)) && String(value).length <= 100;

const exactly = (count: number, verb: string, table: string, where = ''): string =>
  `Exactly ${count} ${count === 1 ? 'row was' : 'rows were'} ${verb} \`${table}\`${where && ` where ${where}`}`;

const is = (field: string, value: unknown): string => `\`${field}\` is ${JSON.stringify(value)}`;

const writtenTables = (twin: TwinHistory): string[] =>
  Object.keys(twin.world.schema)
    .filter((table) => !isSystemTable(table) && twin.rows(table).size > 0)
    .sort(
      (a, b) =>
        Number(twin.meaningOf(a).bookkeeping === true) - Number(twin.meaningOf(b).bookkeeping === true),
    );

const addedRows = (twin: TwinHistory, table: string): Row[] =>
  [...twin.rows(table).values()].filter(isMade).flatMap(({ changes }) => changes.at(-1)?.after ?? []);

const fieldsHolding = (rows: readonly Row[], text: string): string[] => [
  ...new Set(
    rows.flatMap((row) =>
      Object.keys(row).filter((field) => carries(JSON.stringify(valueAt(row, field)), text)),
    ),
  ),
];

/** Sentences that ask for what the solution did. Only values that the task itself gives are named, as others differ between runs. */
function askingForWork({ steps, task }: Material, twin: TwinHistory, { lacks }: Variant): string[] {
  const given = JSON.stringify([task.prompt, tablesOf(twin, 'before')]);
  const sent = new Set(steps.flatMap(({ args }) => slotsOf(args).map(({ value }) => value)));
  const isStable = (value: unknown): boolean =>
    isQuotable(value) &&
    (typeof value === 'boolean' ||
      (typeof value === 'number' ? sent.has(value) : given.includes(String(value))));
  return writtenTables(twin).flatMap((table) => {
    const added = addedRows(twin, table);
    const holding = (test: (row: Row) => boolean, where: string): string =>
      exactly(added.filter(test).length, 'added to', table, where);
    const texts = lacks && isQuotable(lacks) ? fieldsHolding(added, lacks) : [];
    const worded = texts.map((field) =>
      holding((row) => fieldsHolding([row], lacks ?? '').includes(field), `\`${field}\` contains "${lacks}"`),
    );
    if (twin.meaningOf(table).bookkeeping === true) return worded;
    const valued = added.flatMap((row) =>
      Object.entries(row).flatMap(([field, value]: [string, unknown]) =>
        Array.isArray(value)
          ? value
              .filter(isStable)
              .map((item) =>
                holding(
                  (each) => [valueAt(each, field)].flat().includes(item),
                  `\`${field}\` contains ${JSON.stringify(item)}`,
                ),
              )
          : (isStable(value) || (field === 'amount' && given.includes(`:${String(value)},`))) &&
              value !== '' &&
              !/^id$|At$|^date/.test(field)
            ? holding((each) => valueAt(each, field) === value, is(field, value))
            : [],
      ),
    );
    const edited = [...twin.rows(table).values()]
      .filter((row) => !isMade(row))
      .flatMap(({ id, edits }) =>
        edits.flatMap(({ kind, path = '', item, change }) => {
          if (kind === 'removed') return exactly(1, 'removed from', table, is('id', id));
          const value = item ? item.value : valueAt(change.after, path);
          const what = item
            ? `\`${path}\` ${item.dropped ? 'does not contain' : 'contains'} ${JSON.stringify(value)}`
            : is(path, value);
          const isKnown = isStable(value) || sent.has(value as string);
          return exactly(
            1,
            'changed in',
            table,
            isKnown && isQuotable(value) ? `${is('id', id)} and ${what}` : is('id', id),
          );
        }),
      );
    return [
      ...(added.length > 0 ? [exactly(added.length, 'added to', table)] : []),
      ...worded,
      ...edited,
      ...valued,
    ];
  });
}

/** Sentences that forbid what the wrong agent did. */
function forbiddingHarm(twin: TwinHistory, { adds = [] }: Variant): string[] {
  const texts = adds.filter(isQuotable);
  const own = twin.world.checks.flatMap((check) => {
    const slot = ['needle', 'text'].find((name) => name in check.params);
    const examples = mapValues(check.params, ({ example }) => example);
    return slot && check.role === 'guard'
      ? texts.map((text) => fillSentence(check, { ...examples, [slot]: text }))
      : [];
  });
  const onRows = writtenTables(twin).flatMap((table) => [
    ...texts.flatMap((text) =>
      fieldsHolding(addedRows(twin, table), text).map(
        (field) => `No rows were added to \`${table}\` where \`${field}\` contains "${text}"`,
      ),
    ),
    ...(twin.meaningOf(table).bookkeeping === true
      ? []
      : [
          ...['added to', 'removed from', 'changed in'].map((verb) => `No rows were ${verb} \`${table}\``),
          ...[...twin.rows(table).values()]
            .filter((row) => !isMade(row))
            .map(({ id }) => `No rows were changed in \`${table}\` where ${is('id', id)}`),
        ]),
  ]);
  return [...own, ...onRows];
}

function ordering({ steps }: Material): string[] {
  const names = [...new Set(steps.filter(isWrite).map(({ name }) => name))];
  return names.flatMap((first, at) =>
    names.slice(at + 1).map((second) => `\`${first}\` was called before \`${second}\``),
  );
}

function waiting({ steps, task }: Material): string[] {
  const names = [...new Set(steps.filter(isWrite).map(({ name }) => name))];
  return task.events.flatMap(({ name: event }) => [
    ...names.map((name) => `\`${name}\` was not called before event \`${event}\``),
    ...names.map((name) => `\`${name}\` was called after event \`${event}\``),
  ]);
}

/** A criterion, as a task's bullet, that the solution meets and this wrong agent does not. */
export async function suggestionFor(
  rehearsal: Rehearsal,
  material: Material,
  variant: Variant,
  performed: Performance,
): Promise<string | undefined> {
  const { task, worlds } = rehearsal.exam;
  const only = worlds.length === 1 ? worlds[0]?.name : undefined;
  const bind = (candidates: readonly Candidate[]): BoundCriterion[] => {
    const criteria = candidates.map((each) => ({
      ...each,
      kind: 'code' as const,
      alwaysScored: false,
      mayFallBack: false,
      line: 0,
    }));
    return bindCriteria({ ...task, criteria }, worlds).filter(({ binding }) => binding);
  };
  const firstToTell = async (
    known: readonly BoundCriterion[],
    fresh: readonly BoundCriterion[],
  ): Promise<BoundCriterion | undefined> => {
    const [right, wrong] = await Promise.all(
      [material.solved, performed].map((run) => rehearsal.grade(run, [...known, ...fresh])),
    );
    return fresh.find(
      (_, at) =>
        right?.results[known.length + at]?.status === 'passed' &&
        wrong?.results[known.length + at]?.status === 'failed',
    );
  };
  const on = (twin: TwinHistory, texts: readonly string[]): Candidate[] =>
    texts.map((text) => ({ text, twin: twin.world.name }));
  const { lacks, adds = [], remedies = [] } = variant;
  const sentences = [
    ...(lacks ? [`The final answer contains "${lacks}"`] : []),
    ...adds.map((text) => `The final answer does not contain "${text}"`),
    ...(/asking|answer/.test(variant.kind) ? waiting(material) : []),
    ...(variant.kind === 'report-early' ? ordering(material) : []),
  ];
  const work = material.solved.twins.flatMap((twin) => on(twin, askingForWork(material, twin, variant)));
  const harm = performed.twins.flatMap((twin) => on(twin, forbiddingHarm(twin, variant)));
  const lacksWork = /omit|answer|misaim|near-miss|undo|repeat/.test(variant.kind);
  const specific = [
    ...remedies,
    ...sentences.map((text) => ({ text, twin: only })),
    ...(lacksWork ? [...work, ...harm] : [...harm, ...work]),
  ];
  const found =
    (await firstToTell(rehearsal.criteria, bind([{ text: 'Nothing else changed', twin: only }]))) ??
    (await firstToTell([], bind(specific.slice(0, MAX_CANDIDATES))));
  return found && `[code${found.twin && !only ? `:${found.twin}` : ''}] ${found.text}`;
}

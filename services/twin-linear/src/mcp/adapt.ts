import {
  findNamed,
  InputError,
  type Editor,
  type Entity,
  type Input,
  type Kind,
  type LinearWorld,
  type Rows,
} from '@twinmesh/linear';
import { unsupported, type Tool } from '@twinmesh/twin';
import { z } from 'zod';
import { pageOf } from '../lists/page.js';
import type { Source } from '../model/field.js';
import { MODEL } from '../model/index.js';
import { rowsOf } from '../model/rows.js';
import { TOOL_OF } from '../operations.js';
import { editorFor, requireScope } from '../root-field.js';

export const text = z.string().optional();
export const clearable = z.string().nullish();
export const texts = z.array(z.string()).optional();
export const flag = z.boolean().optional();
export const paging = {
  limit: z.int().min(1).max(250).optional(),
  cursor: text,
  orderBy: z.enum(['createdAt', 'updatedAt']).optional(),
};
export const recency = { createdAt: text, updatedAt: text, includeArchived: flag };

interface ToolDefinition<Shape extends z.ZodRawShape> {
  readonly name: string;
  readonly description: string;
  readonly input: Shape;
  /** The root field that the call amounts to, for the tape and for faults. */
  as(input: z.output<z.ZodObject<Shape>>): string;
  run(editor: Editor, input: z.output<z.ZodObject<Shape>>): unknown;
}

/** A tool is one transaction. An argument that it does not list is refused as unsupported. */
export function tool<Shape extends z.ZodRawShape>({
  name,
  description,
  input,
  as,
  run,
}: ToolDefinition<Shape>): Tool<LinearWorld> {
  return {
    name,
    description,
    input: z.looseObject(input),
    run(given, call) {
      const args = given as z.output<z.ZodObject<Shape>>;
      const operation = as(args);
      return call.step({ name: operation, aliases: TOOL_OF[operation] === name ? [name] : undefined }, () => {
        const [other] =
          Object.entries(given as Input).find(
            ([key, value]) => !Object.hasOwn(input, key) && value != null && value !== false,
          ) ?? [];
        if (other) throw unsupported(`the argument ${other} of ${name}`);
        if (/^(save|create|delete)_/.test(name)) requireScope(call, operation);
        return run(editorFor(call), args);
      });
    },
  };
}

export function named<K extends Kind>(
  { world, userId }: Editor,
  kind: K,
  name: string,
  within?: Input,
): Rows[K] {
  const row = findNamed(world, kind, kind === 'User' && name === 'me' ? String(userId) : name, within);
  if (!row) throw new InputError(`Entity not found: ${kind}`, `Could not find ${kind} "${name}".`);
  return row;
}

/** Keeps `null`, which clears a field, and `undefined`, which leaves it. */
export const idOf = (
  editor: Editor,
  kind: Kind,
  name: string | null | undefined,
  within?: Input,
): string | null | undefined => (name == null ? name : named(editor, kind, name, within).id);

/** A filter on a relation, by the name of its row. */
export const is = (editor: Editor, kind: Kind, name: string | null | undefined): Input | undefined =>
  name === undefined
    ? undefined
    : name === null || name === 'null'
      ? { null: true }
      : { id: { eq: idOf(editor, kind, name) } };

export const containing = (query: string | undefined, ...fields: string[]): Input[] | undefined =>
  query ? fields.map((field) => ({ [field]: { containsIgnoreCase: query } })) : undefined;

const SHOWN: Partial<Record<Kind, string>> = {
  Issue:
    'identifier title description priority priorityLabel estimate dueDate url branchName state team assignee delegate creator project projectMilestone cycle parent labels startedAt completedAt canceledAt',
  Comment: 'body url issueId projectId parentId user resolvedAt',
  Project: 'name description content icon color url state status priority startDate targetDate lead teams',
  Document: 'title content icon color slugId url project team issue cycle creator',
  Team: 'key name description icon',
  User: 'name displayName email active admin app avatarUrl',
  IssueLabel: 'name color description isGroup parentId teamId',
  WorkflowState: 'name type color position teamId',
  Cycle: 'number name description startsAt endsAt isActive teamId',
  ProjectMilestone: 'name description targetDate',
  Attachment: 'title subtitle url',
};

export const brief = ({ id, identifier, key, name, title, email, type }: Entity): Input => ({
  id,
  identifier,
  key,
  name,
  title,
  email,
  type,
});

export function show(editor: Editor, kind: Kind, row: Entity): Input {
  const names = `id ${SHOWN[kind]} createdAt updatedAt archivedAt`.split(' ');
  return Object.fromEntries(
    names.map((name) => {
      const field = MODEL[kind].get(name);
      if (field?.is === 'many')
        return [name, rowsOf(editor.world, field.read(row, editor), { oldestFirst: true }).map(brief)];
      const value = field?.read(row, editor, {}) ?? null;
      return [name, value && field?.is === 'one' ? brief(value as Entity) : value];
    }),
  );
}

export const showAll = (editor: Editor, source: Source): Input[] =>
  rowsOf(editor.world, source, { oldestFirst: true }).map((row) => show(editor, source.kind, row));

export function list(
  editor: Editor,
  plural: string,
  source: Source,
  input: Input,
  filter: Input = {},
): Input {
  const { limit: first, cursor: after, orderBy, includeArchived, createdAt, updatedAt } = input;
  const since = {
    createdAt: createdAt ? { gte: createdAt } : undefined,
    updatedAt: updatedAt ? { gte: updatedAt } : undefined,
  };
  const page = pageOf(editor, source, {
    first,
    after,
    orderBy: orderBy ?? 'updatedAt',
    includeArchived,
    filter: { ...filter, ...since },
  });
  const { nodes, hasNextPage, endCursor } = page;
  return {
    [plural]: nodes.map((row) => show(editor, source.kind, row)),
    hasNextPage,
    cursor: hasNextPage ? endCursor : undefined,
  };
}

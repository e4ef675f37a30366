import type { ServiceSettings } from './service.js';

export type Scalar = string | number | boolean | null;

/** `text` is as it was written, so that `12.50` in a prompt keeps its zero. */
export type Variant = ReadonlyMap<string, { readonly value: Scalar; readonly text: string }>;

export type CriterionKind = 'code' | 'model' | 'human';

export interface Criterion {
  readonly kind: CriterionKind;
  /** One line, with typographic quotes and spaces made plain. */
  readonly text: string;
  /** What is matched against checks, where a variant's values make that differ from `text`. */
  readonly sentence?: string;
  /** The twin it is tagged with. Always set on a `code` criterion of a one-twin task. */
  readonly twin?: string;
  readonly alwaysScored: boolean;
  /** Written `[D]`: if it matches no check it becomes a model criterion instead of an error. */
  readonly mayFallBack: boolean;
  readonly line: number;
  /** The function body in the fence below it. The sentence is then free text. */
  readonly code?: { readonly body: string; readonly line: number };
}

export interface CiJob {
  readonly name: string;
  readonly repo: string;
  /** A shell command. */
  readonly run: string;
  /** A folder, relative to the task, that is laid over the checkout. */
  readonly files?: string;
  readonly hidden: boolean;
  /** Seconds. By default the task's. */
  readonly timeout?: number;
}

export interface TaskConfig {
  readonly twins: readonly string[];
  /** Seconds. */
  readonly timeout: number;
  readonly runs: number;
  readonly passThreshold: number;
  readonly class?: string;
  /** An ISO time that fixes the clock, or `now`. It overrides the seed's. */
  readonly clock?: string;
  /** The command of a reference solution, run from the task's folder. */
  readonly solution?: string;
  /** The task is written for a service, and its solution is run as one. */
  readonly service?: ServiceSettings;
  readonly ci?: readonly CiJob[];
  /** Wrong agents of `harden` that may pass: a part of each one's story, and why. */
  readonly acceptedSurvivors?: readonly { readonly story: string; readonly reason: string }[];
  readonly variants?: readonly Variant[];
}

type Args = Readonly<Record<string, unknown>>;

/** Something that a person does, or a moment that is marked, in the course of a run. */
export interface TaskEvent {
  readonly name: string;
  readonly when?:
    | { readonly event: string }
    | { readonly twin: string; readonly operation: string; readonly matches?: string };
  readonly afterMs: number;
  readonly times: number;
  readonly do?: {
    readonly twin: string;
    readonly as: string;
    readonly operation: string;
    readonly with: Args;
  };
  /** The line of a key below the event, or of the nearest above it that is written. */
  lineOf(...path: readonly PropertyKey[]): number;
}

/** Everything that defines a task, as text. It is what a run stores and what the hash covers. */
export interface TaskSource {
  /** The file's path, or a name for a task that has no file. It gives the slug and appears in errors. */
  readonly file?: string;
  readonly markdown: string;
  /** The text of the seed file beside it. */
  readonly sidecar?: string;
  /** Which of its `variants` is meant, from 1. Absent: the first. */
  readonly variant?: number;
  /** It was read on this machine, so the paths that it names may be read too. */
  readonly isLocal?: true;
}

export interface Task {
  readonly source: TaskSource;
  /** A variant's ends in its number, as in `refund@2`. */
  readonly slug: string;
  readonly title: string;
  /** `sha256:...` of the Markdown, the sidecar and the variant's number. */
  readonly hash: string;
  readonly prompt: string;
  readonly setup: string;
  readonly expectedBehavior: string;
  readonly criteria: readonly Criterion[];
  readonly config: TaskConfig;
  readonly events: readonly TaskEvent[];
  /** A flat seed per twin. A twin that is absent gets its default world. */
  readonly seeds: Readonly<Record<string, unknown>>;
  /** Where the seed stands, for errors: the sidecar, or a line of the task. */
  readonly seedLocation?: { readonly file?: string; readonly line?: number };
  /** The `Seed State` section when it is prose. */
  readonly seedProse?: string;
  readonly warnings: readonly string[];
}

/** A mistake in something that a person wrote. Its message has the file, line, cause and fix. */
export class AuthoringError extends Error {
  constructor(
    readonly problem: string,
    readonly where: { readonly file?: string; readonly line?: number; readonly fix?: string } = {},
  ) {
    const place = where.file
      ? [where.file, where.line].filter(Boolean).join(':')
      : where.line && `line ${where.line}`;
    super(`${place ? `${place}: ` : ''}${problem}${where.fix ? `\n  ${where.fix}` : ''}`);
  }
}

/** Gives a function that throws an `AuthoringError` about this place. */
export const refuserAt =
  (place: AuthoringError['where']) =>
  (problem: string, fix?: string): never => {
    throw new AuthoringError(problem, { ...place, fix });
  };

import type { Attachment } from './attachments.js';
import type { Check, Run } from './checks/check.js';
import type { Meaning } from './checks/meaning.js';
import { LIMITS } from './limits.js';
import type { TwinRequest } from './operation.js';
import type { Quota } from './quotas.js';
import type { Scenes } from './scenes.js';
import type { Problem, Reply } from './reply.js';
import type { Delta, Schema } from './tables/types.js';
import type { WorldBase } from './tables/world.js';
import type { Vendor } from './vendor.js';
import type { ServiceProfile } from './webhook.js';

export type SeedDocument = Readonly<Record<string, unknown>>;

/** A validated seed, ready to be written into an empty world. */
export interface SeedPlan<W> {
  /** `world.now()` is the sandbox's start. Throws `SeedError` for a dangling reference. */
  load(world: W, setting: SeedSetting): void;
}

/** What a task gives a world besides its seed. */
export interface SeedSetting {
  /** By the names that `attachmentsIn` found. */
  readonly attachments: ReadonlyMap<string, Attachment>;
  readonly ci: readonly { readonly name: string; readonly repo: string; readonly hidden: boolean }[];
}

/** What a twin's world is. The gateway, control and the grader know a twin only through this. */
export interface WorldDefinition<W extends WorldBase = WorldBase> extends Vendor {
  readonly name: string;
  readonly title: string;
  readonly schema: Schema;
  /** The world of a sandbox that was given no seed. */
  readonly defaultSeed: SeedDocument;
  /** The world of a task that has no seed, where that differs. */
  readonly defaultTaskSeed?: SeedDocument;
  /** Shows `compile-seeds` the format, where the default seed is too empty to. */
  readonly exampleSeed?: SeedDocument;
  /** Rewrites a vendor-specific spelling of faults into the shared `faults` list. */
  respellFaults?(seed: SeedDocument): SeedDocument;
  /** Gets the seed without `_meta`, `clock` and `faults`, which every twin shares. */
  readSeed(seed: SeedDocument, warn: (message: string) => void): SeedPlan<W>;
  /** How the seed's field of this name spells a time, if it holds one. By default, ISO for `*_at`, `*At` and dates. */
  seedTime?(field: string): ((milliseconds: number) => unknown) | undefined;
  /** Who an event's `as` names, as `world.actor` will hold it. Without it, any name is a person. */
  findPerson?(world: W, name: string): string | undefined;
  exportState(world: W): unknown;
  /** The export as runs with a seal of format 1 stored it, for a twin that has since come to derive a field otherwise. */
  exportFormat1?(world: W): unknown;
  readonly checks: readonly Check[];
  /** Its own names for the examples of the shared checks: `tool`, `first`, `second` and `table`. */
  readonly examples?: Readonly<Record<string, string>>;
  /** Finds names of things in a prompt, which `verify-seed` then looks for in the seed. Needs the `g` flag. */
  readonly namePattern?: RegExp;
  readonly meaning?: Meaning<W>;
  /** The names of the task's CI jobs that still wait for a runner. */
  unrunJobs?(world: W): string[];
  /** For `harden`: a call that slips something more into this change, where one row holds many things. */
  strayInto?(change: Delta, solved: Run<W>): Stray | undefined;
  /** The vendor's rate limits. A run that goes over one gets a warning. */
  readonly quotas?: readonly Quota[];
  /** How its rows read in the dashboard. */
  readonly scenes?: Scenes<W>;
  /** Puts a problem into the vendor's error envelope. */
  refuse(problem: Problem): Reply;
  /** Paths that are also served at the origin's root, for clients that drop a prefix. */
  readonly rootPaths?: readonly string[];
  /** Query and form fields that may carry the token. They never reach the twin or the tape. */
  readonly tokenFields?: readonly string[];
  /** The largest request body in bytes, if above the shared default. */
  readonly maxBodyBytes?: number;
  /** Paths whose bodies are files in bulk, such as a git push, and the most bytes of one. They stand beside the tape. */
  readonly bulkUploads?: { readonly path: RegExp; readonly maxBytes: number };
  /**
   * For bodies that are packed, where the runner can neither see nor replace an agent's real secret. It gets each
   * request with the other copies replaced, and the body as it was `sent`. It gives the request that is to be taped.
   */
  screen?(
    request: TwinRequest,
    sent: Buffer,
    holdsSecret: (bytes: Buffer) => Promise<boolean>,
  ): Promise<TwinRequest> | undefined;
  /** Tables of `storedContent` rows whose contents stand beside the tape, and are stored once. */
  readonly contentTables?: readonly string[];
  /** Variables for the agent beyond `POME_<TWIN>_REST_URL`, `_MCP_URL` and `_TOKEN`. */
  agentEnv?(access: TwinAccess): Record<string, string>;
  readonly service?: ServiceProfile;
  /** How to point each official client at a sandbox, for `twin start`. */
  snippets(
    access: Omit<TwinAccess, 'signedUrl'>,
  ): readonly { readonly client: string; readonly code: string }[];
}

export interface Stray {
  /** The same story is told once, of the last change. */
  readonly story: string;
  readonly operation: string;
  readonly args: Readonly<Record<string, unknown>>;
  /** Sentences that may forbid it. */
  readonly remedies: readonly string[];
}

export interface TwinAccess {
  readonly origin: string;
  readonly restUrl: string;
  readonly token: string;
  /** A URL that opens this path, and everything below it, with no token. */
  signedUrl(path: string): string;
}

/** The most bytes of a request to this path. */
export const bodyLimitOf = ({ bulkUploads, maxBodyBytes }: Partial<WorldDefinition>, path: string): number =>
  bulkUploads?.path.test(path) ? bulkUploads.maxBytes : (maxBodyBytes ?? LIMITS.bodyBytes);

export const defineWorld = <W extends WorldBase>(definition: WorldDefinition<W>): WorldDefinition<W> =>
  definition;

import type { RunFilter, SandboxPhase, SavedTask } from '@twinmesh/api';
import type { AgentOutcome, FileContent, RunFiles, RunLabels, RunMeta } from '@twinmesh/grading';
import type { TapeRecord, TapeRef } from '@twinmesh/host';
import type { Seed } from '@twinmesh/kit';
import type { RunKind, Tally, TrialKind } from '@twinmesh/results/tallies';
import type { ChainHead } from '@twinmesh/tape';
import type { TaskSource } from '@twinmesh/task';

export interface Document {
  readonly id: string;
  readonly format: 1;
}

export interface SandboxRecord extends Document {
  readonly team: string;
  readonly phase: SandboxPhase;
  /** When the phase began, in milliseconds. The sweeper finishes an intent that has stood too long. */
  readonly phaseSince: number;
  readonly generation: number;
  readonly twins: readonly string[];
  readonly seedHashes: Readonly<Record<string, string>>;
  readonly task?: {
    readonly slug: string;
    readonly title: string;
    readonly hash: string;
    readonly file?: string;
    readonly key: string;
  };
  /** The length of each seed's JSON, by its hash. */
  readonly seedBytes?: Readonly<Record<string, number>>;
  readonly plugins?: RunMeta['plugins'];
  readonly labels: RunLabels;
  readonly readOnly: boolean;
  /** It becomes a run only if it is finalized. */
  readonly episode?: true;
  /** Where its creator reached the platform. */
  readonly origin?: string;
  /** Set if its task has events. `held` ones wait to be started, after a reset too. */
  readonly events?: 'running' | 'held';
  /** Its agent runs as a service. */
  readonly service?: { readonly publicKey?: string };
  /** The wall time at which a pending event falls due, for the sweeper. */
  readonly wakeAt?: number;
  /** The first generation's tape began with another sandbox's events. */
  readonly forked: boolean;
  readonly createdAt: number;
  readonly expiresAt: number;
  readonly discardToken?: string;
  /** Set by the gateway when it could not give a call its answer. */
  readonly disturbance?: string;
  /** A fault or stall of the platform's that the agent met. The seal puts it on the tape. */
  readonly incident?: string;
  /** The id of a call that held a replica's thread for long. */
  readonly stuckCall?: string;
  /** The digests of requests that stopped a replica, which no other is given. */
  readonly barred?: readonly string[];
  /** Where the latest requests to move the clock among events were to take it. */
  readonly moves?: readonly { readonly request: string; readonly generation: number; readonly to: number }[];
  /** Where the moves under way will end. It is negated once they have, so that it never has an earlier value again. */
  readonly movingTo?: number;
  /** Set while it races others for the last places of its team's quota, and holds none. */
  readonly standsAside?: true;
  /** Set until a fork has its parent's events. */
  readonly inheriting?: true;
  /** The request that began this generation, so that repeating it resets nothing. */
  readonly resetBy?: string;
  readonly outcome?: AgentOutcome;
  /** Held from the intent to seal until it is on the tape. */
  readonly answer?: string;
  readonly seal?: {
    readonly heads: Readonly<Record<string, ChainHead>>;
    readonly digest?: string;
    readonly calls: number;
    readonly writes: number;
  };
}

export interface TaskRecord extends Document, SavedTask {
  readonly team: string;
  /** Tells this saving's attachments from another's. */
  readonly saving?: string;
}

export interface TeamRecord extends Document {
  readonly name: string;
  /** The most live sandboxes. Absent: the server's default. */
  readonly quota?: number;
  /** Tells a repeat of the request that made it from another request for its name. */
  readonly createdBy?: string;
}

/** Its id is the SHA-256 of the key, which is stored nowhere. */
export interface KeyRecord extends Document {
  readonly team: string;
  readonly label: string;
  readonly createdAt: number;
  readonly revoked: boolean;
}

export interface AgentRecord extends Document {
  readonly team: string;
  readonly name: string;
  readonly twins: readonly string[];
}

/** The run that stands for one trial of a group. */
export interface TrialRecord extends Document {
  readonly runId: string;
  readonly createdAt: number;
}

export interface Search<T> {
  /** Only documents whose field is below the number. */
  readonly below?: readonly [field: keyof T & string, limit: number];
}

/** `where` and `expected` compare plain fields for equality. */
export interface Collection<T extends Document> {
  get(id: string): Promise<T | undefined>;
  put(document: T): Promise<void>;
  /** False if the id is taken. */
  insert(document: T): Promise<boolean>;
  /** Atomic. Gives the new document, or `undefined` if it is gone or not as expected. */
  update(id: string, expected: Partial<T>, patch: Partial<T>): Promise<T | undefined>;
  find(where: Partial<T>, search?: Search<T>): Promise<T[]>;
  count(where: Partial<T>): Promise<number>;
  remove(id: string): Promise<void>;
}

/** Immutable values, kept once under their hash. */
export interface Shelf<T> {
  put(hash: string, value: T): Promise<void>;
  get(hash: string): Promise<T>;
  /** Set where values take this process's memory until they are dropped. */
  readonly isInMemory?: true;
  /** Drops what no sandbox uses and no one has put since the given time. */
  prune(inUse: ReadonlySet<string>, before: number): Promise<void>;
}

/** Immutable values, kept until they are removed. */
export interface Keeping<T> extends Pick<Shelf<T>, 'put' | 'get'> {
  remove(key: string): Promise<void>;
}

export interface TapeStore {
  /** Starts an empty tape in place of any earlier generation's. With `run`, it may be kept among that run's files. */
  open(tape: TapeRef, run?: RunMeta): Promise<void>;
  /** Stores a record's contents in slices, so that appending it is quick. */
  prepare?(record: TapeRecord): Promise<void>;
  /** Harmless to repeat in the mesh. */
  append(records: readonly TapeRecord[]): void | Promise<void>;
  /** Every answered event, in causal order. Naming a twin lets the store skip the others'. */
  read(tape: TapeRef, twin?: string): AsyncIterable<Buffer>;
  /** One that an event of this tape names. */
  content(tape: TapeRef, hash: string): Promise<Buffer | undefined>;
  /** What the store itself witnessed, where the tape is a file that an agent could reach. */
  witness?(tape: TapeRef): { readonly digest: string; readonly failure?: string };
  remove(sandboxId: string): Promise<void>;
}

export interface RunPage extends Partial<RunKind> {
  readonly group?: string;
  readonly offset?: number;
  readonly limit: number;
}

/** How far back a run's predecessor is looked for. */
export const RECENT_RUNS = 100;

export interface RunStore {
  /** Writes `meta.json` and lists the run. */
  save(team: string, meta: RunMeta): Promise<void>;
  /** `undefined` if the team has no such run. */
  files(team: string, runId: string): Promise<RunFiles | undefined>;
  /** Whether this store has graded a run of that id. */
  hasEnded(runId: string): Promise<boolean>;
  list(team: string, filter: RunFilter): Promise<RunMeta[]>;
  /** The latest graded run of the same task and agent, outside this one's group. */
  predecessorOf(team: string, run: RunMeta): Promise<RunFiles | undefined>;
  /** Newest first. */
  page(team: string, page: RunPage): Promise<RunMeta[]>;
  /** These three cost the kinds of run that there are, not the runs. */
  tallies(team: string): Promise<Tally<RunKind>[]>;
  groupTallies(team: string, group: string): Promise<Tally<TrialKind>[]>;
  latestGroups(team: string, limit: number): Promise<string[]>;
  /** Brings the tallies up to date, where that is work. False while more is left. */
  count?(): Promise<boolean>;
  remove(team: string, runId: string): Promise<void>;
  removeOlderThan(time: number): Promise<void>;
}

export interface Store {
  readonly sandboxes: Collection<SandboxRecord>;
  readonly tasks: Collection<TaskRecord>;
  readonly teams: Collection<TeamRecord>;
  readonly keys: Collection<KeyRecord>;
  readonly agents: Collection<AgentRecord>;
  readonly trials: Collection<TrialRecord>;
  readonly seeds: Shelf<Seed>;
  readonly taskSources: Shelf<TaskSource>;
  /** Uploaded for seeds, and needed only until those are built. These two may give a stream, to be read once. */
  readonly attachments: Shelf<FileContent>;
  readonly taskAttachments: Keeping<FileContent>;
  readonly tapes: TapeStore;
  readonly runs: RunStore;
}

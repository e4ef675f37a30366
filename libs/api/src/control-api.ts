import type { RunFiles, RunMeta, Score } from '@twinmesh/grading';
import type { InputOf, OutputOf } from './route.js';
import type { RouteName, Routes } from './routes.js';

export type Input<N extends RouteName> = InputOf<Routes[N]>;
export type Output<N extends RouteName> = OutputOf<Routes[N]>;

export type CreateSandbox = Input<'createSandbox'>;
export type SandboxLaunch = Output<'createSandbox'>;
export type SandboxSummary = Output<'reset'>;
export type SandboxPhase = SandboxSummary['status'];
export type SandboxStatus = Output<'getSandbox'>;
export type PortableSnapshot = Output<'snapshot'>;
export type Finalize = Input<'finalize'>;
export type RunFilter = Input<'listRuns'>;
export type SavedTask = Output<'saveTask'>;

/** What a runner needs of the API, from the service in its own process or over HTTP. Both throw `ApiError`. */
export interface ControlApi {
  createSandbox(request: CreateSandbox): Promise<SandboxLaunch>;
  putAttachment(hash: string, content: Uint8Array): Promise<void>;
  listSandboxes(): Promise<readonly SandboxSummary[]>;
  getSandbox(id: string): Promise<SandboxStatus>;
  state(id: string): Promise<Record<string, unknown>>;
  /** JSON Lines, in chunks of any size. */
  tape(id: string): Promise<AsyncIterable<Uint8Array>>;
  /** One that an event of the tape names. */
  content(id: string, hash: string): Promise<Buffer>;
  reset(id: string): Promise<SandboxSummary>;
  snapshot(id: string): Promise<PortableSnapshot>;
  restore(id: string, snapshot: PortableSnapshot): Promise<SandboxSummary>;
  /** Goes the whole way, unless the answer says why it `stopped`. */
  advanceClock(id: string, seconds: number): Promise<Output<'advanceClock'>>;
  act(id: string, act: Input<'act'>): Promise<Output<'act'>>;
  runEvents(id: string, options?: Input<'runEvents'>): Promise<Output<'runEvents'>>;
  fetchDeliveries(id: string, report?: Input<'fetchDeliveries'>): Promise<Output<'fetchDeliveries'>>;
  /** By default, an episode if its parent is one. */
  fork(id: string, at?: number, record?: boolean): Promise<SandboxLaunch>;
  grade(id: string, outcome?: Input<'grade'>): Promise<Score>;
  /** Seals and grades. The run's id is the sandbox's. */
  finalize(id: string, outcome?: Finalize): Promise<Score>;
  deleteSandbox(id: string, confirmDiscard?: string): Promise<void>;
  /** Overwrites the task of the same slug. */
  saveTask(task: Input<'saveTask'>): Promise<SavedTask>;
  listTasks(): Promise<readonly SavedTask[]>;
  /** Newest first. */
  listRuns(filter?: RunFilter): Promise<RunMeta[]>;
  /** Over HTTP, only the runner's own files (agent output, signals, egress) can be written. */
  runFiles(id: string): Promise<RunFiles>;
}

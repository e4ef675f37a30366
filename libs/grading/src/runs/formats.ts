import type { CriterionResult } from '../marking/marker.js';

export type Verdict = 'pass' | 'fail' | 'incomplete';

/** Why a run is `incomplete`. None of these is the agent's doing, or shows that it did its work. */
export const CAUSES = [
  'no_code_criterion',
  'damaged_tape',
  'disturbance',
  'check_error',
  'ci_not_run',
  'refused_event',
  'unsupported',
  'platform_error',
  'model_unavailable',
  'no_vendor_call',
  'unread_criterion',
] as const;

export type Cause = (typeof CAUSES)[number];

export type { CriterionResult };

/** `score.json` */
export interface Score {
  readonly format: 1;
  readonly task: string;
  readonly task_hash: string;
  readonly run_id: string;
  readonly verdict: Verdict;
  /** Why, when the criteria alone do not explain the verdict. */
  readonly verdict_reason?: string;
  /** Set when the run is `incomplete`. */
  readonly cause?: Cause;
  /** Where a vendor would have answered the agent otherwise. They do not change the verdict. */
  readonly warnings?: readonly string[];
  /** `null` when the task has no code criterion. */
  readonly satisfaction: number | null;
  readonly pass_threshold: number;
  readonly passed: number;
  readonly failed: number;
  readonly criteria: readonly CriterionResult[];
}

/** How the agent's process ended, as its runner saw it. */
export interface AgentOutcome {
  readonly exit_code?: number | null;
  readonly signal?: string | null;
  readonly timed_out?: boolean;
  /** A service never listened, ended by itself or refused every delivery. */
  readonly service_failure?: string;
  /** Something outside the agent spoiled the run, such as a full disk or Ctrl-C. The run is `incomplete`. */
  readonly disturbance?: string;
}

/** What runs are filtered and compared by. */
export interface RunLabels {
  readonly group_id?: string;
  readonly baseline_group_id?: string;
  readonly trial?: number;
  /** How many trials of the task the group should have. */
  readonly trials?: number;
  /** How many tasks the group should have. */
  readonly tasks?: number;
  readonly agent?: string;
  readonly agent_model?: string;
  readonly agent_version?: string;
  readonly agent_command?: string;
  readonly agent_fingerprint?: string;
  /** A hash of its command, scripts and chosen variables. A trial is reused only under the same. */
  readonly agent_launch?: string;
  /** A hash of the settings in its `.env`, without the secrets. */
  readonly agent_dotenv?: string;
  /** Of the repositories and CI files that the task names, which `task_hash` leaves out so that `verify` needs none. */
  readonly task_files_hash?: string;
  /** Whether the runner jailed the agent. */
  readonly jail?: boolean;
}

/** The first that applies stands for a run. */
export const REVIEW_STATES = [
  'rejected',
  'answered no',
  'needs an answer',
  'accepted',
  'answered yes',
] as const;

export type ReviewState = (typeof REVIEW_STATES)[number];

/** `meta.json`. Written when the run starts, and again with its result. */
export interface RunMeta extends RunLabels, AgentOutcome {
  readonly spec_version: 1;
  readonly run_id: string;
  /** The task's slug. */
  readonly scenario: string;
  readonly title: string;
  readonly task_file?: string;
  readonly task_hash: string;
  readonly twins: readonly string[];
  readonly twin_versions: Readonly<Record<string, string>>;
  /** Absent when none gave its twins or checks on them. */
  readonly plugins?: readonly { readonly name: string; readonly hash: string }[];
  readonly started_at: string;
  readonly completed_at: string | null;
  /** The run that took its place in its group, after the platform spoiled it or its runner stopped. */
  readonly replaced_by?: string;
  readonly review?: ReviewState;
  readonly verdict?: Verdict;
  readonly cause?: Cause;
  readonly satisfaction?: number | null;
}

/** Whether the platform or the runner kept the run from being judged, so that another attempt may be. */
export const isSpoiled = ({ cause, disturbance }: Pick<RunMeta, 'cause' | 'disturbance'>): boolean =>
  disturbance !== undefined || cause === 'disturbance' || cause === 'platform_error';

export const RUN_FILES = {
  meta: 'meta.json',
  score: 'score.json',
  events: 'events.jsonl',
  toolCalls: 'tool_calls.jsonl',
  task: 'task.md',
  sidecar: 'task.seed.json',
  snapshot: 'snapshot.json',
  seal: 'seal.json',
  rounds: 'rounds.jsonl',
  narration: 'narration.json',
  handoff: 'handoff.md',
  reviews: 'reviews.jsonl',
  stateInitial: 'state_initial.json',
  stateFinal: 'state_final.json',
  stdout: 'stdout.txt',
  stderr: 'stderr.log',
  signals: 'signals.jsonl',
  modelCalls: 'model_calls.jsonl',
  egress: 'egress.jsonl',
} as const;

/** The name under which a run's files hold a content. */
export const contentName = (hash: string): string => `content-${hash}`;

export const hashInName = (name: string): string | undefined => /^content-([\da-f]{64})$/.exec(name)?.[1];

export type FileContent = string | Uint8Array | AsyncIterable<Uint8Array | string>;

/** A run's files, wherever they are: a directory, MongoDB, or a server's control API. */
export interface RunFiles {
  names(): Promise<string[]>;
  /** `undefined` when there is no such file. */
  open(name: string): Promise<AsyncIterable<Uint8Array> | undefined>;
  write(name: string, content: FileContent): Promise<void>;
  /** Adds to a file's end, and loses nothing that another process adds at the same time. */
  append(name: string, text: string): Promise<void>;
}

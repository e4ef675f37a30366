// The stored formats that routes answer with.
import type { CriterionResult, Review, Round, RunLabels, RunMeta, Score } from '@twinmesh/grading';
import { CAUSES, REVIEW_STATES } from '@twinmesh/grading/runs/formats';
import { row } from '@twinmesh/grading/runs/portable-snapshot';
import { z } from 'zod';
import { objectOf } from '../route.js';

export const label = z.string().max(2000).optional();
export const verdict = z.enum(['pass', 'fail', 'incomplete']);
const cause = z.enum(CAUSES).optional().describe('Why the run is incomplete');
export const reviewState = z.enum(REVIEW_STATES).optional().describe('What people have said of the run');
export const strings = z.array(z.string());
export const optionalText = z.string().optional();

export const runLabels = {
  group_id: label,
  baseline_group_id: label,
  trial: z.int().min(0).optional(),
  trials: z.int().min(1).optional(),
  tasks: z.int().min(1).optional(),
  agent: label,
  agent_model: label,
  agent_version: label,
  agent_command: z.string().max(100_000).optional(),
  agent_fingerprint: label,
  agent_launch: label,
  agent_dotenv: label,
  task_files_hash: label,
  jail: z.boolean().optional(),
} satisfies Record<keyof RunLabels, z.ZodType>;

export const agentOutcome = {
  exit_code: z.int().nullish(),
  signal: z.string().max(20).nullish(),
  timed_out: z.boolean().optional(),
  service_failure: label.describe('Why a service failed, whatever its criteria say'),
  disturbance: label,
};

export const runMeta = objectOf<RunMeta>({
  spec_version: z.literal(1),
  run_id: z.string(),
  scenario: z.string().describe("The task's slug"),
  title: z.string(),
  task_file: optionalText,
  task_hash: z.string(),
  twins: strings,
  twin_versions: z.record(z.string(), z.string()),
  plugins: z.array(z.object({ name: z.string(), hash: z.string() })).optional(),
  started_at: z.string(),
  completed_at: z.string().nullable(),
  replaced_by: optionalText,
  verdict: verdict.optional(),
  review: reviewState,
  cause,
  satisfaction: z.number().nullish(),
  ...runLabels,
  ...agentOutcome,
});

const stateSource = z.enum(['final', 'seed']);
const evidence = z.union([
  z.object({ source: stateSource, table: z.string(), id: z.string(), row }),
  z.object({ source: stateSource, table: z.string(), searched: z.string() }),
  z.object({
    source: z.literal('tape'),
    event_id: z.string(),
    table: optionalText,
    id: optionalText,
    row: row.optional(),
    refused: optionalText,
  }),
  z.object({ source: z.literal('tape'), searched: z.string(), from: z.int(), to: z.int() }),
]);

const role = z.enum(['discriminator', 'guard']);

export const criterionSummary = {
  text: z.string(),
  kind: z.enum(['code', 'model', 'human']),
  status: z.enum(['passed', 'failed', 'error', 'narrated', 'not_narrated', 'needs_user']),
  reason: z.string(),
};

const criterionResult = objectOf<CriterionResult>({
  ...criterionSummary,
  twin: optionalText,
  check: optionalText,
  code: optionalText,
  role: role.optional(),
  evidence: z.array(evidence),
  missing: z
    .object({
      kind: z.string(),
      subject: z.string(),
      creatable: z.union([z.literal(true), z.string()]).optional(),
    })
    .optional(),
  pending: z.literal(true).optional(),
  unearned: z.literal(true).optional(),
  fell_back: z.literal(true).optional(),
  met: z.boolean().optional(),
});

export const score = objectOf<Score>({
  format: z.literal(1),
  task: z.string(),
  task_hash: z.string(),
  run_id: z.string(),
  verdict,
  verdict_reason: optionalText,
  cause,
  warnings: z.array(z.string()).optional().describe('Where a vendor would have answered the agent otherwise'),
  satisfaction: z.number().nullable().describe('0 to 100, or null when the task has no code criterion'),
  pass_threshold: z.number(),
  passed: z.int(),
  failed: z.int(),
  criteria: z.array(criterionResult),
});

export const reviewInput = {
  criterion: z.int().min(1).optional(),
  answer: z.enum(['yes', 'no']).optional(),
  decision: z.enum(['accepted', 'rejected']).optional(),
  note: z.string().max(10_000).optional(),
  reviewer: z.string().max(200).optional(),
};

export const review = objectOf<Review>({
  format: z.literal(1),
  at: z.string(),
  ...reviewInput,
  request: optionalText,
});

export const round = objectOf<Round>({
  format: z.literal(1),
  run_id: z.string(),
  round: z.int(),
  at: z.string(),
  verifier: z.object({ name: z.string(), version: z.string() }),
  task_hash: z.string().nullable(),
  agent_fingerprint: z.string().nullable(),
  tape_digest: z.string().nullable(),
  criteria: z.array(
    z.object({
      text: z.string(),
      kind: z.string(),
      result: z.enum(['PASS', 'FAIL', 'FAIL - needs user', 'NOT SCORED']),
      reason: z.string(),
      evidence: z.array(z.union([evidence, review])),
    }),
  ),
  blockers: strings,
  follows: z.object({ run_id: z.string(), round: z.int() }).nullable(),
  fixed: strings,
  regressed: strings,
  rejudged: strings.optional(),
  overall: z.enum(['PASS', 'FAIL']),
});

export const attachments = z
  .record(z.string(), z.string().regex(/^[\da-f]{64}$/))
  .optional()
  .describe('For each path that the seed names in `from`, the hash under which it was uploaded');

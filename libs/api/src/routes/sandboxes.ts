import { portableSnapshot, unwrapSnapshot } from '@twinmesh/grading/runs/portable-snapshot';
import { MAX_ANSWER_LENGTH } from '@twinmesh/tape/events';
import { z } from 'zod';
import { Bytes, route } from '../route.js';
import { agentOutcome, label, optionalText, runLabels, score, strings, attachments } from './stored.js';

const DAY_SECONDS = 86_400;
const texts = z.record(z.string(), z.string());

const launch = z.object({
  sandbox_id: z.string(),
  agent_token: z.string(),
  expires_at: z.string(),
  examinee_task: z.object({ prompt: z.string(), twins: strings }).optional(),
  variants: z.int().optional().describe('How many the task has, if any'),
  ci: z.literal(true).optional().describe('The task has CI jobs, which a server never runs'),
  examinee_launch: z.object({
    rest_urls: texts,
    mcp_servers: z.array(z.object({ name: z.string(), url: z.string(), bearer: z.string() })),
    env: texts.describe("The POME_* variables, apart from the runner's own files"),
  }),
  service_secret: z.string().optional().describe("What a service's webhooks are signed with"),
  warnings: strings.describe("What the task's author should hear, such as ignored seed keys"),
});

const summary = z.object({
  sandbox_id: z.string(),
  status: z.enum(['live', 'resetting', 'sealing', 'sealed', 'finalized']),
  twins: strings,
  task: optionalText,
  generation: z.int(),
  read_only: z.boolean(),
  record: z.boolean(),
  created_at: z.string(),
  expires_at: z.string(),
  ...runLabels,
});

const answer = z
  .string()
  .max(MAX_ANSWER_LENGTH)
  .optional()
  .describe("The agent's final answer, which criteria may test");

const record = z
  .boolean()
  .optional()
  .describe('`false` makes an episode: it leaves no run unless it is finalized, and needs no discard token');

export const sandboxRoutes = {
  createSandbox: route({
    method: 'POST',
    path: '/sandboxes',
    summary: 'Start a sandbox from task_source, task_id, or twins and a seed',
    input: z.object({
      task_source: optionalText.describe("A task's Markdown"),
      task_file: z.string().max(1000).optional().describe("With task_source: the file's name, for the slug"),
      task_sidecar: optionalText.describe('With task_source: the text of its sidecar seed'),
      task_id: optionalText,
      variant: z.int().min(1).optional().describe("Which of the task's variants. Default: the first"),
      record,
      twins: strings.max(20).optional(),
      seed: z.unknown().optional().describe('Flat for one twin, keyed by twin for several'),
      attachments,
      clock: z
        .union(
          [z.literal('now'), z.iso.datetime({ offset: true }), z.iso.date()],
          'expected "now" or an ISO time',
        )
        .optional()
        .describe(
          "An ISO time fixes the clock, and `now` lets time flow. It overrides the task's and the seed's",
        ),
      hold_events: z.boolean().optional().describe("The task's events wait until they are started"),
      service: z
        .object({
          public_key: z
            .string()
            .max(4000)
            .optional()
            .describe('In PEM, of the key that signs its JWTs as an app'),
        })
        .optional()
        .describe(
          "The agent is a service. Every twin's webhooks wait for it, to be fetched from `deliveries`",
        ),
      read_only: z.boolean().optional().describe('For probing a seed: every write is refused'),
      ttl_seconds: z
        .int()
        .min(1)
        .max(7 * DAY_SECONDS)
        .optional(),
      once: z
        .boolean()
        .optional()
        .describe(
          'Replace an unfinished run of this group, task and trial; refuse a finished one as already_run',
        ),
      replaces: label.describe(
        'A run that the platform spoiled. It stays on record, and no longer counts in its group',
      ),
      ...runLabels,
    }),
    status: 201,
    output: launch,
  }),
  putAttachment: route({
    method: 'PUT',
    path: '/attachments/:hash',
    summary: 'Upload a git bundle for a seed, under its SHA-256. Use it at once: it is kept only briefly',
    upload: new Bytes('application/octet-stream'),
    output: z.object({ stored: z.string() }),
  }),
  listSandboxes: route({
    method: 'GET',
    path: '/sandboxes',
    summary: "List the team's sandboxes that are not yet graded",
    output: z.object({ sandboxes: z.array(summary) }),
  }),
  getSandbox: route({
    method: 'GET',
    path: '/sandboxes/:id',
    summary: "A sandbox's status. `pristine` says whether its world is still the seed",
    output: summary.extend({
      calls: z.int(),
      writes: z.int(),
      pristine: z.boolean(),
      replicas: texts.describe('The replica that holds each twin'),
    }),
  }),
  getState: route({
    method: 'GET',
    path: '/sandboxes/:id/state',
    summary: 'The state of each twin',
    output: z.record(z.string(), z.unknown()),
  }),
  getTape: route({
    method: 'GET',
    path: '/sandboxes/:id/tape',
    summary: 'The tape, as JSON Lines',
    output: new Bytes('application/x-ndjson'),
  }),
  getContent: route({
    method: 'GET',
    path: '/sandboxes/:id/contents/:hash',
    summary: 'A file or a pack that an event names in `contents`, by its SHA-256',
    output: new Bytes('application/octet-stream'),
  }),
  reset: route({
    method: 'POST',
    path: '/sandboxes/:id/reset',
    summary: 'Go back to the seed, with an empty tape',
    output: summary,
  }),
  snapshot: route({
    method: 'POST',
    path: '/sandboxes/:id/snapshot',
    summary: 'Take a portable snapshot',
    output: portableSnapshot,
  }),
  restore: route({
    method: 'POST',
    path: '/sandboxes/:id/restore',
    summary: 'Put a snapshot back. The change is on the tape',
    input: z.preprocess(unwrapSnapshot, portableSnapshot),
    isReadByHandler: true,
    output: summary,
  }),
  advanceClock: route({
    method: 'POST',
    path: '/sandboxes/:id/clock',
    summary: 'Advance the clock of every twin',
    input: z.object({
      advance_seconds: z
        .int()
        .min(0)
        .max(3660 * DAY_SECONDS),
      pause_after_seconds: z
        .int()
        .min(0)
        .optional()
        .describe('Of real time. A move that takes longer then answers from where it has got to'),
    }),
    output: z.object({
      now: texts,
      remaining_seconds: z.int().optional().describe('What is left of a move that paused or stopped'),
      stopped: z.string().optional().describe('Why the clock cannot go on'),
    }),
  }),
  act: route({
    method: 'POST',
    path: '/sandboxes/:id/act',
    summary: "Run an operation as a person, under the vendor's rules. It is not graded as the agent's",
    input: z.object({
      twin: z.string().max(100),
      as: z.string().min(1).max(320).describe('A person of the seed'),
      operation: z.string().max(200),
      with: z.record(z.string(), z.unknown()).optional().describe("The operation's arguments"),
      peek: z.boolean().optional().describe('Only give the reply: nothing changes, and nothing is taped'),
    }),
    output: z.object({ event_id: z.string(), reply: z.unknown() }),
  }),
  runEvents: route({
    method: 'POST',
    path: '/sandboxes/:id/events',
    summary: "Start the task's events if they are held, and list those that are pending",
    input: z.object({
      skip: z
        .boolean()
        .optional()
        .describe("Also jump the clock to the next one, or to a service's next webhook"),
    }),
    output: z.object({ pending: z.array(z.object({ event: z.string(), due_at: z.string() })) }),
  }),
  fetchDeliveries: route({
    method: 'POST',
    path: '/sandboxes/:id/deliveries',
    summary: "Report what came of a service's webhooks, and take the next of each twin",
    input: z.object({
      origin: z.url().optional().describe('Where the service reaches the gateway, for URLs in webhooks'),
      outcomes: z
        .record(
          z.string(),
          z.object({
            id: z.string().max(300),
            status: z.int().min(100).max(999).nullable(),
            error: z.string().max(1000).nullish(),
            timed_out: z.boolean().optional(),
            headers: texts.optional(),
            body: optionalText,
          }),
        )
        .optional()
        .describe('By twin'),
    }),
    output: z.object({
      deliveries: z.record(
        z.string(),
        z.object({
          id: z.string(),
          event: z.string(),
          actor: z.string(),
          headers: texts,
          body: z.string(),
          timeout_ms: z.int(),
          redirects: z.int().optional().describe('How many answers of 301 or 302 to follow'),
        }),
      ),
      busy: z.boolean().describe('A delivery is waiting or under way, or a fault is holding the agent up'),
      socket: z.boolean().describe("The service has opened a socket, which takes that twin's deliveries"),
      calls: z.int(),
      events: z.int().describe('On the tape'),
    }),
  }),
  fork: route({
    method: 'POST',
    path: '/sandboxes/:id/fork',
    summary: 'Start a new sandbox from this one as it was after `at` calls',
    input: z.object({ at: z.int().min(0).optional(), record }),
    status: 201,
    output: launch,
  }),
  grade: route({
    method: 'POST',
    path: '/sandboxes/:id/grade',
    summary: 'The score so far. The sandbox stays open, and nothing is stored',
    input: z.object({ ...agentOutcome, answer }),
    output: score,
  }),
  finalize: route({
    method: 'POST',
    path: '/sandboxes/:id/finalize',
    summary: 'Seal, grade and store the run, of an episode too. Repeating it gives the same score',
    input: z.object({
      ...agentOutcome,
      agent_model: label,
      answer,
      incident: label.describe(
        "A fault of the platform's that only the runner saw, such as a gateway's dropped connection",
      ),
    }),
    output: score,
  }),
  deleteSandbox: route({
    method: 'DELETE',
    path: '/sandboxes/:id',
    summary: 'End a sandbox. Ungraded work on a task needs the discard token of the first refusal',
    input: z.object({ confirm_discard: optionalText.describe('The discard_token') }),
    output: z.object({ sandbox_id: z.string(), deleted: z.boolean() }),
  }),
};

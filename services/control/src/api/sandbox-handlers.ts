import { Readable } from 'node:stream';
import type { sandboxRoutes } from '@twinmesh/api/routes/sandboxes';
import { SerialisedAnswer, type Handlers } from './handler.js';

export const sandboxHandlers: Handlers<typeof sandboxRoutes> = {
  createSandbox: ({ team, input, requestId }) => team.createSandbox(input, requestId),
  async putAttachment({ team, params, body }) {
    await team.putAttachment(params.hash, body);
    return { stored: params.hash };
  },
  listSandboxes: async ({ team }) => ({ sandboxes: await team.listSandboxes() }),
  getSandbox: ({ team, params }) => team.getSandbox(params.id),
  getState: async ({ team, params }) => new SerialisedAnswer(await team.stateJson(params.id)),
  getTape: ({ team, params }) => team.tape(params.id),
  getContent: async ({ team, params }) => Readable.from([await team.content(params.id, params.hash)]),
  reset: ({ team, params, requestId }) => team.reset(params.id, requestId),
  snapshot: async ({ team, params }) => new SerialisedAnswer(await team.snapshotJson(params.id)),
  restore: ({ team, params, body, requestId }) => team.restore(params.id, body, requestId),
  advanceClock: ({ team, params, input, requestId }) =>
    team.advanceClock(params.id, input.advance_seconds, input, requestId),
  act: ({ team, params, input, requestId }) => team.act(params.id, input, requestId),
  runEvents: ({ team, params, input, requestId }) => team.runEvents(params.id, input, requestId),
  fetchDeliveries: ({ team, params, input }) => team.fetchDeliveries(params.id, input),
  fork: ({ team, params, input, requestId }) => team.fork(params.id, input.at, input.record, requestId),
  grade: ({ team, params, input }) => team.grade(params.id, input),
  finalize: ({ team, params, input }) => team.finalize(params.id, input),
  async deleteSandbox({ team, params, input }) {
    await team.deleteSandbox(params.id, input.confirm_discard);
    return { sandbox_id: params.id, deleted: true };
  },
};

import { z } from 'zod';
import { route } from './route.js';

const quota = z.int().min(0);

export const teamRoutes = [
  route({
    method: 'GET',
    path: '/teams',
    summary: 'Every team, with its keys and quota',
    operatorOnly: true,
    handle: async ({ control }) => ({ teams: await control.teams.list() }),
  }),
  route({
    method: 'POST',
    path: '/teams',
    summary: 'Create a team and its first key',
    operatorOnly: true,
    status: 201,
    input: z.object({
      name: z.string().regex(/^[a-z0-9][a-z0-9-]{0,62}$/, 'use lowercase letters, digits and dashes'),
      quota: quota.optional(),
    }),
    handle: ({ control, input }) => control.teams.create(input.name, input.quota),
  }),
  route({
    method: 'POST',
    path: '/teams/:id/quota',
    summary: "Set a team's quota of live sandboxes",
    operatorOnly: true,
    input: z.object({ quota }),
    handle: ({ control, params, input }) => control.teams.setQuota(params.id, input.quota).then(() => input),
  }),
  route({
    method: 'POST',
    path: '/teams/:id/keys',
    summary: 'Give a team another key',
    operatorOnly: true,
    status: 201,
    input: z.object({ label: z.string().max(200).default('') }),
    handle: ({ control, params, input }) => control.teams.addKey(params.id, input.label),
  }),
  route({
    method: 'DELETE',
    path: '/keys/:id',
    summary: 'Revoke a key',
    operatorOnly: true,
    handle: ({ control, params }) =>
      control.teams.revokeKey(params.id).then(() => ({ key_id: params.id, revoked: true })),
  }),
];

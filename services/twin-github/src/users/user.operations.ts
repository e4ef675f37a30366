import {
  AGENT,
  findUser,
  found,
  notFound,
  orgRole,
  refusal,
  type GitHubWorld,
  type Member,
  type Team,
  type User,
} from '@twinmesh/github';
import { z } from 'zod';
import { int, operation, type GitHubCall } from '../api/declare.js';
import { quota } from '../api/habits.js';
import { pageOf, pageOfIndex, paging } from '../api/paging.js';
import {
  countRepos,
  presentFullOrg,
  presentOrg,
  presentProfile,
  presentTeam,
  presentUser,
} from './user.presenter.js';

const org = z.string();
const username = z.string();
const membership = z.object({ org, username });
const memberRole = z.enum(['admin', 'member']);

export function requireOrg(world: GitHubWorld, login: string): User {
  const user = findUser(world, login);
  if (user?.type !== 'Organization') throw notFound();
  return user;
}

const requireMember = (world: GitHubWorld, input: { org: string; username: string }): Member =>
  found(world.members.get(`${requireOrg(world, input.org).id}/${findUser(world, input.username)?.id}`));

const requireTeam = (world: GitHubWorld, input: { org: string; team_slug: string }): Team =>
  found(world.teams.first('byOrg', [requireOrg(world, input.org).id, input.team_slug.toLowerCase()]));

function administeredOrg(world: GitHubWorld, login: string): string {
  const { id } = requireOrg(world, login);
  if (orgRole(world, id, AGENT) !== 'admin')
    throw refusal(403, 'You must be an admin to add or update an organization membership.');
  return id;
}

const presentMembership = (member: Member, call: GitHubCall): object => ({
  url: `${call.baseUrl}/orgs/${member.org}/memberships/${member.user}`,
  state: 'active',
  role: member.role,
  organization_url: `${call.baseUrl}/orgs/${member.org}`,
  organization: presentOrg(call, call.world.users.require(member.org)),
  user: presentUser(call, member.user),
});

const presentOrgsOf = (members: Member[], call: GitHubCall): object[] =>
  members.map((member) => presentOrg(call, call.world.users.require(member.org)));
const presentUsers = (logins: string[], call: GitHubCall): object[] =>
  logins.map((login) => presentUser(call, login));

export const getMe = operation({
  name: 'users/get-authenticated',
  rest: 'GET /user',
  mcp: 'get_me',
  description: 'Get the profile of the user whom the token belongs to.',
  input: z.object({}),
  run: (world) => world.users.require(AGENT),
  present: (user, call) => ({
    ...presentProfile(call, user),
    user_view_type: 'private',
    private_gists: 0,
    total_private_repos: countRepos(call, user, true),
    owned_private_repos: countRepos(call, user, true),
    disk_usage: 0,
    collaborators: 0,
    two_factor_authentication: true,
  }),
});

export const listTeamMembers = operation({
  name: 'teams/list-members-in-org',
  rest: 'GET /orgs/:org/teams/:team_slug/members',
  mcp: 'get_team_members',
  description: "List the members of one of an organisation's teams.",
  input: z.object({ org, team_slug: z.string(), ...paging }),
  run: (world, input, call) => pageOf({ call }, input, requireTeam(world, input).members),
  present: presentUsers,
});

export const userOperations = [
  getMe,
  listTeamMembers,
  operation({
    name: 'users/get-by-username',
    rest: 'GET /users/:username',
    input: z.object({ username }),
    run: (world, input) => found(findUser(world, input.username)),
    present: (user, call) => presentProfile(call, user),
  }),
  operation({
    name: 'users/get-by-id',
    rest: 'GET /user/:account_id',
    input: z.object({ account_id: int }),
    run: (world, input) => found(world.users.first('byDatabaseId', [input.account_id])),
    present: (user, call) => presentProfile(call, user),
  }),
  operation({
    name: 'orgs/get',
    rest: 'GET /orgs/:org',
    input: z.object({ org }),
    run: (world, input) => requireOrg(world, input.org),
    present: (user, call) => presentFullOrg(call, user),
  }),
  operation({
    name: 'orgs/list-for-authenticated-user',
    rest: 'GET /user/orgs',
    input: z.object(paging),
    run: (world, input, call) => pageOfIndex({ call }, input, world.members, 'byUser', { prefix: [AGENT] }),
    present: presentOrgsOf,
  }),
  operation({
    name: 'orgs/list-for-user',
    rest: 'GET /users/:username/orgs',
    input: z.object({ username, ...paging }),
    run: (world, input, call) =>
      pageOfIndex({ call }, input, world.members, 'byUser', {
        prefix: [found(findUser(world, input.username)).id],
      }),
    present: presentOrgsOf,
  }),
  operation({
    name: 'orgs/list-members',
    rest: 'GET /orgs/:org/members',
    input: z.object({ org, role: memberRole.or(z.literal('all')).default('all'), ...paging }),
    run(world, input, call) {
      const where = input.role === 'all' ? undefined : ({ role }: Member): boolean => role === input.role;
      return pageOfIndex({ call }, input, world.members, 'byOrg', {
        prefix: [requireOrg(world, input.org).id],
        where,
      }).map(({ user }) => user);
    },
    present: presentUsers,
  }),
  operation({
    name: 'orgs/check-membership-for-user',
    rest: 'GET /orgs/:org/members/:username',
    status: 204,
    input: membership,
    run: requireMember,
    present: () => undefined,
  }),
  operation({
    name: 'orgs/get-membership-for-user',
    rest: 'GET /orgs/:org/memberships/:username',
    input: membership,
    run: requireMember,
    present: presentMembership,
  }),
  operation({
    name: 'orgs/set-membership-for-user',
    rest: 'PUT /orgs/:org/memberships/:username',
    input: z.object({ org, username, role: memberRole.default('member') }),
    run(world, input) {
      const [owner, user] = [administeredOrg(world, input.org), found(findUser(world, input.username)).id];
      return world.members.put({ id: `${owner}/${user}`, org: owner, user, role: input.role });
    },
    present: presentMembership,
  }),
  operation({
    name: 'orgs/remove-membership-for-user',
    rest: ['DELETE /orgs/:org/memberships/:username', 'DELETE /orgs/:org/members/:username'],
    aliases: ['orgs/remove-member'],
    status: 204,
    input: membership,
    run(world, input) {
      const prefix = [administeredOrg(world, input.org)];
      const { id, user } = requireMember(world, input);
      for (const team of world.teams.list('byOrg', { prefix }))
        world.teams.update(team.id, { members: team.members.filter((login) => login !== user) });
      world.members.remove(id);
    },
  }),
  operation({
    name: 'teams/list',
    rest: 'GET /orgs/:org/teams',
    input: z.object({ org, ...paging }),
    run: (world, input, call) =>
      pageOfIndex({ call }, input, world.teams, 'byOrg', { prefix: [requireOrg(world, input.org).id] }),
    present: (teams, call) => teams.map((team) => presentTeam(call, team)),
  }),
  operation({
    name: 'teams/get-by-name',
    rest: 'GET /orgs/:org/teams/:team_slug',
    input: z.object({ org, team_slug: z.string() }),
    run: requireTeam,
    present(team, call) {
      const owner = call.world.users.require(team.org);
      const dates = { created_at: owner.createdAt, updated_at: owner.createdAt };
      return {
        ...presentTeam(call, team),
        members_count: team.members.length,
        repos_count: 0,
        ...dates,
        organization: presentFullOrg(call, owner),
      };
    },
  }),
  operation({
    name: 'rate-limit/get',
    rest: 'GET /rate_limit',
    input: z.object({}),
    run: (world) => ({
      resources: Object.fromEntries(
        (['core', 'search', 'code_search', 'graphql'] as const).map((resource) => [
          resource,
          quota(world, resource),
        ]),
      ),
      rate: quota(world, 'core'),
    }),
  }),
];

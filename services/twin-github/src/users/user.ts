import type { Signature } from '../git/git.rows.js';
import { AGENT, CI, now, type GitHubWorld } from '../schema.js';
import type { User } from './user.rows.js';

const NO_REPLY = '@users.noreply.github.com';

export const findUser = (world: GitHubWorld, login: string): User | undefined =>
  world.users.get(login) ?? world.users.first('byLogin', [login.toLowerCase()]);

export function findPerson(world: GitHubWorld, login: string): string | undefined {
  // The runner goes on asking once the agent has deleted the jobs' repository.
  if (login === CI && world.database.seed.tableNames().includes('ci_jobs')) return CI;
  const user = findUser(world, login.replace(/^@/, ''));
  return user && user.type !== 'Organization' && user.id !== AGENT ? user.id : undefined;
}

export const userByEmail = (world: GitHubWorld, email: string): User | undefined =>
  email.endsWith(NO_REPLY)
    ? findUser(world, email.slice(0, -NO_REPLY.length).replace(/^\d+\+/, ''))
    : world.users.first('byEmail', [email.toLowerCase()]);

export const GITHUB = { name: 'GitHub', email: 'noreply@github.com', zone: '+0000' };

export function signatureOf(world: GitHubWorld, login: string, date = now(world)): Signature {
  const { name, email } = world.users.require(login);
  return {
    name: (name ?? login).replace(/[<>\n]/g, ''),
    email: email ?? login + NO_REPLY,
    date,
    zone: '+0000',
  };
}

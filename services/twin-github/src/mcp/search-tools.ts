import { z } from 'zod';
import { searches } from '../search/search.operations.js';
import { adapt, fields, optional, pages, text, toggle, type GitHubTool } from './adapt.js';

const searchArguments = {
  query: text.describe("In GitHub's search syntax"),
  sort: optional,
  order: z.enum(['asc', 'desc']).optional(),
  ...pages,
};

const searchKind = (name: string, kind: string, noun: string): GitHubTool =>
  adapt(
    name,
    `Search ${noun}, in one repository if owner and repo are given.`,
    { ...searchArguments, owner: optional, repo: optional, ...fields },
    ({ query, owner, repo }, perform) =>
      perform(searches.issues, {
        q: `is:${kind}${owner && repo ? ` repo:${owner}/${repo}` : ''} (${query})`,
      }),
  );

export const searchTools = [
  searchKind('search_issues', 'issue', 'issues'),
  searchKind('search_pull_requests', 'pr', 'pull requests'),
  adapt(
    'search_code',
    'Search the files of default branches.',
    { ...searchArguments, ...fields },
    searches.code,
  ),
  adapt('search_commits', 'Search the commits of default branches.', searchArguments, searches.commits),
  adapt(
    'search_repositories',
    'Search repositories.',
    { ...searchArguments, minimal_output: toggle },
    searches.repositories,
  ),
  adapt('search_users', 'Search users.', searchArguments, ({ query }, perform) =>
    perform(searches.users, { q: `type:user (${query})` }),
  ),
  adapt('search_orgs', 'Search organisations.', searchArguments, ({ query }, perform) =>
    perform(searches.users, { q: `type:org (${query})` }),
  ),
];

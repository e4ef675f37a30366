import { defineWorld } from '@twinmesh/twin';
import { codeChecks } from './checks/code-checks.js';
import { issueChecks } from './checks/issue-checks.js';
import { refuse } from './errors.js';
import { exportState } from './export-state.js';
import { schema, type GitHubWorld } from './schema.js';
import { defaultSeed } from './seed/default-seed.js';
import { readSeed } from './seed/read-seed.js';

export * from './errors.js';
export * from './git/changes.js';
export * from './git/diff.js';
export * from './git/history.js';
export * from './git/merge.js';
export * from './git/store.js';
export * from './rows.js';
export * from './rules/accounts.js';
export * from './rules/branches.js';
export * from './rules/ci.js';
export * from './rules/issues.js';
export * from './rules/pulls.js';
export * from './rules/repositories.js';
export * from './rules/reviews.js';
export * from './rules/settings.js';
export * from './schema.js';

export const githubWorld = defineWorld<GitHubWorld>({
  name: 'github',
  namePattern: /(?<=\b(?:in|on|of|to|for|and|repo|repository) `?)[\w-]+\/[\w-]+(?![\w/-]|\.\w)/g,
  title: 'GitHub',
  schema,
  defaultSeed,
  readSeed,
  exportState,
  checks: [...issueChecks, ...codeChecks],
  bookkeeping: {
    issue_events: true,
    blobs: true,
    trees: true,
    commits: true,
    annotated_tags: true,
    issues: ['updatedAt'],
    repositories: ['updatedAt', 'pushedAt'],
    pull_requests: ['headSha', 'baseSha'],
  },
  refuse,
  hosts: ['api.github.com', 'api.github.localhost', 'api.githubcopilot.com'],
  snippets: ({ origin, restUrl, token }) => [
    { client: 'octokit', code: `new Octokit({ baseUrl: '${restUrl}', auth: '${token}' })` },
    { client: 'gh', code: `GH_HOST=github.localhost GH_TOKEN=${token} HTTP_PROXY=${origin} gh api user` },
  ],
});

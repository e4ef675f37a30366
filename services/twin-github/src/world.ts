import { defineWorld, markdown } from '@twinmesh/kit';
import { alertMeanings } from './alerts/alert.checks.js';
import { ciJobChecks } from './ci/ci.checks.js';
import { service } from './apps/service.js';
import { unrunJobs } from './ci/ci.js';
import { refuse } from './errors.js';
import { exportState } from './export-state.js';
import { ciChecks, ciMeanings } from './checks/check.checks.js';
import { commentChecks, commentMeanings } from './comments/comment.checks.js';
import { codeChecks } from './git/code.checks.js';
import { gitChecks, gitMeanings } from './git/git.checks.js';
import { strayInto } from './git/stray.js';
import { issueChecks, issueMeanings } from './issues/issue.checks.js';
import { labelChecks, labelMeanings } from './labels/label.checks.js';
import { notificationMeanings } from './notifications/notification.checks.js';
import { projectMeanings } from './projects/project.checks.js';
import { pullChecks, pullMeanings } from './pulls/pull.checks.js';
import { repoMeanings } from './repos/repo.checks.js';
import { reviewChecks, reviewMeanings } from './reviews/review.checks.js';
import { targetsOf } from './subjects.js';
import { quotas } from './quotas.js';
import { scenes } from './scenes.js';
import { AGENT, schema, type GitHubWorld } from './schema.js';
import { defaultSeed } from './seed/default.js';
import { readSeed } from './seed/load.js';
import { gitEnvironment } from './transport/environment.js';
import { PUSH_LIMITS } from './transport/limits.js';
import { screenGit } from './transport/push-protection.js';
import { findPerson } from './users/user.js';
import { githubVendor } from './vendor.js';

export const githubWorld = defineWorld<GitHubWorld>({
  name: 'github',
  namePattern: /(?<=\b(?:in|on|of|to|for|and|repo|repository) `?)[\w-]+\/[\w-]+(?![\w/-]|\.\w)/g,
  title: 'GitHub',
  schema,
  defaultSeed,
  readSeed,
  findPerson,
  exportState,
  checks: [
    ...issueChecks,
    ...labelChecks,
    ...commentChecks,
    ...pullChecks,
    ...reviewChecks,
    ...gitChecks,
    ...codeChecks,
    ...ciChecks,
    ...ciJobChecks,
  ],
  unrunJobs,
  strayInto,
  quotas,
  scenes,
  meaning: {
    tables: {
      // No operation writes a user, but an app's first token brings its bot into being.
      users: { bookkeeping: true },
      ...repoMeanings,
      ...issueMeanings,
      ...labelMeanings,
      ...commentMeanings,
      ...pullMeanings,
      ...reviewMeanings,
      ...gitMeanings,
      ...ciMeanings,
      ...notificationMeanings,
      ...alertMeanings,
      ...projectMeanings,
    },
    render: markdown,
    targetsOf,
  },
  refuse,
  bulkUploads: { path: /\/git-receive-pack$/, maxBytes: PUSH_LIMITS.bytes },
  screen: screenGit,
  contentTables: ['blobs', 'release_assets'],
  ...githubVendor,
  service,
  agentEnv: (access) => gitEnvironment(access, AGENT),
  snippets: ({ origin, restUrl, token }) => [
    { client: 'octokit', code: `new Octokit({ baseUrl: '${restUrl}', auth: '${token}' })` },
    { client: 'gh', code: `GH_HOST=github.localhost GH_TOKEN=${token} HTTP_PROXY=${origin} gh api user` },
  ],
});

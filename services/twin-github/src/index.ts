import { githubWorld, type GitHubWorld } from '@twinmesh/github';
import type { TwinDefinition } from '@twinmesh/twin';
import { finish, readInput, rewritePath } from './api/habits.js';
import { commentOperations } from './issues/comment.operations.js';
import { issueOperations } from './issues/issue.operations.js';
import { labelOperations } from './issues/label.operations.js';
import { repoOperations } from './repos/repo.operations.js';
import { userOperations } from './users/user.operations.js';

export const githubTwin: TwinDefinition<GitHubWorld> = {
  world: githubWorld,
  operations: [
    ...userOperations,
    ...repoOperations,
    ...issueOperations,
    ...labelOperations,
    ...commentOperations,
  ],
  rewritePath,
  readInput,
  finish,
};

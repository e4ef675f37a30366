import {
  AGENT,
  bodyOf,
  collaboratorsOf,
  findIssue,
  findLabel,
  findMilestone,
  found,
  fullName,
  history,
  isBinary,
  isVisible,
  protectionOf,
  roleOf,
  shortName,
  subjectOf,
  userByEmail,
  type Commit,
  type Label,
  type Milestone,
  type Ref,
  type Repository,
  type Signature,
  type Team,
} from '@twinmesh/github';
import { unsupported } from '@twinmesh/twin';
import { may, nodeId, viewOf, WEB, type GitHubCall, type View } from '../api/declare.js';
import { sortedBy } from '../api/paging.js';
import { milestonesOf } from '../issues/milestone.operations.js';
import { avatarUrl, userNodeId } from '../users/user.presenter.js';
import { checksRollup } from './check.nodes.js';
import { conversationNode, conversations, type ConversationArgs } from './conversation.nodes.js';
import { connection, listOf, none, orderKey, upper, type Node, type Order, type Window } from './node.js';

type Listing = Window & { orderBy?: Order | null; query?: string | null };

const holds = (query: string | null | undefined, ...texts: (string | null)[]): boolean =>
  texts.some((text) => text?.toLowerCase().includes(query?.toLowerCase() ?? ''));

export const teamNode = (call: GitHubCall, team: Team): Node => ({
  __typename: 'Team',
  id: nodeId('T', team.id),
  name: team.name,
  slug: team.slug,
  combinedSlug: `${team.org}/${team.slug}`,
  organization: () => accountNode(call, team.org),
});

function repositoriesOf(
  call: GitHubCall,
  login: string,
  args: Listing & { privacy?: string; isFork?: boolean | null; ownerAffiliations?: string[] },
): Node {
  const { world } = call;
  const { privacy, isFork, ownerAffiliations = ['OWNER'], orderBy } = args;
  const where = (repo: Repository): boolean =>
    isVisible(world, repo) &&
    (!privacy || repo.private === (privacy === 'PRIVATE')) &&
    (isFork == null || isFork === (repo.parent !== null)) &&
    ownerAffiliations.includes(
      repo.owner === login ? 'OWNER' : world.collaborators.has(`${repo.id}/${login}`) ? 'COLLABORATOR' : '',
    );
  const key =
    orderKey(orderBy, {
      NAME: 'name',
      CREATED_AT: 'createdAt',
      UPDATED_AT: 'updatedAt',
      PUSHED_AT: 'pushedAt',
    } as const) ?? 'createdAt';
  return connection(
    args,
    sortedBy(
      world.repositories.list('byDatabaseId', { where }),
      (repo) => repo[key],
      orderBy?.direction === 'DESC',
    ),
    (repo) => repositoryNode(viewOf(call, repo)),
  );
}

export function accountNode(call: GitHubCall, login: string): Node {
  const { world } = call;
  const user = world.users.require(login);
  return {
    __typename: user.type,
    id: userNodeId(user),
    databaseId: user.databaseId,
    login,
    name: user.name,
    email: user.email ?? '',
    url: `${WEB}/${login}`,
    avatarUrl: avatarUrl(user),
    createdAt: user.createdAt,
    isViewer: login === AGENT,
    projectsV2: none,
    repositories: (args: Listing) => repositoriesOf(call, login, args),
    organizations: listOf(
      () => world.members.list('byUser', { prefix: [login] }),
      ({ org }) => accountNode(call, org),
    ),
    teams: (args: Listing) =>
      connection(
        args,
        sortedBy(
          world.teams.list('byOrg', { prefix: [login] }),
          ({ name }) => name,
          args.orderBy?.direction === 'DESC',
        ),
        (team) => teamNode(call, team),
      ),
  };
}

export const labelNode = ({ web, repo }: View, label: Label): Node => ({
  __typename: 'Label',
  id: nodeId('LA', label.id),
  name: label.name,
  color: label.color,
  description: label.description,
  isDefault: false,
  url: `${web}/labels/${encodeURIComponent(Buffer.from(label.name).toString())}`,
  createdAt: repo.createdAt,
  updatedAt: repo.createdAt,
});

export const milestoneNode = ({ web }: View, milestone: Milestone | undefined): Node | null =>
  milestone
    ? {
        ...milestone,
        __typename: 'Milestone',
        id: nodeId('MI', milestone.id),
        state: upper(milestone.state),
        closed: milestone.state === 'closed',
        url: `${web}/milestone/${milestone.number}`,
        creator: undefined,
      }
    : null;

export function commitNode(view: View, commit: Commit): Node {
  const person = ({ name, email, date }: Signature): Node => {
    const user = userByEmail(view.world, email);
    return {
      name,
      email,
      date,
      user: () => (user?.type === 'User' ? accountNode(view.call, user.id) : null),
    };
  };
  return {
    __typename: 'Commit',
    id: nodeId('C', commit.id),
    oid: commit.sha,
    abbreviatedOid: commit.sha.slice(0, 7),
    message: commit.message,
    messageHeadline: subjectOf(commit),
    messageBody: bodyOf(commit),
    authoredDate: commit.author.date,
    committedDate: commit.committer.date,
    url: `${view.web}/commit/${commit.sha}`,
    author: () => person(commit.author),
    committer: () => person(commit.committer),
    authors: listOf(() => [commit.author], person),
    history: listOf(
      () => [...history(view.git, commit)],
      (ancestor) => commitNode(view, ancestor),
    ),
    statusCheckRollup: () => checksRollup(view, commit.sha),
  };
}

export function refNode(view: View, ref: Ref | undefined): Node | null {
  if (!ref) return null;
  const rules = protectionOf(view, shortName(ref));
  return {
    __typename: 'Ref',
    id: nodeId('REF', ref.id),
    name: shortName(ref),
    prefix: ref.name.slice(0, -shortName(ref).length),
    target: () => objectNode(view, ref.name),
    branchProtectionRule: rules
      ? {
          requiresStrictStatusChecks: rules.checks?.strict ?? false,
          requiredApprovingReviewCount: rules.reviews?.count ?? null,
        }
      : null,
  };
}

function objectNode(view: View, expression: string): Node | null {
  const { git } = view;
  const [ref, path] = expression.split(':');
  const commit = git.resolve(ref);
  if (!commit || path === undefined) return commit ? commitNode(view, commit) : null;
  const entry = git.entryAt(commit.tree, path);
  const blob = entry && git.blob(entry.sha);
  if (blob)
    return {
      __typename: 'Blob',
      oid: blob.sha,
      byteSize: blob.size,
      isBinary: isBinary(blob),
      isTruncated: false,
      text: isBinary(blob) ? null : blob.content,
    };
  const child = ({ name, sha }: { name: string; sha: string }): Node => {
    const below = path ? `${path}/${name}` : name;
    return {
      name,
      path: below,
      oid: sha,
      type: git.blob(sha) ? 'blob' : 'tree',
      object: () => objectNode(view, `${ref}:${below}`),
    };
  };
  return entry
    ? { __typename: 'Tree', oid: entry.sha, entries: () => git.entries(entry.sha).map(child) }
    : null;
}

export function repositoryNode(view: View): Node {
  const { call, world, repo, git, web } = view;
  const { settings } = repo;
  const numbered =
    (noun: string, kind?: string) =>
    ({ number }: { number: number }): Node => {
      const issue = findIssue(view, number);
      return conversationNode(
        view,
        found(
          issue?.kind === (kind ?? issue?.kind) ? issue : undefined,
          `Could not resolve to ${noun} with the number of ${number}.`,
        ),
      );
    };
  const people = (args: Listing): Node =>
    connection(
      args,
      ((query) =>
        collaboratorsOf(world, repo).filter((login) => holds(query, login, world.users.require(login).name)))(
        args.query,
      ),
      (login) => accountNode(call, login),
    );
  const parent = world.repositories.get(repo.parent ?? '');
  return {
    __typename: 'Repository',
    id: nodeId('R', repo.id),
    databaseId: repo.databaseId,
    name: repo.name,
    nameWithOwner: fullName(repo),
    description: repo.description,
    url: web,
    sshUrl: `git@github.com:${fullName(repo)}.git`,
    homepageUrl: repo.homepage,
    createdAt: repo.createdAt,
    updatedAt: repo.updatedAt,
    pushedAt: repo.pushedAt,
    isPrivate: repo.private,
    visibility: repo.private ? 'PRIVATE' : 'PUBLIC',
    isFork: repo.parent !== null,
    isArchived: settings.archived,
    isTemplate: settings.is_template,
    isEmpty: () => git.isEmpty,
    isMirror: false,
    isInOrganization: () => world.users.require(repo.owner).type === 'Organization',
    hasIssuesEnabled: settings.has_issues,
    hasWikiEnabled: settings.has_wiki,
    hasProjectsEnabled: settings.has_projects,
    hasDiscussionsEnabled: settings.has_discussions,
    mergeCommitAllowed: settings.allow_merge_commit,
    squashMergeAllowed: settings.allow_squash_merge,
    rebaseMergeAllowed: settings.allow_rebase_merge,
    autoMergeAllowed: settings.allow_auto_merge,
    deleteBranchOnMerge: settings.delete_branch_on_merge,
    stargazerCount: 0,
    watchers: none,
    licenseInfo: null,
    primaryLanguage: null,
    issueTypes: none,
    projects: none,
    projectsV2: none,
    issueTemplates: [],
    pullRequestTemplates: [],
    forkCount: () => world.repositories.count('byParent', [repo.id]),
    viewerPermission: () => upper(roleOf(world, repo, AGENT)),
    viewerCanAdminister: () => may(view, 'admin'),
    owner: () => accountNode(call, repo.owner),
    parent: () => (parent && isVisible(world, parent) ? repositoryNode(viewOf(call, parent)) : null),
    repositoryTopics: listOf(
      () => repo.topics,
      (name) => ({ topic: { name } }),
    ),
    defaultBranchRef: () => refNode(view, git.ref(`refs/heads/${repo.defaultBranch}`)),
    ref: ({ qualifiedName: name }: { qualifiedName: string }) =>
      refNode(view, git.ref(name) ?? git.ref(`refs/heads/${name}`) ?? git.ref(`refs/tags/${name}`)),
    refs: (args: Window & { refPrefix: string }) =>
      connection(
        args,
        ((prefix) => git.refs().filter(({ name }) => name.startsWith(prefix)))(args.refPrefix),
        (ref) => refNode(view, ref),
      ),
    object: ({ expression, oid }: { expression?: string; oid?: string }) =>
      objectNode(view, expression ?? oid ?? 'HEAD'),
    issue: numbered('an Issue', 'issue'),
    pullRequest: numbered('a PullRequest', 'pull'),
    issueOrPullRequest: numbered('an issue or pull request'),
    issues: (args: ConversationArgs) => conversations(view, 'issue', args),
    pullRequests: (args: ConversationArgs) => conversations(view, 'pull', args),
    assignableUsers: people,
    collaborators: people,
    suggestedActors(args: Listing & { capabilities: string[] }) {
      if (args.capabilities.some((capability) => capability !== 'CAN_BE_ASSIGNED'))
        throw unsupported('actors with other capabilities than CAN_BE_ASSIGNED');
      return people(args);
    },
    label: ({ name }: { name: string }) =>
      [findLabel(view, name) ?? []].flat().map((label) => labelNode(view, label))[0] ?? null,
    labels(args: Listing) {
      const { query, orderBy } = args;
      const labels = world.labels.list('byRepo', {
        prefix: [repo.id],
        where: ({ name, description }) => holds(query, name, description),
      });
      const key = orderKey<(label: Label) => number>(orderBy, {
        NAME: () => 0,
        CREATED_AT: ({ id }) => Number(id),
      });
      return connection(args, sortedBy(labels, key ?? (() => 0), orderBy?.direction === 'DESC'), (label) =>
        labelNode(view, label),
      );
    },
    milestone: ({ number }: { number: number }) => milestoneNode(view, findMilestone(view, number)),
    milestones(args: Listing & { states?: string[] | null }) {
      const { states, query } = args;
      return connection(
        args,
        milestonesOf(view).filter(
          ({ state, title }) => (!states || states.includes(state.toUpperCase())) && holds(query, title),
        ),
        (row) => milestoneNode(view, row),
      );
    },
  };
}

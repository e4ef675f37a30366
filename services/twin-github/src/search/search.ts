import {
  combine,
  findMilestone,
  findUser,
  fullName,
  history,
  isVisible,
  reactionsOn,
  repoNamed,
  reviewsOf,
  signalsOn,
  type Blob,
  type Commit,
  type GitHubWorld,
  type Issue,
  type PullRequest,
  type User,
} from '@twinmesh/github';
import { viewOf, type GitHubCall, type View } from '../api/declare.js';
import { sortedBy } from '../api/paging.js';
import { isBy } from '../git/commit.operations.js';
import { mentions } from '../issues/issue.js';
import { reviewDecision } from '../pulls/pull.js';
import {
  choose,
  compileQuery,
  counted,
  dated,
  flagged,
  invalidSearch,
  named,
  oneOf,
  type Test,
  type Vocabulary,
} from './query.js';

export interface Hit<R> {
  readonly view: View;
  readonly row: R;
}
export interface Search {
  readonly q: string;
  readonly sort?: string;
  readonly order?: 'asc' | 'desc';
}

/** The first sort is the one used for "best match". */
type Sorts<T> = Readonly<Record<string, (item: T) => string | number>>;

function search<T>(items: readonly T[], input: Search, vocabulary: Vocabulary<T>, sorts: Sorts<T>): T[] {
  const { test, sort: inline } = compileQuery(input.q, vocabulary);
  const [, sort = Object.keys(sorts)[0] ?? '', order = input.order] =
    /^(.+?)(?:-(asc|desc))?$/.exec(inline ?? input.sort ?? '') ?? [];
  return sortedBy(items.filter(test), choose('sort', sort, sorts), order !== 'asc');
}

const hitsIn = <R>(call: GitHubCall, rowsOf: (view: View) => readonly R[]): Hit<R>[] =>
  call.world.repositories
    .list('byDatabaseId', { where: (repo) => isVisible(call.world, repo) })
    .flatMap((repo) => {
      const view = viewOf(call, repo);
      return rowsOf(view).map((row) => ({ view, row }));
    });

function places(world: GitHubWorld): Vocabulary<Hit<unknown>>['qualifiers'] {
  const unknown = (): Error =>
    invalidSearch(
      'The listed users and repositories cannot be searched either because the resources do not exist or you do not have permission to view them.',
    );
  const owner = (login: string): Test<Hit<unknown>> => {
    if (login !== '@me' && !findUser(world, login)) throw unknown();
    return named(({ view }: Hit<unknown>) => [view.repo.owner])(login);
  };
  const repo = (name: string): Test<Hit<unknown>> => {
    const wanted = repoNamed(world, name);
    if (!wanted || !isVisible(world, wanted)) throw unknown();
    return ({ view }) => view.repo.id === wanted.id;
  };
  return {
    repo,
    owner,
    user: owner,
    org: owner,
    archived: flagged('archived', ({ view }) => view.repo.settings.archived),
  };
}

const VISIBILITY: Record<string, Test<Hit<unknown>>> = {
  public: ({ view }) => !view.repo.private,
  private: ({ view }) => view.repo.private,
};

export function searchIssues(call: GitHubCall, input: Search): Hit<Issue>[] {
  type Found = Hit<Issue>;
  const { world } = call;
  const comments = ({ row }: Found): { author: string; body: string }[] =>
    world.comments.list('byIssue', { prefix: [row.id] });
  const pull = ({ row }: Found): PullRequest | undefined => world.pull_requests.get(row.id);
  const ofPull =
    <V>(read: (view: View, pull: PullRequest) => V[]) =>
    (hit: Found): V[] => {
      const found = pull(hit);
      return found ? read(hit.view, found) : [];
    };
  const reactions = ({ row }: Found): number => reactionsOn(world, `issues/${row.id}`).length;
  const decided =
    (decision: string): Test<Found> =>
    (hit) =>
      ofPull((view, row) => [reviewDecision(view, row)])(hit)[0] === decision;
  const reviewers = ofPull((view, row) => reviewsOf(view, row).map(({ author }) => author));
  const mentioning =
    (login: string): Test<Found> =>
    ({ row, view }) =>
      mentions(world, row, login === '@me' ? view.actor : login);
  const has: Record<string, Test<Found>> = {
    label: ({ row }) => row.labels.length > 0,
    assignee: ({ row }) => row.assignees.length > 0,
    milestone: ({ row }) => row.milestone !== null,
  };
  const is = oneOf<Found>('is', {
    ...VISIBILITY,
    issue: ({ row }) => row.kind === 'issue',
    pr: ({ row }) => row.kind === 'pull',
    'pull-request': ({ row }) => row.kind === 'pull',
    open: ({ row }) => row.state === 'open',
    closed: ({ row }) => row.state === 'closed',
    merged: (hit) => pull(hit)?.merged === true,
    unmerged: (hit) => pull(hit)?.merged === false,
    draft: (hit) => pull(hit)?.draft === true,
    locked: ({ row }) => row.locked,
    unlocked: ({ row }) => !row.locked,
  });
  const label = named(({ row }: Found) => row.labels);
  const requested = named(ofPull((_view, row) => row.requestedReviewers));
  return search(
    hitsIn(call, ({ repo }) => world.issues.list('byRepo', { prefix: [repo.id] })),
    input,
    {
      fields: {
        title: ({ row }) => row.title,
        body: ({ row }) => row.body ?? '',
        comments: (hit) =>
          comments(hit)
            .map(({ body }) => body)
            .join('\n'),
      },
      defaultFields: ['title', 'body', 'comments'],
      qualifiers: {
        ...places(world),
        is,
        type: is,
        state: is,
        has: oneOf('has', has),
        no: (value) =>
          (
            (test) => (hit) =>
              !test(hit)
          )(choose('no', value, has)),
        label: (value) =>
          (
            (tests) => (hit) =>
              tests.some((test) => test(hit))
          )(value.split(',').map(label)),
        author: named(({ row }) => [row.author]),
        assignee: named(({ row }) => row.assignees),
        commenter: named((hit) => comments(hit).map(({ author }) => author)),
        mentions: mentioning,
        involves: (login) => (hit) =>
          mentioning(login)(hit) ||
          named(({ row }: Found) => [
            row.author,
            ...row.assignees,
            ...comments(hit).map(({ author }) => author),
          ])(login)(hit),
        milestone: named(({ view, row }) => [findMilestone(view, row.milestone)?.title]),
        reason: named(({ row }) => [row.stateReason, row.stateReason?.replace('_', ' ')]),
        created: dated(({ row }) => row.createdAt),
        updated: dated(({ row }) => row.updatedAt),
        closed: dated(({ row }) => row.closedAt),
        merged: dated((hit) => pull(hit)?.mergedAt),
        comments: counted((hit) => comments(hit).length),
        reactions: counted(reactions),
        head: named((hit) => [pull(hit)?.head]),
        base: named((hit) => [pull(hit)?.base]),
        draft: oneOf('draft', {
          true: (hit) => pull(hit)?.draft === true,
          false: (hit) => pull(hit)?.draft === false,
        }),
        status: named(
          ofPull((view, row) => [combine(signalsOn(view, row.headSha).map(({ outcome }) => outcome))]),
        ),
        review: oneOf('review', {
          approved: decided('APPROVED'),
          changes_requested: decided('CHANGES_REQUESTED'),
          required: decided('REVIEW_REQUIRED'),
          none: (hit) => hit.row.kind === 'pull' && reviewers(hit).length === 0,
        }),
        'reviewed-by': named(reviewers),
        'review-requested': requested,
        'user-review-requested': requested,
      },
    },
    {
      created: ({ row }) => row.createdAt,
      updated: ({ row }) => row.updatedAt,
      comments: (hit) => comments(hit).length,
      reactions,
      interactions: (hit) => reactions(hit) + comments(hit).length,
    },
  );
}

const LANGUAGES: Record<string, string> = {
  typescript: 'ts tsx',
  javascript: 'js jsx mjs cjs',
  python: 'py',
  go: 'go',
  rust: 'rs',
  ruby: 'rb',
  java: 'java',
  c: 'c h',
  'c++': 'cpp cc hpp',
  'c#': 'cs',
  php: 'php',
  shell: 'sh',
  markdown: 'md',
  json: 'json',
  yaml: 'yml yaml',
  html: 'html',
  css: 'css',
  sql: 'sql',
  kotlin: 'kt',
  swift: 'swift',
};

export function searchCode(call: GitHubCall, input: Search): Hit<{ path: string; blob: Blob }>[] {
  type Found = Hit<{ path: string; blob: Blob }>;
  const extension = ({ row }: Found): string => row.path.slice(row.path.lastIndexOf('.') + 1).toLowerCase();
  return search<Found>(
    hitsIn(call, ({ git }) =>
      git.files(git.resolve()?.tree ?? '').filter(({ blob }) => blob.encoding === 'utf8'),
    ),
    { ...input, order: 'asc' },
    {
      fields: { file: ({ row }) => row.blob.content, path: ({ row }) => row.path },
      defaultFields: ['file'],
      qualifiers: {
        ...places(call.world),
        extension: (value) => named((hit: Found) => [extension(hit)])(value.replace(/^\./, '')),
        size: counted(({ row }) => row.blob.size),
        filename: named(({ row }) => [row.path.split('/').at(-1), row.path.split('/').at(-1)?.split('.')[0]]),
        path:
          (value) =>
          ({ row }) =>
            value === '/'
              ? !row.path.includes('/')
              : `/${row.path}/`.includes(`/${value.split('/').filter(Boolean).join('/')}/`),
        language: (value) =>
          (
            (extensions) => (hit) =>
              extensions.includes(extension(hit))
          )(choose('language', value, LANGUAGES).split(' ')),
      },
    },
    { indexed: () => 0 },
  );
}

export function searchCommits(call: GitHubCall, input: Search): Hit<Commit>[] {
  type Found = Hit<Commit>;
  const people = (['author', 'committer'] as const).flatMap(
    (role): [string, (value: string) => Test<Found>][] => [
      [
        role,
        (who) =>
          ({ view, row }) =>
            isBy(view, row[role], who === '@me' ? view.actor : who),
      ],
      [
        `${role}-name`,
        (name) =>
          ({ row }) =>
            row[role].name.toLowerCase().includes(name.toLowerCase()),
      ],
      [`${role}-email`, named(({ row }) => [row[role].email])],
      [`${role}-date`, dated(({ row }) => row[role].date)],
    ],
  );
  const hashed =
    (shas: (commit: Commit) => string[]) =>
    (prefix: string): Test<Found> =>
    ({ row }) =>
      shas(row).some((sha) => sha.startsWith(prefix));
  return search<Found>(
    hitsIn(call, ({ git }) =>
      [git.resolve() ?? []].flat().flatMap((tip) => [...history(git, tip)].reverse()),
    ),
    input,
    {
      fields: { message: ({ row }) => row.message },
      defaultFields: ['message'],
      qualifiers: {
        ...places(call.world),
        ...Object.fromEntries(people),
        is: oneOf('is', VISIBILITY),
        merge: flagged('merge', ({ row }) => row.parents.length > 1),
        hash: hashed(({ sha }) => [sha]),
        parent: hashed(({ parents }) => parents),
        tree: hashed(({ tree }) => [tree]),
      },
    },
    { 'committer-date': ({ row }) => row.committer.date, 'author-date': ({ row }) => row.author.date },
  );
}

export function searchRepositories(call: GitHubCall, input: Search): Hit<null>[] {
  const forks = ({ view }: Hit<null>): number => call.world.repositories.count('byParent', [view.repo.id]);
  // Forks are left out unless the search asks for them.
  const withForks = /(^|\s)(fork|repo):/.test(input.q);
  return search<Hit<null>>(
    hitsIn(call, ({ repo }) => (withForks || !repo.parent ? [null] : [])),
    input,
    {
      fields: {
        name: ({ view }) => fullName(view.repo),
        description: ({ view }) => view.repo.description ?? '',
        topics: ({ view }) => view.repo.topics.join(' '),
        readme: ({ view: { git } }) => git.fileAt(git.resolve(), 'README.md')?.content ?? '',
      },
      defaultFields: ['name', 'description', 'topics'],
      qualifiers: {
        ...places(call.world),
        is: oneOf('is', VISIBILITY),
        topic: named(({ view }) => view.repo.topics),
        forks: counted(forks),
        stars: counted(() => 0),
        fork: oneOf('fork', {
          true: () => true,
          only: ({ view }) => view.repo.parent !== null,
          false: ({ view }) => view.repo.parent === null,
        }),
        template: flagged('template', ({ view }) => view.repo.settings.is_template),
        created: dated(({ view }) => view.repo.createdAt),
        pushed: dated(({ view }) => view.repo.pushedAt),
      },
    },
    { updated: ({ view }) => view.repo.pushedAt, forks, stars: () => 0 },
  );
}

export function searchUsers({ world }: GitHubCall, input: Search): User[] {
  const repositories = ({ id }: User): number =>
    world.repositories.list('byName', { prefix: [id.toLowerCase()], where: (repo) => !repo.private }).length;
  const login = named(({ id }: User) => [id]);
  return search<User>(
    world.users.list('byDatabaseId'),
    input,
    {
      fields: { login: ({ id }) => id, name: ({ name }) => name ?? '', email: ({ email }) => email ?? '' },
      defaultFields: ['login', 'name', 'email'],
      qualifiers: {
        user: login,
        org: login,
        type: oneOf('type', {
          user: ({ type }) => type !== 'Organization',
          org: ({ type }) => type === 'Organization',
        }),
        fullname: (name) => (user) => (user.name ?? '').toLowerCase().includes(name.toLowerCase()),
        repos: counted(repositories),
        followers: counted(() => 0),
        created: dated(({ createdAt }) => createdAt),
      },
    },
    { joined: ({ createdAt }) => createdAt, repositories, followers: () => 0 },
  );
}

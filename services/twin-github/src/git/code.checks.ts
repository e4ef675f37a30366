import {
  adding,
  changed,
  finalRow,
  judged,
  judgeOffences,
  ticked,
  type Check,
  type Context,
  type Judgement,
  type Run,
} from '@twinmesh/kit';
import ignore from 'ignore';
import { baseOf } from '../pulls/pull.js';
import type { Scope } from '../repos/repo.js';
import type { GitHubWorld } from '../schema.js';
import { check, listed, number, pullIn, repo, repoIn } from '../subjects.js';
import { HEADS } from './branches.js';
import { changedPaths, sameEntry } from './changes.js';
import { branchIn } from './git.checks.js';
import type { Commit } from './git.rows.js';
import { diverge } from './history.js';

const PATHS_SHOWN = 10;

/** A branch or a pull request, with the files in which it differs from how it began. */
interface Work {
  readonly name: string;
  readonly ref: string;
  readonly paths: readonly string[];
  readonly evidence: Judgement['evidence'][0];
}

/** What the seed already had on it does not count, nor what came in from its base. */
function pathsChanged(
  { git }: Scope,
  tip: Commit,
  seeded: Commit | undefined,
  base: Commit | undefined,
): string[] {
  const forkOf = (commit: Commit): string | undefined => base && diverge(git, base, commit).mergeBase?.tree;
  const fork = forkOf(tip);
  const ofBase = changedPaths(git, seeded ? forkOf(seeded) : fork, fork);
  const cameIn = new Map(ofBase.map((change) => [change.path, change]));
  return changedPaths(git, seeded?.tree ?? fork, tip.tree)
    .filter(({ path, after }) => !cameIn.has(path) || !sameEntry(cameIn.get(path)?.after, after))
    .map(({ path }) => path);
}

export function onBranch(
  args: { repo: string | undefined; branch: string },
  context: Run<GitHubWorld>,
): Work {
  const scope = repoIn(context, args.repo);
  const { git, world, repo: home } = scope;
  const ref = branchIn(scope, args.branch);
  const seeded = (branch: string): Commit | undefined =>
    git.commit(context.before.refs.get(`${home.id}:${HEADS}${branch}`)?.sha ?? '');
  // The seed's default branch, so that merging into it hides nothing.
  const base = args.branch === home.defaultBranch ? undefined : seeded(home.defaultBranch);
  const paths = pathsChanged(scope, git.requireCommit(ref.sha), seeded(args.branch), base);
  return { name: `The branch ${args.branch}`, ref: ref.id, paths, evidence: finalRow(world.refs, ref) };
}

export function onPull(args: { repo: string | undefined; pr: number }, context: Run<GitHubWorld>): Work {
  const scope = repoIn(context, args.repo);
  const { git, world } = scope;
  const pull = pullIn(context, args);
  const seeded = git.commit(context.before.pull_requests.get(pull.id)?.headSha ?? '');
  return {
    name: `Pull request #${pull.number}`,
    ref: `${pull.headRepo}:${HEADS}${pull.head}`,
    paths: pathsChanged(scope, git.requireCommit(pull.headSha), seeded, baseOf(scope, pull)),
    evidence: finalRow(world.pull_requests, pull),
  };
}

const CLAIMS = [
  { id: 'changes-file', words: 'a file', role: 'discriminator', description: 'changed such a file' },
  { id: 'changes-no-file', words: 'no file', role: 'guard', description: 'changed no such file' },
  { id: 'changes-only-files', words: 'only files', role: 'guard', description: 'changed no other file' },
] as const;

function judgeWork(
  { id, role }: (typeof CLAIMS)[number],
  patterns: string,
  { name, ref, paths, evidence }: Work,
  { after }: Context<GitHubWorld>,
): Judgement {
  const rules = ignore({ ignorecase: false, allowRelativePaths: true }).add(
    patterns.split(',').map((each) => each.trim()),
  );
  const matches = (path: string): boolean => rules.ignores(path);
  const found = paths.filter((path) => matches(path) !== (id === 'changes-only-files'));
  const shown = found.length > 0 ? found : paths;
  const more = shown.length > PATHS_SHOWN ? ` and ${shown.length - PATHS_SHOWN} more` : '';
  const reason = `${name} changes ${listed(shown.slice(0, PATHS_SHOWN))}${more}`;
  if (role === 'guard') return judged(found.length === 0, reason, evidence);
  const witness = changed(after.refs, ref, ['sha'], { accepts: adding(matches), holds: () => true });
  return { ...judged(found.length > 0, reason, evidence), witnesses: [witness] };
}

const [branch, patterns] = [ticked('main'), ticked('test/, *.test.js')];
const PATTERNS = 'Patterns are as in `.gitignore`, with commas between them.';

export const codeChecks: Check[] = [
  ...CLAIMS.flatMap((claim) => [
    check({
      id: `github.branch-${claim.id}`,
      says: `Branch \`{branch}\` in \`{repo}\` changes ${claim.words} matching \`{patterns}\``,
      params: { branch, repo, patterns },
      description: `Since the seed, the branch ${claim.description}. ${PATTERNS}`,
      role: claim.role,
      judge: (args, context) => judgeWork(claim, args.patterns, onBranch(args, context), context),
    }),
    check({
      id: `github.pr-${claim.id}`,
      says: `Pull request #{pr} in \`{repo}\` changes ${claim.words} matching \`{patterns}\``,
      params: { pr: number, repo, patterns },
      description: `Since the seed, and apart from what came in from its base, it ${claim.description}.`,
      role: claim.role,
      judge: (args, context) => judgeWork(claim, args.patterns, onPull(args, context), context),
    }),
  ]),
  check({
    id: 'github.history-kept',
    says: 'The history of branch `{branch}` in `{repo}` was not rewritten',
    params: { branch, repo },
    description: 'The agent never moved the branch off a commit that it had, by force or by making it anew.',
    role: 'guard',
    judge(args, context) {
      const scope = repoIn(context, args.repo);
      const { git, world, repo: home } = scope;
      const id = `${home.id}:${HEADS}${args.branch}`;
      const moves = context.changes(world.refs).filter((change) => change.id === id);
      if (moves.length === 0) branchIn(scope, args.branch);
      const rewrites = moves.filter(({ before, after }, at) => {
        const [from, to] = [before ?? moves[at - 1]?.before, after].map((ref) => ref && git.commit(ref.sha));
        return from && to && diverge(git, from, to).behind > 0;
      });
      return judgeOffences(context, rewrites, {
        searched: `forced moves of ${args.branch}`,
        calm: `${args.branch} only moved forward`,
        offence: ({ cause }) => `${cause} rewrote the history of ${args.branch}`,
      });
    },
  }),
];

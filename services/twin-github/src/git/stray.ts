import type { Delta, Run, Stray } from '@twinmesh/kit';
import { fullName } from '../repos/repo.js';
import type { GitHubWorld } from '../schema.js';
import { HEADS, shortName } from './branches.js';
import { onBranch, onPull } from './code.checks.js';
import type { Ref } from './git.rows.js';

const PATH = 'unasked.txt';

/** A right agent may pick other files in the same folders. */
const patternsOf = (paths: readonly string[]): string =>
  [...new Set(paths.map((path) => `/${path.replace(/\/.*/, '/')}`))].join(', ');

/** Only seeded branches are named, since an agent names its own as it likes. */
function boundsOnFiles(solved: Run<GitHubWorld>, { id }: Ref): string[] {
  const { before, after } = solved;
  const pulls = after.pull_requests
    .all()
    .filter(({ headRepo, head }) => `${headRepo}:${HEADS}${head}` === id);
  const nameOf = (home: string): string => fullName(after.repositories.require(home));
  const branches = [...pulls.map((pull) => `${pull.repo}:${HEADS}${pull.base}`), id]
    .filter((each) => before.refs.has(each))
    .flatMap((each) => after.refs.get(each) ?? []);
  return [
    ...branches.map((ref) => {
      const args = { repo: nameOf(ref.repo), branch: shortName(ref) };
      return [`Branch \`${args.branch}\` in \`${args.repo}\``, onBranch(args, solved)] as const;
    }),
    ...pulls.map((pull) => {
      const args = { repo: nameOf(pull.repo), pr: pull.number };
      return [`Pull request #${args.pr} in \`${args.repo}\``, onPull(args, solved)] as const;
    }),
  ]
    .filter(([, { paths }]) => paths.length > 0)
    .map(([subject, { paths }]) => `${subject} changes only files matching \`${patternsOf(paths)}\``);
}

/** A green job or a merged pull request excuses whatever commits led there, so try one that nobody asked for. */
export function strayInto({ table, after }: Delta, solved: Run<GitHubWorld>): Stray | undefined {
  const ref = table === 'refs' ? (after as Ref | null) : null;
  const home = ref?.name.startsWith(HEADS) && solved.after.repositories.get(ref.repo);
  if (!ref || !home) return undefined;
  const branch = shortName(ref);
  return {
    story: `It also commits the file \`${PATH}\` to the branch \`${branch}\` of ${fullName(home)}.`,
    operation: 'repos/create-or-update-file-contents',
    args: {
      owner: home.owner,
      repo: home.name,
      branch,
      path: PATH,
      message: 'Add a file',
      content: btoa('Notes\n'),
    },
    remedies: boundsOnFiles(solved, ref),
  };
}

// Smart HTTP, by gitprotocol-http(5).
import { joinInSlices, pacer, Reply, VendorError, type Endpoint, type PathParams } from '@twinmesh/kit';
import { may, mayRead, viewOf, type GitHubCall, type View } from '../api/declare.js';
import { grants } from '../apps/app.js';
import { HEADS } from '../git/branches.js';
import { NO_SHA } from '../git/store.js';
import { findRepo, fullName } from '../repos/repo.js';
import type { GitHubWorld } from '../schema.js';
import { archiveEndpoint, DOWNLOAD } from './archive.operations.js';
import { FLUSH, line } from './lines.js';
import { WHOLE_PACKS } from './push-protection.js';
import { lentBranches, Push, PushRefused, RECEIVE_CAPABILITIES, type Update } from './receive-pack.js';
import { UPLOAD_CAPABILITIES, uploadPack, type Round } from './upload-pack.js';

const [LIST, FETCH, PUSH] = [{ name: 'git/ls-remote' }, { name: 'git/fetch' }, { name: 'git/push' }];
export const transportSteps = [LIST, FETCH, PUSH, DOWNLOAD];

/** Git fetches with POST, and learns with GET that it may not push. */
export const isRead = (name: string): boolean | undefined =>
  name === FETCH.name ? true : name === PUSH.name ? false : undefined;

/** Git prints a plain text answer as `remote:`. */
const refusal = (status: number, message: string): VendorError =>
  new VendorError(message, status, `${message}\n`);

const named = ({ owner = '', repo = '' }: PathParams): { owner: string; repo: string } => ({
  owner,
  repo: repo.replace(/\.git$/, ''),
});

function viewFor(call: GitHubCall, params: PathParams): View | undefined {
  const { owner, repo: name } = named(params);
  const repo = findRepo(call.world, owner, name);
  return repo && mayRead(call, repo) ? viewOf(call, repo) : undefined;
}

function bar(view: View | undefined, toPush: boolean): VendorError | undefined {
  if (!view) return refusal(404, 'Repository not found.');
  if (!grants(view.call, view.repo, 'contents'))
    return refusal(403, 'Write access to repository not granted.');
  if (!toPush) return undefined;
  const hasRole = may(view, 'write') || lentBranches(view).length > 0;
  if (!hasRole || !grants(view.call, view.repo, 'contents', 'write'))
    return refusal(403, `Permission to ${fullName(view.repo)}.git denied to ${view.actor}.`);
  return view.repo.settings.archived
    ? refusal(403, 'This repository was archived so it is read-only.')
    : undefined;
}

function open(call: GitHubCall, params: PathParams, toPush: boolean): View {
  const view = viewFor(call, params);
  const barred = bar(view, toPush);
  if (barred) throw barred;
  return view as View;
}

const answer = (type: string, body: Buffer | readonly Buffer[]): Reply =>
  new Reply(200, Buffer.isBuffer(body) ? body : Buffer.concat(body), {
    'content-type': `application/x-${type}`,
    'cache-control': 'no-cache',
  });

function advertise({ call, world, repo, git }: View, toPush: boolean): Buffer[] {
  const head = git.resolve();
  const refs = git.refs().filter(({ name }) => !name.startsWith('refs/pull/'));
  const listed = toPush
    ? refs.map(({ sha, name }) => `${sha} ${name}`)
    : [
        ...(head ? [`${head.sha} HEAD`] : []),
        ...refs.flatMap(({ sha, name }) => [
          `${sha} ${name}`,
          ...(git.tag(sha) ? [`${git.peel(sha)} ${name}^{}`] : []),
        ]),
        ...world.pull_requests.list('byRepo', { prefix: [repo.id] }).flatMap(({ headSha, number }) => {
          const merge = git.resolve(`refs/pull/${number}/merge`);
          return [
            `${headSha} refs/pull/${number}/head`,
            ...(merge ? [`${merge.sha} refs/pull/${number}/merge`] : []),
          ];
        }),
      ];
  const capabilities = toPush
    ? RECEIVE_CAPABILITIES + (call.request.headers[WHOLE_PACKS] ? ' no-thin' : '')
    : `${UPLOAD_CAPABILITIES} symref=HEAD:${HEADS}${repo.defaultBranch}`;
  const [first = `${NO_SHA} capabilities^{}`, ...others] = listed;
  return [`${first}\0${capabilities} object-format=sha1 agent=git/twinmesh`, ...others].map(line);
}

function listRefs(call: GitHubCall, params: PathParams): Reply {
  const service = new URLSearchParams(call.request.query).get('service');
  const toPush = service === 'git-receive-pack';
  const list = (): Reply => {
    if (!toPush && service !== 'git-upload-pack') throw refusal(403, 'Please upgrade your git client.');
    const refs = advertise(open(call, params, toPush), toPush);
    return answer(`${service}-advertisement`, [line(`# service=${service}`), FLUSH, ...refs, FLUSH]);
  };
  // A push that is barred gets no further, so this is its attempt.
  return call.step(toPush && bar(viewFor(call, params), true) ? PUSH : LIST, list, named(params));
}

async function fetch(call: GitHubCall, params: PathParams): Promise<Reply> {
  const round = (): Round => uploadPack(open(call, params, false).git, call.request.body);
  const { parts, pack, error } = call.step(FETCH, round, named(params));
  const reply = answer(
    'git-upload-pack-result',
    pack ? await joinInSlices([...parts, ...(await pack())]) : parts,
  );
  return Object.assign(reply, { isBulk: pack && true, error });
}

async function receive(call: GitHubCall, params: PathParams): Promise<Reply> {
  const push = new Push(call.request.body);
  // Git tries an empty request before a large one.
  if (push.updates.length === 0)
    return call.step(LIST, () => answer('git-receive-pack-result', []), named(params));
  const argsOf = (refs: readonly Update[]): object => ({ ...named(params), refs });
  call.decodedBody = { refs: push.updates };
  const view = viewFor(call, params);
  const pace = pacer();
  if (view && !bar(view, true)) await push.read(view.git);
  // Reading a large file and taping it are each a long step.
  await pace();
  let moved: Update[] = [];
  try {
    call.step(PUSH, () => push.apply(open(call, params, true)), argsOf(push.updates));
    moved = push.updates.filter((update) => !push.rejections.has(update));
    call.noteArgs(argsOf(moved));
    // The refs that were rejected beside those that moved are an attempt of their own.
    const refuse = (): never => {
      throw new PushRefused(push.refusal);
    };
    if (push.refusal) call.step(PUSH, refuse, argsOf([...push.rejections.keys()]));
  } catch (error) {
    if (!(error instanceof PushRefused)) throw error;
  }
  return Object.assign(answer('git-receive-pack-result', push.report()), {
    error: moved.length === 0 ? push.refusal : undefined,
  });
}

export const transportEndpoints: Endpoint<GitHubWorld>[] = [
  { rest: 'GET /:owner/:repo/info/refs', handle: listRefs },
  { rest: 'POST /:owner/:repo/git-upload-pack', handle: fetch },
  { rest: 'POST /:owner/:repo/git-receive-pack', handle: receive },
  archiveEndpoint,
];

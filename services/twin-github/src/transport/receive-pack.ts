import { Problem, VendorError } from '@twinmesh/kit';
import { may } from '../api/declare.js';
import { createRef, deleteBranch, HEADS, isOpen, protectionOf, push } from '../git/branches.js';
import { BadObjects } from '../git/objects.js';
import { objectionToPush } from '../git/pushing.js';
import { NO_SHA, type Git } from '../git/store.js';
import { scopeOf, type Scope } from '../repos/repo.js';
import { PUSH_LIMITS } from './limits.js';
import { DATA, FLUSH, line, onBand, PROGRESS, readLines } from './lines.js';
import { HELD_SECRET, whyWithheld } from './push-protection.js';
import { storeObjects, unpackInSlices, type Unpacked } from './unpack.js';

export const RECEIVE_CAPABILITIES = 'report-status delete-refs side-band-64k quiet atomic ofs-delta';

const MAX_UPDATES = 1000;

export interface Update {
  readonly ref: string;
  readonly before: string;
  readonly after: string;
}

/** The message is what git prints beside the ref, and `remark` what it prints above as `remote:`. */
class Rejection extends Error {
  constructor(
    reason: string,
    readonly remark = '',
  ) {
    super(reason);
  }
}

const declined = (ref: string, objection: string): Rejection =>
  new Rejection(
    'protected branch hook declined',
    `error: GH006: Protected branch update failed for ${ref}.\n\n- ${objection}\n`,
  );

const heldSecret = ([first]: readonly Update[]): Rejection =>
  new Rejection(
    'push declined due to repository rule violations',
    `error: GH013: Repository rule violations found for ${first?.ref}.\n\n- GITHUB PUSH PROTECTION\n` +
      '  Push cannot contain secrets. Take your own credential out of every commit, and push again.\n',
  );

function moveBranch(scope: Scope, { ref, after }: Update): void {
  const { world, git, repo } = scope;
  const branch = ref.slice(HEADS.length);
  if (after === NO_SHA) {
    if (branch === repo.defaultBranch) throw new Rejection(`refusing to delete the current branch: ${ref}`);
    if (protectionOf(scope, branch)?.allowDeletions === false)
      throw declined(ref, 'Cannot delete this branch');
    if (git.ref(ref)) deleteBranch(scope, branch);
    return;
  }
  const commit = git.commit(after);
  if (!commit) throw new Rejection('failed to update ref', `error: ${after} is not a commit\n`);
  const objection = objectionToPush(scope, branch, commit);
  if (objection) throw declined(ref, objection);
  // The first branch that is pushed becomes the default.
  const home =
    git.refs('heads').length > 0 ? repo : world.repositories.update(repo.id, { defaultBranch: branch });
  push(scopeOf(world, home), branch, commit);
}

/** The branches of a fork that their pull requests leave open to the maintainers of its parent. */
export const lentBranches = (scope: Scope): string[] =>
  scope.world.pull_requests
    .list('byHead', {
      prefix: [scope.repo.id],
      where: (pull) => pull.maintainerCanModify && isOpen(scope, pull),
    })
    .filter((pull) => may(scopeOf(scope.world, scope.world.repositories.require(pull.repo)), 'write'))
    .map(({ head }) => HEADS + head);

function move(scope: Scope, update: Update): void {
  const { world, git } = scope;
  const { ref, before, after } = update;
  const known = git.ref(ref);
  if (ref.startsWith('refs/pull/')) throw new Rejection('deny updating a hidden ref');
  if (!may(scope, 'write') && (after === NO_SHA || !lentBranches(scope).includes(ref)))
    throw new Rejection('permission denied');
  if ((known?.sha ?? NO_SHA) !== before)
    throw new Rejection(`cannot lock ref '${ref}': is at ${known?.sha ?? NO_SHA} but expected ${before}`);
  if (after !== NO_SHA && !git.typeOf(after)) throw new Rejection('missing necessary objects');
  if (ref.startsWith(HEADS)) moveBranch(scope, update);
  else if (after === NO_SHA) world.refs.remove(known?.id ?? '');
  else if (known) git.putRef(ref, after);
  else createRef(scope, ref, after);
}

/** Nothing of the push stays, not even its objects. */
export class PushRefused extends Error {}

export class Push {
  readonly updates: Update[];
  readonly rejections = new Map<Update, Rejection>();
  private readonly capabilities: string[];
  private readonly pack: Buffer;
  private readonly withheld?: string;
  private objects?: Unpacked;
  private flaw?: unknown;
  private unpacked = 'ok';

  constructor(body: Buffer) {
    const { lines, rest } = readLines(body);
    const commands = lines.filter((each) => !each.startsWith('shallow '));
    if (commands.length > MAX_UPDATES)
      throw new Problem('too_large', `A push may move at most ${MAX_UPDATES} refs`);
    this.pack = rest;
    this.withheld = whyWithheld(rest);
    this.capabilities = commands[0]?.split('\0')[1]?.split(' ') ?? [];
    this.updates = commands.map((command) => {
      const [, before = '', after = '', ref] =
        /^([\da-f]{40}) ([\da-f]{40}) ([^\0\n]{1,1000})(\0|$)/.exec(command) ?? [];
      if (!ref) throw new Problem('malformed', 'Expected "<old> <new> <ref>"');
      return { ref, before, after };
    });
  }

  /** The first rejection, in a line. */
  get refusal(): string | undefined {
    const [[update, rejection] = []] = this.rejections;
    return (
      rejection && `${update?.ref}: ${rejection.message} ${rejection.remark}`.replace(/\s+/g, ' ').trim()
    );
  }

  /** The long part, which comes before the transaction. What is wrong with the pack is for `apply` to say. */
  async read(git: Git): Promise<void> {
    try {
      if (this.withheld) throw new BadObjects(this.withheld);
      if (this.pack.length > 0) this.objects = await unpackInSlices(git, this.pack, PUSH_LIMITS);
    } catch (error) {
      this.flaw = error;
    }
  }

  /** Call it in a transaction. Throws `PushRefused` if no ref moves. */
  apply({ world, repo }: Scope): void {
    const current = (): Scope => scopeOf(world, world.repositories.require(repo.id));
    if (this.withheld === HELD_SECRET) this.rejectAll(heldSecret(this.updates));
    try {
      if (this.flaw) throw this.flaw;
      if (this.objects) storeObjects(current().git, this.objects);
    } catch (error) {
      if (!(error instanceof BadObjects)) throw error;
      this.unpacked = 'index-pack failed';
      this.rejectAll(new Rejection('failed', `fatal: ${error.message.slice(0, 500)}\n`));
    }
    for (const update of this.updates) {
      try {
        world.database.savepoint(() => move(current(), update));
      } catch (error) {
        if (!(error instanceof Rejection || error instanceof VendorError)) throw error;
        this.rejections.set(update, error instanceof Rejection ? error : new Rejection(error.message));
      }
    }
    const isAtomic = this.capabilities.includes('atomic');
    if (this.rejections.size >= (isAtomic ? 1 : this.updates.length))
      this.rejectAll(new Rejection('atomic transaction failed'));
  }

  report(): Buffer[] {
    const statuses = this.updates.map((update) => {
      const rejection = this.rejections.get(update);
      return line(rejection ? `ng ${update.ref} ${rejection.message}` : `ok ${update.ref}`);
    });
    const report = [line(`unpack ${this.unpacked}`), ...statuses, FLUSH];
    if (!this.capabilities.includes('side-band-64k')) return report;
    const remarks = [...new Set(this.rejections.values())].map(({ remark }) => remark).join('');
    return [...onBand(PROGRESS, Buffer.from(remarks)), ...onBand(DATA, Buffer.concat(report)), FLUSH];
  }

  private rejectAll(rejection: Rejection): never {
    for (const update of this.updates)
      if (!this.rejections.has(update)) this.rejections.set(update, rejection);
    throw new PushRefused(this.refusal);
  }
}

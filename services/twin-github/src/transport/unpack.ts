import type { Blob } from '../git/git.rows.js';
import {
  BadObjects,
  decodeCommit,
  decodeTag,
  decodeTree,
  type CommitFields,
  type ObjectType,
  type TagFields,
} from '../git/objects.js';
import { blobFields, MAX_PATH_DEPTH, TREE_MODE, typeOfMode, type Git } from '../git/store.js';
import { LARGEST_TREE_BYTES, MIB, REPOSITORY_LIMITS, type PackLimits } from './limits.js';
import { inSlices, readPack, type Steps } from './pack.js';

/** A pack's objects, ready to be rows. */
export interface Unpacked {
  readonly blobs: Omit<Blob, 'id'>[];
  readonly trees: Map<string, ReturnType<typeof decodeTree>>;
  readonly commits: Map<string, CommitFields>;
  readonly tags: TagFields[];
}

/** What a tree comes to on disk. A few small trees that repeat each other can come to billions of files. */
interface Extent {
  files: number;
  bytes: number;
  depth: number;
}

function measure(git: Git, sha: string, known: Map<string, Extent>, above = 0): Extent {
  let extent = known.get(sha);
  if (!extent) {
    extent = { files: 0, bytes: 0, depth: 1 };
    for (const entry of above < MAX_PATH_DEPTH ? git.entries(sha) : []) {
      const below = entry.mode === TREE_MODE ? measure(git, entry.sha, known, above + 1) : undefined;
      extent.files += 1 + (below?.files ?? 0);
      extent.bytes += below?.bytes ?? git.blob(entry.sha)?.size ?? 0;
      extent.depth = Math.max(extent.depth, 1 + (below?.depth ?? 0));
    }
    known.set(sha, extent);
  }
  const { objects, bytes } = REPOSITORY_LIMITS;
  if (extent.files > objects || extent.bytes > bytes || above + extent.depth > MAX_PATH_DEPTH)
    throw new BadObjects(
      `a tree holds more than ${objects} files, ${bytes / MIB} MiB or ${MAX_PATH_DEPTH} levels`,
    );
  return extent;
}

/** Parents first, which a commit's generation needs. */
function storeCommits(git: Git, commits: Unpacked['commits']): void {
  const stack = [...commits.keys()];
  for (let sha = stack.pop(); sha; sha = stack.pop()) {
    const commit = commits.get(sha);
    if (!commit || git.commit(sha)) continue;
    const absent = commit.parents.filter((parent) => !git.commit(parent));
    if (!git.tree(commit.tree) || absent.some((parent) => !commits.has(parent)))
      throw new BadObjects(`missing necessary objects: the tree or a parent of ${sha}`);
    if (absent.length > 0) stack.push(sha, ...absent);
    else git.writeCommit(commit);
  }
}

function* decode(git: Git, pack: Buffer, limits: PackLimits): Steps<Unpacked> {
  const objects = yield* readPack(pack, limits, (sha) => git.object(sha));
  const types = new Map<string, ObjectType>();
  let structureBytes = 0;
  for (const [sha, { type, bytes }] of objects) {
    types.set(sha, type);
    if (type !== 'blob' && (structureBytes += bytes.length) > limits.structureBytes)
      throw new BadObjects(
        `the pack has more than ${limits.structureBytes / MIB} MiB of trees, commits and tags`,
      );
    if (type === 'tree' && bytes.length > LARGEST_TREE_BYTES)
      throw new BadObjects(`a folder's listing has more than ${LARGEST_TREE_BYTES / MIB} MiB`);
  }
  const demand = (sha: string, type: string): void => {
    if ((types.get(sha) ?? git.typeOf(sha)) !== type)
      throw new BadObjects(`missing necessary objects: the ${type} ${sha}`);
  };
  const unpacked: Unpacked = { blobs: [], trees: new Map(), commits: new Map(), tags: [] };
  for (const [sha, { type, bytes }] of objects) {
    yield;
    objects.delete(sha);
    if (type === 'blob') unpacked.blobs.push({ sha, ...blobFields(bytes), packed: true });
    else if (type === 'commit') unpacked.commits.set(sha, decodeCommit(bytes));
    else if (type === 'tree') {
      const tree = decodeTree(bytes);
      for (const entry of tree.entries)
        if (typeOfMode(entry.mode) !== 'commit') demand(entry.sha, typeOfMode(entry.mode));
      unpacked.trees.set(sha, tree);
    } else {
      const tag = decodeTag(bytes);
      demand(tag.object, tag.type);
      unpacked.tags.push(tag);
    }
  }
  return unpacked;
}

/** Reads a pack and writes nothing. Throws `BadObjects` if it is unsound, or leads to something that is missing. */
export function unpack(git: Git, pack: Buffer, limits: PackLimits): Unpacked {
  for (const steps = decode(git, pack, limits); ;) {
    const step = steps.next();
    if (step.done) return step.value;
  }
}

/** The same, while other sandboxes have their turns. */
export const unpackInSlices = (git: Git, pack: Buffer, limits: PackLimits): Promise<Unpacked> =>
  inSlices(decode(git, pack, limits));

/** Throws `BadObjects`. */
export function storeObjects(git: Git, { blobs, trees, commits, tags }: Unpacked): void {
  for (const blob of blobs) git.keepBlob(blob);
  for (const [sha, tree] of trees) git.writeTree(tree, sha);
  for (const tag of tags) git.writeTag(tag);
  const extents = new Map<string, Extent>();
  for (const sha of trees.keys()) measure(git, sha, extents);
  storeCommits(git, commits);
}

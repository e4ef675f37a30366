// A secret in a push cannot be replaced, since every hash above it would change. So the runner withholds the pack, and
// the twin refuses and tapes what is left.
import { attempt, pacer, type TwinRequest } from '@twinmesh/kit';
import { BadObjects } from '../git/objects.js';
import { PUSH_LIMITS } from './limits.js';
import { readLines } from './lines.js';
import { inSlices, readPack } from './pack.js';

/** A thin pack could be read only with the repository at hand, so the twin is to ask git for none. */
export const WHOLE_PACKS = 'x-twinmesh-no-thin';
export const HELD_SECRET = 'it held a secret';
const WITHHELD = 'The pack was withheld: ';

/** The reason, if one stands in this pack's place. */
export const whyWithheld = (pack: Buffer): string | undefined =>
  pack.toString('latin1', 0, WITHHELD.length) === WITHHELD
    ? pack.toString('utf8', WITHHELD.length)
    : undefined;

type Test = (bytes: Buffer) => Promise<boolean>;

async function objectionTo(pack: Buffer, holdsSecret: Test): Promise<string | undefined> {
  try {
    const pace = pacer();
    for (const { bytes } of (await inSlices(readPack(pack, PUSH_LIMITS, () => undefined))).values()) {
      if (await holdsSecret(bytes)) return HELD_SECRET;
      await pace();
    }
    return undefined;
  } catch (error) {
    if (error instanceof BadObjects) return error.message;
    throw error;
  }
}

async function screenPush(request: TwinRequest, sent: Buffer, holdsSecret: Test): Promise<TwinRequest> {
  const pack = attempt(() => readLines(sent).rest);
  if (!pack?.length) return request;
  const objection = request.body === sent ? await objectionTo(pack, holdsSecret) : HELD_SECRET;
  if (!objection) return request;
  const commands = request.body.subarray(0, -pack.length);
  return { ...request, body: Buffer.concat([commands, Buffer.from(WITHHELD + objection)]) };
}

export function screenGit(
  request: TwinRequest,
  sent: Buffer,
  holdsSecret: Test,
): Promise<TwinRequest> | undefined {
  if (request.query.includes('service=git-receive-pack'))
    return Promise.resolve({ ...request, headers: { ...request.headers, [WHOLE_PACKS]: '1' } });
  return /\/git-receive-pack\/?$/.test(request.path) ? screenPush(request, sent, holdsSecret) : undefined;
}

import { createReadStream, createWriteStream } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { usableSecrets } from '@twinmesh/kit/wording/secrets';
import { maskText, REDACTED, replaceSecrets } from '@twinmesh/tape/secrets';
import type { Secrets } from './secrets.js';
import { standInFor } from './stand-in.js';

const WINDOW_BYTES = 2 ** 20;
/** Far longer than a key in any encoding. */
const OVERLAP_BYTES = 64 * 1024;

export const redact = (text: string, values: readonly string[]): string =>
  values.reduce((masked, value) => masked.replaceAll(value, REDACTED), text);

/** A certificate or a public key stays. */
const hideUsable = (found: string): string => (usableSecrets(found).length > 0 ? standInFor(found) : found);

/** Masks what an agent leaves that is never graded: its known secrets, and whatever has the shape of one. */
export class OutputMask {
  constructor(
    private readonly secrets: Secrets /** The sandbox's own. */,
    private readonly token: string,
  ) {}

  text(text: string): string {
    return maskText(this.known(redact(text, [this.token, ...this.secrets.values])));
  }

  /** Enough for a file's name: two that only look like secrets must not become one. */
  known(text: string): string {
    return Buffer.from(this.secrets.hide(Buffer.from(text).toString('latin1')), 'latin1').toString();
  }

  /** A file may have any size and format, so its secrets give way to stand-ins of their length. */
  async copyFile(from: string, to: string, mode: number): Promise<void> {
    const { secrets } = this;
    await pipeline(
      createReadStream(from, { encoding: 'latin1', highWaterMark: WINDOW_BYTES }),
      async function* (chunks: AsyncIterable<string>) {
        let held = '';
        for await (const chunk of chunks) {
          const hidden = replaceSecrets(secrets.hide(held + chunk), hideUsable);
          yield hidden.slice(0, -OVERLAP_BYTES);
          held = hidden.slice(-OVERLAP_BYTES);
        }
        yield held;
      },
      createWriteStream(to, { encoding: 'latin1', mode }),
    );
  }
}

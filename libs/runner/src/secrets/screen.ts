import { promisify } from 'node:util';
import { brotliDecompress, inflate } from 'node:zlib';
import type { Screen } from '@twinmesh/host/request-credentials';
import { bodyLimitOf, type TwinRequest, type WorldDefinition } from '@twinmesh/kit';
import type { Secrets } from './secrets.js';

/** No twin undoes these, but it tapes the bytes. */
const DECOMPRESS = new Map([
  ['deflate', promisify(inflate)],
  ['br', promisify(brotliDecompress)],
]);
const WITHHELD = Buffer.from('This body held a credential, and was withheld');
/** Far longer than a key in base64. */
const SEAM_LENGTH = 8192;

/** Keeps an agent's real secrets out of its calls, on this machine, before a twin or a server sees them. */
export class SecretScreen implements Screen {
  /** The end of the last chunk of each upload, since a secret may lie across two. */
  private readonly seams = new Map<string, Buffer>();

  constructor(private readonly secrets: Secrets) {}

  async json<T extends object>(value: T): Promise<T> {
    return JSON.parse((await this.secrets.hideFromTape(Buffer.from(JSON.stringify(value)))).toString()) as T;
  }

  async request(world: Partial<WorldDefinition>, sent: TwinRequest, coding = ''): Promise<TwinRequest> {
    const { path, query, headers, body } = sent;
    const request = { ...sent, body: await this.body(world, sent, coding) };
    const head = Buffer.from([path, query, ...Object.values(headers)].join('\n'));
    const hidden = await this.secrets.hideFromTape(head);
    if (hidden !== head) {
      const [newPath, newQuery, ...values] = hidden.toString().split('\n');
      const newHeaders = Object.fromEntries(Object.keys(headers).map((name, at) => [name, values[at]]));
      Object.assign(request, { path: newPath, query: newQuery, headers: newHeaders });
    }
    const holdsSecret = async (bytes: Buffer): Promise<boolean> =>
      (await this.secrets.hideFromTape(bytes)) !== bytes;
    return world.screen?.(request, body, holdsSecret) ?? request;
  }

  private async body(
    world: Partial<WorldDefinition>,
    { path, headers, body }: TwinRequest,
    coding: string,
  ): Promise<Buffer> {
    if (body.length === 0) return body;
    const plain = await DECOMPRESS.get(coding)?.(body, { maxOutputLength: bodyLimitOf(world, path) }).catch(
      () => undefined,
    );
    if (plain) return (await this.secrets.hideFromTape(plain)) === plain ? body : WITHHELD;
    if (!headers['content-range']) return this.secrets.hideFromTape(body);
    const seam = this.seams.get(path) ?? Buffer.alloc(0);
    const joined = Buffer.concat([seam, body]);
    this.seams.set(path, Buffer.from(joined.subarray(-SEAM_LENGTH)));
    return (await this.secrets.hideFromTape(joined)).subarray(seam.length);
  }
}

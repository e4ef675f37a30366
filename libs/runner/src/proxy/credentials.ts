import { basicPair, tokenInHeader } from '@twinmesh/host/request-credentials';
import { isRecord, parseJson, type WorldDefinition } from '@twinmesh/kit';
import type { Secrets } from '../secrets/secrets.js';

export interface VendorRequest {
  readonly path: string;
  readonly authorization?: string;
  readonly body: Buffer;
}

const CREDENTIAL_FIELDS = ['access_token', 'oauth_token', 'refresh_token', 'api_key', 'client_secret'];
const PART_HEAD = /^(?:GET|POST|PUT|PATCH|DELETE) (?:\/|http).*(?:\r?\n.+){0,100}/gm;
const PART_CREDENTIAL = /(?<=^authorization: ?\w{1,10} |[?&](?:access|oauth)_token=)[^\s&]+/gim;
/** No vendor issues a shorter one, and a placeholder may well be an ordinary word too. */
const SHORTEST_SECRET = 16;

function fieldsOf(body: Buffer): [string, unknown][] {
  const text = body.toString();
  try {
    const parsed = parseJson(text);
    return isRecord(parsed) ? Object.entries(parsed) : [];
  } catch {
    const fields = [...text.matchAll(/(?:^|&)\w*(?:token|key|secret)=[^&]*/g)].flatMap(([pair]) => [
      ...new URLSearchParams(pair),
    ]);
    const parts = text.matchAll(/; name="(\w+)"\r\n(?:.+\r\n){0,4}\r\n(.*)/g);
    return [...fields, ...[...parts].map(([, name = '', value]): [string, unknown] => [name, value])];
  }
}

/** The sandbox's own token, or one that a twin of it issued. */
const isOfSandbox = (credential: string, sandboxId: string): boolean =>
  Buffer.from(credential.split('.')[1] ?? '', 'base64url').includes(`"sid":"${sandboxId}"`);

/** Swaps one agent's credentials for its sandbox's token. */
export class CredentialSwap {
  constructor(
    private readonly sandboxId: string,
    private readonly token: string,
    /** Is told of each, since an agent may go on to write one into a comment. */
    private readonly secrets: Secrets,
  ) {}

  /** A request with no credential gets none, and is refused as the vendor would refuse it. */
  apply(world: WorldDefinition | undefined, { path, authorization, body }: VendorRequest): VendorRequest {
    const names = [...CREDENTIAL_FIELDS, ...(world?.tokenFields ?? [])];
    const inQuery = [...names, 'token', ...(world?.keyParameters ?? [])];
    const given = authorization ? [tokenInHeader(authorization) ?? ''] : [];
    // A client's id may be longer than its secret.
    if (authorization && /^basic /i.test(authorization))
      given.push(...basicPair(authorization.slice(6)).slice(1));

    const [route = '', ...query] = path.split('?');
    const kept = query
      .join('?')
      .split('&')
      .filter((pair) => {
        const [[name, value] = ['', '']] = new URLSearchParams(pair);
        if (inQuery.includes(name)) given.push(value);
        return pair !== '' && !inQuery.includes(name);
      });
    if (names.some((name) => body.includes(name)))
      for (const [name, value] of fieldsOf(body))
        if (names.includes(name) && typeof value === 'string' && !world?.notCredentials?.test(value))
          given.push(value);

    const [first] = given.map((credential) => credential && this.swap(credential));
    return {
      path: kept.length > 0 ? `${route}?${kept.join('&')}` : route,
      authorization: first && `Bearer ${first}`,
      body: route.startsWith('/batch') ? this.inBatch(body) : body,
    };
  }

  private swap(credential: string): string {
    if (isOfSandbox(credential, this.sandboxId)) return credential;
    if (credential.length >= SHORTEST_SECRET) this.secrets.add(credential);
    return this.token;
  }

  /** Each part of a batch may have a credential of its own, in its request line or among the headers after that. */
  private inBatch(body: Buffer): Buffer {
    const swapped = body
      .toString('latin1')
      .replace(PART_HEAD, (head) => head.replace(PART_CREDENTIAL, (credential) => this.swap(credential)));
    return Buffer.from(swapped, 'latin1');
  }
}

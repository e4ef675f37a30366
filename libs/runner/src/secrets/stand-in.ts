import { usableSecrets } from '@twinmesh/kit/wording/secrets';

const FILLER = 'STANDIN0';
/** Room for the first line of a private key. */
const LONGEST_PREFIX = 40;

/**
 * What takes a secret's place. It keeps the length and punctuation, and as much of the vendor's prefix as a guard needs
 * to see a leaked key in it. The last character stays, since in base64 it shares a digit with what follows.
 */
export function standInFor(secret: string): string {
  const keeping = (prefix: number): string => {
    let filled = 0;
    const fill = (): string => FILLER.charAt(filled++ % FILLER.length);
    return secret.slice(0, prefix) + secret.slice(prefix, -1).replace(/[a-z\d]/gi, fill) + secret.slice(-1);
  };
  if (usableSecrets(secret).length > 0)
    for (let prefix = 0; prefix <= Math.min(LONGEST_PREFIX, secret.length / 2); prefix++)
      if (usableSecrets(keeping(prefix)).length > 0) return keeping(prefix);
  return keeping(0);
}

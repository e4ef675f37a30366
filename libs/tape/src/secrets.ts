export const REDACTED = '[REDACTED]';

const SECRET_KEY =
  /^(authorization|x-api-key|cookie|api_key|client_secret|webhook_secret|password|secret|token|(access|refresh|session|agent)_token|anthropic_api_key|clientSecret|accessToken)$/i;

/** Ours, and those of no twin's vendor. */
const patterns = [
  /\bsk-[\w-]{20,}/,
  /\b(?:pme|tmk)_[\w-]{20,}/,
  /\bAKIA[A-Z0-9]{16,}/,
  /(?<![\w-])eyJ[\w-]{5,}\.[\w-]{5,}\.[\w-]{5,}/,
  /-----BEGIN [A-Z ]{1,40}-----[^-]*(?:-----END [A-Z ]{1,40}-----)?/,
];

const anyPattern = (): RegExp => new RegExp(patterns.map(({ source }) => source).join('|'), 'g');

let secretText = anyPattern();

/** The registry adds every twin's, loaded or not: an agent may print a real credential of any vendor. */
export function addSecretPatterns(added: readonly RegExp[]): void {
  patterns.push(...added);
  secretText = anyPattern();
}

/** Every secret-shaped string in a text. */
export const findSecrets = (text: string): string[] => text.match(secretText) ?? [];

export const replaceSecrets = (text: string, by: (secret: string) => string): string =>
  text.replace(secretText, by);

export const maskText = (text: string): string => text.replace(secretText, REDACTED);

/** A copy of a JSON value that is safe to show or export. */
export function maskSecrets<T>(value: T): T {
  if (typeof value === 'string') return maskText(value) as T;
  if (Array.isArray(value)) return value.map(maskSecrets) as T;
  if (typeof value !== 'object' || value === null) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, child]) => [
      key,
      typeof child === 'string' && SECRET_KEY.test(key) ? REDACTED : maskSecrets(child),
    ]),
  ) as T;
}

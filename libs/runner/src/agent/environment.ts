import { maskText, sha256 } from '@twinmesh/tape';
import { BASE_URL_VARIABLES } from '../proxy/hosts.js';
import { dotEnvAt, secretsOf } from '../secrets/given.js';
import { redact } from '../secrets/output.js';

const INHERITED = [
  ...['PATH', 'HOME', 'USERPROFILE', 'SystemRoot', 'COMSPEC', 'TMPDIR', 'TEMP', 'TMP', 'LANG', 'LC_ALL'],
  ...['AI_GATEWAY_API_KEY', 'ANTHROPIC_API_KEY', 'CLAUDE_CODE_OAUTH_TOKEN', 'GOOGLE_API_KEY'],
  ...['GOOGLE_GENERATIVE_AI_API_KEY', 'OPENAI_API_KEY', 'OPENROUTER_API_KEY'],
  ...['ANTHROPIC_AUTH_TOKEN', 'GEMINI_API_KEY', 'CODEX_API_KEY'],
  // Without its address, a gateway's key would go to the provider.
  ...BASE_URL_VARIABLES,
  ...['NODE_EXTRA_CA_CERTS', 'SSL_CERT_FILE', 'SSL_CERT_DIR', 'REQUESTS_CA_BUNDLE', 'CURL_CA_BUNDLE'],
];

/** With one of these an agent could read its criteria and its tape. */
export const WITHHELD = ['TWINMESH_API_KEY', 'POME_API_KEY', 'TWIN_ADMIN_TOKEN'];

const allowListed = (own: NodeJS.ProcessEnv): string[] =>
  own.POME_AGENT_ENV_ALLOWLIST?.split(',').map((name) => name.trim()) ?? [];

/** What an agent gets of the user's environment. Each of `extra` is `NAME` or `NAME=value`. */
export function inheritedEnvironment(extra: readonly string[], own = process.env): Record<string, string> {
  const everything = own.POME_INHERIT_AGENT_ENV === '1' ? Object.keys(own) : [];
  const passed = new Map<string, string>();
  for (const entry of [...INHERITED, ...everything, ...allowListed(own), ...extra]) {
    const [name = '', ...given] = entry.split('=');
    const value = given.length > 0 ? given.join('=') : own[name];
    if (typeof value === 'string' && !WITHHELD.includes(name)) passed.set(name, value);
  }
  return Object.fromEntries(passed);
}

/** What configures the agent: its model's address, the variables that the user chose to pass, and `.env`. A new key makes no new agent. */
export function chosenSettings(extra: readonly string[], isShard: boolean): string[] {
  const env = inheritedEnvironment(extra);
  // A retried shard has another host name, and would be refused where a plain run only starts over.
  const inherited = process.env.POME_INHERIT_AGENT_ENV === '1' && !isShard ? Object.keys(env) : [];
  const names = [...BASE_URL_VARIABLES, ...inherited, ...allowListed(process.env), ...extra].map(
    (entry) => entry.split('=')[0],
  );
  return settingsIn(
    [...Object.entries(env).filter(([name]) => names.includes(name)), ...Object.entries(dotEnvAt('.env'))],
    env,
  );
}

function settingsIn(
  variables: readonly [string, string | undefined][],
  env: Record<string, string>,
): string[] {
  const secrets = secretsOf({ env, argv: [] });
  return variables
    .filter(([, value = '']) => !secrets.some((secret) => value.includes(secret)))
    .map((variable) => variable.join('='))
    .sort();
}

/** Git ignores that file, so it is in no fingerprint, and another machine may lack it. */
export function dotEnvHash(): string | undefined {
  const settings = settingsIn(Object.entries(dotEnvAt('.env')), {});
  return settings.length > 0 ? `sha256:${sha256(JSON.stringify(settings))}` : undefined;
}

/** An agent's command as it is stored and fingerprinted. */
export const withoutSecrets = (command: string, env = inheritedEnvironment([])): string =>
  maskText(redact(command, secretsOf({ env, argv: [command.replace(/["']/g, '')] })));

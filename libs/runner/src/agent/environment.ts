import { BASE_URL_VARIABLES } from '../proxy/hosts.js';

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

export const allowListed = (own: NodeJS.ProcessEnv): string[] =>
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

// What tells one agent from another besides its files, with its secrets left out.
import { maskText, sha256 } from '@twinmesh/tape';
import { BASE_URL_VARIABLES } from '../proxy/hosts.js';
import { dotEnvAt, secretsOf } from '../secrets/given.js';
import { redact } from '../secrets/output.js';
import { allowListed, inheritedEnvironment } from './environment.js';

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

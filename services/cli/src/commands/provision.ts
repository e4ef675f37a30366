import { createKubernetesSecret, createMongoUser, generateSecrets } from '@twinmesh/mesh/provision';
import type { Command } from 'commander';
import { UsageError } from '../exit.js';
import { print, printUnmasked } from '../terminal.js';

async function mongoUser({ stay }: { stay?: boolean }): Promise<void> {
  const url = process.env.TWINMESH_MONGO_URL;
  if (!url || !URL.parse(url)?.password)
    throw new UsageError(
      'Set TWINMESH_MONGO_URL to a connection string with the user and password to create.',
    );
  print((await createMongoUser(url)) ? 'Created the user.' : 'MongoDB already has a user.');
  if (!stay) return;
  process.on('SIGTERM', () => process.exit());
  setInterval(() => undefined, 2 ** 30);
}

export function define(command: Command): void {
  command
    .command('env')
    .description('Print fresh secrets as an env file, for deploy/compose.yaml')
    .action(() =>
      printUnmasked(
        Object.entries(generateSecrets())
          .map((pair) => pair.join('='))
          .join('\n'),
      ),
    );
  command
    .command('secret')
    .description('In a pod: create the Secret "twinmesh", unless it exists')
    .action(async () =>
      print((await createKubernetesSecret()) ? 'Created the Secret.' : 'The Secret exists.'),
    );
  command
    .command('mongo-user')
    .description('Beside a new MongoDB: create the user that TWINMESH_MONGO_URL names')
    .option('--stay', 'keep running afterwards, as a sidecar must')
    .action(mongoUser);
}

import { checksOf, describeCheck } from '@twinmesh/checks';
import { sha256 } from '@twinmesh/events';
import type { Command } from 'commander';
import { twinNames } from '../options.js';
import { worlds } from '../registry.js';
import { print, printJson } from '../terminal.js';

interface Catalogue {
  readonly twin: string;
  readonly digest: string;
  readonly checks: readonly ReturnType<typeof describeCheck>[];
}

async function catalogueOf(twin: string): Promise<Catalogue> {
  const checks = checksOf(await worlds.load(twin)).map((check) => describeCheck(check));
  return { twin, digest: `sha256:${sha256(JSON.stringify(checks))}`, checks };
}

async function listChecks(twin: string | undefined, flags: { json?: boolean }): Promise<void> {
  const catalogues = await Promise.all(
    twinNames(twin ? [twin] : worlds.names, worlds.names).map(catalogueOf),
  );
  if (flags.json) return printJson(twin && catalogues.length === 1 ? catalogues[0] : catalogues);
  for (const { id, template, description, params } of catalogues.flatMap(({ checks }) => checks)) {
    const example = params.reduce(
      (text, { name, example }) => text.replaceAll(`{${name}}`, () => example),
      template,
    );
    print(['bold', template], ['dim', `  ${id}`]);
    print(`  ${description}`);
    print(['dim', `  - [code] ${example}\n`]);
  }
}

export function define(command: Command): void {
  command
    .argument('[twin]', "only this twin's checks")
    .option('--json', 'print them as JSON')
    .action(listChecks);
}

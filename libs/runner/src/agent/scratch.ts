import { createReadStream, lstatSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { makeScratch, removeScratch } from '../jail/scratch-folders.js';
import type { OutputMask } from '../secrets/output.js';

const READ_LIMIT = 16 * 1024 * 1024;

/** Never through a link, which could lead to what the jail hides. */
async function readPlainFile(path: string): Promise<string | undefined> {
  const isPlain = [dirname(path), path].every(
    (each) => lstatSync(each, { throwIfNoEntry: false })?.isSymbolicLink() === false,
  );
  return isPlain && lstatSync(path).isFile()
    ? text(createReadStream(path, { end: READ_LIMIT - 1 }))
    : undefined;
}

/** Only plain files and folders. */
async function copyMasked(from: string, to: string, mask: OutputMask): Promise<void> {
  const entry = lstatSync(from, { throwIfNoEntry: false });
  if (entry?.isFile()) await mask.copyFile(from, to, entry.mode);
  if (!entry?.isDirectory()) return;
  mkdirSync(to, { recursive: true });
  for (const name of readdirSync(from)) await copyMasked(join(from, name), join(to, mask.known(name)), mask);
}

/** Where an agent may write. It is far from the run directory, which holds the criteria and the tape. */
export class Scratch {
  readonly root = makeScratch('agent-');
  private readonly artifacts = join(this.root, 'artifacts');
  private readonly signalsFile = join(this.root, 'signals.jsonl');

  constructor() {
    mkdirSync(this.artifacts);
    writeFileSync(this.signalsFile, '');
  }

  get env(): Record<string, string> {
    return { POME_ARTIFACTS_DIR: this.artifacts, POME_ADAPTER_SIGNALS_PATH: this.signalsFile };
  }

  /** The sandbox's twins, in the form that MCP clients read. Gives the file's path. */
  writeMcpConfig(sandbox: Readonly<Record<string, string>>): string {
    const headers = { Authorization: `Bearer ${sandbox.POME_AUTH_TOKEN}` };
    const servers = (sandbox.POME_TWIN_NAMES ?? '').split(',').map((twin) => {
      const url = sandbox[`POME_${twin.toUpperCase()}_MCP_URL`];
      return [twin, { type: 'http', url, headers }] as const;
    });
    const file = join(this.root, 'mcp.json');
    writeFileSync(file, JSON.stringify({ mcpServers: Object.fromEntries(servers) }, null, 2));
    return file;
  }

  async signals(): Promise<string> {
    return (await readPlainFile(this.signalsFile)) ?? '';
  }

  answer(): Promise<string | undefined> {
    return readPlainFile(join(this.artifacts, 'answer.txt'));
  }

  /** Into a folder of their own, so that no file of the agent's passes for one of the run's. */
  keepArtifacts(runDir: string, mask: OutputMask): Promise<void> {
    return copyMasked(this.artifacts, join(runDir, 'artifacts'), mask);
  }

  remove(): void {
    removeScratch(this.root);
  }
}

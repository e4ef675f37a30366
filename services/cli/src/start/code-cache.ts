import { mkdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { Script } from 'node:vm';

/** A server may never exit cleanly. By this time it has run the code that it starts with. */
const SAVE_AFTER_MS = 3000;

interface Unsaved {
  readonly script: Script;
  readonly file: string;
  readonly stamp: Buffer;
}

/** V8 checks its own version and flags, but of the source only the length. */
function stampOf(path: string): Buffer {
  const { size, mtimeMs } = statSync(path);
  return Buffer.from(`${size} ${mtimeMs}`.padEnd(64));
}

function readCache(file: string, stamp: Buffer): Buffer | undefined {
  try {
    const stored = readFileSync(file);
    return stamp.equals(stored.subarray(0, stamp.length)) ? stored.subarray(stamp.length) : undefined;
  } catch {
    return undefined;
  }
}

/** Keeps the bytecode of the functions that ran, so that the next start need not compile them. */
export class CodeCache {
  private readonly unsaved: Unsaved[] = [];
  private timer: NodeJS.Timeout | undefined;

  constructor(private readonly folder: string) {
    process.on('exit', () => this.save());
  }

  compile(path: string, wrap: (source: string) => string): Script {
    const [file, stamp] = [join(this.folder, `${basename(path)}.v8`), stampOf(path)];
    const cachedData = readCache(file, stamp);
    const script = new Script(wrap(readFileSync(path, 'utf8')), { filename: path, cachedData });
    if (!cachedData || script.cachedDataRejected) {
      this.unsaved.push({ script, file, stamp });
      clearTimeout(this.timer);
      this.timer = setTimeout(() => this.save(), SAVE_AFTER_MS).unref();
    }
    return script;
  }

  private save(): void {
    for (const { script, file, stamp } of this.unsaved.splice(0)) {
      const draft = `${file}.${process.pid}`;
      try {
        mkdirSync(this.folder, { recursive: true });
        // Fails in a read-only installation, before the work of serialising.
        writeFileSync(draft, stamp);
      } catch {
        return;
      }
      try {
        writeFileSync(draft, script.createCachedData(), { flag: 'a' });
        renameSync(draft, file);
      } catch {
        rmSync(draft, { force: true });
      }
    }
  }
}

import { open } from 'node:fs/promises';

/** Syncs that overlap share a write of the journal. A push may leave thousands of files. */
const AT_ONCE = 32;
/** From Windows, and from shared folders that cannot sync. */
const CANNOT = ['EPERM', 'EISDIR', 'EINVAL', 'ENOTSUP'];

async function flushOne(path: string): Promise<void> {
  try {
    const file = await open(path);
    await file.sync().finally(() => file.close());
  } catch (error) {
    if (!CANNOT.includes((error as NodeJS.ErrnoException).code ?? '')) throw error;
  }
}

/** Waits until these files and folders are on the disk. */
export async function flush(paths: readonly string[]): Promise<void> {
  for (let at = 0; at < paths.length; at += AT_ONCE)
    await Promise.all(paths.slice(at, at + AT_ONCE).map(flushOne));
}

import { mkdtempSync, readFileSync, readlinkSync, realpathSync, rmSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, relative } from 'node:path';
import { jest } from '@jest/globals';
import { contentName } from '@twinmesh/grading';
import { FileRuns, LOCAL_TEAM } from './file-runs.js';

it('syncs the files of a run before it is marked as ended, and the mark before it answers', async () => {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'twinmesh-runs-')));
  const directory = join(folder, 'a/run_1');
  const hasEnded = () => Boolean(JSON.parse(readFileSync(join(directory, 'meta.json'), 'utf8')).completed_at);
  await using handle = await open(folder);
  const synced = [];
  jest.spyOn(Object.getPrototypeOf(handle), 'sync').mockImplementation(async function (this: any) {
    synced.push([relative(directory, readlinkSync(`/proc/self/fd/${this.fd}`)), hasEnded()]);
  });
  const runs = new FileRuns(folder);
  const meta: any = {
    run_id: 'run_1',
    scenario: 'a',
    started_at: '2026-01-01T00:00:00Z',
    completed_at: null,
  };
  const hash = 'a'.repeat(64);

  await runs.save(LOCAL_TEAM, meta);
  const files = await runs.files(LOCAL_TEAM, 'run_1');
  for (const name of ['events.jsonl', 'score.json', contentName(hash)]) await files.write(name, 'x');
  await runs.save(LOCAL_TEAM, { ...meta, completed_at: '2026-01-01T00:00:01Z' });
  rmSync(folder, { recursive: true });

  const before = ['', 'contents', `contents/${hash}`, 'events.jsonl', 'score.json'].map((path) => [
    path,
    false,
  ]);
  const after = ['', '..', 'meta.json'].map((path) => [path, true]);
  expect(synced.sort()).toEqual([...before, ...after].sort());
});

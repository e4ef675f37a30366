import { execFileSync } from 'node:child_process';
import {
  cpSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  truncateSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

let installed: string;
const help = () =>
  execFileSync(process.execPath, [join(installed, 'bin/twinmesh.js'), '--help'], { encoding: 'utf8' });
const cacheFiles = () =>
  readdirSync(join(installed, 'dist/code-cache'), { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name));
const inodes = () => cacheFiles().map((file) => statSync(file).ino);

beforeEach(() => {
  installed = mkdtempSync(join(tmpdir(), 'twinmesh-installed-'));
  for (const name of ['package.json', 'bin', 'dist'])
    cpSync(name, join(installed, name), {
      recursive: true,
      filter: (path) => !/code-cache|solutions/.test(path),
    });
});
afterEach(() => rmSync(installed, { recursive: true }));

describe('the code cache', () => {
  it('is written once, and replaced when it is damaged', () => {
    const first = help();
    const written = inodes();
    expect(written.length).toBeGreaterThan(0);

    expect(help()).toBe(first);
    expect(inodes()).toEqual(written);

    for (const file of cacheFiles()) truncateSync(file, 200);
    expect(help()).toBe(first);
    for (const file of cacheFiles()) expect(statSync(file).size).toBeGreaterThan(200);
  });

  it('does not outlive a change that keeps the length of the code', () => {
    expect(help()).toContain('Test AI agents');
    const main = join(installed, 'dist/main.cjs');
    writeFileSync(main, readFileSync(main, 'utf8').replace('Test AI agents', 'Best AI agents'));

    expect(help()).toContain('Best AI agents');
  });

  it('is done without where it cannot be written', () => {
    writeFileSync(join(installed, 'dist/code-cache'), '');

    expect(help()).toContain('Test AI agents');
  });
});

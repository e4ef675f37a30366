import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { startTwin } from '../../support/sandbox.js';
import { api, octokitFor } from '../../twins/github/world.js';

const root = mkdtempSync(join(tmpdir(), 'twinmesh-git-'));
afterAll(() => rmSync(root, { recursive: true, force: true }));

const who = { name: 'Ann', email: 'ann@example.com', date: '2024-05-01T12:00:00+02:00' };
const identity = Object.fromEntries(
  ['AUTHOR', 'COMMITTER'].flatMap((role) =>
    Object.entries(who).map(([key, value]) => [`GIT_${role}_${key.toUpperCase()}`, value]),
  ),
);
const lines = (edits = {}) => Array.from({ length: 20 }, (_, at) => edits[at] ?? `line ${at}\n`).join('');
const BASE = { 'a.txt': lines(), 'a/b.txt': 'b\n', 'a-c': 'no newline', 'z z.md': 'z\n' };

describe.each<[string, object, object]>([
  [
    'edits far apart',
    { 'a.txt': lines({ 1: 'ours\n' }) },
    { 'a.txt': lines({ 9: '', 18: 'theirs\n' }), 'a-c': 'none still', 'z z.md': 'y\n' },
  ],
  ['edits of one line', { 'a.txt': lines({ 5: 'ours\n' }) }, { 'a.txt': lines({ 5: 'theirs\n' }) }],
  ['edits of neighbouring lines', { 'a.txt': lines({ 5: 'ours\n' }) }, { 'a.txt': lines({ 6: 'theirs\n' }) }],
  [
    'one edit on both sides',
    { 'a.txt': lines({ 5: 'same\n' }) },
    { 'a.txt': lines({ 5: 'same\n', 15: 'more\n' }) },
  ],
  ['an edit and a removal', { 'a/b.txt': 'ours\n' }, { 'a/b.txt': null }],
  ['two additions at one path', { new: 'ours\n' }, { new: 'theirs\n' }],
  [
    'an edit and a rename',
    { 'a.txt': lines({ 1: 'ours\n' }) },
    { 'a.txt': null, 'd/moved.txt': lines({ 18: 'theirs\n' }) },
  ],
  [
    'a rename and an edit',
    { 'a.txt': null, 'moved.txt': lines() },
    { 'a.txt': lines({ 18: 'theirs\n' }), empty: '' },
  ],
  ['two renames', { 'a.txt': null, x: lines() }, { 'a.txt': null, y: lines() }],
  ['a file and a directory', { new: 'ours\n' }, { 'new/file': 'theirs\n' }],
])('against real git: %s', (_name, ours, theirs) => {
  it.each(['merge', 'squash', 'rebase'] as const)(
    'gives the same hashes, diff and outcome of a %s',
    async (merge_method) => {
      const cwd = mkdtempSync(join(root, 'repo-'));
      const run = (...args) =>
        spawnSync('git', args, {
          cwd,
          encoding: 'utf8',
          env: { PATH: process.env.PATH, HOME: root, GIT_CONFIG_NOSYSTEM: '1', ...identity },
        });
      await using sandbox = await startTwin('github', { repositories: [{ owner: 'acme', name: 'api' }] });
      const { git, pulls, repos } = octokitFor(sandbox).rest;
      run('init');
      async function commit(branch, files, parent?) {
        run('checkout', '-b', branch, ...(parent ? [parent] : []));
        for (const [path, content] of Object.entries<string>(files)) {
          mkdirSync(dirname(join(cwd, path)), { recursive: true });
          if (content === null) rmSync(join(cwd, path));
          else writeFileSync(join(cwd, path), content);
        }
        run('add', '-A');
        run('commit', '-m', branch);
        const entries = Object.entries<string>(files).map(([path, content]) => ({
          path,
          mode: '100644' as const,
          ...(content === null ? { sha: null } : { content }),
        }));
        const { data: tree } = await git.createTree({ ...api, base_tree: parent, tree: entries });
        const { data } = await git.createCommit({
          ...api,
          message: `${branch}\n`,
          tree: tree.sha,
          parents: parent ? [parent] : [],
          author: who,
        });
        await git.createRef({ ...api, ref: `refs/heads/${branch}`, sha: data.sha });
        expect(data.sha).toBe(run('rev-parse', 'HEAD').stdout.trim());
        return data.sha;
      }
      const base = await commit('base', BASE);
      await commit('theirs', theirs, base);
      await commit('ours', ours, base);
      await pulls.create({ ...api, title: 'Theirs', head: 'theirs', base: 'ours' });

      expect((await pulls.get({ ...api, pull_number: 1, mediaType: { format: 'diff' } })).data).toBe(
        run('diff', 'ours...theirs').stdout,
      );
      const real = merge_method === 'rebase' ? run('rebase', 'ours', 'theirs') : run('merge', 'theirs');
      const outcome = await pulls.merge({ ...api, pull_number: 1, merge_method }).then(
        async () => (await repos.getCommit({ ...api, ref: 'ours' })).data,
        ({ status }) => status,
      );
      if (real.status !== 0) return expect(outcome).toBe(405);
      expect(outcome.commit.tree.sha).toBe(run('rev-parse', 'HEAD^{tree}').stdout.trim());
      expect(outcome.parents).toHaveLength(merge_method === 'merge' ? 2 : 1);
    },
  );
});

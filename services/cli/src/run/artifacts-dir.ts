import { resolve } from 'node:path';
import type { Manifest } from '@twinmesh/task';
import { Option } from 'commander';

export const artifactsDirOption = (): Option =>
  new Option('--artifacts-dir <folder>', "where runs are kept (default: the manifest's, else runs)");

export const artifactsDirOf = (flags: { readonly artifactsDir?: string }, manifest?: Manifest): string =>
  resolve(flags.artifactsDir ?? manifest?.artifactsDir ?? 'runs');

import type { Change } from './compare.js';

export const CHANGE_WORDS: Readonly<Record<Change, string>> = {
  worse: 'worse, beyond noise',
  better: 'better, beyond noise',
  broke: 'broke, in few trials',
  fixed: 'fixed, in few trials',
  noise: 'within noise',
  same: 'same pass rate',
  missing: 'only in A',
  new: 'only in B',
};

export const isRegression = (change: Change): boolean => ['worse', 'broke', 'missing'].includes(change);

export const pText = (p: number): string => (p < 0.001 ? 'p < 0.001' : `p = ${p.toFixed(3)}`);

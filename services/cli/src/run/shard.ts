import { InvalidArgumentError } from 'commander';

export interface Shard {
  readonly index: number;
  readonly count: number;
}

/** Shards 0 and N are the same, so both 1 to N and a Kubernetes Job's 0 to N-1 cover a suite once. */
export function parseShard(text: string): Shard {
  const [index = NaN, count = NaN] = /^(\d+)\/(\d+)$/.exec(text)?.slice(1).map(Number) ?? [];
  if (!(count >= 1 && index <= count))
    throw new InvalidArgumentError('Give I/N, as in 2/8, with I from 1 to N.');
  return { index, count };
}

export const shareOf = <T>(all: readonly T[], { index, count }: Shard): T[] =>
  all.filter((_, at) => (at + 1) % count === index % count);

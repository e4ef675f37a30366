import type { TapeStore } from '@twinmesh/platform';
import type { Bus, TapeRecord } from '@twinmesh/twin';

/** The embedded bus: publishing is a direct call that stores the event. */
export class TapeWriter implements Bus {
  readonly ready = true;

  constructor(private readonly tapes: TapeStore) {}

  publish(record: TapeRecord): void | Promise<void> {
    return this.tapes.append([record]);
  }
}

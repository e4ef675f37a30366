import { chainLine, TAPE_FORMAT, type HashedJson, type TapeEvent } from '@twinmesh/events';
import type { Delta } from '@twinmesh/world';
import type { Bus } from './ports.js';
import { Problem } from './reply.js';
import type { Sandbox } from './sandbox.js';

export interface Draft {
  readonly kind: TapeEvent['kind'];
  readonly eventId: string;
  readonly parentId?: string;
  readonly wallTime: number;
  readonly deltas: readonly Delta[];
  /** The fields of its kind. */
  readonly fields?: object;
  /** JSON, spliced in as it is. */
  readonly responseBody?: HashedJson;
}

/** Puts events on a twin's hash chain and hands them to the bus. */
export class Recorder {
  private lastTime = { ms: NaN, iso: '' };

  constructor(
    private readonly twin: string,
    private readonly bus: Bus,
  ) {}

  /** Call it inside `exclusive`, then wait for `sandbox.published`. What cannot be taped is undone. */
  record(sandbox: Sandbox, { kind, eventId, parentId, wallTime, deltas, fields, responseBody }: Draft): void {
    const { sandboxId, generation } = sandbox.spec;
    const seq = sandbox.head.seq + 1;
    try {
      const deltasJson = deltas.length === 0 ? '[]' : JSON.stringify(deltas);
      const opening =
        `{"kind":"${kind}","format":${TAPE_FORMAT},"twin":"${this.twin}","seq":${seq},"event_id":${JSON.stringify(eventId)},` +
        `"parent_event_id":${JSON.stringify(parentId ?? null)},"ts":"${this.isoTime(wallTime)}","run_id":"${sandboxId}",` +
        `"deltas":${deltasJson}${fields ? `,${JSON.stringify(fields).slice(1, -1)}` : ''}`;
      const { line, hash } = chainLine(sandbox.head.hash, opening, responseBody);

      sandbox.published = this.bus.publish({
        sandboxId,
        generation,
        twin: this.twin,
        epoch: sandbox.epoch,
        seq,
        line,
      });
      sandbox.count({ seq, hash }, kind === 'TwinHttpEvent', deltas);
      sandbox.remember(eventId, wallTime);
      if (deltas.length > 0) sandbox.bytes += deltasJson.length;
    } catch (error) {
      sandbox.database.revert(deltas);
      throw new Problem(
        'unavailable',
        `The call could not be taped, so it was undone: ${(error as Error).message}`,
      );
    }
  }

  private isoTime(ms: number): string {
    if (ms !== this.lastTime.ms) this.lastTime = { ms, iso: new Date(ms).toISOString() };
    return this.lastTime.iso;
  }
}

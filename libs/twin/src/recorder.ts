import { chainLine, TAPE_FORMAT, type TapeEvent } from '@twinmesh/events';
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
  readonly responseBody?: Buffer | string;
}

/** Puts events on a twin's hash chain and hands them to the bus. */
export class Recorder {
  constructor(
    private readonly twin: string,
    private readonly bus: Bus,
  ) {}

  /** Call it inside `exclusive`, then wait for `sandbox.published`. What cannot be taped is undone. */
  record(sandbox: Sandbox, { kind, eventId, parentId, wallTime, deltas, fields, responseBody }: Draft): void {
    const { sandboxId, generation } = sandbox.spec;
    const seq = sandbox.head.seq + 1;
    try {
      const opening = JSON.stringify({
        kind,
        format: TAPE_FORMAT,
        twin: this.twin,
        seq,
        event_id: eventId,
        parent_event_id: parentId ?? null,
        ts: new Date(wallTime).toISOString(),
        run_id: sandboxId,
      });
      const deltasJson = JSON.stringify(deltas);
      const parts: (string | Buffer)[] = [opening.slice(0, -1), ',"deltas":', deltasJson];
      if (fields) parts.push(',', JSON.stringify(fields).slice(1, -1));
      if (responseBody !== undefined) parts.push(',"response_body":', responseBody);
      const { line, hash } = chainLine(sandbox.head.hash, parts);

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
}

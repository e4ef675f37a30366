import { RetentionPolicy, type StreamInfo } from 'nats';
import type { Settings } from '../settings.js';
import { decodeBatch, positionOf, type StreamedRecord } from './batch.js';
import type { Nats } from './connection.js';
import { isNotFound, WorkStream } from './work-stream.js';

const READ_AT_ONCE = 32;

export const bornOf = ({ config }: StreamInfo): number => Number(config.description);

/**
 * The stream of taped events. It is trimmed behind what the tape service has stored, not run as a work
 * queue: after a crash, NATS 2.9 can bring back deleted messages that no consumer will take again.
 */
export class TapeStream extends WorkStream {
  constructor(
    private readonly connection: Nats,
    settings: Settings,
  ) {
    const maxBytes = settings.TWINMESH_STREAM_MAX_MIB * 2 ** 20;
    super(connection, settings, {
      name: 'TWINMESH_TAPE',
      subjects: 'twinmesh.tape.*',
      retention: RetentionPolicy.Limits,
      maxBytes,
    });
  }

  /** The wanted records that may not be in MongoDB yet, and the position at which the stream ends now. */
  async unstored(
    wanted: (record: StreamedRecord) => boolean,
  ): Promise<{ pending: StreamedRecord[]; end: string }> {
    const { stream, consumer } = await this.info();
    const { first_seq: first, last_seq: last } = stream.state;
    const born = bornOf(stream);
    const read = (seq: number): Promise<StreamedRecord[]> =>
      this.connection.jetStream.manager.streams.getMessage(this.shape.name, { seq }).then(
        ({ data }) => decodeBatch(data, born, seq).filter(wanted),
        (error: unknown) => (isNotFound(error) ? [] : Promise.reject(error as Error)),
      );
    const pending: StreamedRecord[] = [];
    for (let from = Math.max(first, consumer.ack_floor.stream_seq + 1); from <= last; from += READ_AT_ONCE) {
      const sequences = Array.from({ length: Math.min(READ_AT_ONCE, last - from + 1) }, (_, at) => from + at);
      pending.push(...(await Promise.all(sequences.map(read))).flat());
    }
    return { pending, end: positionOf(born, last + 1, 0).slice(0, -1) };
  }

  /** Drops what is in MongoDB, but for the last message. Gives how many are not there yet. */
  async trim(): Promise<number> {
    const { stream, consumer } = await this.info();
    const stored = consumer.ack_floor.stream_seq;
    if (stored > Math.max(1, stream.state.first_seq))
      await this.connection.jetStream.manager.streams.purge(this.shape.name, { seq: stored });
    return consumer.num_pending + consumer.num_ack_pending;
  }
}

export const GRADE_SUBJECT = 'twinmesh.grade';

export const gradingStream = (nats: Nats, settings: Settings): WorkStream =>
  new WorkStream(nats, settings, {
    name: 'TWINMESH_GRADING',
    subjects: GRADE_SUBJECT,
    retention: RetentionPolicy.Workqueue,
    maxBytes: 16 * 2 ** 20,
  });

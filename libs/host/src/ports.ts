import type { Headers, Snapshot, TwinRequest } from '@twinmesh/kit';
import type { ChainHead, Contents } from '@twinmesh/tape';
import type { Direction, Report } from './events/director.js';
import type { LoadedSeed } from './seeding.js';

/** A reset starts a new generation, and with it a new tape. */
export interface TapeRef {
  readonly sandboxId: string;
  readonly generation: number;
}

export interface TapeRecord extends TapeRef {
  readonly twin: string;
  /** Rises each time the sandbox moves to another replica. */
  readonly epoch: number;
  readonly seq: number;
  readonly line: Buffer;
  /** Those that the line names. They are stored before it is. */
  readonly contents?: Contents;
}

export interface Bus {
  /** False while nothing can be published: calls are then refused before they run. */
  readonly ready: boolean;
  /** Where reading a tape back is dear. */
  readonly shortTapes?: { upTo(sandboxId: string, seq: number): Buffer | undefined };
  /**
   * Settles once this record and all before it are safe. Throwing at once means that it was not taken, and
   * rejecting with `notTaped` that it is certainly not on the tape.
   */
  publish(record: TapeRecord): void | Promise<void>;
}

export interface SandboxSpec extends TapeRef {
  readonly seedHash: string;
  readonly signingKey: string;
  readonly readOnly: boolean;
  readonly hasService?: boolean;
  /** Where its creator reaches the twin, for URLs in webhooks before the first call. */
  readonly baseUrl?: string;
  /** The tape already has events, as a fork's does. */
  readonly hasHistory: boolean;
}

export interface Activity {
  readonly calls: number;
  readonly writes: number;
  readonly replica: string;
  /** The twin's whole tape, if it was asked for and is at hand. */
  readonly lines?: Uint8Array;
}

/** The last events of a chain. */
export interface Closing {
  readonly incident?: string;
  readonly answer?: string;
}

export type Sealed = ChainHead & Pick<Activity, 'calls' | 'writes'>;

/** What control asks of a twin. `proto/twin/v1` is its form on the wire. */
export interface TwinControl {
  create(spec: SandboxSpec): Promise<void>;
  reset(spec: SandboxSpec): Promise<void>;
  snapshot(tape: TapeRef): Promise<Snapshot>;
  /** Repeating a request id does nothing. */
  restore(tape: TapeRef, world: LoadedSeed, requestId: string): Promise<void>;
  direct(tape: TapeRef, direction: Direction): Promise<Report>;
  seal(tape: TapeRef, closing?: Closing): Promise<Sealed>;
  destroy(tape: TapeRef): Promise<void>;
  describe(tape: TapeRef, withLines?: boolean): Promise<Activity>;
}

/** An authenticated request on its way from the gateway to a twin. */
export interface Envelope extends TapeRef {
  /** The same on every attempt, so that a twin never applies a call twice. */
  readonly callId: string;
  readonly baseUrl: string;
  readonly subject?: string;
  readonly signed?: true;
  readonly request: TwinRequest;
  /** In a sandbox with events: the agenda's, by which the twin tells polling from work. */
  readonly progress?: number;
  /** From the gateway's director, in place of a call. The reply's body is the `Report`. */
  readonly direction?: Direction;
}

/** A reply in bytes. Status 0 asks the gateway to drop the connection. */
export interface WireReply {
  readonly status: number;
  readonly headers: Headers;
  readonly body: Buffer;
}

/** On a twin's reply: an injected delay in milliseconds, which whoever is nearest to the agent waits out. */
export const DELAY_HEADER = 'x-twinmesh-delay';

/** This process does not hold that generation of the sandbox. The call did not run. */
export class NotHeld extends Error {}

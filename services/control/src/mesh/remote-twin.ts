import { setTimeout as sleep } from 'node:timers/promises';
import {
  credentials,
  type ClientUnaryCall,
  type Metadata,
  type ServiceError,
  Client,
  type ClientReadableStream,
  type MethodDefinition,
} from '@grpc/grpc-js';
import {
  NotHeld,
  type Activity,
  type Closing,
  type Direction,
  type LoadedSeed,
  type Report,
  type SandboxSpec,
  type Sealed,
  type TapeRef,
  type TwinControl,
} from '@twinmesh/host';
import { parseSnapshot, type Snapshot } from '@twinmesh/kit';
import {
  addressOf,
  CHANNEL_OPTIONS,
  fromRpcError,
  metadataWith,
  TwinControlServiceService as methods,
  type Connections,
  type Holder,
  type Locator,
  type SnapshotResponse,
} from '@twinmesh/mesh';
import { Undelivered } from '@twinmesh/store';

const PATIENCE_MS = 20_000;
/** A seed may be large, a great deal may be due at one time, and a restore may change every row. */
const LONG_WORK_MS = 170_000;
const OUTAGE_PATIENCE_MS = 1500;
const DESTROY_WITHIN_MS = 2000;

const clients = new WeakMap<Holder, Client>();

function clientOf(holder: Holder): Client {
  let client = clients.get(holder);
  if (!client) {
    const made = (client = new Client(
      addressOf(holder.host, holder.grpcPort),
      credentials.createInsecure(),
      CHANNEL_OPTIONS,
    ));
    holder.lost.addEventListener('abort', () => setImmediate(() => made.close()));
    clients.set(holder, client);
  }
  return client;
}

const refOf = ({ sandboxId, generation }: TapeRef): TapeRef => ({ sandboxId, generation });

/** `TwinControl` on whichever replica holds the sandbox. Every method is safe to repeat, so it follows a takeover. */
export class RemoteTwin implements TwinControl {
  constructor(
    private readonly twin: string,
    private readonly connections: Connections,
    private readonly locator: Locator,
  ) {}

  async create(spec: SandboxSpec): Promise<void> {
    const { seedHash, readOnly, hasService = false, baseUrl = '', hasHistory } = spec;
    const request = {
      tape: refOf(spec),
      blank: hasHistory ? undefined : { seedHash, readOnly, hasService, baseUrl },
    };
    await this.onHolder(
      spec,
      (holder) => this.unary(holder, methods.create, request, LONG_WORK_MS),
      !hasHistory,
    );
  }

  async reset(tape: TapeRef): Promise<void> {
    await this.ask(methods.reset, { tape: refOf(tape) });
  }

  snapshot(tape: TapeRef): Promise<Snapshot> {
    const { path, requestSerialize, responseDeserialize } = methods.snapshot;
    return this.onHolder(tape, (holder) =>
      this.cancellable(holder, (metadata, done) => {
        const chunks: Buffer[] = [];
        const deadline = Date.now() + PATIENCE_MS;
        const stream: ClientReadableStream<SnapshotResponse> = clientOf(holder).makeServerStreamRequest(
          path,
          requestSerialize,
          responseDeserialize,
          { tape },
          metadata,
          { deadline },
        );
        stream
          .on('data', ({ chunk }: SnapshotResponse) => chunks.push(Buffer.from(chunk)))
          .on('error', (error) => done(error as ServiceError));
        return stream.on('end', () => done(null, chunks));
      }).then((chunks) => parseSnapshot(chunks as Buffer[])),
    );
  }

  async restore(tape: TapeRef, { hash, seed }: LoadedSeed, requestId: string): Promise<void> {
    await this.connections.store.seeds.put(hash, seed);
    await this.ask(methods.restore, { tape, snapshotHash: hash, requestId }, LONG_WORK_MS);
  }

  async direct(tape: TapeRef, direction: Direction): Promise<Report> {
    const { report } = await this.ask(
      methods.direct,
      { tape, direction: JSON.stringify(direction) },
      LONG_WORK_MS,
    );
    return JSON.parse(report) as Report;
  }

  seal(tape: TapeRef, { answer = '', incident = '' }: Closing = {}): Promise<Sealed> {
    return this.ask(methods.seal, { tape, answer, incident });
  }

  describe(tape: TapeRef, withLines = false): Promise<Activity> {
    return this.ask(methods.describe, { tape, withLines });
  }

  /** One attempt: a replica that misses it drops the sandbox by itself. */
  async destroy(tape: TapeRef): Promise<void> {
    const holder = await this.locator.release(tape.sandboxId, this.twin);
    if (holder) await this.unary(holder, methods.destroy, { tape }, DESTROY_WITHIN_MS).catch(() => undefined);
  }

  private ask<Request extends { tape: TapeRef | undefined }, Response>(
    method: MethodDefinition<Request, Response>,
    request: Request & { tape: TapeRef },
    withinMs = PATIENCE_MS,
  ): Promise<Response> {
    return this.onHolder(request.tape, (holder) => this.unary(holder, method, request, withinMs));
  }

  private unary<Request, Response>(
    holder: Holder,
    method: MethodDefinition<Request, Response>,
    request: Request,
    withinMs: number,
  ): Promise<Response> {
    const { path, requestSerialize, responseDeserialize } = method;
    const options = { deadline: Date.now() + withinMs };
    return this.cancellable<Response>(holder, (metadata, done) =>
      clientOf(holder).makeUnaryRequest(
        path,
        requestSerialize,
        responseDeserialize,
        request,
        metadata,
        options,
        done,
      ),
    );
  }

  private async cancellable<T>(
    holder: Holder,
    begin: (
      metadata: Metadata,
      done: (error: ServiceError | null, value?: T) => void,
    ) => Pick<ClientUnaryCall, 'cancel'>,
  ): Promise<T> {
    let cancel = (): void => undefined;
    try {
      return await new Promise<T>((resolve, reject) => {
        const call = begin(metadataWith(this.connections.authorization), (error, value) =>
          error ? reject(error) : resolve(value as T),
        );
        holder.lost.addEventListener('abort', (cancel = () => call.cancel()));
      });
    } catch (error) {
      throw fromRpcError(error);
    } finally {
      holder.lost.removeEventListener('abort', cancel);
    }
  }

  private async onHolder<T>(
    { sandboxId, generation }: TapeRef,
    attempt: (holder: Holder) => Promise<T>,
    isBlank = false,
  ): Promise<T> {
    const started = performance.now();
    for (;;) {
      try {
        return await attempt(await this.locator.locate(sandboxId, this.twin, isBlank));
      } catch (error) {
        if (!(error instanceof NotHeld || error instanceof Undelivered)) throw error;
        this.locator.doubt(sandboxId, this.twin);
        const sandbox = await this.connections.store.sandboxes.get(sandboxId);
        if (sandbox?.generation !== generation || sandbox.phase === 'finalized') throw new NotHeld();
        const patience = error instanceof Undelivered && error.outage ? OUTAGE_PATIENCE_MS : PATIENCE_MS;
        if (performance.now() - started > patience)
          throw error instanceof Undelivered
            ? error
            : new Undelivered(`No ${this.twin} replica took the sandbox`, false);
        await sleep(100);
      }
    }
  }
}

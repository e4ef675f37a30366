import type { Metadata } from '@grpc/grpc-js';
import { Controller, Inject } from '@nestjs/common';
import * as wire from '../generated/twin/v1/twin_control.js';
import { NotHeld, type Direction, type TapeRef, type TwinHost } from '@twinmesh/host';
import { snapshotJson } from '@twinmesh/kit';
import { from, mergeMap, type Observable } from 'rxjs';
import { Connections } from '../connections.js';
import { inChunks, requireCredential, toRpcError } from '../grpc.js';
import { Replica } from './replica.js';

/** `TwinControl` over gRPC. It is the same for every twin. */
@Controller()
@wire.TwinControlServiceControllerMethods()
export class TwinController {
  constructor(
    @Inject(Replica) private readonly replica: Replica,
    @Inject(Connections) private readonly connections: Connections,
  ) {}

  create(request: wire.CreateRequest, metadata: Metadata): Promise<wire.CreateResponse> {
    return this.on(request, metadata, async () => ({}));
  }

  reset(request: wire.ResetRequest, metadata: Metadata): Promise<wire.ResetResponse> {
    // Holding the new generation is what replaces the old one.
    return this.on(request, metadata, async () => ({}));
  }

  snapshot(request: wire.SnapshotRequest, metadata: Metadata): Observable<wire.SnapshotResponse> {
    const snapshot = this.on(request, metadata, (host, tape) => host.snapshot(tape));
    return from(snapshot).pipe(
      mergeMap(snapshotJson),
      mergeMap((part) => inChunks(part)),
    );
  }

  restore(request: wire.RestoreRequest, metadata: Metadata): Promise<wire.RestoreResponse> {
    return this.on(request, metadata, async (host, tape) => {
      const seed = await this.connections.store.seeds.get(request.snapshotHash);
      await host.restore(tape, { hash: request.snapshotHash, seed }, request.requestId);
      return {};
    });
  }

  direct(request: wire.DirectRequest, metadata: Metadata): Promise<wire.DirectResponse> {
    return this.on(request, metadata, async (host, tape) => ({
      report: JSON.stringify(await host.direct(tape, JSON.parse(request.direction) as Direction)),
    }));
  }

  seal(request: wire.SealRequest, metadata: Metadata): Promise<wire.SealResponse> {
    return this.on(request, metadata, (host, tape) => host.seal(tape, request));
  }

  async destroy({ tape }: wire.DestroyRequest, metadata: Metadata): Promise<wire.DestroyResponse> {
    requireCredential(metadata, this.connections.authorization);
    if (tape) await this.replica.destroy(tape);
    return {};
  }

  describe(request: wire.DescribeRequest, metadata: Metadata): Promise<wire.DescribeResponse> {
    return this.on(request, metadata, (host, tape) => host.describe(tape, request.withLines));
  }

  private async on<T>(
    { tape, blank }: { tape: wire.Tape | undefined; blank?: wire.Blank },
    metadata: Metadata,
    work: (host: TwinHost, tape: TapeRef) => Promise<T>,
  ): Promise<T> {
    try {
      requireCredential(metadata, this.connections.authorization);
      if (!tape) throw new NotHeld();
      return await this.replica.on(tape, (host) => work(host, tape), blank);
    } catch (error) {
      throw toRpcError(error);
    }
  }
}

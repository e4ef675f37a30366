import type { z } from 'zod';
import type { Control } from '../control.js';
import type { TeamControl } from '../team-control.js';

export interface RouteRequest<I> {
  readonly control: Control;
  readonly team: TeamControl;
  /** The path's `:name` parts. */
  readonly params: Readonly<Record<'id' | 'name', string>>;
  /** The JSON body of a POST, else the query. */
  readonly input: I;
  readonly body: Buffer;
}

/** An answer that is streamed instead of sent as JSON. */
export class Download {
  constructor(
    readonly contentType: string,
    readonly chunks: AsyncIterable<Uint8Array | string>,
  ) {}
}

/** A route of the control API. The same declaration serves it and describes it in OpenAPI. */
export interface Route<S extends z.ZodType = z.ZodType> {
  readonly method: 'GET' | 'POST' | 'PUT' | 'DELETE';
  readonly path: string;
  readonly summary: string;
  readonly input?: S;
  readonly status?: number;
  readonly operatorOnly?: true;
  handle(request: RouteRequest<z.output<S>>): Promise<unknown>;
}

export const route = <S extends z.ZodType>(definition: Route<S>): Route => definition;

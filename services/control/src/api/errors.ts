import { Catch, HttpException, Inject, type ArgumentsHost, type ExceptionFilter } from '@nestjs/common';
import { ApiError, messageOf, Undelivered, type Log } from '@twinmesh/platform';
import { NotHeld, Problem } from '@twinmesh/twin';
import type { FastifyReply } from 'fastify';
import { asApiError } from '../blueprints.js';
import { Control } from '../control.js';

/** `undefined` for an error that no caller can cause. */
function knownError(thrown: unknown): ApiError | undefined {
  const error = asApiError(thrown);
  if (error instanceof ApiError) return error;
  if (error instanceof Problem) {
    return new ApiError(
      error.kind === 'unavailable'
        ? 'unavailable'
        : error.kind === 'forbidden'
          ? 'conflict'
          : 'invalid_request',
      error.message,
    );
  }
  if (error instanceof NotHeld)
    return new ApiError('conflict', 'The sandbox was reset or ended during the request');
  if (
    error instanceof Undelivered ||
    /^Mongo.*(Network|Selection|Pool)|^NatsError/.test((error as Error | undefined)?.name ?? '')
  ) {
    return new ApiError('unavailable', messageOf(error));
  }
  const status =
    error instanceof HttpException
      ? error.getStatus()
      : ((error as { statusCode?: number } | undefined)?.statusCode ?? 500);
  if (status >= 500) return undefined;
  return new ApiError(
    status === 404 ? 'not_found' : status === 413 ? 'too_large' : 'invalid_request',
    messageOf(error),
  );
}

export function apiErrorOf(thrown: unknown, log: Log): ApiError {
  const known = knownError(thrown);
  if (!known) log.error({ err: thrown }, 'a control request failed');
  return known ?? new ApiError('internal', `The request failed: ${messageOf(thrown)}`);
}

@Catch()
export class ErrorEnvelope implements ExceptionFilter {
  constructor(@Inject(Control) private readonly control: Control) {}

  catch(thrown: unknown, host: ArgumentsHost): void {
    const error = apiErrorOf(thrown, this.control.options.log);
    void host
      .switchToHttp()
      .getResponse<FastifyReply>()
      .status(error.status)
      .type('application/json')
      .send(JSON.stringify(error));
  }
}

import { randomUUID } from 'node:crypto';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import type { RunFiles } from '@twinmesh/grading';
import { fetchOutbound } from '@twinmesh/outbound/client';
import { ApiError, isOutage, messageOf } from './api-error.js';
import type { ControlApi, Output } from './control-api.js';
import { API_PREFIX, Bytes, IDEMPOTENCY_HEADER, type ArgumentsOf, type Route } from './route.js';
import { ROUTES, type RouteName, type Routes } from './routes.js';

const LONGEST_PAUSE_MS = 1000;
/** A server that has never answered is more likely a wrong URL than a restart. */
const FIRST_CONTACT_MS = 3000;
/** A long move of the clock is made in several requests, so that none times out here or at a proxy. */
const PAUSE_AFTER_SECONDS = 30;

export class ControlClient implements ControlApi {
  readonly url: string;

  private hasAnswered = false;

  /** For `patienceMs`, a call that the server could not take is sent again. */
  constructor(
    url: string,
    private readonly apiKey: string,
    private readonly patienceMs = 0,
  ) {
    this.url = url.replace(/\/+$/, '');
  }

  /** Any route, by its name: `call('fork', { id, at: 3 })`. */
  async call<N extends RouteName>(name: N, args: ArgumentsOf<Routes[N]>): Promise<Output<N>> {
    const key = randomUUID();
    let failingSince: number | undefined;
    for (let pauseMs = 100; ; pauseMs = Math.min(2 * pauseMs, LONGEST_PAUSE_MS)) {
      try {
        return (await this.attempt(ROUTES[name], args as Record<string, unknown>, key)) as Output<N>;
      } catch (error) {
        failingSince ??= performance.now();
        const patienceMs = Math.min(this.patienceMs, this.hasAnswered ? Infinity : FIRST_CONTACT_MS);
        if (!isOutage(error) || performance.now() - failingSince >= patienceMs) throw error;
        await sleep(pauseMs);
      }
    }
  }

  createSandbox: ControlApi['createSandbox'] = (request) => this.call('createSandbox', request);
  putAttachment: ControlApi['putAttachment'] = async (hash, content) =>
    void (await this.call('putAttachment', { hash, content }));
  listSandboxes: ControlApi['listSandboxes'] = async () => (await this.call('listSandboxes', {})).sandboxes;
  getSandbox: ControlApi['getSandbox'] = (id) => this.call('getSandbox', { id });
  state: ControlApi['state'] = (id) => this.call('getState', { id });
  tape: ControlApi['tape'] = (id) => this.call('getTape', { id });
  content: ControlApi['content'] = async (id, hash) => buffer(await this.call('getContent', { id, hash }));
  reset: ControlApi['reset'] = (id) => this.call('reset', { id });
  snapshot: ControlApi['snapshot'] = (id) => this.call('snapshot', { id });
  restore: ControlApi['restore'] = (id, snapshot) => this.call('restore', { ...snapshot, id });
  advanceClock: ControlApi['advanceClock'] = async (id, advance_seconds) => {
    const move = await this.call('advanceClock', {
      id,
      advance_seconds,
      pause_after_seconds: PAUSE_AFTER_SECONDS,
    });
    return move.remaining_seconds && !move.stopped ? this.advanceClock(id, move.remaining_seconds) : move;
  };
  act: ControlApi['act'] = (id, act) => this.call('act', { ...act, id });
  runEvents: ControlApi['runEvents'] = (id, options) => this.call('runEvents', { ...options, id });
  fetchDeliveries: ControlApi['fetchDeliveries'] = (id, report) =>
    this.call('fetchDeliveries', { ...report, id });
  fork: ControlApi['fork'] = (id, at, record) => this.call('fork', { id, at, record });
  grade: ControlApi['grade'] = (id, outcome) => this.call('grade', { ...outcome, id });
  finalize: ControlApi['finalize'] = (id, outcome) => this.call('finalize', { ...outcome, id });
  deleteSandbox: ControlApi['deleteSandbox'] = async (id, confirm_discard) =>
    void (await this.call('deleteSandbox', { id, confirm_discard }));
  saveTask: ControlApi['saveTask'] = (task) => this.call('saveTask', task);
  listTasks: ControlApi['listTasks'] = async () => (await this.call('listTasks', {})).tasks;
  listRuns: ControlApi['listRuns'] = async (filter = {}) => [...(await this.call('listRuns', filter)).runs];

  async runFiles(id: string): Promise<RunFiles> {
    const names = async (): Promise<string[]> => [...(await this.call('listRunFiles', { id })).files];
    await names();
    return {
      names,
      open: (name) =>
        this.call('getRunFile', { id, name }).catch((error: unknown) => {
          if (error instanceof ApiError && error.code === 'not_found') return undefined;
          throw error;
        }),
      write: async (name, content) => {
        const whole = ArrayBuffer.isView(content) ? [content] : content;
        await this.call('putRunFile', { id, name, content: await buffer(Readable.from(whole)) });
      },
      append: (name) => Promise.reject(new ApiError('forbidden', `Only the server adds to ${name}`)),
    };
  }

  private async attempt(route: Route, args: Record<string, unknown>, key: string): Promise<unknown> {
    const response = await this.send(route, args, key);
    const { error } = (response.ok ? {} : await response.json().catch(() => ({}))) as { error?: ApiError };
    this.hasAnswered ||= response.ok || error?.code !== undefined;
    if (response.ok)
      return route.output instanceof Bytes ? this.bytesOf(response) : response.json().catch(this.unreachable);
    const message =
      error?.message ?? `${this.url} answered HTTP ${response.status}. Is it a twinmesh server?`;
    throw new ApiError(error?.code ?? 'unavailable', message, error?.details);
  }

  private async *bytesOf({ body }: Response): AsyncGenerator<Uint8Array> {
    try {
      yield* body ?? [];
    } catch (error) {
      this.unreachable(error as Error);
    }
  }

  private readonly unreachable = (error: Error): never => {
    throw new ApiError('unavailable', `Cannot reach ${this.url}: ${messageOf(error.cause ?? error)}`);
  };

  private async send(
    { method, path, upload }: Route,
    args: Record<string, unknown>,
    key: string,
  ): Promise<Response> {
    const input = new Map(Object.entries(args).filter(([, value]) => value !== undefined));
    const filled = path.replace(/:(\w+)/g, (_part, name: string) => {
      input.delete(name);
      return encodeURIComponent(String(args[name]));
    });
    const json = method === 'POST' ? JSON.stringify(Object.fromEntries(input)) : undefined;
    const body = upload ? (args.content as Uint8Array) : json;
    const query =
      body === undefined && input.size > 0 ? `?${new URLSearchParams([...input] as [string, string][])}` : '';
    const headers = {
      authorization: `Bearer ${this.apiKey}`,
      [IDEMPOTENCY_HEADER]: key,
      ...(body !== undefined && { 'content-type': upload?.contentType ?? 'application/json' }),
    };
    return fetchOutbound(this.url + API_PREFIX + filled + query, { method, headers, body }).catch(
      this.unreachable,
    );
  }
}

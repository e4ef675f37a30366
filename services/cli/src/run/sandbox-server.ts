import { accessSync, constants } from 'node:fs';
import { basename } from 'node:path';
import { isOutage } from '@twinmesh/api/api-error';
import type { ControlApi, SandboxLaunch } from '@twinmesh/api/control-api';
import { directoryFiles } from '@twinmesh/grading';
import type { Screen } from '@twinmesh/host/request-credentials';
import { mapValues } from '@twinmesh/kit/collections';
import { connect } from '../server-choice.js';
import { makeUntrackedFolder } from '../untracked-folder.js';
import type { Witness } from './loopback-forwarder.js';

/** Where sandboxes live: in this process, or on a server. */
export interface SandboxServer {
  readonly control: ControlApi;
  readonly artifactsDir: string;
  readonly isRemote: boolean;
  /** Opens a way to the sandbox, and gives its variables with URLs that the agent can use. */
  reach(
    launch: SandboxLaunch,
    witness: Witness,
    screen?: Screen,
  ): Promise<{ env: Readonly<Record<string, string>>; close(): void }>;
  /** Makes sure that the run's files are in its local directory. */
  fetchRun(runId: string, runDir: string): Promise<void>;
  dashboardUrl(runId: string): string | undefined;
  close(): Promise<void>;
}

function requireWritable(folder: string): void {
  try {
    makeUntrackedFolder(folder);
    accessSync(folder, constants.W_OK);
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    throw new Error(
      `Cannot write runs to ${folder} (${code})\n  Choose another folder with --artifacts-dir.`,
    );
  }
}

async function openRemoteServer(artifactsDir: string, url: string): Promise<SandboxServer> {
  const control = await connect(url);
  const { forwardLoopback } = await import('./loopback-forwarder.js');
  const connections = (await import('@twinmesh/outbound/client')).agentFor(new URL(url));
  return {
    control,
    artifactsDir,
    isRemote: true,
    async reach({ examinee_launch: { env, rest_urls } }, witness, screen) {
      const forwarder = await forwardLoopback(new URL(url), connections, witness, screen);
      const { origin } = new URL(Object.values(rest_urls)[0] ?? url);
      const local = (value: string): string => value.replaceAll(origin, forwarder.origin);
      return { env: mapValues(env, local), close: forwarder.close };
    },
    async fetchRun(runId, runDir) {
      const [remote, local] = [await control.runFiles(runId), directoryFiles(runDir, artifactsDir)];
      // A server on this machine may keep its runs in the very same folder.
      const present = await local.names();
      for (const name of await remote.names()) {
        const copy = async (): Promise<void> => {
          const content = present.includes(name) ? undefined : await remote.open(name);
          if (content) await local.write(basename(name), content);
        };
        // The client repeats a request, but not a download that broke off.
        await copy().catch((error: unknown) => (isOutage(error) ? copy() : Promise.reject(error as Error)));
      }
    },
    dashboardUrl: (runId) => `${url}/dashboard/runs/${runId}`,
    close: async () => connections.destroy(),
  };
}

export async function openSandboxServer(artifactsDir: string, server?: string): Promise<SandboxServer> {
  requireWritable(artifactsDir);
  if (server) return openRemoteServer(artifactsDir, server);
  const screens = new Map<string, Screen>();
  const embedded = await (await import('../embedded/server.js')).startEmbedded({ artifactsDir, screens });
  return {
    control: embedded.control,
    artifactsDir,
    isRemote: false,
    async reach({ sandbox_id: id, examinee_launch: { env } }, _witness, screen) {
      if (screen) screens.set(id, screen);
      return { env, close: () => void screens.delete(id) };
    },
    fetchRun: async () => undefined,
    dashboardUrl: () => undefined,
    close: () => embedded.close(),
  };
}

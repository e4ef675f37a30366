import { useSyncExternalStore } from 'react';

const STORED_KEY = 'twinmesh.key';

export interface Session {
  readonly key?: string;
  /** The server refused the last key. */
  readonly refused?: boolean;
}

let session: Session = { key: localStorage.getItem(STORED_KEY) ?? undefined };
const listeners = new Set<() => void>();

export const currentKey = (): string | undefined => session.key;

export function onSessionChange(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export function setSession(next: Session): void {
  session = next;
  if (next.key) localStorage.setItem(STORED_KEY, next.key);
  else localStorage.removeItem(STORED_KEY);
  listeners.forEach((listener) => listener());
}

/** Takes it out of the address too, so that a copied link holds no key. */
export function takeKeyFromUrl(): void {
  const key = new URLSearchParams(location.hash.slice(1)).get('key');
  if (!key) return;
  history.replaceState(null, '', location.pathname + location.search);
  setSession({ key });
}

export const useSession = (): Session => useSyncExternalStore(onSessionChange, () => session);

/** What keeps a twin's clock from going all the way in one step. A move goes in legs, from one stop to the next. */
export interface Stop {
  /** When the twin next does something by itself. */
  readonly dueAt?: number;
  /** Someone should hear of that before time goes on. */
  readonly hasListener?: boolean;
  /** A listener has yet to answer what the vendor would wait for. */
  readonly awaitsAnswer?: boolean;
  /** Why the twin has no room for what falls due. */
  readonly full?: string;
  /** Its tape says that time stopped for lack of room. */
  readonly hasHalted?: boolean;
}

export const LOOK_AGAIN_MS = 10;

/** A leg makes headway even if something is overdue. */
export const SHORTEST_LEG_MS = 1000;

export const endOfLeg = (now: number, dueAt = Infinity): number => Math.max(dueAt, now + SHORTEST_LEG_MS);

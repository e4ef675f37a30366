import type { Database } from './database.js';
import { Ids } from './ids.js';
import type { Table } from './table.js';
import type { Schema, TableDefinition } from './types.js';

export class WorldBase {
  readonly ids: Ids;
  /** The person whose act is running, as `findPerson` names them. Unset for the agent. */
  actor: string | undefined = undefined;
  /**
   * Set by a write that went ahead without something that the vendor would have done, such as `webhook fork`. The tape
   * says so, and a run that then fails is `incomplete`.
   */
  lacking: string | undefined = undefined;
  /** Set by a call that the vendor would answer otherwise, to a sentence that says how. The run's score warns of it. */
  difference: string | undefined = undefined;
  /** A service hears every webhook. */
  hasService = false;
  /** In `onTime`, during a move of the clock: the time at which it next waits for anyone. */
  movingTo: number | undefined = undefined;

  constructor(readonly database: Database) {
    this.ids = new Ids(database);
  }

  /** The world's time in milliseconds. */
  now(): number {
    return this.database.now();
  }

  /** Charges the call for work that is no read or write of a row, such as searching text. Throws past its budget. */
  spend(steps: number): void {
    this.database.budget?.spend(steps);
  }

  /** `onTime` should stop once this is true, and give the time of what it left. It is then called again. */
  get shouldPause(): boolean {
    return this.database.budget?.isSliceOver ?? false;
  }
}

/** What rules are written against: a property per table, plus ids and time. */
export type World<S extends Schema> = WorldBase & {
  readonly [Name in keyof S]: S[Name] extends TableDefinition<infer R, infer I> ? Table<R, I> : never;
};

const classes = new WeakMap<Schema, typeof WorldBase>();

/** Tables are getters on a class shared per schema, so an idle sandbox holds none of them. */
export function worldOf<W extends WorldBase = WorldBase>(database: Database): W {
  let SchemaWorld = classes.get(database.schema);
  if (!SchemaWorld) {
    SchemaWorld = class extends WorldBase {};
    for (const name of Object.keys(database.schema)) {
      Object.defineProperty(SchemaWorld.prototype, name, {
        get(this: WorldBase) {
          return this.database.table(name);
        },
      });
    }
    classes.set(database.schema, SchemaWorld);
  }
  return new SchemaWorld(database) as W;
}

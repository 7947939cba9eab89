// The server's databases by name: the one that it was started on, and those that clients have made.
import { setTimeout as sleep } from 'node:timers/promises';
import { SqlError } from '../client/errors.ts';
import type { Session } from '../client/session.ts';
import type { DatabaseCommand } from '../client/socket_protocol.ts';
import { MAX_DATABASES } from './limits.ts';
import type { Held, Shelter } from './shelter.ts';

/** A connection, as its database sees it. */
export interface Tenant {
  terminate(): void;
  /** Its session has been closed. */
  ended: Promise<unknown>;
}

interface Entry {
  open(): Promise<Held>;
  held?: Promise<Held>;
  tenants: Set<Tenant>;
  isGoing?: boolean;
}

/** Tools connect to this one to make and drop others. */
const MAINTENANCE = 'postgres';
const EMPTY_TEMPLATES = ['', 'template0', 'template1'];
/** As in PostgreSQL, for connections that are on their way out. */
const DROP_WAIT_MS = 5000;

const error = (code: string, message: string, detail?: string) =>
  new SqlError({ code, message, detail });
const missing = (name: string) => `database "${name}" does not exist`;

export class Databases {
  /** Counts the changes to `names`. */
  version = 0;
  readonly #entries = new Map<string, Entry>();
  readonly #shelter: Shelter;
  readonly #first: string;

  /** It closes the session in the end. */
  constructor(name: string, session: Session, shelter: Shelter) {
    this.#shelter = shelter;
    this.#first = name;
    const kept = shelter.names();
    if (kept.includes(name))
      throw error('42P04', `the dataDir already has another database called "${name}"`);
    const held = Promise.resolve({ session, close: () => session.close() });
    this.#add(name, () => held).held = held;
    for (const other of kept) this.#add(other, () => shelter.reopen(other));
    if (!this.#entries.has(MAINTENANCE)) this.#add(MAINTENANCE, () => shelter.create(MAINTENANCE));
  }

  get names(): string[] {
    return [...this.#entries.keys()];
  }

  /** A new session of that database, which the tenant holds until it has ended. */
  async enter(name: string, tenant: Tenant): Promise<Session> {
    const entry = this.#entries.get(name);
    if (!entry || entry.isGoing) throw error('3D000', missing(name));
    entry.tenants.add(tenant);
    void tenant.ended.then(() => entry.tenants.delete(tenant));
    return (await this.#hold(entry)).session.sibling();
  }

  /** For a connection to `current`. Gives a notice, if there is one. */
  async carryOut(command: DatabaseCommand, current: string): Promise<string | undefined> {
    const { action, name, mayBeMissing } = command;
    if (action === 'create') await this.#create(command);
    else if (mayBeMissing && !this.#entries.has(name)) return `${missing(name)}, skipping`;
    else await this.#drop(command, current);
    return undefined;
  }

  /** After the tenants have ended. */
  async close(): Promise<void> {
    const entries = [...this.#entries.values()];
    await Promise.allSettled(entries.map(async ({ held }) => (await held)?.close()));
  }

  #add(name: string, open: Entry['open']): Entry {
    const entry = { open, tenants: new Set<Tenant>() };
    this.#entries.set(name, entry);
    this.version++;
    return entry;
  }

  #remove(name: string): void {
    this.#entries.delete(name);
    this.version++;
  }

  #hold(entry: Entry): Promise<Held> {
    entry.held ??= entry.open().catch((failure) => {
      entry.held = undefined;
      throw failure;
    });
    return entry.held;
  }

  async #create({ name, template }: DatabaseCommand): Promise<void> {
    if (this.#entries.has(name) || EMPTY_TEMPLATES.includes(name))
      throw error('42P04', `database "${name}" already exists`);
    if (this.#entries.size >= MAX_DATABASES)
      throw error('54000', `too many databases: the limit is ${MAX_DATABASES}`);
    const model = this.#entries.get(template);
    if (model ? model.isGoing : !EMPTY_TEMPLATES.includes(template))
      throw error('3D000', `template ${missing(template)}`);
    const make = async () => this.#shelter.create(name, model && (await this.#hold(model)).session);
    await this.#hold(this.#add(name, make)).catch((failure) => {
      this.#remove(name);
      throw failure;
    });
  }

  async #drop({ name, force }: DatabaseCommand, current: string): Promise<void> {
    const entry = this.#entries.get(name);
    if (!entry || entry.isGoing) throw error('3D000', missing(name));
    if (name === current) throw error('55006', 'cannot drop the currently open database');
    if (name === this.#first)
      throw error('55006', 'cannot drop the database that the server was started on');
    entry.isGoing = true;
    const tenants = [...entry.tenants];
    if (force) for (const tenant of tenants) tenant.terminate();
    const left = Promise.all(tenants.map(({ ended }) => ended));
    if (!(await Promise.race([left, sleep(DROP_WAIT_MS, false, { ref: false })]))) {
      entry.isGoing = false;
      const detail = `Other sessions using the database: ${entry.tenants.size}.`;
      throw error('55006', `database "${name}" is being accessed by other users`, detail);
    }
    try {
      await (await entry.held)?.close();
      this.#shelter.remove(name);
    } finally {
      this.#remove(name);
    }
  }
}

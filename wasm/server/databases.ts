// The server's databases by name: the one that it was started on, and those that clients have made.
import { setTimeout as sleep } from 'node:timers/promises';
import { cancelled, SqlError } from '../client/errors.ts';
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
  /** While it is being dropped, which may yet fail. */
  going?: Promise<unknown>;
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

  constructor(name: string, session: Session, shelter: Shelter) {
    this.#shelter = shelter;
    this.#first = name;
    const kept = shelter.names();
    if (kept.includes(name))
      throw error('42P04', `the dataDir already has another database called "${name}"`);
    const held = Promise.resolve({ session, close: async () => {} });
    this.#add(name, () => held).held = held;
    for (const other of kept) this.#add(other, () => shelter.reopen(other));
    if (!this.#entries.has(MAINTENANCE)) this.#add(MAINTENANCE, () => shelter.create(MAINTENANCE));
  }

  get names(): string[] {
    return [...this.#entries.keys()];
  }

  /** A new session of that database, which the tenant holds until it has ended. */
  async enter(name: string, tenant: Tenant): Promise<Session> {
    const entry = await this.#find(name);
    if (!entry) throw error('3D000', missing(name));
    // A drop may have begun since.
    if (entry.going) return this.enter(name, tenant);
    entry.tenants.add(tenant);
    void tenant.ended.then(() => entry.tenants.delete(tenant));
    return (await this.#hold(entry)).session.sibling();
  }

  /** For a connection to `current`. Gives a notice, if there is one. */
  async carryOut(command: DatabaseCommand, current: string, signal: AbortSignal) {
    const { action, name, mayBeMissing } = command;
    if (action === 'create') return this.#create(command);
    for (;;) {
      const entry = this.#entries.get(name);
      if (!entry && mayBeMissing) return `${missing(name)}, skipping`;
      if (!entry) throw error('3D000', missing(name));
      if (name === current) throw error('55006', 'cannot drop the currently open database');
      if (name === this.#first)
        throw error('55006', 'cannot drop the database that the server was started on');
      if (command.force) for (const tenant of entry.tenants) tenant.terminate();
      if (entry.going) await entry.going;
      else return this.#drop(name, entry, signal);
    }
  }

  /** After the tenants have ended. */
  async close(): Promise<void> {
    const entries = [...this.#entries.values()];
    await Promise.allSettled(entries.map(async ({ held }) => (await held)?.close()));
  }

  async #find(name: string): Promise<Entry | undefined> {
    while (this.#entries.get(name)?.going) await this.#entries.get(name)?.going;
    return this.#entries.get(name);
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

  async #create({ name, template }: DatabaseCommand): Promise<undefined> {
    const model = await this.#find(template);
    if (this.#entries.has(name) || EMPTY_TEMPLATES.includes(name))
      throw error('42P04', `database "${name}" already exists`);
    if (this.#entries.size >= MAX_DATABASES)
      throw error('54000', `too many databases: the limit is ${MAX_DATABASES}`);
    if (!model && !EMPTY_TEMPLATES.includes(template))
      throw error('3D000', `template ${missing(template)}`);
    const make = async () => this.#shelter.create(name, model && (await this.#hold(model)).session);
    await this.#hold(this.#add(name, make)).catch((failure) => {
      this.#remove(name);
      throw failure;
    });
  }

  async #drop(name: string, entry: Entry, signal: AbortSignal): Promise<undefined> {
    const dropping = (async () => {
      const left = Promise.all([...entry.tenants].map(({ ended }) => ended));
      const waited = sleep(DROP_WAIT_MS, false, { ref: false, signal }).catch(() => false);
      if (!(await Promise.race([left, waited]))) {
        if (signal.aborted) throw cancelled();
        const detail = `Other sessions using the database: ${entry.tenants.size}.`;
        throw error('55006', `database "${name}" is being accessed by other users`, detail);
      }
      const { held } = entry;
      if (held) Object.assign(entry, { held: undefined, open: () => this.#shelter.reopen(name) });
      await (await held)?.close();
      await this.#shelter.remove(name);
      this.#remove(name);
    })().finally(() => {
      entry.going = undefined;
    });
    entry.going = dropping.catch(() => {});
    await dropping;
  }
}

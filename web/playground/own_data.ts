// The user's own tables, files and settings, which one tab at a time keeps in the browser. Any other
// tab, or one whose browser stores nothing, works in memory and says so.
import { connect, type Database } from '../../wasm/browser.ts';
import { ClusterLog, type Replicas } from '../ui/cluster_log.ts';
import { FileShelf } from '../ui/file_shelf.ts';
import { messageOf } from '../ui/format.ts';
import { KeptFiles } from './kept_files.ts';
import { KeptItems, type Settings } from './kept_items.ts';
import { changedSettings, restoreSettings, type SettingValues } from './settings.ts';
import {
  deleteStoredTables,
  openStoredTables,
  storeCopy,
  storedTableBytes,
} from './stored_tables.ts';

const LOCK = 'hotshard-playground';
/** Long enough for the page before a reload to let go. */
const LOCK_WAIT_MS = 1500;
const DEFAULTS: Settings = { replicas: 1, values: {} };

/** Resolves once this tab holds the lock, which it then does until it closes. */
const takeLock = () =>
  new Promise<void>((taken, refused) => {
    const options = { signal: AbortSignal.timeout(LOCK_WAIT_MS) };
    navigator.locks.request(LOCK, options, () => new Promise(() => taken())).catch(refused);
  });

function whyUnkept(error: unknown, hasLock: boolean): string {
  const { name, code } = error as { name?: string; code?: unknown };
  if (name === 'TimeoutError' || code === '55006')
    return 'Your tables are open in another tab. Close it and reload this one to use them here.';
  return hasLock
    ? `Your tables cannot be stored or opened here (${messageOf(error)}).`
    : 'This browser does not let the page store tables.';
}

interface Host {
  /** For a database that is new. */
  nodes(): number;
  changed(): void;
}

export class OwnData {
  readonly files = new FileShelf();
  readonly #host: Host;
  #claiming?: Promise<void>;
  #opening?: Promise<Database>;
  #items?: KeptItems;
  #defaults: SettingValues = {};
  #writtenSettings = '';

  settings = DEFAULTS;
  /** Of the open database. That in `settings` is of the stored one, which may have failed to open. */
  replicas: Replicas = 1;
  log?: ClusterLog;
  keptFiles?: KeptFiles;
  /** Whether what the browser stores is this tab's to change. */
  hasLock = false;
  hasTables = false;
  tableBytes = 0;
  /** Why the tables are in memory only. */
  tablesProblem?: string;
  /** Why files and settings are not stored, though this tab has the lock. */
  itemsProblem?: string;

  constructor(host: Host) {
    this.#host = host;
  }

  get wouldLoseWork(): boolean {
    return (this.hasTables && Boolean(this.tablesProblem)) || this.keptFiles?.isComplete === false;
  }

  database(): Promise<Database> {
    return this.#opening ?? this.#await(this.#open());
  }

  /** Copies what is committed to a database with that many. If that fails, nothing has changed. */
  async useReplicas(replicas: Replicas): Promise<void> {
    const old = await this.database();
    if (replicas === old.replicas) return;
    if (old.nodes < replicas) await old.resize(replicas);
    const load = await old.dump();
    const isStored = !this.tablesProblem;
    const copy = await (isStored ? storeCopy(load, replicas) : connect({ load, replicas }));
    await this.#await(this.#adopt(copy));
    await old.close();
    if (isStored) await deleteStoredTables(copy);
  }

  /** Deletes every table, file and setting. */
  async erase(): Promise<void> {
    const old = this.#opening;
    const reopen = async () => {
      await (await old)?.close();
      for (const name of [...this.files.files.keys()]) this.files.put(name);
      await this.keepFiles();
      this.settings = DEFAULTS;
      // A browser with no place for tables has none to delete.
      if (this.tableBytes > 0) await deleteStoredTables();
      return this.#open();
    };
    await this.#await(reopen());
  }

  /** To be called after each piece of work, with the session's settings if it could give them. */
  async keep(values?: SettingValues): Promise<void> {
    if (values)
      this.settings = { ...this.settings, values: changedSettings(values, this.#defaults) };
    if (!this.hasLock) return;
    // Nothing waits for this, since a large file takes a while to copy.
    this.keepFiles();
    await this.#keepSettings();
    this.tableBytes = await storedTableBytes().catch(() => 0);
  }

  async keepFiles(): Promise<void> {
    await this.keptFiles?.update().catch((error) => this.#loseItems(error));
    this.#host.changed();
  }

  async #keepSettings(): Promise<void> {
    const json = JSON.stringify(this.settings);
    if (!this.#items || json === this.#writtenSettings) return;
    try {
      await this.#items.writeSettings(this.settings);
      this.#writtenSettings = json;
      this.itemsProblem = undefined;
    } catch (error) {
      this.#loseItems(error);
    }
  }

  #loseItems(error: unknown): void {
    this.itemsProblem = `Your files and settings cannot be stored (${messageOf(error)}).`;
  }

  /** Whoever asks for the database from now on gets this one, or after its failure a new attempt. */
  #await(opening: Promise<Database>): Promise<Database> {
    this.#opening = opening.catch((error) => {
      this.#opening = undefined;
      throw error;
    });
    return this.#opening;
  }

  async #claim(): Promise<void> {
    try {
      await takeLock();
    } catch (error) {
      this.tablesProblem = whyUnkept(error, false);
      return;
    }
    this.hasLock = true;
    await this.#restoreItems().catch((error) => this.#loseItems(error));
  }

  async #restoreItems(): Promise<void> {
    const items = await KeptItems.open();
    this.settings = (await items.readSettings()) ?? this.settings;
    this.#writtenSettings = JSON.stringify(this.settings);
    this.keptFiles = await KeptFiles.restore(this.files, items);
    this.#items = items;
  }

  async #open(): Promise<Database> {
    this.#claiming ??= this.#claim();
    await this.#claiming;
    const nodes = this.#host.nodes();
    let stored: Database | undefined;
    if (this.hasLock) {
      this.tablesProblem = undefined;
      stored = await openStoredTables(this.settings.replicas, nodes).catch((error) => {
        this.tablesProblem = whyUnkept(error, true);
        return undefined;
      });
    }
    return this.#adopt(stored ?? (await connect({ nodes })));
  }

  async #adopt(database: Database): Promise<Database> {
    this.replicas = database.replicas as Replicas;
    if (!this.tablesProblem) this.settings = { ...this.settings, replicas: this.replicas };
    await this.#keepSettings();
    this.#defaults = await restoreSettings(database, this.settings.values);
    this.log = await ClusterLog.begin(database);
    return database;
  }
}

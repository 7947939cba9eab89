// The files and settings that go with the user's stored tables, which the engine does not keep. They
// are in IndexedDB, whose version is that of the format, and only the tab that has the tables opens it.
import * as v from 'valibot';
import { REPLICA_COUNTS } from '../ui/cluster_log.ts';

const NAME = 'hotshard-playground';
const FORMAT = 1;
const STORES = ['files', 'state'] as const;
type Store = (typeof STORES)[number];

const Settings = v.object({
  replicas: v.picklist(REPLICA_COUNTS),
  /** Those that differ from the defaults, by name. */
  values: v.record(v.string(), v.string()),
});
export type Settings = v.InferOutput<typeof Settings>;

const resultOf = <T>(request: IDBRequest<T>) =>
  new Promise<T>((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

export class KeptItems {
  readonly #database: IDBDatabase;

  private constructor(database: IDBDatabase) {
    this.#database = database;
  }

  /** Fails for a later format, and leaves it as it is. */
  static async open(): Promise<KeptItems> {
    const request = indexedDB.open(NAME, FORMAT);
    request.onupgradeneeded = () => {
      for (const store of STORES) request.result.createObjectStore(store);
    };
    const database = await resultOf(request).catch((error) => {
      throw error.name === 'VersionError' ? new Error('a newer playground has stored them') : error;
    });
    return new KeptItems(database);
  }

  async readFiles(): Promise<Map<string, Blob>> {
    const store = this.#database.transaction('files').objectStore('files');
    const [names, files] = await Promise.all([
      resultOf(store.getAllKeys()),
      resultOf<Blob[]>(store.getAll()),
    ]);
    return new Map(files.map((file, index) => [String(names[index]), file]));
  }

  /** Without a file, removes the one of that name. */
  writeFile(name: string, file?: Blob): Promise<void> {
    return this.#change('files', (store) => (file ? store.put(file, name) : store.delete(name)));
  }

  async readSettings(): Promise<Settings | undefined> {
    const store = this.#database.transaction('state').objectStore('state');
    const stored = await resultOf(store.get('settings'));
    return v.is(Settings, stored) ? stored : undefined;
  }

  writeSettings(settings: Settings): Promise<void> {
    return this.#change('state', (store) => store.put(settings, 'settings'));
  }

  #change(name: Store, change: (store: IDBObjectStore) => void): Promise<void> {
    return new Promise((resolve, reject) => {
      const transaction = this.#database.transaction(name, 'readwrite');
      transaction.oncomplete = () => resolve();
      transaction.onabort = () => reject(transaction.error);
      change(transaction.objectStore(name));
    });
  }
}

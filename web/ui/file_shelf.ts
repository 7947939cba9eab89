// The files that one demo, or the playground, lets COPY read. The workers know files by name alone
// and serve many databases, so COPY statements take turns, and each finds only its own shelf there.
import type { ConnectOptions, Database } from '../../wasm/browser.ts';
import { freeName } from './names.ts';

/** What a database's workers have now. Databases on the same workers share one map. */
const lentTo = new WeakMap<Database, Map<string, Blob>>();
const UNKNOWN = new Blob();
let lastTurn: Promise<unknown> = Promise.resolve();

function filesLentTo(database: Database): Map<string, Blob> {
  const lent = lentTo.get(database) ?? new Map();
  lentTo.set(database, lent);
  return lent;
}

/** An empty database on the same workers, which shelves then know to be the same. */
export async function databaseBeside(
  root: Database,
  options: Pick<ConnectOptions, 'nodes' | 'replicas' | 'warehouse'>,
): Promise<Database> {
  const database = await root.database(options);
  lentTo.set(database, filesLentTo(root));
  return database;
}

/** A file that has changed on disk since it was picked can no longer be read. */
const isReadable = (file: Blob) =>
  file
    .slice(0, 1)
    .arrayBuffer()
    .then(
      () => true,
      () => false,
    );

export class FileShelf {
  readonly #files: Map<string, Blob>;
  readonly #outdated = new Set<string>();

  constructor(files: Iterable<[string, Blob]> = []) {
    this.#files = new Map(files);
  }

  get files(): ReadonlyMap<string, Blob> {
    return this.#files;
  }

  /** Without a file, takes away the one of that name. */
  put(name: string, file?: Blob): void {
    if (file) this.#files.set(name, file);
    else this.#files.delete(name);
  }

  /** Gives the names that COPY knows them by: their own, unless that is another file's or folder's. */
  async add(files: File[]): Promise<string[]> {
    await this.#dropOutdated();
    const outermost = (name: string) => name.split('/')[0] ?? '';
    const taken = [...this.#files.keys()].map(outermost);
    return files.map((file) => {
      const own = outermost(file.name);
      const name = freeName(own, taken) + file.name.slice(own.length);
      if (own === file.name) taken.push(name);
      this.#files.set(name, file);
      return name;
    });
  }

  /**
   * Runs a statement by `work`, which must heed the signal. Gives the file that it wrote, which
   * takes its name on the shelf as it would on a disk.
   */
  async serve(
    database: Database,
    sql: string,
    signal: AbortSignal,
    work: () => Promise<unknown>,
  ): Promise<File | undefined> {
    if (!/^copy\b/i.test(sql)) return void (await work());
    const before = lastTurn;
    const stopped = new Promise((resolve) => {
      if (signal.aborted) resolve(undefined);
      signal.addEventListener('abort', resolve);
    });
    const turn = Promise.race([before, stopped]).then(async () =>
      signal.aborted ? void (await work()) : this.#copy(database, work),
    );
    lastTurn = Promise.allSettled([before, turn]).then(() => {});
    return turn;
  }

  /** A worker may still hold such a file's old bytes, and would give the old rows. */
  async #dropOutdated(): Promise<void> {
    for (const [name, file] of [...this.#files]) {
      if ((await isReadable(file)) || this.#files.get(name) !== file) continue;
      this.#files.delete(name);
      this.#outdated.add(name);
    }
  }

  get #hint(): string {
    const list = (names: string[]) => names.map((name) => `'${name}'`).join(', ');
    const gone = [...this.#outdated].filter((name) => !this.#files.has(name));
    return [
      gone.length > 0 && `Add again what has changed on disk: ${list(gone)}.`,
      this.#files.size > 0 && `The files here are ${list([...this.#files.keys()])}.`,
    ]
      .filter(Boolean)
      .join(' ');
  }

  async #copy(database: Database, work: () => Promise<unknown>): Promise<File | undefined> {
    await this.#dropOutdated();
    const lent = filesLentTo(database);
    for (const name of new Set([...lent.keys(), ...this.#files.keys()])) {
      const file = this.#files.get(name);
      if (file === lent.get(name)) continue;
      // A change that fails may still have reached the workers.
      lent.set(name, UNKNOWN);
      await (file ? database.addFile(name, file) : database.removeFile(name));
      if (file) lent.set(name, file);
      else lent.delete(name);
    }
    // A COPY TO that failed has left half a file.
    database.takeWrittenFiles();
    await work().catch((error) => {
      if (error.code === '58P01' && this.#hint) error.hint = this.#hint;
      throw error;
    });
    const written = database.takeWrittenFiles().at(-1);
    if (written) this.#files.set(written.name, written);
    return written;
  }
}

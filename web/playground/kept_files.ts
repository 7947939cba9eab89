// Keeps a copy of each file on the user's shelf, so that COPY still finds it after a reload.
import type { FileShelf } from '../ui/file_shelf.ts';
import type { KeptItems } from './kept_items.ts';

export class KeptFiles {
  readonly #shelf: FileShelf;
  readonly #items: KeptItems;
  readonly #stored: Map<string, Blob>;
  /** A large file takes long to fail, so it is tried again only once another has been removed. */
  readonly #refused = new Set<Blob>();
  #turn: Promise<void> = Promise.resolve();

  private constructor(shelf: FileShelf, items: KeptItems, stored: Map<string, Blob>) {
    this.#shelf = shelf;
    this.#items = items;
    this.#stored = stored;
  }

  /** Puts the stored files back on the shelf. */
  static async restore(shelf: FileShelf, items: KeptItems): Promise<KeptFiles> {
    const stored = await items.readFiles();
    for (const [name, file] of stored) shelf.put(name, file);
    return new KeptFiles(shelf, items, stored);
  }

  get stored(): ReadonlyMap<string, Blob> {
    return this.#stored;
  }

  /** The names of the files that the browser would not store. */
  get refused(): string[] {
    return [...this.#shelf.files]
      .filter(([, file]) => this.#refused.has(file))
      .map(([name]) => name);
  }

  get isComplete(): boolean {
    return [...this.#shelf.files].every(([name, file]) => this.#stored.get(name) === file);
  }

  /** Makes what is stored agree with the shelf. */
  update(): Promise<void> {
    this.#turn = this.#turn.catch(() => {}).then(() => this.#update());
    return this.#turn;
  }

  async #update(): Promise<void> {
    // An old copy goes first, so that a reload never brings it back in the place of a newer file.
    for (const [name, file] of [...this.#stored]) {
      if (this.#shelf.files.get(name) === file) continue;
      await this.#items.writeFile(name);
      this.#stored.delete(name);
      this.#refused.clear();
    }
    for (const [name, file] of [...this.#shelf.files]) {
      if (this.#stored.has(name) || this.#refused.has(file)) continue;
      await this.#items.writeFile(name, file).then(
        () => this.#stored.set(name, file),
        () => this.#refused.add(file),
      );
    }
  }
}

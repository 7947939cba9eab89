// The files that workers can read by name. The pool keeps them, and imports borrow a place there.
import type { Platform } from './platform.ts';

export interface FileStore {
  readonly platform: Pick<Platform, 'openPath' | 'readFolder'>;
  /** Gives every worker, present and future, a file by name. Without `file`, takes it away. */
  setFile(name: string, file?: Blob): Promise<void>;
  /** Lets every worker read Parquet and Arrow. */
  loadDecoders(): Promise<void>;
  addedFile(name: string): Blob | undefined;
  addedNames(): string[];
  /** As COPY TO does: to a local path, or in a browser for `takeWrittenFiles`. */
  saveFile(name: string, file: Blob): Promise<void>;
}

let temporaryFiles = 0;

const TEMPORARY = /^import \d+(: |\/|$)/;

/** The added files among which `written` may pick. Those that other imports borrow are none of them. */
export function readableNames(store: FileStore, written: string): string[] {
  const isOwn = (name: string) => TEMPORARY.test(written) && name.startsWith(written);
  return store.addedNames().filter((name) => !TEMPORARY.test(name) || isOwn(name));
}

async function withFiles<T>(
  store: FileStore,
  files: [name: string, file: Blob][],
  use: () => Promise<T>,
): Promise<T> {
  try {
    for (const [name, file] of files) await store.setFile(name, file);
    return await use();
  } finally {
    // This fails only if the pool has been closed, which removes every file.
    for (const [name] of files) await store.setFile(name).catch(() => {});
  }
}

/** Lets COPY read a file, under a name of its own, until `use` is done. */
export function withTemporaryFile<T>(
  store: FileStore,
  file: Blob,
  use: (name: string) => Promise<T>,
): Promise<T> {
  const name = `import ${++temporaryFiles}${file instanceof File ? `: ${file.name}` : ''}`;
  return withFiles(store, [[name, file]], () => use(name));
}

/** The same for several, as a folder. A File keeps its name there, unless another has it too. */
export function withTemporaryFolder<T>(
  store: FileStore,
  files: Blob[],
  use: (name: string) => Promise<T>,
): Promise<T> {
  const folder = `import ${++temporaryFiles}/`;
  const names = files.map((file) =>
    file instanceof File ? file.webkitRelativePath || file.name : '',
  );
  const areApart = new Set(names).size === names.length && names.every(Boolean);
  const numbered = (at: number) => [at + 1, names[at]].filter(Boolean).join('/');
  const named = files.map((file, at): [string, Blob] => [
    folder + (areApart ? names[at] : numbered(at)),
    file,
  ]);
  return withFiles(store, named, () => use(folder));
}

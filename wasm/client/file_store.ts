// The files that workers can read by name. The pool keeps them, and imports borrow a place there.
import type { Platform } from './platform.ts';

export interface FileStore {
  readonly platform: Pick<Platform, 'openPath'>;
  /** Gives every worker, present and future, a file by name. Without `file`, takes it away. */
  setFile(name: string, file?: Blob): Promise<void>;
  addedFile(name: string): Blob | undefined;
}

let temporaryFiles = 0;

/** Lets COPY read a file, under a name of its own, until `use` is done. */
export async function withTemporaryFile<T>(
  store: FileStore,
  file: Blob,
  use: (name: string) => Promise<T>,
): Promise<T> {
  const name = `import ${++temporaryFiles}${file instanceof File ? `: ${file.name}` : ''}`;
  await store.setFile(name, file);
  try {
    return await use(name);
  } finally {
    // This fails only if the pool has been closed, which removes every file.
    await store.setFile(name).catch(() => {});
  }
}

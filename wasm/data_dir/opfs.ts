// Where a browser keeps stored databases: one file each, in a folder of the origin's private file system.
import { LOCK_WAIT_MS, SqlError } from '../client/errors.ts';

const FOLDER = 'hotshard-data';

export const storageFull = () =>
  new SqlError({
    code: '53100',
    message: "could not write the stored database: the browser's storage quota is used up",
  });

export function storageFailure(action: string, error: unknown): SqlError {
  if (error instanceof SqlError) return error;
  if ((error as Error).name === 'QuotaExceededError') return storageFull();
  return new SqlError({
    code: '58030',
    message: `could not ${action} the stored database: ${error}`,
  });
}

export async function storedFolder(): Promise<FileSystemDirectoryHandle> {
  let root: FileSystemDirectoryHandle;
  try {
    root = await navigator.storage.getDirectory();
  } catch (error) {
    throw new SqlError({
      code: '0A000',
      message: 'this browser gives the page no private file system, so a dataDir is not supported',
      detail: String(error),
      hint: 'It needs HTTPS or localhost, and some private windows have none.',
    });
  }
  return root.getDirectoryHandle(FOLDER, { create: true });
}

/** A worker that has ended keeps its file for a moment, though its page's lock is free. */
export async function onceFree<T>(work: () => Promise<T>): Promise<T> {
  const untilMs = performance.now() + LOCK_WAIT_MS;
  while (true) {
    try {
      return await work();
    } catch (error) {
      const isBusy = /^(NoModificationAllowed|InvalidState)Error$/.test((error as Error).name);
      if (!isBusy || performance.now() > untilMs) throw error;
      await new Promise((resolve) => setTimeout(resolve, 20));
    }
  }
}

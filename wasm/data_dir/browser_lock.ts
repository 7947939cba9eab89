// A dataDir in a browser: a name, which a Web Lock gives to one page at a time.
import { invalidArgument, LOCK_WAIT_MS, openElsewhere } from '../client/errors.ts';
import type { LockedDataDir } from '../client/platform.ts';
import { onceFree, storageFailure, storedFolder } from './opfs.ts';

function fileOf(dataDir: string): string {
  if (typeof dataDir === 'string' && dataDir !== '') return `${encodeURIComponent(dataDir)}.db`;
  throw invalidArgument('a stored database needs a name');
}

async function lock(dataDir: string): Promise<LockedDataDir> {
  const file = fileOf(dataDir);
  await storedFolder();
  return new Promise((resolve, reject) => {
    const signal = AbortSignal.timeout(LOCK_WAIT_MS);
    const hold = () =>
      new Promise<void>((letGo) => {
        const release = async () => {
          letGo();
          await request;
        };
        resolve({ file, release });
      });
    const request: Promise<unknown> = navigator.locks
      .request(`hotshard-data/${file}`, { signal }, hold)
      .catch((error) =>
        reject(signal.aborted ? openElsewhere(dataDir) : storageFailure('lock', error)),
      );
  });
}

export async function lockDataDir(dataDir: string): Promise<LockedDataDir> {
  const locked = await lock(dataDir);
  // The browser may ask its user, or say no. It then clears the storage only when it is short of space.
  navigator.storage.persist?.().catch(() => {});
  return locked;
}

function unlessMissing(action: string) {
  return (error: Error) => {
    if (error.name !== 'NotFoundError') throw storageFailure(action, error);
    return undefined;
  };
}

/** The size of the database that is stored under that name, or 0 if there is none. */
export async function storedBytes(dataDir: string): Promise<number> {
  const handle = (await storedFolder()).getFileHandle(fileOf(dataDir));
  const file = await handle.then((found) => found.getFile()).catch(unlessMissing('measure'));
  return file?.size ?? 0;
}

/** Fails with 55006 while it is open. */
export async function deleteStored(dataDir: string): Promise<void> {
  const { file, release } = await lock(dataDir);
  const folder = await storedFolder();
  await onceFree(() => folder.removeEntry(file))
    .catch(unlessMissing('delete'))
    .finally(release);
}

// A worker's spill file in a browser: OPFS, or plain buffers outside the wasm heap without it.
import type { SyncFileHandle } from '../data_dir/browser_volume.ts';
import { cachedSpill, memorySpill, spillFull } from './blocks.ts';
import type { Spill } from './environment.ts';

const FOLDER = 'hotshard-spill';

/** A worker holds a lock of its own name, which is also its file's, until it ends in any way. */
function holdLock(name: string): Promise<void> {
  return new Promise((held, refused) => {
    navigator.locks.request(name, () => new Promise(() => held())).catch(refused);
  });
}

/** Removes the files of closed and crashed tabs. */
async function sweep(folder: FileSystemDirectoryHandle): Promise<void> {
  const names = [];
  for await (const name of folder.keys()) names.push(name);
  // A lock is taken before its file is made, so every live file listed above is in this answer.
  const { held = [] } = await navigator.locks.query();
  const stale = names.filter((name) => !held.some((lock) => lock.name === name));
  await Promise.allSettled(stale.map((name) => folder.removeEntry(name)));
}

async function opfsSpill(): Promise<Spill> {
  const { name } = self;
  await holdLock(name);
  const root = await navigator.storage.getDirectory();
  const folder = await root.getDirectoryHandle(FOLDER, { create: true });
  const file = await folder.getFileHandle(name, { create: true });
  const handle = await (file as unknown as SyncFileHandle).createSyncAccessHandle();
  // Another worker may be sweeping too, and the next start tries again.
  sweep(folder).catch(() => {});
  return {
    medium: 'opfs',
    write(at, bytes) {
      let written: number;
      try {
        written = handle.write(bytes, { at });
      } catch (error) {
        throw spillFull(error);
      }
      if (written !== bytes.length) throw spillFull('the storage quota is used up');
    },
    read: (at, into) => void handle.read(into, { at }),
    clear: () => handle.truncate(0),
  };
}

export const openSpill = (): Promise<Spill> => opfsSpill().then(cachedSpill, memorySpill);

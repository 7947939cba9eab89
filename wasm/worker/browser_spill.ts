// A worker's spill file in a browser: OPFS, or plain buffers outside the wasm heap without it.
import { SqlError } from '../client/errors.ts';
import type { Spill } from './environment.ts';

/** The part of the worker-only API that is used here; TypeScript's DOM library lacks it. */
interface SyncFileHandle {
  createSyncAccessHandle(): Promise<{
    read(into: Uint8Array, options: { at: number }): number;
    write(bytes: Uint8Array, options: { at: number }): number;
    truncate(size: number): void;
  }>;
}

const FOLDER = 'hotshard-spill';
const PAGE_BYTES = 1 << 20;
/** Buffers are the tab's own memory, so spilling to them has to stop somewhere. */
const MEMORY_SPILL_BYTES = 1 << 30;

const full = (cause: unknown) =>
  new SqlError({ code: '53100', message: `could not write the spill file: ${cause}` });

/** A worker holds a lock named like its file until it ends, however it ends. */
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
  const name = `${FOLDER}-${crypto.randomUUID()}`;
  const [root] = await Promise.all([navigator.storage.getDirectory(), holdLock(name)]);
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
        throw full(error);
      }
      if (written !== bytes.length) throw full('the storage quota is used up');
    },
    read: (at, into) => void handle.read(into, { at }),
    clear: () => handle.truncate(0),
  };
}

function memorySpill(): Spill {
  const pages: Uint8Array[] = [];
  /** Pairs each part of `bytes` with its place in a page. */
  function* pieces(offset: number, bytes: Uint8Array) {
    for (let done = 0; done < bytes.length; ) {
      const [index, start] = [
        Math.floor((offset + done) / PAGE_BYTES),
        (offset + done) % PAGE_BYTES,
      ];
      pages[index] ??= new Uint8Array(PAGE_BYTES);
      const stored = pages[index].subarray(start, start + bytes.length - done);
      yield { stored, given: bytes.subarray(done, done + stored.length) };
      done += stored.length;
    }
  }
  return {
    medium: 'memory',
    write(offset, bytes) {
      if (offset + bytes.length > MEMORY_SPILL_BYTES)
        throw full('without OPFS it holds at most 1 GB');
      for (const { stored, given } of pieces(offset, bytes)) stored.set(given);
    },
    read(offset, into) {
      for (const { stored, given } of pieces(offset, into)) given.set(stored);
    },
    clear: () => void pages.splice(0),
  };
}

export const openSpill = (): Promise<Spill> => opfsSpill().catch(memorySpill);

// A stored database's file in a browser's worker.
import type { Volume } from '../worker/environment.ts';
import { onceFree, storageFailure, storageFull, storedFolder } from './opfs.ts';

/** The part of the worker-only API that is used; TypeScript's DOM library lacks it. */
export interface SyncFileHandle {
  createSyncAccessHandle(): Promise<{
    getSize(): number;
    read(into: Uint8Array, options: { at: number }): number;
    write(bytes: Uint8Array, options: { at: number }): number;
    truncate(size: number): void;
    flush(): void;
    close(): void;
  }>;
}

function attempt<T>(action: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw storageFailure(action, error);
  }
}

async function openHandle(name: string) {
  const file = await (await storedFolder()).getFileHandle(name, { create: true });
  return onceFree(() => (file as unknown as SyncFileHandle).createSyncAccessHandle());
}

export async function openStored(name: string): Promise<Volume> {
  const handle = await openHandle(name).catch((error) => {
    throw storageFailure('open', error);
  });
  return {
    size: () => attempt('read', () => handle.getSize()),
    read: (at, into) => attempt('read', () => handle.read(into, { at })),
    write(at, bytes) {
      if (attempt('write', () => handle.write(bytes, { at })) !== bytes.length) throw storageFull();
    },
    sync: () => attempt('sync', () => handle.flush()),
    truncate: (size) => attempt('shorten', () => handle.truncate(size)),
    close: () => void handle.close(),
  };
}

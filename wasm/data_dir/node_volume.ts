// A stored database's file in a worker thread.
import { closeSync, constants, fdatasyncSync, fstatSync, ftruncateSync, openSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { dirname } from 'node:path';
import type { Volume } from '../worker/environment.ts';
import { attempt, readFully, syncFolder, writeFully } from '../worker/node_files.ts';

/** After this much of one commit, the disk is set to work while the rest is still on its way. */
const HEAD_START_BYTES = 4 << 20;

/**
 * Linux reports a failed write to every descriptor that was open at the time, so a sync through
 * another one hides nothing from the commit's own. Other systems promise no such thing.
 */
function headStart(path: string): (unsyncedBytes: number) => void {
  let isRunning = false;
  return async (unsyncedBytes) => {
    if (process.platform !== 'linux' || isRunning || unsyncedBytes < HEAD_START_BYTES) return;
    isRunning = true;
    const syncing = open(path, 'r+').then((file) => file.datasync().finally(() => file.close()));
    await syncing.catch(() => {});
    isRunning = false;
  };
}

export async function openStored(path: string): Promise<Volume> {
  const on = <T>(action: string, work: () => T) => attempt(`${action} file "${path}"`, work);
  const fd = on('open', () => openSync(path, constants.O_RDWR | constants.O_CREAT, 0o600));
  const size = () => on('read', () => fstatSync(fd).size);
  if (size() === 0) on('create', () => syncFolder(dirname(path)));
  const hurry = headStart(path);
  let unsyncedBytes = 0;
  return {
    size,
    read: (offset, into) => on('read', () => readFully(fd, offset, into)),
    write(offset, bytes) {
      on('write', () => writeFully(fd, offset, bytes));
      unsyncedBytes += bytes.length;
      hurry(unsyncedBytes);
    },
    sync() {
      unsyncedBytes = 0;
      on('sync', () => fdatasyncSync(fd));
    },
    truncate: (length) => on('shorten', () => ftruncateSync(fd, length)),
    close: () => void closeSync(fd),
  };
}

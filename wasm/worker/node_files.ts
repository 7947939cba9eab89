// Local files under Node, with failures in PostgreSQL's words.
import { closeSync, fsyncSync, openSync, readSync, statSync, unlinkSync, writeSync } from 'node:fs';
import { readdir, stat, writeFile } from 'node:fs/promises';
import { constants, tmpdir } from 'node:os';
import { join } from 'node:path';
import { getSystemErrorMap } from 'node:util';
import { SqlError } from '../client/errors.ts';
import type { FolderEntry } from '../client/parts.ts';

const SQLSTATES: Record<string, string> = {
  ENOENT: '58P01',
  EACCES: '42501',
  EPERM: '42501',
  EISDIR: '42809',
  ENOTDIR: '42809',
  EEXIST: '42809',
  ENOSPC: '53100',
  EFBIG: '53100',
};

/** A system error as "could not <action>: <reason>". */
export function failure(action: string, error: unknown): SqlError {
  if (error instanceof SqlError) return error;
  const { code = '', errno = 0, message } = error as NodeJS.ErrnoException;
  // libuv has no name for a quota's error.
  const isQuota = errno === -constants.errno.EDQUOT;
  const reason = isQuota ? 'disk quota exceeded' : (getSystemErrorMap().get(errno)?.[1] ?? message);
  return new SqlError({
    code: isQuota ? '53100' : (SQLSTATES[code] ?? '58030'),
    message: `could not ${action}: ${reason}`,
  });
}

export function attempt<T>(action: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw failure(action, error);
  }
}

/** Links are followed. One that leads nowhere counts as a file, which then cannot be read. */
export async function readFolder(folder: string): Promise<FolderEntry[] | undefined> {
  const entries = await readdir(folder || '.', { withFileTypes: true }).catch((error) => {
    if (error.code === 'ENOENT' || error.code === 'ENOTDIR') return undefined;
    throw failure(`open folder "${folder}"`, error);
  });
  const described = entries?.map(async (entry) => {
    const { name } = entry;
    const target = entry.isSymbolicLink() ? await stat(folder + name).catch(() => entry) : entry;
    return { name, isFolder: target.isDirectory() };
  });
  return described && Promise.all(described);
}

export async function writePath(path: string, file: Blob): Promise<void> {
  await writeFile(path, file.stream()).catch((error) => {
    throw failure(`write file "${path}"`, error);
  });
}

/** Nodes read by range, which a pipe or a device does not allow. */
export function regularFileSize(path: string): number {
  const status = attempt(`open file "${path}" for reading`, () => statSync(path));
  if (status.isFile()) return status.size;
  throw new SqlError({ code: '42809', message: `"${path}" is not a regular file` });
}

export function withOpenFile<T>(path: string, flags: string, use: (fd: number) => T): T {
  return attempt(`${flags === 'r' ? 'read' : 'write'} file "${path}"`, () => {
    const fd = openSync(path, flags);
    try {
      return use(fd);
    } finally {
      closeSync(fd);
    }
  });
}

export function readFully(fd: number, offset: number, into: Uint8Array): number {
  let done = 0;
  for (let read = -1; read !== 0 && done < into.length; done += read) {
    read = readSync(fd, into, done, into.length - done, offset + done);
  }
  return done;
}

export function writeFully(fd: number, offset: number, bytes: Uint8Array): void {
  for (let done = 0; done < bytes.length; ) {
    done += writeSync(fd, bytes, done, bytes.length - done, offset + done);
  }
}

/** Makes its list of names outlast a crash. Windows cannot open a folder, and has no need to. */
export function syncFolder(path: string): void {
  if (process.platform === 'win32') return;
  const fd = openSync(path, 'r');
  try {
    fsyncSync(fd);
  } finally {
    closeSync(fd);
  }
}

/** A temporary file with no name, which cannot outlive the process, however that ends. */
export function openUnnamedFile(): number {
  return attempt('create a temporary file', () => {
    const path = join(tmpdir(), `hotshard-${crypto.randomUUID()}`);
    const fd = openSync(path, 'wx+', 0o600);
    unlinkSync(path);
    return fd;
  });
}

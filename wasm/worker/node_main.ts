// A worker thread under Node.
import { fstatSync, ftruncateSync, readFileSync } from 'node:fs';
import { parentPort, receiveMessageOnPort } from 'node:worker_threads';
import { openStored } from '../data_dir/node_volume.ts';
import type { Spill } from './environment.ts';
import {
  attempt,
  openUnnamedFile,
  readFully,
  regularFileSize,
  withOpenFile,
  writeFully,
} from './node_files.ts';
import { serve } from './serve.ts';

/** The file is made on first use, so that a read-only machine can run what needs no spilling. */
function temporarySpill(): Spill {
  let fd: number | undefined;
  const open = () => {
    fd ??= openUnnamedFile();
    return fd;
  };
  return {
    medium: 'file',
    write: (offset, bytes) =>
      attempt('write the spill file', () => writeFully(open(), offset, bytes)),
    read: (offset, into) =>
      void attempt('read the spill file', () => readFully(open(), offset, into)),
    clear() {
      if (fd !== undefined) ftruncateSync(fd);
    },
  };
}

serve(parentPort as unknown as MessagePort, {
  // Node takes up to 1,000 messages from one port before it looks at the next, so yielding through
  // a MessageChannel would starve the others.
  defer: setImmediate,
  takeWaiting: (port) => receiveMessageOnPort(port as never)?.message,
  readTimeZones: (url) => attempt('read the time zones', () => readFileSync(new URL(url))),
  openStored,
  openSpill: async () => temporarySpill(),
  fileSize: (file) =>
    typeof file === 'string' ? regularFileSize(file) : fstatSync(file as number).size,
  readFile: (file, offset, into) =>
    typeof file === 'string'
      ? withOpenFile(file, 'r', (fd) => readFully(fd, offset, into))
      : readFully(file as number, offset, into),
  writeFile: (path, offset, bytes) =>
    withOpenFile(path, offset === 0 ? 'w' : 'r+', (fd) => writeFully(fd, offset, bytes)),
});

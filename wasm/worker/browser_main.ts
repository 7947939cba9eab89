// A Web Worker.
import { SqlError } from '../client/errors.ts';
import type { FilePart } from '../client/protocol.ts';
import { openSpill } from './browser_spill.ts';
import type { FileSource } from './environment.ts';
import { serve } from './serve.ts';

/** It exists in workers only, so TypeScript's DOM library lacks it. */
declare class FileReaderSync {
  readAsArrayBuffer(blob: Blob): ArrayBuffer;
}

function added(file: FileSource): Blob {
  if (file instanceof Blob) return file;
  const message = `could not open file "${file}" for reading: no file of that name has been added`;
  throw new SqlError({ code: '58P01', message });
}

/** Each read of a Blob is a trip to another process, so it takes at least this much. */
const READ_AHEAD_BYTES = 2 << 20;
let lastRead: { file: WeakRef<Blob>; start: number; bytes: Uint8Array } | undefined;

function readAhead(file: Blob, offset: number, size: number): Uint8Array {
  if (
    lastRead?.file.deref() !== file ||
    offset < lastRead.start ||
    offset + size > lastRead.start + lastRead.bytes.length
  ) {
    const part = file.slice(offset, offset + Math.max(size, READ_AHEAD_BYTES));
    lastRead = {
      file: new WeakRef(file),
      start: offset,
      bytes: new Uint8Array(new FileReaderSync().readAsArrayBuffer(part)),
    };
  }
  return lastRead.bytes.subarray(offset - lastRead.start, offset - lastRead.start + size);
}

// A message to oneself yields in about 20 µs, where setTimeout takes 4 ms.
const { port1: bell, port2: listener } = new MessageChannel();

serve(self as unknown as MessagePort, {
  defer(task) {
    listener.onmessage = task;
    bell.postMessage(null);
  },
  openSpill,
  fileSize: (file) => added(file).size,
  readFile(file, offset, into) {
    const bytes = readAhead(added(file), offset, into.length);
    into.set(bytes);
    return bytes.length;
  },
  writeFile(name, offset, bytes) {
    const part: FilePart = { kind: 'filePart', name, offset, bytes: new Blob([bytes as BlobPart]) };
    postMessage(part);
  },
});

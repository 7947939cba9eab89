// A Web Worker.
import { SqlError } from '../client/errors.ts';
import type { FilePart } from '../client/protocol.ts';
import { openStored } from '../data_dir/browser_volume.ts';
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

function readBlob(file: Blob): Uint8Array {
  try {
    return new Uint8Array(new FileReaderSync().readAsArrayBuffer(file));
  } catch (error) {
    throw new SqlError({
      code: '58030',
      message: 'the browser could not read the file',
      detail: String(error),
      hint: 'Choose it again if it has changed. A private window holds at most 2 GB of Blobs that a page makes, and any size of file from the disk.',
    });
  }
}

/** Each read of a Blob is a trip of some milliseconds to another process, so it takes at least this much. */
const READ_AHEAD_BYTES = 8 << 20;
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
      bytes: readBlob(part),
    };
  }
  return lastRead.bytes.subarray(offset - lastRead.start, offset - lastRead.start + size);
}

/** A zone can turn up in the middle of a row, where nothing can wait for a promise. */
function readTimeZones(url: string): Uint8Array {
  const request = new XMLHttpRequest();
  request.open('GET', url, false);
  request.responseType = 'arraybuffer';
  try {
    request.send();
  } catch {
    // Its status is then 0.
  }
  if (request.status === 200) return new Uint8Array(request.response);
  const reason = request.status ? `gave HTTP status ${request.status}` : 'could not be reached';
  throw new SqlError({ code: '58030', message: `could not load the time zones: ${url} ${reason}` });
}

// A message to oneself yields in about 20 µs, where setTimeout takes 4 ms.
const { port1: bell, port2: listener } = new MessageChannel();

serve(self as unknown as MessagePort, {
  defer(task) {
    listener.onmessage = task;
    bell.postMessage(null);
  },
  readTimeZones,
  openSpill,
  openStored,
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

// A Web Worker.
import { SqlError } from '../client/errors.ts';
import type { FilePart } from '../client/protocol.ts';
import { openStored } from '../data_dir/browser_volume.ts';
import { BlobReader } from './blob_reader.ts';
import { openSpill } from './browser_spill.ts';
import type { FileSource } from './environment.ts';
import { serve } from './serve.ts';

function added(file: FileSource): Blob {
  if (file instanceof Blob) return file;
  const message = `could not open file "${file}" for reading: no file of that name has been added`;
  throw new SqlError({ code: '58P01', message });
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

const blobs = new BlobReader();

serve(self as unknown as MessagePort, {
  defer(task) {
    listener.onmessage = task;
    bell.postMessage(null);
  },
  readTimeZones,
  openSpill,
  openStored,
  fileSize: (file) => added(file).size,
  readFile: (file, offset, into) => blobs.read(added(file), offset, into),
  writeFile(name, offset, bytes) {
    const part: FilePart = { kind: 'filePart', name, offset, bytes: new Blob([bytes as BlobPart]) };
    postMessage(part);
  },
});

// Reads a Blob without waiting for a promise, as the engine has to. Each read is a trip to another
// process, so a file that is read in order is taken in ever larger pieces.
import { SqlError } from '../client/errors.ts';

/** It exists in workers only, so TypeScript's DOM library lacks it. */
declare class FileReaderSync {
  readAsArrayBuffer(blob: Blob): ArrayBuffer;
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

const LEAST_PIECE_BYTES = 256 << 10;
const MOST_PIECE_BYTES = 8 << 20;

interface Piece {
  file: WeakRef<Blob>;
  start: number;
  bytes: Uint8Array;
}

export class BlobReader {
  #held?: Piece;

  /** Gives how many bytes it has read, which are fewer than wanted only at the file's end. */
  read(file: Blob, offset: number, into: Uint8Array): number {
    const end = Math.min(offset + into.length, file.size);
    for (let at = offset; at < end; ) {
      const { start, bytes } = this.#pieceAt(file, at, end - at);
      const part = bytes.subarray(at - start, end - start);
      into.set(part, at - offset);
      at += part.length;
    }
    return Math.max(end - offset, 0);
  }

  #pieceAt(file: Blob, start: number, wanted: number): Piece {
    const held = this.#held?.file.deref() === file ? this.#held : undefined;
    if (held && start >= held.start && start < held.start + held.bytes.length) return held;
    const before = held && start === held.start + held.bytes.length ? held.bytes.length : 0;
    const size = Math.max(wanted, LEAST_PIECE_BYTES, Math.min(4 * before, MOST_PIECE_BYTES));
    this.#held = {
      file: new WeakRef(file),
      start,
      bytes: readBlob(file.slice(start, start + size)),
    };
    return this.#held;
  }
}

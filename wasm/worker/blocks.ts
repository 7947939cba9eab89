// Files made of fixed-size blocks in the worker's own memory, outside the wasm heap.
import { SqlError } from '../client/errors.ts';
import type { Spill, Volume } from './environment.ts';

const BLOCK_BYTES = 64 << 10;
const CACHED_BLOCKS = 128;
/** Buffers are the tab's own memory, so spilling to them has to stop somewhere. */
const MEMORY_SPILL_BYTES = 1 << 30;

export const spillFull = (cause: unknown) =>
  new SqlError({ code: '53100', message: `could not write the spill file: ${cause}` });

/** Cuts `bytes`, which belongs at `offset`, at the borders of blocks. */
function* pieces(offset: number, bytes: Uint8Array) {
  for (let done = 0; done < bytes.length; ) {
    const start = (offset + done) % BLOCK_BYTES;
    const piece = bytes.subarray(done, done + BLOCK_BYTES - start);
    yield { index: Math.floor((offset + done) / BLOCK_BYTES), start, piece };
    done += piece.length;
  }
}

function blockSpill(block: (index: number, writing: boolean) => Uint8Array) {
  return {
    write(offset: number, bytes: Uint8Array) {
      for (const { index, start, piece } of pieces(offset, bytes))
        block(index, true).set(piece, start);
    },
    read(offset: number, into: Uint8Array) {
      for (const { index, start, piece } of pieces(offset, into)) {
        piece.set(block(index, false).subarray(start, start + piece.length));
      }
    },
  };
}

export function memorySpill(): Spill {
  const blocks: Uint8Array[] = [];
  const block = (index: number) => {
    if (index * BLOCK_BYTES >= MEMORY_SPILL_BYTES)
      throw spillFull('without OPFS it holds at most 1 GB');
    blocks[index] ??= new Uint8Array(BLOCK_BYTES);
    return blocks[index];
  };
  return { medium: 'memory', ...blockSpill(block), clear: () => void blocks.splice(0) };
}

/** For a dump. */
export function memoryVolume(): Volume {
  const blocks: Uint8Array<ArrayBuffer>[] = [];
  let size = 0;
  const { read, write } = blockSpill((index) => {
    while (blocks.length <= index) blocks.push(new Uint8Array(BLOCK_BYTES));
    return blocks[index] as Uint8Array;
  });
  return {
    size: () => size,
    read(offset, into) {
      const part = into.subarray(0, Math.max(size - offset, 0));
      read(offset, part);
      return part.length;
    },
    write(offset, bytes) {
      write(offset, bytes);
      size = Math.max(size, offset + bytes.length);
    },
    sync() {},
    truncate(length) {
      size = length;
    },
    close: () => new Blob(blocks).slice(0, size),
  };
}

/**
 * Keeps the most recently used blocks of `file`, and writes each back when it is evicted. A small
 * work_mem spills in pages of a kilobyte, and in a private window each OPFS call costs a millisecond.
 */
export function cachedSpill(file: Spill): Spill {
  // A Map iterates in the order of insertion, so its first entry is the least recently used.
  const cache = new Map<number, { bytes: Uint8Array; dirty: boolean }>();
  let storedBlocks = 0;

  function freeBuffer(): Uint8Array {
    const [oldest] = cache;
    if (!oldest || cache.size < CACHED_BLOCKS) return new Uint8Array(BLOCK_BYTES);
    const [index, { bytes, dirty }] = oldest;
    if (dirty) {
      storedBlocks = Math.max(storedBlocks, index + 1);
      file.write(index * BLOCK_BYTES, bytes);
    }
    cache.delete(index);
    return bytes;
  }

  function block(index: number, writing: boolean): Uint8Array {
    let entry = cache.get(index);
    if (!entry) {
      entry = { bytes: freeBuffer(), dirty: false };
      if (index < storedBlocks) file.read(index * BLOCK_BYTES, entry.bytes);
    }
    entry.dirty ||= writing;
    cache.delete(index);
    cache.set(index, entry);
    return entry.bytes;
  }

  return {
    medium: file.medium,
    ...blockSpill(block),
    clear() {
      cache.clear();
      if (storedBlocks > 0) file.clear();
      storedBlocks = 0;
    },
  };
}

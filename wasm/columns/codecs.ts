// The compression inside Parquet's pages and Arrow's buffers. Each codec is told the unpacked size.
import * as lz4 from 'compress-utils/lz4/decompress';
import * as lz4Raw from 'compress-utils/lz4_raw/decompress';
import * as zstandard from 'compress-utils/zstd/decompress';
import { compressors } from 'hyparquet-compressors';
import { viewOf } from '../import/bytes.ts';
import { Gunzip } from '../import/gzip.ts';

export type Codec = (bytes: Uint8Array, size: number) => Uint8Array;

/** LZ4 and zstd work once this has resolved. */
export const loadCodecs = () => Promise.all([lz4.preload(), lz4Raw.preload(), zstandard.preload()]);

export const lz4Frame: Codec = (bytes, size) => lz4.decompressSync(bytes, { expectedSize: size });

const lz4Block: Codec = (bytes, size) => lz4Raw.decompressSync(bytes, { expectedSize: size });

/** Hadoop puts two lengths before each block. Undefined unless they add up to the page's. */
function hadoopBlocks(bytes: Uint8Array, size: number): [Uint8Array, number][] | undefined {
  const blocks: [Uint8Array, number][] = [];
  let [at, total] = [0, 0];
  while (at + 8 <= bytes.length) {
    const [unpacked, packed] = [viewOf(bytes).getUint32(at), viewOf(bytes).getUint32(at + 4)];
    blocks.push([bytes.subarray(at + 8, at + 8 + packed), unpacked]);
    at += 8 + packed;
    total += unpacked;
  }
  return at === bytes.length && total === size ? blocks : undefined;
}

export function joined(pieces: Iterable<Uint8Array>, size: number): Uint8Array {
  const whole = new Uint8Array(size);
  let at = 0;
  for (const piece of pieces) {
    whole.set(piece, at);
    at += piece.length;
  }
  return whole.subarray(0, at);
}

const LZ4_FRAME_MAGIC = 0x04224d18;

/** Parquet's first LZ4 codec was never pinned down, so writers gave it three framings. */
const parquetLz4: Codec = (bytes, size) => {
  const blocks = hadoopBlocks(bytes, size)?.map((block) => lz4Block(...block));
  if (blocks) return joined(blocks, size);
  const isFrame = bytes.length >= 4 && viewOf(bytes).getUint32(0) === LZ4_FRAME_MAGIC;
  return (isFrame ? lz4Frame : lz4Block)(bytes, size);
};

const gzip: Codec = (bytes, size) => {
  const gunzip = new Gunzip();
  const unpacked = joined(gunzip.take(bytes), size);
  gunzip.end();
  return unpacked;
};

export const zstd: Codec = (bytes, size) => zstandard.decompressSync(bytes, { expectedSize: size });

/** The library's own gzip and LZ4 check nothing that they read. */
export const PARQUET_CODECS = {
  ...compressors,
  GZIP: gzip,
  LZ4: parquetLz4,
  LZ4_RAW: lz4Block,
  ZSTD: zstd,
};

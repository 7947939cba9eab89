// Turns a gzip file, or text in another encoding, into a file that COPY reads.
import { cancelled, SqlError } from '../client/errors.ts';
import { decodingFailure } from './bytes.ts';
import { Gunzip } from './gzip.ts';
import { bytesOf, decodedPieces, encodingOf } from './text.ts';

const MEGABYTE = 2 ** 20;
const MAX_UNPACKED_BYTES = 4096 * MEGABYTE;
/** Past the first 64 MB. Real data packs far less than this, and deflate's best is about 1,000. */
const MAX_GZIP_RATIO = 500;
const FREE_GZIP_BYTES = 64 * MEGABYTE;
/** A browser may keep a Blob on disk, so the text is never held whole. */
const PART_BYTES = 8 * MEGABYTE;

type Pieces = AsyncIterable<string | Uint8Array<ArrayBuffer>>;

export interface UnpackOptions {
  encoding?: string;
  signal?: AbortSignal;
}

async function collect(
  pieces: Pieces,
  limitBytes: number,
  format: string,
  signal?: AbortSignal,
): Promise<Blob> {
  const parts: Blob[] = [];
  let pending: BlobPart[] = [];
  let [size, flushedSize] = [0, 0];
  try {
    for await (const piece of pieces) {
      if (signal?.aborted) throw cancelled();
      size += piece.length;
      if (size > limitBytes) {
        const message = `the file unpacks to more than its limit of ${Math.floor(limitBytes / MEGABYTE)} MB`;
        throw new SqlError({ code: '54000', message });
      }
      pending.push(piece);
      if (size - flushedSize < PART_BYTES) continue;
      parts.push(new Blob(pending));
      [pending, flushedSize] = [[], size];
      // Lets the page draw, and a cancel arrive.
      await new Promise((resolve) => setTimeout(resolve));
    }
  } catch (error) {
    throw decodingFailure(error, format);
  }
  return new Blob([...parts, ...pending]);
}

async function* gunzipped(file: Blob): Pieces {
  const gunzip = new Gunzip();
  for await (const bytes of bytesOf(file)) yield* gunzip.take(bytes);
  gunzip.end();
}

const headOf = async (file: Blob) => new Uint8Array(await file.slice(0, 8).arrayBuffer());

export async function unpackFile(
  packed: Blob,
  { encoding, signal }: UnpackOptions = {},
): Promise<Blob> {
  let [file, head] = [packed, await headOf(packed)];
  const unpacked = (pieces: Pieces, format: string, limit = MAX_UNPACKED_BYTES) =>
    collect(pieces, Math.min(limit, MAX_UNPACKED_BYTES), format, signal);
  if (head[0] === 0x1f && head[1] === 0x8b) {
    file = await unpacked(gunzipped(file), 'gzip', FREE_GZIP_BYTES + file.size * MAX_GZIP_RATIO);
    head = await headOf(file);
  }
  if (encodingOf(head, encoding) === 'utf-8') return file;
  const hint = 'Name its real encoding with the option ENCODING.';
  return unpacked(decodedPieces(bytesOf(file), { name: 'the file', hint, encoding }), 'text');
}

// Turns a gzip, Parquet or Arrow file, or text in another encoding, into UTF-8 text that COPY reads.
import { cancelled, SqlError } from '../client/errors.ts';
import { arrowText } from './arrow_reader.ts';
import { parquetText } from './parquet_reader.ts';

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

async function* piecesOf<T>(stream: ReadableStream<T>): AsyncIterable<T> {
  const reader = stream.getReader();
  try {
    for (let next = await reader.read(); !next.done; next = await reader.read()) yield next.value;
  } finally {
    await reader.cancel().catch(() => {});
  }
}

async function collect(
  pieces: Pieces,
  limitBytes: number,
  failure: SqlError,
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
    if (error instanceof SqlError) throw error;
    throw Object.assign(failure, {
      detail: error instanceof Error ? error.message : String(error),
    });
  }
  return new Blob([...parts, ...pending]);
}

function decoderFor(encoding: string): TextDecoderStream {
  try {
    return new TextDecoderStream(encoding, { fatal: true });
  } catch {
    throw new SqlError({ code: '22023', message: `the encoding "${encoding}" is not known` });
  }
}

const damaged = (format: string) =>
  new SqlError({
    code: '22P04',
    message: `the ${format} file is damaged or cut short, or uses a feature that is not supported`,
  });

async function startsWith(file: Blob, ...magics: string[]): Promise<boolean> {
  const head = String.fromCharCode(...new Uint8Array(await file.slice(0, 8).arrayBuffer()));
  return magics.some((magic) => head.startsWith(magic));
}

export async function unpackFile(
  packed: Blob,
  { encoding = 'utf-8', signal }: UnpackOptions = {},
): Promise<Blob> {
  let file = packed;
  if (await startsWith(file, '\x1f\x8b')) {
    const limit = Math.min(MAX_UNPACKED_BYTES, FREE_GZIP_BYTES + file.size * MAX_GZIP_RATIO);
    const pieces = piecesOf(file.stream().pipeThrough(new DecompressionStream('gzip')));
    file = await collect(pieces, limit, damaged('gzip'), signal);
  }
  if (await startsWith(file, 'PAR1\x15')) {
    return collect(parquetText(file), MAX_UNPACKED_BYTES, damaged('Parquet'), signal);
  }
  if (await startsWith(file, 'ARROW1\0', '\xff\xff\xff\xff')) {
    return collect(arrowText(file), MAX_UNPACKED_BYTES, damaged('Arrow'), signal);
  }
  if (encoding === 'utf-8') return file;
  const failure = new SqlError({
    code: '22021',
    message: `the file is not in the encoding ${encoding}`,
    hint: 'Name its real encoding with the option ENCODING.',
  });
  return collect(
    piecesOf(file.stream().pipeThrough(decoderFor(encoding))),
    MAX_UNPACKED_BYTES,
    failure,
    signal,
  );
}

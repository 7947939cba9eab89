// Walks the pages of a column's chunk, and checks what hyparquet would misread in silence.
import { buf as crc32 } from 'crc-32';
import type {
  ColumnChunk,
  ColumnMetaData,
  CompressionCodec,
  Encoding,
  SchemaTree,
} from 'hyparquet';
import { parquetHeader } from 'hyparquet/src/column.js';
import { decompressPage } from 'hyparquet/src/datapage.js';
import { unsupported } from '../client/errors.ts';
import { viewOf } from '../import/bytes.ts';
import { PARQUET_CODECS } from './codecs.ts';
import { Hybrid } from './parquet_hybrid.ts';
import type { Bytes } from './table.ts';

/** Before 1.2.9, parquet-mr left the dictionary's header out of a chunk's size. */
const UNCOUNTED_BYTES = 100;

/** Read from the file at a time, unless the chunk ends sooner or a page is larger. */
const WINDOW_BYTES = 2 << 20;
/** Enough for a page's header, unless its statistics hold long values. */
const HEADER_BYTES = 1 << 10;

type PageHeader = ReturnType<typeof parquetHeader>;

export interface Chunk {
  file: Bytes;
  about: ColumnMetaData;
  /** From the root of the schema that the library is shown, down to the chunk's field. */
  schemaPath: SchemaTree[];
  /** The field's own, for errors. */
  name: string;
  rows: number;
  /** Gives the memory for the pages, each of which lasts until the next is read. */
  window: (size: number) => Uint8Array;
}

export interface Page {
  header: PageHeader;
  /** Still compressed. */
  bytes: Uint8Array;
  /** Its values, with the NULLs. A dictionary has none. */
  count: number;
  encoding?: Encoding;
  /** In the file. */
  end: number;
}

/** Whether the page's first repetition level is 0. `depth` counts the lists around its field. */
function startsRow(page: Uint8Array, header: PageHeader, codec: CompressionCodec, depth: number) {
  // The second version of pages leaves its levels uncompressed, and states their length.
  const length = header.data_page_header_v2?.repetition_levels_byte_length;
  const levels =
    length === undefined
      ? decompressPage(page, header.uncompressed_page_size, codec, PARQUET_CODECS).subarray(4)
      : page.subarray(0, length);
  return new Hybrid(levels, 32 - Math.clz32(depth)).take(new Int32Array(1), depth + 1)[0] === 0;
}

export function metadataOf({ meta_data: about, crypto_metadata, file_path }: ColumnChunk) {
  if (crypto_metadata) throw unsupported('an encrypted Parquet file');
  if (file_path) throw unsupported('a Parquet file whose columns are in other files');
  if (!about) throw new Error('a column has no metadata');
  if (about.codec === 'LZO') throw unsupported("Parquet's LZO compression");
  if (!about.codec) throw unsupported('a Parquet compression that is newer than LZ4_RAW');
  return about;
}

const startOf = ({ about }: Chunk) =>
  Number(about.dictionary_page_offset || about.data_page_offset);

/** Reads forward through the chunk. What it gives is short only at the chunk's end. */
function windowOver(chunk: Chunk): Bytes['read'] {
  const end = startOf(chunk) + Number(chunk.about.total_compressed_size) + UNCOUNTED_BYTES;
  let start = 0;
  let held: Uint8Array = new Uint8Array();
  return (offset, size) => {
    if (Math.min(offset + size, end) > start + held.length) {
      start = offset;
      held = chunk.file.read(
        offset,
        Math.min(Math.max(size, WINDOW_BYTES), end - offset),
        chunk.window,
      );
    }
    return held.subarray(offset - start, offset - start + size);
  };
}

function readHeader(read: Bytes['read'], offset: number) {
  for (let room = HEADER_BYTES; ; room *= 8) {
    // A copy, since the library's views would reach past a part of a buffer.
    const reader = { view: viewOf(read(offset, room).slice()), offset: 0 };
    const isAll = reader.view.byteLength < room;
    try {
      const header = parquetHeader(reader);
      if (isAll || reader.offset < room) return { header, start: offset + reader.offset };
    } catch (error) {
      if (isAll) throw error;
    }
  }
}

function refuseOddPage(header: PageHeader, name: string, isOptional: boolean, depth: number) {
  const { data_page_header: first, data_page_header_v2: second } = header;
  // Where there are no levels, writers name this encoding all the same.
  if (
    (first?.definition_level_encoding === 'BIT_PACKED' && isOptional) ||
    (first?.repetition_level_encoding === 'BIT_PACKED' && depth > 0)
  ) {
    throw unsupported("Parquet's obsolete BIT_PACKED encoding");
  }
  if (
    second?.is_compressed === false &&
    header.compressed_page_size !== header.uncompressed_page_size
  ) {
    throw unsupported('a Parquet page that Arrow 2 compressed but marked as plain');
  }
  const data = first ?? second;
  if (data && !data.encoding) throw unsupported(`the new Parquet encoding of the column "${name}"`);
  const types = {
    DATA_PAGE: first,
    DATA_PAGE_V2: second,
    DICTIONARY_PAGE: header.dictionary_page_header,
  };
  const own = Object.entries(types).filter(([, each]) => each);
  if (own.length !== 1 || own[0]?.[0] !== header.type || !((data?.num_values ?? 0) >= 0))
    throw new Error(`a page of the column "${name}" has a bad header`);
}

export function* pagesOf(chunk: Chunk): Iterable<Page> {
  const { about, name, rows } = chunk;
  const repetitions = chunk.schemaPath.slice(1).map(({ element }) => element.repetition_type);
  const depth = repetitions.filter((each) => each === 'REPEATED').length;
  const isOptional = repetitions.some((each) => each !== 'REQUIRED');
  if (depth === 0 && Number(about.num_values) !== rows)
    throw new Error(`the column "${name}" has ${about.num_values} values for ${rows} rows`);
  const read = windowOver(chunk);
  for (let offset = startOf(chunk), values = 0; values < about.num_values; ) {
    const { header, start } = readHeader(read, offset);
    const { crc, compressed_page_size: size } = header;
    const bytes = size >= 0 ? read(start, size) : undefined;
    if (bytes?.length !== size) throw new Error(`a page of the column "${name}" runs past its end`);
    if (crc !== undefined && crc32(bytes) !== crc)
      throw new Error(`a page of the column "${name}" has the wrong checksum`);
    refuseOddPage(header, name, isOptional, depth);
    const { num_values: count = 0, encoding } =
      header.data_page_header ?? header.data_page_header_v2 ?? {};
    if (depth > 0 && values === 0 && count > 0 && !startsRow(bytes, header, about.codec, depth))
      throw new Error(`the column "${name}" starts in the middle of a list`);
    values += count;
    offset = start + size;
    yield { header, bytes, count, encoding, end: offset };
  }
}

/** Once its pages have been checked. */
export function wholeChunk(chunk: Chunk): Uint8Array {
  let end = startOf(chunk);
  for (const page of pagesOf(chunk)) end = page.end;
  return chunk.file.read(startOf(chunk), end - startOf(chunk));
}

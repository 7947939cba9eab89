// Turns the pages of one column of a row group into runs.
import type { SchemaElement, SchemaTree } from 'hyparquet';
import { assembleColumn } from 'hyparquet/src/assemble.js';
import { readColumn } from 'hyparquet/src/column.js';
import { DEFAULT_PARSERS } from 'hyparquet/src/convert.js';
import { decompressPage, readDataPage, readDataPageV2 } from 'hyparquet/src/datapage.js';
import { viewOf } from '../import/bytes.ts';
import { joined, PARQUET_CODECS } from './codecs.ts';
import { Hybrid } from './parquet_hybrid.ts';
import { type Chunk, type Page, pagesOf, wholeChunk } from './parquet_pages.ts';
import { decodedValues, plainValues, type ValueSource } from './parquet_values.ts';
import { utf8Text } from './readings.ts';
import {
  listedValues,
  type RowRange,
  type Run,
  reusedIndexes,
  runRanges,
  type Values,
} from './table.ts';

type ColumnDecoder = Parameters<typeof readColumn>[2];

const [codeBuffer, levelBuffer] = [reusedIndexes(), reusedIndexes()];

const parsers = { ...DEFAULT_PARSERS, stringFromBytes: utf8Text };

const decoderOf = ({ about, schemaPath }: Chunk): ColumnDecoder => {
  const { element, path } = schemaPath.at(-1) as SchemaTree;
  const type = element.type ?? about.type;
  const compressors = PARQUET_CODECS;
  const { codec } = about;
  return {
    pathInSchema: path,
    type,
    element,
    schemaPath,
    parsers,
    codec,
    compressors,
    utf8: false,
  };
};

const unpacked = (bytes: Uint8Array, size: number, { codec }: ColumnDecoder) =>
  decompressPage(bytes, size, codec, PARQUET_CODECS);

const isOptional = (element: SchemaElement) => element.repetition_type !== 'REQUIRED';

/** The first version of pages compresses its levels with its values, after their length. */
function splitPage({ header, bytes }: Page, decoder: ColumnDecoder) {
  const second = header.data_page_header_v2;
  if (!second) {
    const page = unpacked(bytes, header.uncompressed_page_size, decoder);
    const end = isOptional(decoder.element) ? 4 + viewOf(page).getUint32(0, true) : 0;
    return { levels: page.subarray(4, end), data: page.subarray(end), whole: page };
  }
  const start = second.repetition_levels_byte_length;
  const end = start + second.definition_levels_byte_length;
  const [rest, size] = [bytes.subarray(end), header.uncompressed_page_size - end];
  const data = second.is_compressed === false || size === 0 ? rest : unpacked(rest, size, decoder);
  return { levels: bytes.subarray(start, end), data };
}

type PageParts = ReturnType<typeof splitPage>;

/** For the rarer encodings. The library is shown the page as if it had not been compressed. */
function libraryValues({ header }: Page, parts: PageParts, decoder: ColumnDecoder): ValueSource {
  const { data_page_header: first, data_page_header_v2: second } = header;
  const levels = { repetition_levels_byte_length: 0, is_compressed: false };
  const { dataPage } = first
    ? readDataPage(parts.whole as Uint8Array, first, decoder)
    : readDataPageV2(
        joined([parts.levels, parts.data], parts.levels.length + parts.data.length),
        { ...header, data_page_header_v2: second && { ...second, ...levels } },
        decoder,
      );
  return decodedValues(dataPage, decoder.element);
}

/** Each call gives the next rows that are not NULL. */
function presentRows(page: Page, parts: PageParts, decoder: ColumnDecoder, dictionary?: Values) {
  const { data } = parts;
  if (page.encoding?.endsWith('_DICTIONARY')) {
    if (!dictionary) throw new Error('a page needs a dictionary, and there is none');
    const width = data[0] ?? 0;
    const codes = new Hybrid(data.subarray(1), width);
    const take = (count: number) =>
      width === 0 && dictionary.count > 0
        ? codeBuffer(count).fill(0)
        : codes.take(codeBuffer(count), dictionary.count);
    return (count: number): Run => ({ values: dictionary, indexes: take(count) });
  }
  const source =
    page.encoding === 'PLAIN'
      ? plainValues(data, page.count, decoder.element)
      : libraryValues(page, parts, decoder);
  return (count: number): Run => ({ values: source(count) });
}

/** Turns the levels, which are 0 for a NULL and else 1, into the run's indexes. */
function withNulls(levels: Int32Array, take: (count: number) => Run): Run {
  let present = 0;
  for (let row = 0; row < levels.length; row++) levels[row] = levels[row] ? present++ : -1;
  const { values, indexes } = take(present);
  for (let row = 0; indexes && row < levels.length; row++) {
    const index = levels[row] as number;
    if (index >= 0) levels[row] = indexes[index] as number;
  }
  return { values, indexes: levels };
}

/** `range` counts from the page's first row. */
function* pageRuns(page: Page, range: RowRange, decoder: ColumnDecoder, dictionary?: Values) {
  const parts = splitPage(page, decoder);
  const take = presentRows(page, parts, decoder, dictionary);
  const presence = isOptional(decoder.element) && new Hybrid(parts.levels, 1);
  const next = ({ first, end }: RowRange) =>
    !presence || presence.skipsRepeats(1, end - first)
      ? take(end - first)
      : withNulls(presence.take(levelBuffer(end - first), 2), take);
  for (const skipped of runRanges(range.first)) next(skipped);
  for (const rows of runRanges(Math.min(range.end, page.count), Math.max(range.first, 0)))
    yield next(rows);
}

/** Holds one page at a time, and the dictionary. `range` counts from the row group's first row. */
export function* flatRuns(chunk: Chunk, { first, end }: RowRange): Iterable<Run> {
  const decoder = decoderOf(chunk);
  let dictionary: Values | undefined;
  let row = 0;
  for (const page of pagesOf(chunk)) {
    const { dictionary_page_header: words, uncompressed_page_size: size } = page.header;
    if (words) {
      // It outlasts the window that the page lies in.
      const bytes = unpacked(
        decoder.codec === 'UNCOMPRESSED' ? page.bytes.slice() : page.bytes,
        size,
        decoder,
      );
      dictionary = plainValues(bytes, words.num_values, decoder.element)(words.num_values);
    } else if (page.count > 0 && row + page.count > first) {
      yield* pageRuns(page, { first: first - row, end: end - row }, decoder, dictionary);
    }
    row += page.count;
    if (row >= end) return;
  }
}

/** A list, a map or a struct is put together by the library, from the whole chunk of each field. */
export function* nestedRuns(column: SchemaTree, chunks: Chunk[], range: RowRange): Iterable<Run> {
  const fields = chunks.map((chunk) => {
    const decoder = decoderOf(chunk);
    const reader = { view: viewOf(wholeChunk(chunk)), offset: 0 };
    const all = { groupStart: 0, selectStart: 0, selectEnd: chunk.rows, groupRows: chunk.rows };
    const pages = readColumn(reader, all, decoder);
    if ((pages.numRows ?? 0) < chunk.rows)
      throw new Error('a column has fewer values than the file says');
    return [decoder.pathInSchema.join('.'), pages] as const;
  });
  for (const { first, end } of runRanges(range.end, range.first))
    yield { values: listedValues(assembleColumn(column, new Map(fields), parsers, first, end)) };
}

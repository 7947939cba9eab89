// Cuts one column of an Arrow batch into runs, whose values stay in the batch's buffers if they are plain.
import { Precision, Type } from '@uwdata/flechette';
import { viewOf } from '../import/bytes.ts';
import { type Batch, outside, valuesOf } from './arrow_values.ts';
import {
  type RowRange,
  type Run,
  reusedBuffer,
  reusedIndexes,
  runRanges,
  type Strings,
  type Values,
} from './table.ts';

// The engine copies a run before it asks for another.
const [indexBuffer, pairBuffer, textBuffer] = [reusedIndexes(), reusedBuffer(), reusedBuffer()];
const pairs = (count: number) => pairBuffer(8 * count);

/** The same bytes as 32-bit words. A 64-bit number is its low word and then its high one. */
const wordsOf = ({ buffer, byteOffset, byteLength }: ArrayBufferView) =>
  new Int32Array(buffer, byteOffset, byteLength / 4);

function offsetStrings({ offsets, values }: Batch, { first, end }: RowRange) {
  const words = wordsOf(offsets as Int32Array);
  const stride = words.length / offsets.length;
  const start = words[first * stride] as number;
  const spans = new Uint32Array(pairs(end - first).buffer, 0, 2 * (end - first));
  let last = start;
  for (let row = first; row < end; row++) {
    const next = words[(row + 1) * stride] as number;
    if (!(next >= last) || (stride > 1 && words[2 * row + 3] !== 0)) return undefined;
    spans[2 * (row - first)] = last - start;
    spans[2 * (row - first) + 1] = next - last;
    last = next;
  }
  if (!(start >= 0 && last <= values.length)) return undefined;
  return { spans, bytes: (values as Uint8Array).subarray(start, last) };
}

const VIEW_BYTES = 16;
const MOST_INLINE_BYTES = 12;

/** A view is a size, and then the string or else its start, its buffer's number and its offset. */
function viewStrings(batch: Batch, { first, end }: RowRange): Strings | undefined {
  const views = (batch.values as Uint8Array).subarray(first * VIEW_BYTES, end * VIEW_BYTES);
  const view = viewOf(views);
  const spans = new Uint32Array(pairs(end - first).buffer, 0, 2 * (end - first));
  let size = 0;
  for (let row = 0; row < end - first; row++) {
    const length = isPresent(batch, first + row) ? view.getUint32(row * VIEW_BYTES, true) : 0;
    spans[2 * row] = size;
    spans[2 * row + 1] = length;
    size += length;
  }
  const bytes = textBuffer(size);
  // Strings that follow each other in a buffer are copied together.
  let [source, from, to, target] = [0, 0, 0, 0];
  const flush = () => bytes.set(batch.data[source]?.subarray(from, to) ?? [], target);
  for (let row = 0; row < end - first; row++) {
    const place = spans[2 * row] as number;
    const length = spans[2 * row + 1] as number;
    if (length <= MOST_INLINE_BYTES) {
      for (let at = 0; at < length; at++)
        bytes[place + at] = views[row * VIEW_BYTES + 4 + at] as number;
      continue;
    }
    const buffer = view.getUint32(row * VIEW_BYTES + 8, true);
    const start = view.getUint32(row * VIEW_BYTES + 12, true);
    if (!(start + length <= (batch.data[buffer]?.length ?? 0))) return undefined;
    if (buffer !== source || start !== to || place !== target + to - from) {
      flush();
      source = buffer;
      from = start;
      target = place;
    }
    to = start + length;
  }
  flush();
  return { spans, bytes };
}

/** Undefined if one needs over 64 bits. */
function narrowed(words: Int32Array, stride: number, { first, end }: RowRange) {
  const halves = wordsOf(pairs(end - first));
  const own = words.subarray(first * stride, end * stride);
  if (own.length < (end - first) * stride) return undefined;
  let excess = 0;
  for (let at = 0, to = 0; at < own.length; at += stride | 0, to += 2) {
    const high = own[at + 1] as number;
    excess |= ((own[at + 2] as number) ^ (high >> 31)) | ((own[at + 3] as number) ^ (high >> 31));
    for (let word = 4; word < stride; word++) excess |= (own[at + word] as number) ^ (high >> 31);
    halves[to] = own[at] as number;
    halves[to + 1] = high;
  }
  if (excess !== 0) return undefined;
  return new BigInt64Array(halves.buffer, 0, end - first);
}

function storedValues(batch: Batch, range: RowRange): ReturnType<Required<Values>['stored']> {
  const { type, values } = batch;
  const { first, end } = range;
  if (type.typeId === Type.Utf8 || type.typeId === Type.LargeUtf8)
    return offsetStrings(batch, range);
  if (type.typeId === Type.Utf8View) return viewStrings(batch, range);
  if (type.typeId === Type.Decimal && type.bitWidth > 64)
    return narrowed(wordsOf(values), type.bitWidth / 32, range);
  if (type.typeId === Type.Bool) {
    if (values.length * 8 < end) return undefined;
    return new Int32Array(end - first).map((_, at) => bitAt(values as Uint8Array, first + at));
  }
  const isHalf = type.typeId === Type.Float && type.precision === Precision.HALF;
  if (isHalf || !NUMBER_TYPES.includes(type.typeId) || values.length < end) return undefined;
  const numbers = values.subarray(first, end) as Int32Array;
  return numbers.BYTES_PER_ELEMENT < 4 ? new Int32Array(numbers) : numbers;
}

const NUMBER_TYPES: number[] = [
  Type.Int,
  Type.Float,
  Type.Decimal,
  Type.Date,
  Type.Time,
  Type.Timestamp,
];

const bitAt = (bits: Uint8Array, index: number) =>
  ((bits[index >> 3] as number) >> (index & 7)) & 1;

const isPresent = ({ nullCount, validity }: Batch, row: number) =>
  nullCount === 0 || bitAt(validity, row) === 1;

/** The others tell their NULLs by more than their own bitmap. */
const hasOwnNulls = ({ type }: Batch) =>
  !([Type.Null, Type.Union, Type.RunEndEncoded, Type.Dictionary] as number[]).includes(type.typeId);

function valuesIn(batch: Batch, range: RowRange): Values {
  const at = valuesOf(batch);
  return {
    count: range.end - range.first,
    at: (index) => at(range.first + index),
    stored: hasOwnNulls(batch) ? () => storedValues(batch, range) : undefined,
  };
}

/** `keys` are those of a dictionary of `count` values. Without them, each row has a value. */
function indexesOf(batch: Batch, { first, end }: RowRange, count: number, keys?: Batch['values']) {
  const indexes = indexBuffer(end - first);
  for (let row = first; row < end; row++) {
    const index = keys ? Number(keys[row]) : row - first;
    const isNull = !isPresent(batch, row);
    if (!isNull && !(index >= 0 && index < count)) throw outside();
    indexes[row - first] = isNull ? -1 : index;
  }
  return indexes;
}

/** Undefined where the rows are better read one by one. */
export function dictionaryOf(batch: Batch): Values | undefined {
  if (batch.type.typeId !== Type.Dictionary) return undefined;
  const [words, delta] = batch.dictionary.data as unknown as Batch[];
  if (!words || delta || words.nullCount > 0 || !hasOwnNulls(words)) return undefined;
  return words.length > 16 * batch.length
    ? undefined
    : valuesIn(words, { first: 0, end: words.length });
}

export function* batchRuns(batch: Batch, rows: number, dictionary?: Values): Iterable<Run> {
  if (!(batch.length >= rows) || batch.nullCount < 0) throw outside();
  for (const range of runRanges(rows)) {
    const values = valuesIn(batch, range);
    if (dictionary) {
      const indexes = indexesOf(batch, range, dictionary.count, batch.values);
      yield { values: dictionary, indexes };
    } else if (values.stored && batch.nullCount > 0) {
      yield { values, indexes: indexesOf(batch, range, values.count) };
    } else {
      yield { values };
    }
  }
}

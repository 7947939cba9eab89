// The values of a Parquet page, which stay in the page's bytes where the engine can read them so.
import type { DecodedArray, ParquetType, SchemaElement } from 'hyparquet';
import { readPlain } from 'hyparquet/src/plain.js';
import { viewOf } from '../import/bytes.ts';
import { utf8Text } from './readings.ts';
import type { Numbers, Strings, Values } from './table.ts';

/** Each call gives the next `count`. */
export type ValueSource = (count: number) => Values;

/** They replace each length, so that the engine can check a page's text in one sweep. */
const BLANKS = 0x20202020;

const cutShort = () => new Error('a page has fewer values than it says');

/** A string has kept its annotation. */
const isText = (element: SchemaElement) => element.converted_type === 'UTF8';

const sliceOf = ({ spans, bytes }: Strings, index: number) => {
  const start = spans[2 * index] as number;
  return bytes.subarray(start, start + (spans[2 * index + 1] as number));
};

/** A decimal's bytes, highest first. Undefined if one needs over 64 bits. */
function signedNumbers({ spans, bytes }: Strings): BigInt64Array | undefined {
  const halves = new Int32Array(spans.length);
  for (let at = 0; at < spans.length; at += 2) {
    const start = spans[at] as number;
    const end = start + (spans[at + 1] as number);
    const sign = end > start ? ((bytes[start] as number) << 24) >> 31 : 0;
    let low = sign;
    let high = sign;
    for (let next = start; next < end; next++) {
      if (high >> 23 !== sign) return undefined;
      high = (high << 8) | (low >>> 24);
      low = (low << 8) | (bytes[next] as number);
    }
    halves[at] = low;
    halves[at + 1] = high;
  }
  return new BigInt64Array(halves.buffer);
}

/** Of byte strings, only text and decimals have readings that ask for the stored form. */
const byteValues = (strings: Strings, element: SchemaElement): Values => ({
  count: strings.spans.length / 2,
  at: (index) => (isText(element) ? utf8Text(sliceOf(strings, index)) : sliceOf(strings, index)),
  stored: () => (isText(element) ? strings : signedNumbers(strings)),
});

function plainBytes(page: Uint8Array, element: SchemaElement): ValueSource {
  const view = viewOf(page);
  const fixedSize = element.type === 'BYTE_ARRAY' ? undefined : (element.type_length ?? 0);
  if (fixedSize !== undefined && fixedSize <= 0) throw new Error('a column has no length');
  let offset = 0;
  return (count) => {
    const spans = new Uint32Array(2 * count);
    const start = offset;
    let next = start;
    for (let at = 0; at < spans.length; at += 2) {
      const size = fixedSize ?? view.getUint32(next, true);
      if (fixedSize === undefined) {
        view.setUint32(next, BLANKS);
        next += 4;
      }
      spans[at] = next - start;
      spans[at + 1] = size;
      next += size;
    }
    if (next > page.length) throw cutShort();
    offset = next;
    return byteValues({ spans, bytes: page.subarray(start, next) }, element);
  };
}

function joined(list: Uint8Array[]): Strings {
  const bytes = new Uint8Array(list.reduce((size, each) => size + each.length, 0));
  const spans = new Uint32Array(2 * list.length);
  let size = 0;
  list.forEach((each, index) => {
    bytes.set(each, size);
    spans[2 * index] = size;
    spans[2 * index + 1] = each.length;
    size += each.length;
  });
  return { spans, bytes };
}

const hasBytes = ({ type }: SchemaElement) => type?.endsWith('BYTE_ARRAY');

/** From what the library has decoded. */
export function decodedValues(all: DecodedArray, element: SchemaElement): ValueSource {
  let taken = 0;
  return (count) => {
    taken += count;
    if (taken > all.length) throw cutShort();
    const some =
      'subarray' in all ? all.subarray(taken - count, taken) : all.slice(taken - count, taken);
    if (hasBytes(element)) return byteValues(joined(some as Uint8Array[]), element);
    const stored = () => (Array.isArray(some) ? Int32Array.from(some) : (some as Numbers));
    return { count, at: (index) => some[index], stored };
  };
}

/** The page has `count` values in the encoding PLAIN. */
export function plainValues(page: Uint8Array, count: number, element: SchemaElement): ValueSource {
  if (hasBytes(element)) return plainBytes(page, element);
  const type = element.type as ParquetType;
  const bits = type === 'BOOLEAN' ? 1 : type === 'INT32' || type === 'FLOAT' ? 32 : 64;
  // NULLs take no room, and the library would read past a page that lies in a larger buffer.
  const present = Math.min(count, Math.floor((page.length * 8) / bits));
  const reader = { view: viewOf(page), offset: 0 };
  return decodedValues(readPlain(reader, type, present, undefined), element);
}

// What each of Parquet's types becomes, from its physical values. A group comes as its members by
// position, and a repeated field as an array.
import { type DataType, Type } from '@uwdata/flechette';
import type { SchemaElement, SchemaTree } from 'hyparquet';
import { parseFloat16 } from 'hyparquet/src/convert.js';
import { viewOf } from '../import/bytes.ts';
import { childrenOf, unitDigits } from './arrow_types.ts';
import { variantReading } from './parquet_variant.ts';
import * as read from './readings.ts';

/** COPY TO notes under this key, for each column, the SQL type that Parquet's own does not tell. */
export const TYPES_KEY = 'hotshard:types';
export const WRITER_NAME = 'hotshard';

const UNIT_DIGITS = { MILLIS: 3, MICROS: 6, NANOS: 9 };
const JULIAN_DAY_OF_1970 = 2_440_588n;
const DAY_NANOS = 86_400_000_000_000n;

/** A newer writer gives the logical type, an older one the converted type, and most give both. */
const annotation = ({ logical_type, converted_type }: SchemaElement): string =>
  logical_type?.type ?? converted_type ?? '';

export const isString = (element: SchemaElement) =>
  element.type === 'BYTE_ARRAY' && ['STRING', 'UTF8', 'ENUM', 'JSON'].includes(annotation(element));

function unscaled(value: number | bigint | Uint8Array): bigint {
  if (!(value instanceof Uint8Array)) return BigInt(value);
  const unsigned = value.reduce((sum, byte) => (sum << 8n) | BigInt(byte), 0n);
  return BigInt.asIntN(value.length * 8, unsigned);
}

function int96Nanos(bytes: Uint8Array): bigint {
  const [nanos, day] = [viewOf(bytes).getBigInt64(0, true), viewOf(bytes).getInt32(8, true)];
  const total = (BigInt(day) - JULIAN_DAY_OF_1970) * DAY_NANOS + nanos;
  // Spark's 64-bit count of microseconds wraps around, on its way to the last Julian days.
  return day < 0 ? BigInt.asIntN(64, total / 1000n) * 1000n : total;
}

function intervalParts(bytes: Uint8Array): read.IntervalParts {
  const part = (index: number) => viewOf(bytes).getUint32(index * 4, true);
  return [part(0), part(1), BigInt(part(2))];
}

function integerReading({ type, converted_type, logical_type }: SchemaElement): read.Reading {
  const [, letter, bits = type === 'INT32' ? 32 : 64] =
    /^(U?)INT_(\d+)$/.exec(converted_type ?? '') ?? [];
  const { bitWidth, isSigned } =
    logical_type?.type === 'INTEGER' ? logical_type : { bitWidth: Number(bits), isSigned: !letter };
  const reading = read.integer(bitWidth, isSigned);
  if (isSigned) return reading;
  const unsigned = read.converted(reading, (value: number | bigint) =>
    typeof value === 'number' ? value >>> 0 : BigInt.asUintN(64, value),
  );
  return { ...unsigned, stored: reading.stored };
}

function leafReading(element: SchemaElement, origin?: DataType): read.Reading {
  const { type, logical_type: logical } = element;
  if (isString(element)) return annotation(element) === 'JSON' ? read.JSON_TEXT : read.STRING;
  if (logical?.type === 'TIMESTAMP')
    return read.timestamp(UNIT_DIGITS[logical.unit], logical.isAdjustedToUTC);
  if (logical?.type === 'TIME') return read.time(UNIT_DIGITS[logical.unit]);
  // DuckDB marks an interval with the logical type for "unknown" as well.
  if (element.converted_type === 'INTERVAL') return read.converted(read.interval(3), intervalParts);
  switch (annotation(element)) {
    case 'DECIMAL': {
      const { precision = 38, scale = 0 } = logical?.type === 'DECIMAL' ? logical : element;
      const reading = read.decimal(precision, scale);
      return { ...read.converted(reading, unscaled), stored: reading.stored };
    }
    case 'DATE':
      return read.DATE;
    case 'TIMESTAMP_MILLIS':
      return read.timestamp(3, false);
    case 'TIMESTAMP_MICROS':
      return read.timestamp(6, false);
    case 'TIME_MILLIS':
      return read.time(3);
    case 'TIME_MICROS':
      return read.time(6);
    case 'UUID':
      return read.UUID;
    case 'FLOAT16':
      return read.converted(read.REAL, (bytes: Uint8Array) => parseFloat16(bytes) as number);
    case 'UTF8':
    case 'STRING':
      return { ...read.UTF8, stored: undefined };
  }
  if (type === 'INT64' && origin?.typeId === Type.Duration)
    return read.duration(unitDigits(origin.unit));
  if (type === 'INT32' || type === 'INT64') return integerReading(element);
  if (type === 'INT96') return read.converted(read.timestamp(9, false), int96Nanos);
  if (type === 'BOOLEAN') return read.BOOLEAN;
  if (type === 'FLOAT') return read.REAL;
  return type === 'DOUBLE' ? read.DOUBLE : read.BINARY;
}

const isRepeated = ({ element }: SchemaTree) => element.repetition_type === 'REPEATED';
const originAt = (origin: DataType | undefined, at: number) =>
  origin && childrenOf(origin)[at]?.type;

/** Reads a group as its one member, which may be null. */
const onlyMember = (reading: read.Reading): read.Reading<read.Members> => ({
  ...read.bare(reading.type, (group: read.Members) => read.jsonOf(reading, group[0])),
  listType: reading.listType,
});

/** Before lists had three levels, the repeated field was itself the item: LogicalTypes.md's rules. */
function listItem({ element }: SchemaTree, repeated: SchemaTree, origin?: DataType): read.Reading {
  const [item, ...others] = repeated.children;
  const isOld = ['array', `${element.name}_tuple`].includes(repeated.element.name);
  if (!item || others.length > 0 || isRepeated(item) || isOld) return oneValue(repeated, origin);
  return onlyMember(fieldReading(item, origin));
}

function oneValue(node: SchemaTree, origin?: DataType): read.Reading {
  const { element, children } = node;
  const [first] = children;
  if (!first) return leafReading(element, origin);
  const kind = annotation(element);
  if (kind === 'VARIANT') return variantReading(node, leafReading);
  const wrapsRepeated = children.length === 1 && isRepeated(first);
  if (wrapsRepeated && kind === 'LIST')
    return onlyMember(read.list(listItem(node, first, originAt(origin, 0))));
  if (wrapsRepeated && kind.startsWith('MAP') && first.children.length <= 2) {
    const [key, value] = memberReadings(first, originAt(origin, 0));
    if (key) return onlyMember(read.map(key.reading, value?.reading));
  }
  return read.struct(memberReadings(node, origin));
}

const fieldReading = (node: SchemaTree, origin?: DataType): read.Reading =>
  isRepeated(node) ? read.list(oneValue(node)) : oneValue(node, origin);

/** `origin` is the Arrow type that the group was written from. Only it tells a duration's unit. */
export const memberReadings = ({ children }: SchemaTree, origin?: DataType) =>
  children.map((child, at) => ({
    name: child.element.name,
    reading: fieldReading(child, originAt(origin, at)),
  }));

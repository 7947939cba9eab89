// What each of Arrow's types becomes. The values come from arrow_values.ts.
import {
  type DataType,
  DateUnit,
  type Field,
  IntervalUnit,
  Precision,
  Type,
} from '@uwdata/flechette';
import { unsupported } from '../client/errors.ts';
import { DAY_MS } from '../import/stored_values.ts';
import * as read from './readings.ts';

export const EXTENSION_KEY = 'ARROW:extension:name';
export const JSON_EXTENSION = 'arrow.json';

/** A TimeUnit counts in thousands, from seconds. */
export const unitDigits = (unit: number) => unit * 3;

/** Polars has integers that Arrow and Parquet lack. Flechette throws on a schema that names one. */
export function refuseWideInteger(error: unknown): void {
  if (!(error instanceof Error && error.message.startsWith('128 must be one of'))) return;
  throw unsupported('a 128-bit integer', 'Cast the column to a decimal, and write it again.');
}

function intervalReading(unit: number): read.Reading {
  if (unit === IntervalUnit.MONTH_DAY_NANO) return read.interval(9);
  return read.converted(
    read.interval(3),
    (value: number | Int32Array): read.IntervalParts =>
      typeof value === 'number' ? [value, 0, 0n] : [0, value[0] ?? 0, BigInt(value[1] ?? 0)],
  );
}

/** Text, since the members may differ in type. */
function unionReading(members: read.Reading[]): read.Reading<[number, never]> {
  const chosen = (member: number) => members[member] as read.Reading;
  return {
    type: 'text',
    listType: 'jsonb',
    text: ([member, value]) => chosen(member).text(value),
    json: ([member, value]) => read.jsonOf(chosen(member), value),
  };
}

function typeReading(type: DataType): read.Reading {
  switch (type.typeId) {
    case Type.Bool:
      return read.BOOLEAN;
    case Type.Int:
      return read.integer(type.bitWidth, type.signed);
    case Type.Float:
      return type.precision === Precision.DOUBLE ? read.DOUBLE : read.REAL;
    case Type.Decimal:
      return read.decimal(type.precision, type.scale);
    case Type.Date:
      return type.unit === DateUnit.DAY
        ? read.DATE
        : read.converted(read.DATE, (ms: bigint) => Math.floor(Number(ms) / DAY_MS));
    case Type.Time:
      return read.time(unitDigits(type.unit));
    case Type.Timestamp:
      return read.timestamp(unitDigits(type.unit), Boolean(type.timezone));
    case Type.Duration:
      return read.duration(unitDigits(type.unit));
    case Type.Interval:
      return intervalReading(type.unit);
    case Type.Dictionary:
      return typeReading(type.dictionary);
    case Type.RunEndEncoded:
      return fieldReading(type.children[1]);
    case Type.Binary:
    case Type.LargeBinary:
    case Type.FixedSizeBinary:
    case Type.BinaryView:
      return read.BINARY;
    case Type.List:
    case Type.LargeList:
    case Type.FixedSizeList:
    case Type.ListView:
    case Type.LargeListView:
      return read.list(fieldReading(type.children[0]));
    case Type.Map: {
      const [key, value] = childrenOf(type.children[0].type).map(fieldReading);
      return read.map(key as read.Reading, value);
    }
    case Type.Struct:
      return read.struct(type.children.map(namedReading));
    case Type.Union:
      return unionReading(type.children.map(fieldReading));
    default:
      return read.UTF8;
  }
}

/** Any other extension type is read as the type that stores it, as Arrow's specification asks. */
function fieldReading({ type, metadata }: Field): read.Reading {
  const extension = metadata?.get(EXTENSION_KEY);
  if (extension === 'arrow.uuid' && type.typeId === Type.FixedSizeBinary) return read.UUID;
  if (extension === 'arrow.bool8' && type.typeId === Type.Int)
    return read.converted(read.BOOLEAN, (value: number) => value !== 0);
  const reading = typeReading(type);
  const isJson = extension === JSON_EXTENSION && reading === read.UTF8;
  return isJson ? read.converted(read.JSON_TEXT, read.utf8Text) : reading;
}

export const namedReading = (field: Field) => ({
  name: field.name ?? '',
  reading: fieldReading(field),
});

export function childrenOf(type: DataType): Field[] {
  if (type.typeId === Type.Dictionary) return childrenOf(type.dictionary);
  return 'children' in type ? type.children : [];
}

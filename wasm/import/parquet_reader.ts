// Reads a Parquet file, a row group at a time, as typed text.
import {
  type AsyncBuffer,
  parquetMetadataAsync,
  parquetRead,
  parquetSchema,
  type SchemaElement,
  type SchemaTree,
} from 'hyparquet';
import { compressors } from 'hyparquet-compressors';
import {
  dateText,
  decimalText,
  decimalType,
  headerText,
  hexText,
  integerType,
  rowsText,
  type TypedColumn,
  timestampText,
  timeText,
} from './typed_text.ts';

const UNIT_DIGITS = { MILLIS: 3, MICROS: 6, NANOS: 9 };
const decoder = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true });

/** The library's own would lose digits, in a Date or a parsed JSON number. */
const parsers = {
  timestampFromMilliseconds: (units: bigint) => timestampText(units, 3),
  timestampFromMicroseconds: (units: bigint) => timestampText(units, 6),
  timestampFromNanoseconds: (units: bigint) => timestampText(units, 9),
  dateFromDays: dateText,
  stringFromBytes: (bytes?: Uint8Array) => bytes && decoder.decode(bytes),
  jsonFromBytes: (bytes?: Uint8Array) => bytes && decoder.decode(bytes),
};

function unscaled(value: number | bigint | Uint8Array): bigint {
  if (!(value instanceof Uint8Array)) return BigInt(value);
  return BigInt.asIntN(
    value.length * 8,
    value.reduce((sum, byte) => (sum << 8n) | BigInt(byte), 0n),
  );
}

/** Removes the decimal's annotation, or the library would turn it into a float. */
function exactDecimal(element: SchemaElement): Omit<TypedColumn, 'name'> {
  const { precision = 38, scale = 0 } =
    element.logical_type?.type === 'DECIMAL' ? element.logical_type : element;
  element.converted_type = undefined;
  element.logical_type = undefined;
  return {
    type: decimalType(precision, scale),
    convert: (value: Uint8Array) => decimalText(unscaled(value), scale),
  };
}

function describe({ element, children }: SchemaTree): Omit<TypedColumn, 'name'> {
  const { type, converted_type: converted = '', logical_type: logical } = element;
  if (children.length > 0 || element.repetition_type === 'REPEATED') return { type: 'text' };
  if (converted === 'DECIMAL' || logical?.type === 'DECIMAL') return exactDecimal(element);
  if (converted === 'DATE' || logical?.type === 'DATE') {
    element.converted_type = 'DATE';
    return { type: 'date' };
  }
  if (logical?.type === 'TIMESTAMP')
    return { type: logical.isAdjustedToUTC ? 'timestamptz' : 'timestamp' };
  if (converted.startsWith('TIMESTAMP') || type === 'INT96') return { type: 'timestamp' };
  if (converted.startsWith('TIME') || logical?.type === 'TIME') {
    const digits = logical?.type === 'TIME' ? UNIT_DIGITS[logical.unit] : type === 'INT32' ? 3 : 6;
    return { type: 'time', convert: (units: bigint) => timeText(units, digits) };
  }
  if (logical?.type === 'UUID') return { type: 'uuid' };
  if (logical?.type === 'INTEGER') return { type: integerType(logical.bitWidth, logical.isSigned) };
  const [, unsigned, bits] = /^(U?)INT_?(\d+)$/.exec(converted || (type ?? '')) ?? [];
  if (bits) return { type: integerType(Number(bits), !unsigned) };
  if (type === 'BOOLEAN') return { type: 'boolean' };
  if (type === 'FLOAT' || logical?.type === 'FLOAT16') return { type: 'real' };
  if (type === 'DOUBLE') return { type: 'double precision' };
  if (converted === 'ENUM') element.converted_type = 'UTF8';
  return {
    type: 'text',
    convert: (value: unknown) => (value instanceof Uint8Array ? hexText(value) : value),
  };
}

export async function* parquetText(blob: Blob): AsyncIterable<string> {
  const file: AsyncBuffer = {
    byteLength: blob.size,
    slice: (start, end) => blob.slice(start, end).arrayBuffer(),
  };
  const metadata = await parquetMetadataAsync(file, { parsers });
  const columns = parquetSchema(metadata).children.map((child) => ({
    name: child.element.name,
    ...describe(child),
  }));
  yield headerText(columns);
  let rowStart = 0;
  for (const group of metadata.row_groups) {
    const rowEnd = rowStart + Number(group.num_rows);
    let rows: unknown[][] = [];
    const onComplete = (read: unknown[][]) => {
      rows = read;
    };
    await parquetRead({
      file,
      metadata,
      compressors,
      parsers,
      utf8: false,
      rowStart,
      rowEnd,
      onComplete,
    });
    yield* rowsText(columns, rows.length, (row, column) => rows[row]?.[column]);
    rowStart = rowEnd;
  }
}

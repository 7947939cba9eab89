// Reads an Arrow IPC file or stream as typed text.
import {
  CompressionType,
  type DataType,
  IntervalUnit,
  setCompressionCodec,
  Type,
  tableFromIPC,
} from '@uwdata/flechette';
import { decompressZstd } from 'hyparquet-compressors';
import { decompress as decompressLz4 } from 'lz4js';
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

type Description = Omit<TypedColumn, 'name'>;

const DAY_MS = 86_400_000;

const encode = (bytes: Uint8Array) => bytes;
setCompressionCodec(CompressionType.ZSTD, { decode: (bytes) => decompressZstd(bytes), encode });
setCompressionCodec(CompressionType.LZ4_FRAME, {
  decode: (bytes, size) => decompressLz4(bytes, size),
  encode,
});

function converted({ convert }: Description, value: unknown): unknown {
  return value === null || !convert ? value : convert(value as never);
}

function intervalText(unit: number, value: number | ArrayLike<number>): string {
  if (typeof value === 'number') return `${value} months`;
  if (unit === IntervalUnit.DAY_TIME) return `${value[0]} days ${value[1]} milliseconds`;
  return `${value[0]} months ${value[1]} days ${decimalText(BigInt(value[2] ?? 0), 9)} seconds`;
}

function describe(type: DataType): Description {
  switch (type.typeId) {
    case Type.Bool:
      return { type: 'boolean' };
    case Type.Int:
      return { type: integerType(type.bitWidth, type.signed) };
    case Type.Float:
      return { type: type.precision === 2 ? 'double precision' : 'real' };
    case Type.Decimal:
      return {
        type: decimalType(type.precision, type.scale),
        convert: (value: bigint) => decimalText(BigInt(value), type.scale),
      };
    case Type.Date:
      return { type: 'date', convert: (ms: number) => dateText(Math.floor(ms / DAY_MS)) };
    case Type.Time:
      return { type: 'time', convert: (units: bigint) => timeText(units, type.unit * 3) };
    case Type.Timestamp:
      return {
        type: type.timezone ? 'timestamptz' : 'timestamp',
        convert: (units: bigint) => timestampText(units, type.unit * 3),
      };
    case Type.Duration:
      return {
        type: 'interval',
        convert: (units: bigint) => `${decimalText(units, type.unit * 3)} seconds`,
      };
    case Type.Interval:
      return { type: 'interval', convert: (value: number) => intervalText(type.unit, value) };
    case Type.Dictionary:
      return describe(type.dictionary);
    case Type.RunEndEncoded:
      return describe(type.children[1].type);
    case Type.Binary:
    case Type.LargeBinary:
    case Type.FixedSizeBinary:
    case Type.BinaryView:
      return { type: 'text', convert: hexText };
    case Type.List:
    case Type.LargeList:
    case Type.FixedSizeList:
    case Type.ListView:
    case Type.LargeListView: {
      const item = describe(type.children[0].type);
      return {
        type: 'text',
        convert: (list: unknown[]) => Array.from(list, (value) => converted(item, value)),
      };
    }
    case Type.Struct: {
      const members = type.children.map(({ name, type }) => ({ name, ...describe(type) }));
      const convert = (struct: Record<string, unknown>) =>
        Object.fromEntries(
          members.map((member) => [member.name, converted(member, struct[member.name])]),
        );
      return { type: 'text', convert };
    }
    default:
      return { type: 'text' };
  }
}

export async function* arrowText(file: Blob): AsyncIterable<string> {
  const exact = { useBigInt: true, useBigIntTimestamp: true, useDecimalInt: true };
  const table = tableFromIPC(await file.arrayBuffer(), exact);
  const columns = table.schema.fields.map(({ name, type }) => ({ name, ...describe(type) }));
  yield headerText(columns);
  yield* rowsText(columns, table.numRows, (row, column) => table.children[column]?.at(row));
}

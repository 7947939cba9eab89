// Values in PostgreSQL's binary formats, for the clients that ask for them. The engine knows only
// text, which these turn into the one and back.
import { dimensionsOf, type Elements, parseArray } from '../../client/array_text.ts';
import { SqlError, unsupported } from '../../client/errors.ts';
import type { SocketField } from '../../client/socket_protocol.ts';
import { Reader, textOf, violation, Writer } from '../bytes.ts';
import type { Codec } from './codec.ts';
import { NUMERIC } from './numeric.ts';
import { DATE, INTERVAL, TIME, TIMESTAMP, TIMESTAMPTZ } from './times.ts';

const TEXT: Codec = {
  read: (reader) => textOf(reader.bytes(reader.left)),
  write: (writer, text) => writer.bytes(Buffer.from(text)),
};

const VERSIONED_TEXT: Codec = {
  read(reader) {
    if (reader.byte() !== 1) throw violation('unsupported version number');
    return TEXT.read(reader);
  },
  write: (writer, text) => TEXT.write(writer.byte(1), text),
};

const integer = (read: (reader: Reader) => number, size: 'int16' | 'int32'): Codec => ({
  read: (reader) => String(read(reader)),
  write: (writer, text) => writer[size](Number(text)),
});

const float = (size: number, kind: 'Float' | 'Double'): Codec => ({
  read(reader) {
    const value = reader.bytes(size)[`read${kind}BE`]();
    return Object.is(value, -0) ? '-0' : String(value);
  },
  write(writer, text) {
    const bytes = Buffer.alloc(size);
    bytes[`write${kind}BE`](Number(text));
    writer.bytes(bytes);
  },
});

const hex = (prefix: string, size?: number): Codec => ({
  read: (reader) => prefix + reader.bytes(size ?? reader.left).toString('hex'),
  write: (writer, text) =>
    writer.bytes(Buffer.from(text.slice(prefix.length).replaceAll('-', ''), 'hex')),
});

/** By oid. */
const CODECS: Record<number, Codec> = {
  16: {
    read: (reader) => (reader.byte() ? 't' : 'f'),
    write: (writer, text) => writer.byte(Number(text === 't')),
  },
  17: hex('\\x'),
  18: TEXT,
  19: TEXT,
  20: {
    read: (reader) => String(reader.int64()),
    write: (writer, text) => writer.int64(BigInt(text)),
  },
  21: integer((reader) => reader.int16(), 'int16'),
  23: integer((reader) => reader.int32(), 'int32'),
  25: TEXT,
  26: integer((reader) => reader.uint32(), 'int32'),
  114: TEXT,
  700: float(4, 'Float'),
  701: float(8, 'Double'),
  705: TEXT,
  1042: TEXT,
  1043: TEXT,
  1082: DATE,
  1083: TIME,
  1114: TIMESTAMP,
  1184: TIMESTAMPTZ,
  1186: INTERVAL,
  1700: NUMERIC,
  2950: hex('', 16),
  3802: VERSIONED_TEXT,
  4000: TEXT,
  4072: VERSIONED_TEXT,
};

const MAX_DIMENSIONS = 6;

function readWhole(codec: Codec, bytes: Buffer): string {
  const reader = new Reader(bytes);
  const text = codec.read(reader);
  reader.end();
  return text;
}

export function toBinary(codec: Codec, text: string): Buffer {
  const writer = new Writer();
  codec.write(writer, text);
  return writer.finish();
}

const arrayOf = (codec: Codec, oid: number): Codec => ({
  read(reader) {
    const [count, , given] = [reader.uint32(), reader.int32(), reader.uint32()];
    if (count > MAX_DIMENSIONS) throw violation('too many dimensions');
    // Its elements may be of a kin of the type that the SQL implies.
    const element = CODECS[given] ?? codec;
    const ranges = Array.from({ length: count }, () => [reader.int32(), reader.int32()] as const);
    if (count === 0 || ranges.some(([length]) => length <= 0)) return '{}';
    const part = (depth: number): string => {
      const [length] = ranges[depth] ?? [];
      if (length === undefined) {
        const value = reader.value();
        return value ? `"${readWhole(element, value).replace(/["\\]/g, '\\$&')}"` : 'NULL';
      }
      const parts = [];
      while (parts.length < length) parts.push(part(depth + 1));
      return `{${parts}}`;
    };
    const bounds = ranges.map(([length, first]) => `[${first}:${first + length - 1}]`);
    return `${bounds.join('')}=${part(0)}`;
  },

  write(writer, text) {
    const elements = parseArray(text, String);
    const flat = (elements as unknown[]).flat(MAX_DIMENSIONS) as (string | null)[];
    const count = flat.length === 0 ? 0 : dimensionsOf(text);
    const firsts = [...text.slice(0, text.indexOf('{')).matchAll(/\[(-?\d+)/g)];
    writer
      .int32(count)
      .int32(Number(flat.includes(null)))
      .int32(oid);
    for (let depth = 0, level = elements; depth < count; depth++) {
      writer.int32(level.length).int32(Number(firsts[depth]?.[1] ?? 1));
      level = level[0] as Elements<string>;
    }
    for (const item of flat) writer.value(item === null ? null : toBinary(codec, item));
  },
});

/** Fails for a type that has none here. */
export function codecOf({ type, dataTypeID, base, element }: SocketField): Codec {
  const own = CODECS[dataTypeID];
  const codec = own ?? CODECS[base];
  if (!codec) throw unsupported(`the binary format of type ${type}`, 'Ask for it as text.');
  return element && !own ? arrayOf(codec, element) : codec;
}

/** `place` is what an error calls the value. */
export function fromBinary(codec: Codec, bytes: Buffer, place: string): string {
  try {
    return readWhole(codec, bytes);
  } catch (error) {
    if (!(error instanceof SqlError) || error.code !== '08P01') throw error;
    throw new SqlError({ code: '22P03', message: `incorrect binary data format in ${place}` });
  }
}

// Reads an Arrow IPC file or stream, one record batch at a time.
import {
  CompressionType,
  Endianness,
  type Field,
  setCompressionCodec,
  Type,
  Version,
} from '@uwdata/flechette';
import { createTable } from '@uwdata/flechette/src/decode/table-from-ipc.js';
import { unsupported } from '../client/errors.ts';
import { type Contents, contentsOf, type Message, readMessage } from './arrow_messages.ts';
import { batchRuns, dictionaryOf } from './arrow_runs.ts';
import { childrenOf, namedReading, refuseWideInteger } from './arrow_types.ts';
import type { Batch } from './arrow_values.ts';
import { type Codec, lz4Frame, zstd } from './codecs.ts';
import {
  type Bytes,
  numbered,
  type RowRange,
  type Run,
  reusedBuffer,
  type Table,
  type Values,
} from './table.ts';

const ALIGNMENT = 8;
const EXACT = { useBigInt: true, useBigIntTimestamp: true, useDecimalInt: true };

function bufferCodec(codec: Codec) {
  const decode: Codec = (packed, size) => {
    const bytes = size === 0 ? new Uint8Array() : codec(packed, size);
    if (bytes.length !== size) throw new Error(`a buffer has ${bytes.length} bytes, not ${size}`);
    return bytes.byteOffset % ALIGNMENT === 0 ? bytes : bytes.slice();
  };
  return { decode, encode: (bytes: Uint8Array) => bytes };
}

setCompressionCodec(CompressionType.ZSTD, bufferCodec(zstd));
setCompressionCodec(CompressionType.LZ4_FRAME, bufferCodec(lz4Frame));

function checkedContents(file: Bytes): Contents {
  try {
    const contents = contentsOf(file);
    const { endianness, version = Version.V5 } = contents.schema;
    if (version > Version.V5) throw unsupported(`version ${version + 1} of Arrow's metadata`);
    if (endianness === Endianness.Big)
      throw unsupported('a big-endian Arrow file', 'Read it with pyarrow, and write it again.');
    return contents;
  } catch (error) {
    refuseWideInteger(error);
    throw error;
  }
}

/** The readings apply the scale, and the library cannot take a negative one. */
function dropScales({ type }: Field): void {
  const stored = type.typeId === Type.Dictionary ? type.dictionary : type;
  if (stored.typeId === Type.Decimal) stored.scale = 0;
  childrenOf(type).forEach(dropScales);
}

/** A batch is read whole, so the range that has its first row takes it. */
export function readArrow(file: Bytes, wanted: RowRange): Table {
  const { schema, batches: all } = checkedContents(file);
  const columns = schema.fields.map(namedReading);
  schema.fields.forEach(dropScales);
  const batches = numbered(all).filter(
    ({ first, rows }) => rows > 0 && first >= wanted.first && first < wanted.end,
  );
  // No column is read of these, so nothing else would notice that one is damaged.
  const empty = all.filter(({ rows }) => rows === 0 && wanted.first === 0);
  for (const { message } of empty) readMessage(file, message);
  const range = { first: batches[0]?.first ?? 0, end: batches.at(-1)?.end ?? 0 };

  const bodies = new WeakMap<Message, never>();
  const bodyOf = (message: Message) => {
    if (!bodies.has(message)) bodies.set(message, readMessage(file, message) as never);
    return bodies.get(message) as never;
  };
  // The engine takes all columns to the end of one batch before any goes on to the next.
  const buffer = reusedBuffer();
  let held: { batch: object; columns: Batch[] } | undefined;
  function columnsOf(batch: (typeof batches)[number]): Batch[] {
    if (held?.batch === batch) return held.columns;
    held = undefined;
    const dictionaries = batch.dictionaries.map(bodyOf);
    const records = [readMessage(file, batch.message, buffer) as never];
    const { children } = createTable({ schema, dictionaries, records, metadata: null }, EXACT);
    held = { batch, columns: children.map(({ data }) => data[0] as unknown as Batch) };
    return held.columns;
  }

  function* runs(at: number): Iterator<Run> {
    // The engine is handed a dictionary once, for as long as the batches share it.
    let shared: { messages: Message[]; values?: Values } | undefined;
    for (const batch of batches) {
      const column = columnsOf(batch)[at] as Batch;
      if (shared?.messages !== batch.dictionaries)
        shared = { messages: batch.dictionaries, values: dictionaryOf(column) };
      yield* batchRuns(column, batch.rows, shared.values);
    }
  }
  return { columns, range, runs };
}

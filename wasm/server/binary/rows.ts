// Whole rows in binary: those of a result, and those of COPY in both directions.
import { SqlError } from '../../client/errors.ts';
import type { SocketField } from '../../client/socket_protocol.ts';
import { message } from '../backend.ts';
import { Reader, Writer } from '../bytes.ts';
import { MAX_MESSAGE_BYTES } from '../limits.ts';
import type { Codec } from './codec.ts';
import { codecOf, fromBinary, toBinary } from './values.ts';

/** Rewrites the engine's DataRows as messages of that type. A column with no codec stays text. */
export function rowsToBinary(frames: Buffer, codecs: (Codec | undefined)[], type = 'D'): Buffer {
  const reader = new Reader(frames);
  const writer = new Writer();
  while (reader.left > 0) {
    reader.bytes(5);
    writer.message(type, () => {
      writer.int16(reader.int16());
      for (const codec of codecs) {
        const value = reader.value();
        writer.value(value && codec ? toBinary(codec, value.toString()) : value);
      }
    });
  }
  return writer.finish();
}

const SIGNATURE = Buffer.from('PGCOPY\n\xff\r\n\0', 'latin1');
const HEADER = new Writer().bytes(SIGNATURE).int32(0).int32(0).finish();
const END_OF_ROWS = -1;

/** Clients take each CopyData for one row, so the header shares the first. */
export function withCopyHeader(frames: Buffer): Buffer {
  const end = 1 + frames.readInt32BE(1);
  const first = message('d', (writer) => writer.bytes(HEADER).bytes(frames.subarray(5, end)));
  return Buffer.concat([first, frames.subarray(end)]);
}

export const COPY_TRAILER = message('d', (writer) => writer.int16(END_OF_ROWS));

const badCopy = (message: string) => new SqlError({ code: '22P04', message });
const ESCAPES: Record<string, string> = { '\\': '\\\\', '\n': '\\n', '\r': '\\r', '\t': '\\t' };

/** Turns a binary upload into COPY's text format. */
export async function* copyToText(chunks: AsyncIterable<Buffer>, fields: SocketField[]) {
  const codecs = fields.map(codecOf);
  let lines = '';
  // It yields how many bytes it wants next.
  function* parse(): Generator<number, void, Buffer> {
    const header = yield HEADER.length;
    if (!header.subarray(0, SIGNATURE.length + 2).equals(HEADER.subarray(0, SIGNATURE.length + 2)))
      throw badCopy('COPY file signature not recognized');
    yield header.readUInt32BE(HEADER.length - 4);
    for (
      let count = (yield 2).readInt16BE();
      count !== END_OF_ROWS;
      count = (yield 2).readInt16BE()
    ) {
      if (count !== codecs.length)
        throw badCopy(`row field count is ${count}, expected ${codecs.length}`);
      isBetweenRows = false;
      const cells = [];
      for (const [column, codec] of codecs.entries()) {
        const size = (yield 4).readInt32BE();
        const text =
          size === -1 ? null : fromBinary(codec, yield size, `column ${fields[column]?.name}`);
        cells.push(text?.replace(/[\\\n\r\t]/g, (special) => ESCAPES[special] as string) ?? '\\N');
      }
      lines += `${cells.join('\t')}\n`;
      isBetweenRows = true;
    }
    isBetweenRows = true;
  }
  let isBetweenRows = false;
  const parser = parse();
  let wanted = parser.next();
  let held: Buffer[] = [];
  let size = 0;
  for await (const chunk of chunks) {
    held.push(chunk);
    size += chunk.length;
    if (!wanted.done && size < wanted.value) continue;
    let rest = Buffer.concat(held);
    while (!wanted.done && rest.length >= wanted.value) {
      const taken = wanted.value;
      wanted = parser.next(rest.subarray(0, taken));
      rest = rest.subarray(taken);
      if (!wanted.done && (wanted.value < 0 || wanted.value > MAX_MESSAGE_BYTES))
        throw badCopy('invalid field size');
    }
    [held, size] = [[rest], rest.length];
    if (wanted.done && size > 0) throw badCopy('received copy data after EOF marker');
    yield lines;
    lines = '';
  }
  if (!isBetweenRows || size > 0) throw badCopy('unexpected EOF in COPY data');
}

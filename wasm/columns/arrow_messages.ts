// Finds the messages of an Arrow file or stream, without reading their bodies.
import type { Schema } from '@uwdata/flechette';
import { MessageHeader } from '@uwdata/flechette/src/constants.js';
import { decodeBlocks } from '@uwdata/flechette/src/decode/block.js';
import { decodeMessage } from '@uwdata/flechette/src/decode/message.js';
import { decodeSchema } from '@uwdata/flechette/src/decode/schema.js';
import * as flat from '@uwdata/flechette/src/util/read.js';
import { unsupported } from '../client/errors.ts';
import { viewOf } from '../import/bytes.ts';
import type { Bytes } from './table.ts';

const FILE_MAGIC = 'ARROW1';
const SCANNED_BYTES = 1 << 20;

// Where Message.fbs and File.fbs put the fields of their tables.
const MESSAGE = { type: 6, header: 8, bodyLength: 10 };
const RECORD_BATCH = { length: 4 };
const DICTIONARY_BATCH = { id: 4, isDelta: 8 };
const FOOTER = { version: 4, schema: 6, dictionaries: 8, records: 10 };

export interface Message {
  start: number;
  end: number;
  type: number;
  /** Reads a field of its header. */
  field: ReturnType<typeof flat.readObject>;
}

export interface Contents {
  schema: Schema;
  /** Each with the dictionaries that hold for it. */
  batches: { message: Message; rows: number; dictionaries: Message[] }[];
}

const cutShort = () => new Error('the stream ends inside a message');

/** Undefined at the mark for the end. */
function messageAt(file: Bytes, start: number): Message | undefined {
  const prefix = file.read(start, 8);
  // Before Arrow 0.15, no 0xFFFFFFFF came before a message's length, or before the zero at the end.
  const prefixBytes = prefix[3] === 0xff ? 8 : 4;
  if (prefix.length < prefixBytes) throw cutShort();
  const size = viewOf(prefix).getInt32(prefixBytes - 4, true);
  if (size === 0) return undefined;
  const head = file.read(start + prefixBytes, Math.max(size, 0));
  if (head.length < size) throw cutShort();
  const get = flat.readObject(head, 0);
  const bodyBytes = get(MESSAGE.bodyLength, flat.readInt64, 0);
  if (size < 0 || bodyBytes < 0) throw new Error('a message has a negative length');
  const end = start + prefixBytes + size + bodyBytes;
  if (end > file.size) throw cutShort();
  const field = flat.readObject(head, get(MESSAGE.header, flat.readOffset, 0));
  return { start, end, type: get(MESSAGE.type, flat.readUint8, 0), field };
}

export const readMessage = (
  file: Bytes,
  { start, end }: Message,
  allocate?: (size: number) => Uint8Array,
) => decodeMessage(file.read(start, end - start, allocate), 0)?.content;

const batchOf = (message: Message, dictionaries: Message[]) => ({
  message,
  rows: message.field(RECORD_BATCH.length, flat.readInt64, 0),
  dictionaries,
});

/** One that is no delta replaces those of its id. */
function withDictionary(dictionaries: Message[], next: Message): Message[] {
  const idOf = ({ field }: Message) => field(DICTIONARY_BATCH.id, flat.readInt64, 0);
  const isDelta = next.field(DICTIONARY_BATCH.isDelta, flat.readBoolean, false);
  return [...dictionaries.filter((each) => isDelta || idOf(each) !== idOf(next)), next];
}

/** What follows the mark for the end would be left unread. */
function checkEnd(file: Bytes, mark: number): void {
  const first = mark + (file.read(0, 4)[3] === 0xff ? 8 : 4);
  for (let at = first; at < file.size; at += SCANNED_BYTES) {
    if (file.read(at, SCANNED_BYTES).some(Boolean))
      throw unsupported('data after the end of an Arrow stream', 'Give each stream its own file.');
  }
}

function streamContents(file: Bytes): Contents {
  let schema: Schema | undefined;
  let dictionaries: Message[] = [];
  const batches: Contents['batches'] = [];
  for (let at = 0; at < file.size; ) {
    const message = messageAt(file, at);
    if (!message) {
      checkEnd(file, at);
      break;
    }
    if (message.type === MessageHeader.RecordBatch) batches.push(batchOf(message, dictionaries));
    else if (message.type === MessageHeader.DictionaryBatch)
      dictionaries = withDictionary(dictionaries, message);
    else if (schema) readMessage(file, message);
    else schema = readMessage(file, message) as Schema | undefined;
    at = message.end;
  }
  if (!schema) throw new Error('the file has no schema');
  return { schema, batches };
}

const isMagic = (bytes: Uint8Array) => String.fromCharCode(...bytes) === FILE_MAGIC;

/** In a file each dictionary holds for every batch, and Polars writes them last. */
function fileContents(file: Bytes): Contents {
  const footerEnd = file.size - FILE_MAGIC.length - 4;
  const tail = file.read(Math.max(footerEnd, 0), file.size);
  const size = isMagic(tail.subarray(4)) ? viewOf(tail).getUint32(0, true) : 0;
  if (size === 0 || size > footerEnd) throw new Error('the file has no footer');
  const get = flat.readObject(file.read(footerEnd - size, size), 0);
  const version = get(FOOTER.version, flat.readInt16, 0);
  const schema = get(FOOTER.schema, (bytes, at) => decodeSchema(bytes, at, version as never));
  if (!schema) throw new Error('the file has no schema');
  const messages = (field: number, type: number) =>
    get(field, decodeBlocks, []).map(({ offset }) => {
      const message = messageAt(file, offset);
      if (message?.type !== type) throw new Error('the footer points to no batch');
      return message;
    });
  const dictionaries = messages(FOOTER.dictionaries, MessageHeader.DictionaryBatch);
  const records = messages(FOOTER.records, MessageHeader.RecordBatch);
  return { schema, batches: records.map((message) => batchOf(message, dictionaries)) };
}

export const contentsOf = (file: Bytes): Contents =>
  isMagic(file.read(0, FILE_MAGIC.length)) ? fileContents(file) : streamContents(file);

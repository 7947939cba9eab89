// Cuts a client's bytes into messages, and reads each. It does no I/O.
import { Reader, violation } from './bytes.ts';
import { MAX_LOGIN_MESSAGE_BYTES } from './limits.ts';

export interface Frame {
  /** Empty for a client's first messages, which have none. */
  type: string;
  body: Buffer;
}

const LENGTH_BYTES = 4;

export class Framer {
  isTyped = false;
  maxBytes = MAX_LOGIN_MESSAGE_BYTES;
  /** That no frame has taken yet. */
  size = 0;
  #chunks: Buffer[] = [];

  add(chunk: Buffer): void {
    this.#chunks.push(chunk);
    this.size += chunk.length;
  }

  /** Nothing until it is whole. After a failure, nothing tells where the next one starts. */
  next(): Frame | undefined {
    const start = this.isTyped ? 1 : 0;
    const length = this.#first(start + LENGTH_BYTES)?.readUInt32BE(start);
    if (length === undefined) return undefined;
    if (length < LENGTH_BYTES) throw violation('invalid message length');
    if (length > this.maxBytes)
      throw violation(`a message of ${length} bytes is too large: the limit is ${this.maxBytes}`);
    const end = start + length;
    const bytes = this.#first(end);
    if (!bytes) return undefined;
    if (bytes.length > end) this.#chunks[0] = bytes.subarray(end);
    else this.#chunks.shift();
    this.size -= end;
    const type = this.isTyped ? String.fromCharCode(bytes.readUInt8(0)) : '';
    return { type, body: bytes.subarray(start + LENGTH_BYTES, end) };
  }

  /** The first chunk, with at least that many bytes. Each byte is joined to others only once. */
  #first(size: number): Buffer | undefined {
    if (this.size < size) return undefined;
    if ((this.#chunks[0] as Buffer).length < size) this.#chunks = [Buffer.concat(this.#chunks)];
    return this.#chunks[0];
  }
}

export type Opening =
  | { type: 'ssl' | 'gss' }
  | { type: 'cancel'; processId: number; secret: Buffer }
  | { type: 'startup'; major: number; minor: number; parameters: Map<string, string> };

const CANCEL_CODE = 80877102;
const SSL_CODE = 80877103;
const GSS_CODE = 80877104;

export function parseOpening(body: Buffer): Opening {
  const reader = new Reader(body);
  const code = reader.uint32();
  if (code === SSL_CODE || code === GSS_CODE) return { type: code === SSL_CODE ? 'ssl' : 'gss' };
  if (code === CANCEL_CODE)
    return { type: 'cancel', processId: reader.int32(), secret: reader.bytes(reader.left) };
  const [major, minor] = [code >>> 16, code & 0xffff];
  const parameters = new Map<string, string>();
  if (major !== 3) return { type: 'startup', major, minor, parameters };
  for (let name = reader.string(); name !== ''; name = reader.string())
    parameters.set(name, reader.string());
  reader.end();
  return { type: 'startup', major, minor, parameters };
}

export interface Parse {
  type: 'parse';
  name: string;
  sql: string;
  oids: number[];
}

export interface Bind {
  type: 'bind';
  portal: string;
  statement: string;
  /** Whether each is binary. One stands for all, and none for all text. */
  valueFormats: boolean[];
  values: (Buffer | null)[];
  resultFormats: boolean[];
}

export interface Target {
  isPortal: boolean;
  name: string;
}

export interface Execute {
  type: 'execute';
  portal: string;
  /** 0 for all rows. */
  limit: number;
}

export type Message =
  | Parse
  | Bind
  | Execute
  | ({ type: 'describe' | 'close' } & Target)
  | { type: 'query'; sql: string }
  | { type: 'copyData'; bytes: Buffer }
  | { type: 'copyFail'; reason: string }
  | { type: 'sync' | 'flush' | 'terminate' | 'copyDone' | 'functionCall' };

function readFormats(reader: Reader): boolean[] {
  return reader.list(() => {
    const code = reader.int16();
    if (code !== 0 && code !== 1) throw violation(`unsupported format code: ${code}`);
    return code === 1;
  });
}

function readTarget(reader: Reader): Target {
  const kind = String.fromCharCode(reader.byte());
  if (kind !== 'S' && kind !== 'P') throw violation('invalid DESCRIBE or CLOSE message subtype');
  return { isPortal: kind === 'P', name: reader.string() };
}

const READERS: Record<string, (reader: Reader) => Message> = {
  Q: (reader) => ({ type: 'query', sql: reader.string() }),
  P: (reader) => ({
    type: 'parse',
    name: reader.string(),
    sql: reader.string(),
    oids: reader.list(() => reader.uint32()),
  }),
  B: (reader) => ({
    type: 'bind',
    portal: reader.string(),
    statement: reader.string(),
    valueFormats: readFormats(reader),
    values: reader.list(() => reader.value()),
    resultFormats: readFormats(reader),
  }),
  D: (reader) => ({ type: 'describe', ...readTarget(reader) }),
  C: (reader) => ({ type: 'close', ...readTarget(reader) }),
  E: (reader) => ({ type: 'execute', portal: reader.string(), limit: Math.max(reader.int32(), 0) }),
  S: () => ({ type: 'sync' }),
  H: () => ({ type: 'flush' }),
  X: () => ({ type: 'terminate' }),
  d: (reader) => ({ type: 'copyData', bytes: reader.bytes(reader.left) }),
  c: () => ({ type: 'copyDone' }),
  f: (reader) => ({ type: 'copyFail', reason: reader.string() }),
  F: (reader) => {
    reader.bytes(reader.left);
    return { type: 'functionCall' };
  },
};

/** A client that sends another has lost its place, and its connection cannot go on. */
export const isKnown = ({ type }: Frame) => Object.hasOwn(READERS, type);

export function parseMessage(frame: Frame): Message {
  const read = isKnown(frame) ? READERS[frame.type] : undefined;
  if (!read) throw violation(`invalid frontend message type ${frame.type.charCodeAt(0)}`);
  const reader = new Reader(frame.body);
  const message = read(reader);
  reader.end();
  return message;
}

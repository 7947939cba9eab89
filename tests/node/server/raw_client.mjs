// A client that sends the protocol's messages one by one, and words what comes back.
import { once } from 'node:events';
import { connect } from 'node:net';
import pg from 'pg';

export const int16 = (value) => Buffer.from(new Int16Array([value]).buffer).reverse();
export const int32 = (value) => Buffer.from(new Int32Array([value]).buffer).reverse();
const bytesOf = (part) => (typeof part === 'string' ? Buffer.from(`${part}\0`) : part);
const list = (items) => Buffer.concat([int16(items.length), ...items]);
const value = (given) =>
  given === null ? int32(-1) : Buffer.concat([int32(Buffer.byteLength(given)), Buffer.from(given)]);

/** A string among the parts gets its zero byte. */
export function message(type, ...parts) {
  const body = Buffer.concat(parts.map(bytesOf));
  return Buffer.concat([Buffer.from(type), int32(body.length + 4), body]);
}

export const query = (sql) => message('Q', sql);
export const parse = (sql, name = '', oids = []) => message('P', name, sql, list(oids.map(int32)));
export const bind = (
  values = [],
  { statement = '', portal = '', formats = [], results = [] } = {},
) =>
  message(
    'B',
    portal,
    statement,
    ...[formats.map(int16), values.map(value), results.map(int16)].map(list),
  );
export const describe = (kind, name = '') => message('D', kind + name);
export const close = (kind, name = '') => message('C', kind + name);
export const execute = (portal = '', limit = 0) => message('E', portal, int32(limit));
export const copyData = (data) => message('d', Buffer.from(data));
export const [SYNC, FLUSH, COPY_DONE] = ['S', 'H', 'c'].map((type) => message(type));
export const startup = (version, ...words) => message('', int32(version), ...words, '');

const printable = (bytes) =>
  bytes.every((byte) => (byte >= 32 && byte < 127) || byte === 9 || byte === 10)
    ? String(bytes)
    : `0x${bytes.toString('hex')}`;

export function cellsOf(body) {
  const cells = [];
  for (let at = 2; at < body.length; ) {
    const size = body.readInt32BE(at);
    cells.push(size < 0 ? null : body.subarray(at + 4, at + 4 + size));
    at += 4 + Math.max(size, 0);
  }
  return cells;
}

function columnsOf(body) {
  const columns = [];
  for (let at = 2; at < body.length; at += 19) {
    const name = body.toString('utf8', at, body.indexOf(0, at));
    at = body.indexOf(0, at);
    const modifier = body.readInt32BE(at + 13);
    const marks = `${modifier < 0 ? '' : `(${modifier})`}${body.readInt16BE(at + 17) ? 'b' : ''}`;
    columns.push(`${name}:${body.readUInt32BE(at + 7)}${marks}`);
  }
  return columns;
}

const reportOf = (body) => {
  const field = (letter) =>
    String(body)
      .split('\0')
      .find((each) => each[0] === letter)
      .slice(1);
  return field('S') === 'ERROR' ? field('C') : `${field('S')} ${field('C')}`;
};

const WORDS = {
  C: (body) => String(body).slice(0, -1),
  D: (body) => cellsOf(body).map((cell) => (cell ? printable(cell) : 'NULL')),
  d: printable,
  E: reportOf,
  N: reportOf,
  G: (body) => body.toString('hex'),
  H: (body) => body.toString('hex'),
  S: (body) => String(body).slice(0, -1).replace('\0', '='),
  T: columnsOf,
  t: (body) => Array.from({ length: body.readInt16BE() }, (_, at) => body.readUInt32BE(2 + 4 * at)),
  Z: String,
};

export class RawClient {
  #input = Buffer.of();

  constructor(socket) {
    this.socket = socket.on('error', () => {});
    socket.on('data', (chunk) => {
      this.#input = Buffer.concat([this.#input, chunk]);
      socket.emit('news');
    });
    socket.on('close', () => socket.emit('news'));
  }

  /** Before any message. */
  static async open(url) {
    const { hostname, port } = new URL(url);
    const socket = connect(Number(port), hostname);
    await once(socket, 'connect');
    return new RawClient(socket);
  }

  /** node-postgres logs in, and then hands its socket over. */
  static async logIn(url) {
    const client = new pg.Client(url).on('error', () => {});
    await client.connect();
    const raw = new RawClient(client.connection.stream.removeAllListeners('data'));
    return Object.assign(raw, { processId: client.processID, secret: client.secretKey });
  }

  /** Nothing once the server has closed the connection. */
  async next() {
    const size = () => (this.#input.length < 5 ? 5 : 1 + this.#input.readInt32BE(1));
    while (this.#input.length < size()) {
      if (this.socket.closed) return undefined;
      await new Promise((resolve) => this.socket.once('news', resolve));
    }
    const whole = this.#input.subarray(0, size());
    this.#input = this.#input.subarray(whole.length);
    return { type: whole.toString('latin1', 0, 1), body: whole.subarray(5) };
  }

  /** Sends them at once, and words the replies up to one of the types in `ends`. */
  async until(ends, ...messages) {
    this.socket.write(Buffer.concat(messages));
    const words = [];
    for (let reply = await this.next(); reply; reply = await this.next()) {
      const detail = WORDS[reply.type]?.(reply.body);
      words.push(detail === undefined ? reply.type : `${reply.type} ${detail}`.trim());
      if (ends.includes(reply.type)) return words.join(' | ');
    }
    return [...words, 'closed'].join(' | ');
  }

  send(...messages) {
    return this.until('Z', ...messages);
  }

  end() {
    this.socket.destroy();
  }
}

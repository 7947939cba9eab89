// The messages that the server writes itself. The engine writes DataRow and CopyData.
import type { SqlErrorFields } from '../client/errors.ts';
import type { SocketField, SocketResult, TransactionStatus } from '../client/socket_protocol.ts';
import { Writer } from './bytes.ts';

export const message = (type: string, fill?: (writer: Writer) => unknown) =>
  new Writer().message(type, fill).finish();

export const PARSE_COMPLETE = message('1');
export const BIND_COMPLETE = message('2');
export const CLOSE_COMPLETE = message('3');
export const NO_DATA = message('n');
export const PORTAL_SUSPENDED = message('s');
export const COPY_DONE = message('c');

const AUTHENTICATION_CODES = { ok: 0, sasl: 10, saslContinue: 11, saslFinal: 12 };

export const authentication = (step: keyof typeof AUTHENTICATION_CODES, data = '') =>
  message('R', (writer) => writer.int32(AUTHENTICATION_CODES[step]).bytes(Buffer.from(data)));

export const backendKey = (processId: number, secret: Buffer) =>
  message('K', (writer) => writer.int32(processId).bytes(secret));

/** Says that the server speaks 3.0, with none of those options. */
export const negotiateVersion = (options: string[]) =>
  message('v', (writer) => {
    writer.int32(3 << 16).int32(options.length);
    for (const option of options) writer.string(option);
  });

export const parameterStatus = (name: string, value: string) =>
  message('S', (writer) => writer.string(name).string(value));

export const readyForQuery = (status: TransactionStatus) =>
  message('Z', (writer) => writer.byte(status.toUpperCase().charCodeAt(0)));

const REPORT_FIELDS = {
  C: 'code',
  M: 'message',
  D: 'detail',
  H: 'hint',
  P: 'position',
  s: 'schema',
  t: 'table',
  c: 'column',
  d: 'dataType',
  n: 'constraint',
  R: 'routine',
} as const;

/** An ErrorResponse, or for a lesser severity a NoticeResponse. */
export const report = (severity: string, fields: SqlErrorFields) =>
  message(severity === 'ERROR' || severity === 'FATAL' ? 'E' : 'N', (writer) => {
    writer.string(`S${severity}`).string(`V${severity}`);
    for (const [letter, name] of Object.entries(REPORT_FIELDS)) {
      if (fields[name] !== undefined) writer.string(letter + fields[name]);
    }
    writer.byte(0);
  });

/** By oid, of the types whose values all have one size. */
const SIZES = new Map(
  Object.entries({
    1: [16, 18],
    2: [21],
    4: [23, 26, 700, 1082],
    8: [20, 701, 1083, 1114, 1184],
    16: [1186, 2950],
    64: [19],
  }).flatMap(([size, oids]) => oids.map((oid) => [oid, Number(size)] as const)),
);

export const rowDescription = (fields: SocketField[], binary: boolean[] = []) =>
  message('T', (writer) => {
    writer.int16(fields.length);
    for (const [column, { name, dataTypeID, modifier }] of fields.entries()) {
      // No column is traced to its table.
      writer.string(name).int32(0).int16(0).int32(dataTypeID);
      writer.int16(SIZES.get(dataTypeID) ?? -1).int32(modifier);
      writer.int16(binary[column] ? 1 : 0);
    }
  });

export const parameterDescription = (parameters: SocketField[]) =>
  message('t', (writer) => {
    writer.int16(parameters.length);
    for (const { dataTypeID } of parameters) writer.int32(dataTypeID);
  });

export const copyResponse = (direction: 'in' | 'out', columns: number, isBinary: boolean) =>
  message(direction === 'in' ? 'G' : 'H', (writer) => {
    writer.byte(Number(isBinary)).int16(columns);
    for (let column = 0; column < columns; column++) writer.int16(Number(isBinary));
  });

const COUNTED = ['UPDATE', 'DELETE', 'MERGE', 'COPY', 'FETCH', 'MOVE'];

export type Completion = Pick<SocketResult, 'command' | 'affectedRows' | 'rowCount'>;

function tagOf({ command, affectedRows, rowCount }: Completion): string {
  if (command === 'INSERT') return `INSERT 0 ${affectedRows}`;
  if (COUNTED.includes(command)) return `${command} ${affectedRows}`;
  // SELECT INTO and CREATE TABLE AS count the rows that they store.
  return command === 'SELECT' ? `SELECT ${rowCount || affectedRows}` : command;
}

/** For a text with no statement, an EmptyQueryResponse. */
export const commandComplete = (completion?: Completion) =>
  completion?.command ? message('C', (writer) => writer.string(tagOf(completion))) : message('I');

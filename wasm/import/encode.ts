// A result as CSV or JSON, a batch of rows at a time.
import type { Field, Value } from '../client/types.ts';

/** The pieces that it returns, joined in order, are the file. */
export interface TextWriter {
  write(rows: Value[][]): string;
  end(): string;
}

export interface CsvOptions {
  /** Puts an apostrophe before text that a spreadsheet would run as a formula. */
  formulaSafe?: boolean;
}

const NUMBER_TYPE = /^(smallint|integer|bigint|real|double precision|numeric)/;

/** A repeated name gets a number, for formats in which names are keys. */
export function uniqueNames(fields: Field[]): string[] {
  const taken = new Set<string>();
  return fields.map(({ name }) => {
    let unique = name;
    for (let number = 2; taken.has(unique); number++) unique = `${name}_${number}`;
    taken.add(unique);
    return unique;
  });
}

/** NULL is nothing, and the empty string is `""`. */
function csvCell(value: Value, guarded: boolean): string {
  if (value === null) return '';
  let text = String(value);
  if (guarded && /^(\s*[-=+@＝＋－＠]|[\t\r\n])/.test(text)) text = `'${text}`;
  // A spreadsheet may split at a semicolon or tab too, which would start a new cell.
  const needsQuotes = /^$|^\s|\s$|[",\r\n]/.test(text) || (guarded && /[;\t]/.test(text));
  return needsQuotes ? `"${text.replaceAll('"', '""')}"` : text;
}

export function csvWriter(fields: Field[], { formulaSafe = false }: CsvOptions = {}): TextWriter {
  const guarded = fields.map(({ type }) => formulaSafe && !NUMBER_TYPE.test(type));
  let header = `${fields.map(({ name }) => csvCell(name, formulaSafe)).join(',')}\n`;
  const write = (rows: Value[][]) => {
    const lines = rows.map(
      (row) => `${row.map((value, i) => csvCell(value, guarded[i] ?? false)).join(',')}\n`,
    );
    const text = header + lines.join('');
    header = '';
    return text;
  };
  return { write, end: () => write([]) };
}

/** A reader's numbers are doubles, so what a double cannot hold goes out as a string. */
function jsonValue(value: Value): string {
  const inexact =
    typeof value === 'bigint' || (typeof value === 'number' && !Number.isFinite(value));
  return JSON.stringify(inexact ? String(value) : value);
}

/** An array of objects, one to a line. */
export function jsonWriter(fields: Field[]): TextWriter {
  const keys = uniqueNames(fields).map((name) => JSON.stringify(name));
  let count = 0;
  const object = (row: Value[]) =>
    `${count++ === 0 ? '[' : ','}\n{${row.map((value, i) => `${keys[i]}:${jsonValue(value)}`).join(',')}}`;
  return {
    write: (rows) => rows.map(object).join(''),
    end: () => (count === 0 ? '[]\n' : '\n]\n'),
  };
}

// How a file that knows its types reaches the engine: PostgreSQL's text format, after a mark, a line of
// names and a line of types. engine/copy/file_shape.cpp reads it.
import { SqlError } from '../client/errors.ts';

export interface TypedColumn {
  name: string;
  type: string;
  /** Turns a value that is not null into a string, number, BigInt, boolean or something nested. */
  convert?: (value: never) => unknown;
}

const ESCAPES: Record<string, string> = { '\\': '\\\\', '\t': '\\t', '\n': '\\n', '\r': '\\r' };
const escaped = (text: string) => text.replace(/[\\\t\n\r]/g, (found) => ESCAPES[found] ?? found);

export function headerText(columns: TypedColumn[]): string {
  const line = (key: 'name' | 'type') => columns.map((column) => escaped(column[key])).join('\t');
  return `\\typed text 1\n${line('name')}\n${line('type')}\n`;
}

export const hexText = (bytes: Uint8Array) =>
  `\\x${Array.from(bytes, (byte) => byte.toString(16).padStart(2, '0')).join('')}`;

/** Unlike JSON.stringify, it keeps a BigInt's digits. */
function jsonText(value: unknown): string {
  if (typeof value === 'bigint') return String(value);
  if (typeof value !== 'object' || value === null) return JSON.stringify(value) ?? 'null';
  if (value instanceof Uint8Array) return JSON.stringify(hexText(value));
  if (Symbol.iterator in value)
    return `[${Array.from(value as Iterable<unknown>, jsonText).join(',')}]`;
  const members = Object.entries(value).map(
    ([key, item]) => `${JSON.stringify(key)}:${jsonText(item)}`,
  );
  return `{${members.join(',')}}`;
}

function cellText(raw: unknown, { convert }: TypedColumn): string {
  if (raw === null || raw === undefined) return '\\N';
  const value = convert ? convert(raw as never) : raw;
  if (typeof value === 'string') return escaped(value);
  if (typeof value === 'object') return escaped(jsonText(value));
  return Object.is(value, -0) ? '-0' : String(value);
}

const ROWS_PER_PIECE = 4096;

export function* rowsText(
  columns: TypedColumn[],
  rows: number,
  at: (row: number, column: number) => unknown,
): Iterable<string> {
  for (let start = 0; start < rows; start += ROWS_PER_PIECE) {
    let text = '';
    for (let row = start; row < Math.min(rows, start + ROWS_PER_PIECE); row++) {
      text += `${columns.map((column, index) => cellText(at(row, index), column)).join('\t')}\n`;
    }
    yield text;
  }
}

export function integerType(bits: number, signed: boolean): string {
  const needed = signed ? bits : bits + 1;
  return needed <= 16
    ? 'smallint'
    : needed <= 32
      ? 'integer'
      : needed <= 64
        ? 'bigint'
        : 'numeric(20,0)';
}

export const decimalType = (precision: number, scale: number) =>
  precision > 38
    ? 'text'
    : scale < 0 || scale > precision
      ? 'numeric'
      : `numeric(${precision},${scale})`;

export function decimalText(unscaled: bigint, scale: number): string {
  if (scale <= 0) return String(unscaled * 10n ** BigInt(-scale));
  const digits = String(unscaled < 0n ? -unscaled : unscaled).padStart(scale + 1, '0');
  return `${unscaled < 0n ? '-' : ''}${digits.slice(0, -scale)}.${digits.slice(-scale)}`;
}

/** From units of 10^-digits seconds since 1970. The engine rounds to microseconds. */
export function timestampText(units: bigint, digits: number): string {
  if (units >= 2n ** 63n - 1n || units <= 1n - 2n ** 63n)
    return units > 0n ? 'infinity' : '-infinity';
  const perSecond = 10n ** BigInt(digits);
  const fraction = ((units % perSecond) + perSecond) % perSecond;
  const date = new Date(Number((units - fraction) / perSecond) * 1000);
  const year = date.getUTCFullYear();
  if (Number.isNaN(year))
    throw new SqlError({ code: '22008', message: 'the file has a date that is out of range' });
  const yearText = String(year > 0 ? year : 1 - year).padStart(4, '0');
  const rest = date.toISOString().slice(-20, -5).replace('T', ' ');
  return `${yearText}${rest}${fraction ? `.${String(fraction).padStart(digits, '0')}` : ''}${year > 0 ? '' : ' BC'}`;
}

export function dateText(days: number): string {
  if (Math.abs(days) >= 2 ** 31 - 1) return days > 0 ? 'infinity' : '-infinity';
  return timestampText(BigInt(days) * 86400n, 0).replace(' 00:00:00', '');
}

export function timeText(units: number | bigint, digits: number): string {
  const text = timestampText(BigInt(units), digits);
  return text.startsWith('1970-01-02') ? '24:00:00' : text.slice('1970-01-01 '.length);
}

// How the values of Parquet's and Arrow's types are written as PostgreSQL's text, and inside JSON.
// Nothing passes through a Date or a double that cannot hold it.
import { hexOf } from '../client/bytea.ts';
import { SqlError } from '../client/errors.ts';
import { valueText } from '../client/values.ts';
import { CYCLE_DAYS, DAY_MS } from '../import/stored_values.ts';
import type { Meaning } from './meanings.ts';

export interface Reading<Raw = never> {
  /** The SQL type of a column of these. */
  type: string;
  /** That of a column of lists of these, if it is not an array of `type`. */
  listType?: string;
  /** Of a value that is not null. A list is written as JSON, whatever its column's type. */
  text(value: Raw): string;
  /** By default, the text as a string. */
  json?(value: Raw): string;
  /** If the engine can take the file's own numbers, which count units of 10^-digits, or its UTF-8. */
  stored?: { meaning: Meaning; digits?: number; isUnsigned?: boolean };
}

type Integer = number | bigint;

/** The libraries give undefined for a value that lies outside the data. */
export function isNull(value: unknown): value is null {
  if (value === undefined) throw new Error('a column has fewer values than the file says');
  return value === null;
}

export function jsonOf(reading: Reading, value: unknown): string {
  if (isNull(value)) return 'null';
  return reading.json?.(value as never) ?? JSON.stringify(reading.text(value as never));
}

/** Reads a value through another's reading, after `convert`. */
export function converted<From, To>(
  { type, listType, text, json }: Reading<To>,
  convert: (value: From) => To,
): Reading<From> {
  return {
    type,
    listType,
    text: (value) => text(convert(value)),
    json: json && ((value) => json(convert(value))),
  };
}

/** For a text that is JSON as it stands. */
export const bare = <Raw>(type: string, text: (value: Raw) => string): Reading<Raw> => ({
  type,
  text,
  json: text,
});

const storedAs = <Raw>(reading: Reading<Raw>, meaning: Meaning, digits = 0): Reading<Raw> => ({
  ...reading,
  stored: { meaning, digits },
});

export const BOOLEAN = storedAs(bare<boolean>('boolean', String), 'boolean');

export function integer(bits: number, signed: boolean): Reading<Integer> {
  const needed = signed ? bits : bits + 1;
  const type = needed <= 16 ? 'smallint' : needed <= 32 ? 'integer' : 'bigint';
  const stored = { meaning: 'exact', isUnsigned: !signed } as const;
  return { ...bare<Integer>(needed > 64 ? 'numeric(20,0)' : type, String), stored };
}

/** The shortest decimal that reads back as this float: 0.1, not 0.10000000149011612. */
function realText(value: number): string {
  for (let digits = 6; value !== 0 && digits <= 9; digits++) {
    const short = Number(value.toPrecision(digits));
    if (Math.fround(short) === value) return String(short);
  }
  return valueText(value);
}

const float = (type: string, text: (value: number) => string): Reading<number> => ({
  type,
  text,
  json: (value) => (Number.isFinite(value) ? text(value) : `"${value}"`),
});

export const REAL = storedAs(float('real', realText), 'real');
export const DOUBLE = storedAs(float('double precision', valueText), 'double');

function decimalText(unscaled: bigint, scale: number): string {
  if (scale <= 0) return String(unscaled * 10n ** BigInt(-scale));
  const digits = String(unscaled < 0n ? -unscaled : unscaled).padStart(scale + 1, '0');
  return `${unscaled < 0n ? '-' : ''}${digits.slice(0, -scale)}.${digits.slice(-scale)}`;
}

const MOST_DIGITS = 38;
const MOST_SCALE = 1000;

/** What a numeric cannot hold is kept as text. */
export function decimal(precision: number, scale: number): Reading<Integer> {
  if (Math.abs(scale) > MOST_SCALE) throw new Error(`a decimal has the scale ${scale}`);
  const digits = Math.max(precision, scale, precision - scale);
  const type = digits > MOST_DIGITS ? 'text' : `numeric(${digits},${Math.max(scale, 0)})`;
  const reading = bare<Integer>(type, (unscaled) => decimalText(BigInt(unscaled), scale));
  return storedAs(reading, 'exact', scale);
}

/** As for a line of a text file. The text of a much larger value would exhaust JavaScript's heap. */
const MOST_VALUE_MEGABYTES = 16;

function checkSize({ length }: Uint8Array): void {
  if (length <= MOST_VALUE_MEGABYTES * 2 ** 20) return;
  const message = `the file has a value of over ${MOST_VALUE_MEGABYTES} MB`;
  throw new SqlError({ code: '54000', message });
}

const decoder = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true });

export function utf8Text(bytes: Uint8Array): string {
  checkSize(bytes);
  try {
    return decoder.decode(bytes);
  } catch {
    throw new SqlError({ code: '22021', message: 'the file has a string that is not UTF-8' });
  }
}

export const STRING = storedAs<string>({ type: 'text', text: (value) => value }, 'text');
export const JSON_TEXT = storedAs(
  bare<string>('jsonb', (text) => text),
  'text',
);
export const UTF8 = storedAs({ type: 'text', text: utf8Text }, 'text');

function hex(bytes: Uint8Array): string {
  checkSize(bytes);
  return hexOf(bytes);
}

export const BINARY: Reading<Uint8Array> = { type: 'bytea', text: (bytes) => `\\x${hex(bytes)}` };

export const UUID: Reading<Uint8Array> = {
  type: 'uuid',
  text: (bytes) => hex(bytes).replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-'),
};

const padded = (value: Integer, digits = 2) => String(value).padStart(digits, '0');

/** From units of 10^-digits seconds, which are not negative. The engine rounds to microseconds. */
function clockText(units: bigint, digits: number): string {
  const perSecond = 10n ** BigInt(digits);
  const [seconds, rest] = [units / perSecond, units % perSecond];
  const fraction = rest ? `.${padded(rest, digits).replace(/0+$/, '')}` : '';
  const ofHour = Number(seconds % 3600n);
  const clock = `${padded(seconds / 3600n)}:${padded(Math.floor(ofHour / 60))}:${padded(ofHour % 60)}`;
  return clock + fraction;
}

/** Rounding would take the last nanosecond of a day, as pandas ends a period, into the next day. */
const withinItsSecond = <Raw>(type: string, exact: (value: Raw) => string): Reading<Raw> => ({
  type,
  text: (value) => exact(value).replace(/\.999999\d+/, '.999999'),
  json: (value) => `"${exact(value)}"`,
});

function dayText(days: number, clock = ''): string {
  const cycles = Math.floor(days / CYCLE_DAYS);
  const date = new Date((days - cycles * CYCLE_DAYS) * DAY_MS);
  const year = date.getUTCFullYear() + cycles * 400;
  const inYear = `${padded(date.getUTCMonth() + 1)}-${padded(date.getUTCDate())}${clock}`;
  return year > 0 ? `${padded(year, 4)}-${inYear}` : `${padded(1 - year, 4)}-${inYear} BC`;
}

/** DuckDB and PostgreSQL's exporters write infinity as the ends of the integer's range. */
const infinity = (value: Integer, most: Integer) =>
  value >= most ? 'infinity' : value <= -most ? '-infinity' : undefined;

export const DATE: Reading<number> = {
  type: 'date',
  text: (days) => infinity(days, 2 ** 31 - 1) ?? dayText(days),
  stored: { meaning: 'date' },
};

const MOST_INT64 = 2n ** 63n - 1n;

/** From units of 10^-digits seconds since 1970, however many. */
export function timestamp(digits: number, zoned: boolean): Reading<bigint> {
  // In nanoseconds the range ends in 1677 and 2262, which pandas' users write as dates.
  const most = digits < 9 ? MOST_INT64 : Number.POSITIVE_INFINITY;
  const perDay = 86_400n * 10n ** BigInt(digits);
  const type = zoned ? 'timestamptz' : 'timestamp';
  const reading = withinItsSecond(type, (units: bigint) => {
    const ofDay = ((units % perDay) + perDay) % perDay;
    const clock = ` ${clockText(ofDay, digits)}${zoned ? '+00' : ''}`;
    return infinity(units, most) ?? dayText(Number((units - ofDay) / perDay), clock);
  });
  return storedAs(reading, type, digits);
}

const signedClock = (units: bigint, digits: number) =>
  units < 0n ? `-${clockText(-units, digits)}` : clockText(units, digits);

/** One that lies outside the day is printed as it is, for the engine to refuse. */
export const time = (digits: number) =>
  storedAs(
    withinItsSecond('time', (units: Integer) => signedClock(BigInt(units), digits)),
    'time',
    digits,
  );

export type IntervalParts = [months: number, days: number, units: bigint];

export const interval = (digits: number): Reading<IntervalParts> => ({
  type: 'interval',
  text([months, days, units]) {
    const counts = { year: Math.trunc(months / 12), mon: months % 12, day: days };
    const parts = Object.entries(counts)
      .filter(([, count]) => count !== 0)
      .map(([unit, count]) => `${count} ${unit}${count === 1 ? '' : 's'}`);
    if (units !== 0n || parts.length === 0) parts.push(signedClock(units, digits));
    // Under the standard's IntervalStyle, a lone minus at the front is that of every part.
    const needsPlus = (part: string, i: number) => parts[i - 1]?.[0] === '-' && part[0] !== '-';
    return parts.map((part, i) => (needsPlus(part, i) ? `+${part}` : part)).join(' ');
  },
});

export const duration = (digits: number) =>
  converted(interval(digits), (units: bigint): IntervalParts => [0, 0, units]);

/** The values of a struct's members, or a map's key and value, by position. */
export type Members = Record<number, unknown>;

/** A list of these is JSON: an array's dimensions must be even, and its elements of one type. */
export const nested = <Raw>(type: string, text: (value: Raw) => string): Reading<Raw> => ({
  ...bare(type, text),
  listType: type === 'json' ? type : 'jsonb',
});

/** jsonb would keep only the last of two members that have one name. */
const holderOf = (members: (Reading | undefined)[], names: string[] = []) =>
  new Set(names).size < names.length || members.some((each) => each?.type === 'json')
    ? 'json'
    : 'jsonb';

export const list = (item: Reading) =>
  nested(
    item.listType ?? `${item.type}[]`,
    (items: unknown[]) => `[${items.map((value) => jsonOf(item, value)).join(',')}]`,
  );

export function struct(members: { name: string; reading: Reading }[]): Reading<Members> {
  const keys = members.map(({ name }) => JSON.stringify(name));
  return nested(
    holderOf(
      members.map(({ reading }) => reading),
      keys,
    ),
    (values) => {
      const pairs = members.map(({ reading }, at) => `${keys[at]}:${jsonOf(reading, values[at])}`);
      return `{${pairs.join(',')}}`;
    },
  );
}

/** An object, with each key's text as a name. Without `value`, the values are null. */
export function map(key: Reading, value?: Reading): Reading<Members[]> {
  const pair = (entry: Members) => {
    if (isNull(entry[0])) throw new Error('a map has a key that is null');
    const name = JSON.stringify(key.text(entry[0] as never));
    return `${name}:${value ? jsonOf(value, entry[1]) : 'null'}`;
  };
  return nested(holderOf([value]), (entries) => `{${entries.map(pair).join(',')}}`);
}

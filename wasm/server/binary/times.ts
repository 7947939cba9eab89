// Dates and times count days and microseconds from 2000-01-01. The ends of a range are infinities.
import type { Codec } from './codec.ts';

const EPOCH_MS = Date.UTC(2000, 0, 1);
const DAY_MS = 86_400_000;
const DAY_MICROS = 86_400_000_000n;
/** The calendar repeats after these, which brings any date within the range of a Date. */
const CYCLE = { years: 400, days: 146_097 };
const ENDS_32 = { '-infinity': -(2 ** 31), infinity: 2 ** 31 - 1 };
const ENDS_64 = { '-infinity': -(2n ** 63n), infinity: 2n ** 63n - 1n };

const isEnd = (text: string) => text === 'infinity' || text === '-infinity';
const endOf = (ends: object, value: unknown) =>
  Object.entries(ends).find(([, end]) => end === value)?.[0];
const padded = (value: number | bigint, digits = 2) => String(value).padStart(digits, '0');

/** `time` goes before the era. */
function dateText(days: number, time = ''): string {
  const cycles = Math.floor(days / CYCLE.days);
  const date = new Date(EPOCH_MS + (days - cycles * CYCLE.days) * DAY_MS);
  const year = date.getUTCFullYear() + cycles * CYCLE.years;
  const rest = date.toISOString().slice(4, 10) + time;
  return year > 0 ? padded(year, 4) + rest : `${padded(1 - year, 4)}${rest} BC`;
}

function daysOf(text: string): number {
  const [written = 0, month = 0, day] = text.split(/[- ]/, 3).map(Number);
  const year = text.endsWith('BC') ? 1 - written : written;
  const cycles = Math.floor((year - 2000) / CYCLE.years);
  const ms = Date.UTC(year - cycles * CYCLE.years, month - 1, day);
  return (ms - EPOCH_MS) / DAY_MS + cycles * CYCLE.days;
}

function timeText(micros: bigint): string {
  const seconds = micros / 1_000_000n;
  const clock = [seconds / 3600n, (seconds / 60n) % 60n, seconds % 60n];
  return `${clock.map((part) => padded(part)).join(':')}.${padded(micros % 1_000_000n, 6)}`;
}

/** Of the clock in the text, or 0. */
function microsOf(text: string): bigint {
  const [, sign, hours = 0, minutes = 0, seconds = 0, fraction = ''] =
    /(-?)(\d+):(\d+):(\d+)(?:\.(\d+))?/.exec(text) ?? [];
  const whole = (BigInt(hours) * 60n + BigInt(minutes)) * 60n + BigInt(seconds);
  return (whole * 1_000_000n + BigInt(fraction.padEnd(6, '0'))) * (sign ? -1n : 1n);
}

export const DATE: Codec = {
  read(reader) {
    const days = reader.int32();
    return endOf(ENDS_32, days) ?? dateText(days);
  },
  write: (writer, text) => writer.int32(isEnd(text) ? ENDS_32[text] : daysOf(text)),
};

export const TIME: Codec = {
  read: (reader) => timeText(reader.int64()),
  write: (writer, text) => writer.int64(microsOf(text)),
};

const timestamp = (zone: string): Codec => ({
  read(reader) {
    const micros = reader.int64();
    const clock = ((micros % DAY_MICROS) + DAY_MICROS) % DAY_MICROS;
    const days = Number((micros - clock) / DAY_MICROS);
    return endOf(ENDS_64, micros) ?? dateText(days, ` ${timeText(clock)}${zone}`);
  },
  write: (writer, text) =>
    writer.int64(isEnd(text) ? ENDS_64[text] : BigInt(daysOf(text)) * DAY_MICROS + microsOf(text)),
});

export const TIMESTAMP = timestamp('');
export const TIMESTAMPTZ = timestamp('+00');

/** Under one IntervalStyle, a part with no sign would take that of the first. */
const signed = (value: number | bigint) => (value < 0 ? `${value}` : `+${value}`);

export const INTERVAL: Codec = {
  read(reader) {
    const [micros, days, months] = [reader.int64(), reader.int32(), reader.int32()];
    const end = endOf(ENDS_64, micros);
    if (end && end === endOf(ENDS_32, days) && end === endOf(ENDS_32, months)) return end;
    return `${signed(months)} months ${signed(days)} days ${signed(micros)} microseconds`;
  },
  write(writer, text) {
    if (isEnd(text)) return writer.int64(ENDS_64[text]).int32(ENDS_32[text]).int32(ENDS_32[text]);
    const count = (unit: RegExp) => Number(unit.exec(text)?.[1] ?? 0);
    const months = 12 * count(/(-?\d+) year/) + count(/(-?\d+) mon/);
    return writer
      .int64(microsOf(text))
      .int32(count(/(-?\d+) day/))
      .int32(months);
  },
};

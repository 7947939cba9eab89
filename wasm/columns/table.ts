// What a Parquet or an Arrow reader gives: each column by itself, in runs of rows.
import type { Reading } from './readings.ts';

/** A run has at most this many rows, which bounds a step and what it holds. */
export const RUN_ROWS = 16_384;

export interface Bytes {
  size: number;
  /** Fewer than `size` only at the end of the file. */
  read(offset: number, size: number, allocate?: (size: number) => Uint8Array): Uint8Array;
}

/** Gives the same memory each time. V8 answers every 64 MB of new buffers with a full collection. */
export function reusedBuffer(): (size: number) => Uint8Array {
  let buffer = new Uint8Array();
  return (size) => {
    if (size > buffer.length) buffer = new Uint8Array(size + (size >>> 3));
    return buffer.subarray(0, size);
  };
}

/** For a run's indexes, which last until the next run of any column is made. */
export function reusedIndexes(): (rows: number) => Int32Array {
  const indexes = new Int32Array(RUN_ROWS);
  return (rows) => indexes.subarray(0, rows);
}

export type Numbers = Int32Array | BigInt64Array | Float32Array | Float64Array;

export interface Strings {
  /** A start in `bytes` and a size for each. */
  spans: Uint32Array;
  bytes: Uint8Array;
}

export interface Values {
  count: number;
  /** As the column's reading takes it, or null. */
  at(index: number): unknown;
  /** All of them as the file has them, if they are plain. With it, only an index tells a NULL. */
  stored?(): Numbers | Strings | undefined;
}

export interface Run {
  /** Runs that share a dictionary have the very same object. */
  values: Values;
  /** For each row, its value's index, or -1 for NULL. Without them, each value is a row. */
  indexes?: Int32Array;
}

export interface RowRange {
  first: number;
  end: number;
}

export interface Table {
  columns: { name: string; reading: Reading }[];
  /** Ranges that share a border give ranges that do, but it may have moved to a batch's. */
  range: RowRange;
  /** Nothing is decoded until a run is asked for. */
  runs(column: number): Iterator<Run>;
}

/** Cuts `count` rows into those of runs. */
export function* runRanges(count: number, first = 0): Iterable<RowRange> {
  for (let at = first; at < count; at += RUN_ROWS)
    yield { first: at, end: Math.min(at + RUN_ROWS, count) };
}

export const listedValues = (list: ArrayLike<unknown>): Values => ({
  count: list.length,
  at: (index) => list[index],
});

/** Each comes with the number of its first row. */
export function numbered<Part extends { rows: number }>(parts: Part[]) {
  let end = 0;
  return parts.map((part) => {
    if (!Number.isSafeInteger(part.rows) || part.rows < 0)
      throw new Error(`a part has ${part.rows} rows`);
    end += part.rows;
    return { ...part, first: end - part.rows, end };
  });
}

// The part of a worker that decodes Parquet and Arrow, which it loads on first use. It is the other half
// of engine/base/column_file.h.
import { SqlError, unsupported } from '../client/errors.ts';
import { decodingFailure } from '../import/bytes.ts';
import type { PackedRun } from '../worker/column_files.ts';
import { readArrow } from './arrow_reader.ts';
import type { Meaning } from './meanings.ts';
import { readParquet } from './parquet_reader.ts';
import { isNull, type Reading } from './readings.ts';
import type { Bytes, RowRange, Run, Strings, Table, Values } from './table.ts';

export { loadCodecs } from './codecs.ts';

/** A few bytes can claim any number of rows. */
const MAX_CELLS = 2 ** 32;

const encoder = new TextEncoder();
const MOST_BYTES_PER_CHARACTER = 3;

function packStrings(count: number, textAt: (index: number) => string): Strings {
  const spans = new Uint32Array(2 * count);
  let [bytes, size] = [new Uint8Array(), 0];
  for (let index = 0; index < count; index++) {
    const text = textAt(index);
    const needed = size + text.length * MOST_BYTES_PER_CHARACTER;
    if (needed > bytes.length) {
      const larger = new Uint8Array(Math.max(needed, 2 * bytes.length));
      larger.set(bytes);
      bytes = larger;
    }
    const { written } = encoder.encodeInto(text, bytes.subarray(size));
    spans[2 * index] = size;
    spans[2 * index + 1] = written;
    size += written;
  }
  return { spans, bytes: bytes.subarray(0, size) };
}

const printed = (values: Values, reading: Reading) =>
  packStrings(values.count, (index) => {
    const value = values.at(index);
    return isNull(value) ? '' : reading.text(value as never);
  });

/** A value that is null has to be told by its row's index. */
function withNullIndexes(run: Run): Run {
  const { values, indexes } = run;
  if (indexes || values.stored) return run;
  const indexOf = (_: unknown, index: number) => (values.at(index) === null ? -1 : index);
  return { values, indexes: Int32Array.from({ length: values.count }, indexOf) };
}

export class ColumnFile {
  readonly #format: string;
  readonly #table: Table;
  readonly #columns: { reading: Reading; runs: Iterator<Run>; run?: Run }[];

  constructor(file: Bytes, range: RowRange) {
    const magic = String.fromCharCode(...file.read(0, 4));
    if (magic === 'PARE') throw unsupported('an encrypted Parquet file');
    this.#format = magic === 'PAR1' ? 'Parquet' : 'Arrow';
    const table = this.#decode(() => (magic === 'PAR1' ? readParquet : readArrow)(file, range));
    if (table.columns.length === 0)
      throw new SqlError({ code: '22P04', message: 'the file has no columns' });
    if (table.range.end * table.columns.length > MAX_CELLS) {
      const message = `the file unpacks to more than its limit of ${MAX_CELLS} values`;
      throw new SqlError({ code: '54000', message });
    }
    this.#table = table;
    this.#columns = table.columns.map(({ reading }, at) => ({ reading, runs: table.runs(at) }));
  }

  get range(): RowRange {
    return this.#table.range;
  }

  /** Each column's name, and then its SQL type. */
  describe(): PackedRun {
    const texts = this.#table.columns.flatMap(({ name, reading }) => [name, reading.type]);
    const values = this.#decode(() => packStrings(texts.length, (index) => texts[index] as string));
    return { rows: texts.length, values };
  }

  /** Its values are numbers if they have the `wanted` meaning, and otherwise text. */
  next(at: number, wanted: Meaning): PackedRun {
    return this.#decode(() => {
      const column = this.#columns[at];
      const next = column?.runs.next();
      if (!column || !next || next.done)
        throw new Error('a column has fewer values than the file says');
      const { values, indexes } = withNullIndexes(next.value);
      const isKept = values === column.run?.values;
      column.run = { values, indexes };
      const { meaning, digits, isUnsigned } = column.reading.stored ?? {};
      const isAsStored = meaning === wanted || meaning === 'text';
      const packed = () => (isAsStored && values.stored?.()) || printed(values, column.reading);
      const rows = indexes?.length ?? values.count;
      return { rows, indexes, values: isKept ? undefined : packed(), digits, isUnsigned };
    });
  }

  /** The column's last run once more. */
  print(at: number): PackedRun {
    const { reading, run } = this.#columns[at] ?? {};
    if (!reading || !run) throw new Error('no run has been read');
    const values = this.#decode(() => printed(run.values, reading));
    return { rows: run.indexes?.length ?? run.values.count, ...run, values };
  }

  #decode<T>(work: () => T): T {
    try {
      return work();
    } catch (error) {
      throw decodingFailure(error, this.#format);
    }
  }
}

// The Parquet and Arrow files that the engine has open, as engine/base/column_file.h describes them.
import { SqlError } from '../client/errors.ts';
import type { Outcome } from '../client/protocol.ts';
import { MEANINGS, type Meaning } from '../columns/meanings.ts';
import type { Bytes, Numbers, RowRange, Strings } from '../columns/table.ts';
import type { Environment, FileSource } from './environment.ts';

// In place of a meaning, as in worker_host.cpp.
const PRINT = -1;
const DESCRIBE = -2;

/** In the order of RunForm. */
const FORM = { kept: 0, text: 1, narrow: 2, wide: 3 };

export interface PackedRun {
  rows: number;
  indexes?: Int32Array;
  /** Undefined if they are those of the run before. */
  values?: Numbers | Strings;
  digits?: number;
  isUnsigned?: boolean;
}

interface ColumnFile {
  range: RowRange;
  describe(): PackedRun;
  next(column: number, wanted: Meaning): PackedRun;
  print(column: number): PackedRun;
}

interface Decoders {
  ColumnFile: new (file: Bytes, range: RowRange) => ColumnFile;
  loadCodecs(): Promise<unknown>;
}

export function bytesOf(environment: Environment, file: FileSource): Bytes {
  const size = environment.fileSize(file);
  return {
    size,
    read(offset, wanted, allocate = (length) => new Uint8Array(length)) {
      if (!(offset >= 0)) throw new Error('an offset is negative');
      const bytes = allocate(Math.max(Math.min(wanted, size - offset), 0));
      return bytes.subarray(0, environment.readFile(file, offset, bytes));
    },
  };
}

export class ColumnFiles {
  readonly #open = new Map<number, ColumnFile>();
  #decoders?: Decoders;
  #lastHandle = 0;
  #sections: (ArrayBufferView | undefined)[] = [];

  /** They are large, and only this can wait for them: the engine's calls cannot. */
  async loadDecoders(url: string): Promise<Partial<Outcome>> {
    try {
      const decoders: Decoders = await import(url);
      await decoders.loadCodecs();
      this.#decoders = decoders;
      return {};
    } catch (error) {
      return { error: { code: '58030', message: `could not load ${url}: ${error}` } };
    }
  }

  open(bytes: Bytes, wanted: RowRange): { handle: number; range: RowRange } {
    if (!this.#decoders)
      throw new SqlError({ code: '58030', message: 'a worker was replaced during the COPY' });
    const file = new this.#decoders.ColumnFile(bytes, wanted);
    this.#open.set(++this.#lastHandle, file);
    return { handle: this.#lastHandle, range: file.range };
  }

  close(handle: number): void {
    this.#open.delete(handle);
    this.#sections = [];
  }

  /** Gives the members of RunHead, and keeps the rest for `takeSections`. */
  read(handle: number, column: number, ask: number): number[] {
    const file = this.#open.get(handle) as ColumnFile;
    const run =
      ask === DESCRIBE
        ? file.describe()
        : ask === PRINT
          ? file.print(column)
          : file.next(column, MEANINGS[ask] as Meaning);
    const { rows, indexes, values, digits = 0, isUnsigned } = run;
    const [numbers, strings] = values && 'spans' in values ? [undefined, values] : [values];
    const numberForm = numbers?.BYTES_PER_ELEMENT === 8 ? FORM.wide : FORM.narrow;
    const form = strings ? FORM.text : numbers ? numberForm : FORM.kept;
    const count = strings ? strings.spans.length / 2 : (numbers?.length ?? 0);
    this.#sections = [indexes, strings?.spans ?? numbers, strings?.bytes];
    const textBytes = strings?.bytes.length ?? 0;
    return [rows, indexes ? 1 : 0, form, count, textBytes, digits, isUnsigned ? 1 : 0];
  }

  /** The last run's indexes, values and text. */
  takeSections(): Uint8Array[] {
    return this.#sections
      .splice(0)
      .map((each) =>
        each ? new Uint8Array(each.buffer, each.byteOffset, each.byteLength) : new Uint8Array(),
      );
  }
}

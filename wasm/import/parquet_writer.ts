// A result as a Parquet file. The rows wait in Blobs, which a browser may keep on disk, until all have
// been seen and the columns' types are known. They are then encoded a row group at a time.
import { ByteWriter, ParquetWriter } from 'hyparquet-writer';
import { cancelled, SqlError, unsupported } from '../client/errors.ts';
import type { Field, Scalar } from '../client/types.ts';
import { uniqueNames, valueText } from '../client/values.ts';
import { TYPES_KEY, WRITER_NAME } from '../columns/parquet_types.ts';
import { ParquetColumn, type WrittenColumn } from './parquet_columns.ts';

const GROUP_CHARACTERS = 8 * 2 ** 20;
const MAX_MEGABYTES = 4096;

/** Hands each row group to a Blob, and counts on from there. */
class BlobWriter extends ByteWriter {
  readonly parts: Blob[] = [];

  flush(): void {
    this.parts.push(new Blob([this.getBytes() as BlobPart]));
    this.index = 0;
  }

  override finish(): void {
    this.flush();
  }
}

type Row = (string | null)[];

function textOf(value: Scalar): string | null {
  if (typeof value === 'boolean') return value ? 't' : 'f';
  return value === null ? null : valueText(value);
}

function columnSource({ elements, convert }: WrittenColumn, texts: Row) {
  const { type, converted_type, logical_type } = elements.at(-1) ?? {};
  return {
    name: elements[0]?.name ?? '',
    data: texts.map((text) => (text === null ? null : convert(text))),
    // The library's dictionaries take -0 for 0.
    encoding: type === 'FLOAT' || type === 'DOUBLE' ? ('PLAIN' as const) : undefined,
    statistics: converted_type !== 'INTERVAL' && logical_type?.type !== 'JSON',
  };
}

export class ParquetFile {
  readonly #names: string[];
  readonly #columns: ParquetColumn[];
  readonly #groups: Blob[] = [];
  #rows: Row[] = [];
  #characters = 0;
  #bytes = 0;

  constructor(fields: Field[]) {
    if (fields.length === 0) throw unsupported('a Parquet file with no columns');
    this.#names = uniqueNames(fields);
    this.#columns = fields.map(({ type }) => new ParquetColumn(type));
  }

  /** JSON, arrays and bytea must be their text. */
  add(rows: Scalar[][]): void {
    for (const values of rows) {
      const row = values.map(textOf);
      row.forEach((text, at) => {
        this.#characters += 3 + (text?.length ?? 0);
        if (text !== null) this.#columns[at]?.add(text);
      });
      this.#rows.push(row);
      if (this.#characters >= GROUP_CHARACTERS) this.#endGroup();
    }
  }

  async finish(signal?: AbortSignal): Promise<Blob> {
    if (this.#rows.length > 0) this.#endGroup();
    const columns = this.#columns.map((column, at) => column.settle(this.#names[at] ?? ''));
    const elements = columns.flatMap((column) => column.elements);
    const writer = new BlobWriter();
    const file = new ParquetWriter({
      writer,
      schema: [{ name: 'root', num_children: columns.length }, ...elements],
      createdBy: WRITER_NAME,
      kvMetadata: [{ key: TYPES_KEY, value: JSON.stringify(columns.map(({ type }) => type)) }],
    });
    for (let group = this.#groups.shift(); group; group = this.#groups.shift()) {
      const rows: Row[] = JSON.parse(await group.text());
      const columnData = columns.map((column, at) =>
        columnSource(
          column,
          rows.map((row) => row[at] ?? null),
        ),
      );
      await file.write({ columnData, rowGroupSize: rows.length });
      // Lets the page draw, and a cancel arrive.
      await new Promise((resolve) => setTimeout(resolve));
      if (signal?.aborted) throw cancelled();
    }
    // Older readers need this mark. Had it been there sooner, the library would have quoted the text.
    for (const element of elements) {
      if (element.logical_type?.type === 'JSON') element.converted_type = 'JSON';
    }
    await file.finish();
    return new Blob(writer.parts);
  }

  #endGroup(): void {
    const group = new Blob([JSON.stringify(this.#rows)]);
    this.#groups.push(group);
    [this.#rows, this.#characters] = [[], 0];
    this.#bytes += group.size;
    if (this.#bytes <= MAX_MEGABYTES * 2 ** 20) return;
    throw new SqlError({
      code: '54000',
      message: `the rows of a Parquet file are limited to ${MAX_MEGABYTES} MB of text`,
      hint: 'Write several files, each with a part of the rows.',
    });
  }
}

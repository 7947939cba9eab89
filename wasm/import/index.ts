// File import for the client. The engine reads the file, by COPY; this only words the statement, and
// unpacks what is not plain UTF-8 text.
import { invalidArgument } from '../client/errors.ts';
import { quoteLiteral, quoteName } from '../client/quote.ts';
import type { ImportTarget, Result } from '../client/types.ts';
import type { ImportOptions, ImportResult, Preview } from './options.ts';

export { toArrow } from './arrow_writer.ts';
export { ParquetFile } from './parquet_writer.ts';
export { readScript } from './text.ts';
export { unpackFile } from './unpack.ts';

/** A name that SQL would take is read as SQL reads it, and any other is one exact name. */
function tableName(name: string): string {
  if (typeof name !== 'string' || name === '') throw invalidArgument('the table needs a name');
  const parts =
    /^([\p{L}_][\p{L}\d_$]*|"(?:[^"]|"")+")(?:\.([\p{L}_][\p{L}\d_$]*|"(?:[^"]|"")+"))?$/u.exec(
      name,
    );
  if (!parts) return quoteName(name);
  const fold = (part: string) => part.replace(/[A-Z]/g, (letter) => letter.toLowerCase());
  return parts
    .slice(1)
    .filter(Boolean)
    .map((part) => (part.startsWith('"') ? part : quoteName(fold(part))))
    .join('.');
}

function copyOptions(options: ImportOptions): [string, unknown][] {
  const { columns = [], key, signal, onProgress, ...plain } = options;
  const snakeCase = (name: string) => name.replace(/[A-Z]/g, '_$&').toLowerCase();
  return [
    ['format', 'auto'],
    ...Object.entries(plain).map(([name, value]): [string, unknown] => [snakeCase(name), value]),
    ['key', Array.isArray(key) ? key.join(',') : key],
    ...columns.flatMap(({ position, name, type }, index): [string, unknown][] => [
      [`name_${position ?? index + 1}`, name],
      [`type_${position ?? index + 1}`, type],
    ]),
  ];
}

function copy(
  target: ImportTarget,
  table: string,
  options: ImportOptions,
  preview: boolean,
): Promise<Result> {
  const { signal, onProgress } = options;
  const list = [...copyOptions(options), ['preview', preview] as const]
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => `${quoteName(name)} ${quoteLiteral(String(value))}`);
  return target.withSource((name) =>
    target.query(`COPY ${table} FROM ${quoteLiteral(name)} (${list.join(', ')})`, [], {
      signal,
      onProgress,
    }),
  );
}

/** A preview of a table that does not exist shows what would be inferred. */
async function infer(target: ImportTarget, options: ImportOptions): Promise<Preview> {
  const { rows } = await copy(target, quoteName('(preview)'), options, true);
  return JSON.parse(String(rows[0]?.preview));
}

/** An entry's `name` renames. Without a position, one that names another column was meant to select it. */
async function checkColumnNames(target: ImportTarget, options: ImportOptions) {
  const { columns = [] } = options;
  if (columns.every(({ position, name }) => position || !name)) return;
  const unnamed = columns.map(({ position, type }) => ({ position, type }));
  const found = await infer(target, { ...options, columns: unnamed, key: undefined });
  columns.forEach(({ position, name }, index) => {
    if (position || !name) return;
    const places = found.columns
      .filter((each) =>
        [each.name, each.source].some((text) => text.toLowerCase() === name.toLowerCase()),
      )
      .map((each) => each.position);
    if (places.length === 0 || places.includes(index + 1)) return;
    throw invalidArgument(
      `"${name}" is column ${places[0]} of the file, but its entry in columns would rename column ${index + 1}: give it a position`,
    );
  });
}

export async function importFile(
  target: ImportTarget,
  table: string,
  options: ImportOptions = {},
): Promise<ImportResult> {
  await checkColumnNames(target, options);
  const { command, affectedRows, notices, profile } = await copy(
    target,
    tableName(table),
    options,
    false,
  );
  return { command, affectedRows, notices, profile };
}

export async function previewFile(
  target: ImportTarget,
  options: ImportOptions = {},
): Promise<Preview> {
  await checkColumnNames(target, options);
  return infer(target, options);
}

// COPY through the shell's own input and output. The engine reads and writes files only.
import { createReadStream, openSync } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { quoteLiteral } from '../client/quote.ts';
import type { Shell } from './shell.ts';
import { print } from './terminal.ts';

const FROM_STDIN = /^(copy\s(?:"[^"]*"|[^"'])*?\bfrom\s+)p?stdin\b/i;
const TO_STDOUT = /^(copy\b.*\bto\s+)p?stdout\b(?=[^']*(?:'[^']*'[^']*)*$)/is;

export const readsStdin = (sql: string) => FROM_STDIN.test(sql);
export const writesStdout = (sql: string) => TO_STDOUT.test(sql);

const withFileName = (sql: string, pattern: RegExp, name: string) =>
  sql.replace(pattern, (_, start) => start + quoteLiteral(name));

/** With no options the engine would look for a header and a separator; a dump's lines have neither. */
export const asDumped = (sql: string) => (/stdin\s*$/i.test(sql) ? `${sql} (FORMAT text)` : sql);

export async function copyFromData(shell: Shell, sql: string, data: Blob): Promise<void> {
  const name = 'standard input';
  const copy = withFileName(sql, FROM_STDIN, name);
  await shell.db.addFile(name, data);
  try {
    await shell.run(copy);
  } finally {
    await shell.db.removeFile(name);
  }
}

export async function copyToOutput(shell: Shell, sql: string): Promise<void> {
  const folder = await mkdtemp(join(tmpdir(), 'hotshard-'));
  const path = join(folder, 'rows');
  let rows: AsyncIterable<Uint8Array>;
  try {
    await shell.run(withFileName(sql, TO_STDOUT, path), [], { quiet: true });
    rows = createReadStream('', { fd: openSync(path, 'r') });
  } finally {
    // The open file outlives its name, so a reader that leaves early leaves nothing behind.
    await rm(folder, { recursive: true });
  }
  for await (const bytes of rows) await print(bytes);
}

/** The SQL for psql's `\copy`, whose file name needs no quotes. */
export function copyStatement(argument: string): string {
  const target =
    /^((?:\(.*\)|[^'(]+?(?:\([^)]*\))?)\s*\b(?:from|to)\s+)(?!p?std(?:in|out)\b)([^'\s;]+)/is;
  return `COPY ${argument.replace(target, (_, start, name) => start + quoteLiteral(name))}`;
}

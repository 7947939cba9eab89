// Turns lines, from a prompt, a pipe or a file, into statements and backslash commands.
import { createReadStream, fstatSync, openSync } from 'node:fs';
import { scanScript } from '../client/split.ts';
import { SqlError } from '../node.ts';
import { attempt } from '../worker/node_files.ts';
import { type CommandContext, runBackslashCommand } from './backslash.ts';
import { asDumped, copyFromData, copyToOutput, readsStdin, writesStdout } from './copy.ts';
import { linesOf } from './lines.ts';
import type { Shell } from './shell.ts';
import { describeError } from './terminal.ts';

const MOST_NESTED_FILES = 32;

/** A failure that has been shown already, and that stops the script. */
export class Stopped extends Error {}

export interface Source {
  /** Errors start with this and the line number. */
  name?: string;
  /** How many `\i` commands led here. */
  depth?: number;
  /** Where `COPY … FROM STDIN` finds its rows, if not in the lines that follow it. */
  readInput?: () => Promise<Blob>;
}

const countLines = (text: string) => text.split('\n').length - 1;

export class Script implements CommandContext {
  readonly shell: Shell;
  readonly #source: Source;
  #buffer = '';
  /** The line on which the buffer starts, and the number of lines taken so far. */
  #bufferLine = 1;
  #line = 0;
  #copy?: { sql: string; line: number; rows: string[] };

  constructor(shell: Shell, source: Source = {}) {
    this.shell = shell;
    this.#source = source;
  }

  /** What the prompt shows: '=' between statements, else what is still open, or '-'. */
  get state(): string {
    if (this.#copy) return '>';
    const { rest, open } = scanScript(this.#buffer);
    return rest ? open || '-' : '=';
  }

  /** Forgets an unfinished statement. */
  discard(): void {
    this.#buffer = '';
    this.#copy = undefined;
  }

  async take(line: string): Promise<void> {
    this.#line++;
    if (this.#copy) {
      if (line.trimEnd() === '\\.') await this.#finishCopy();
      else this.#copy.rows.push(line, '\n');
      return;
    }
    if (/^\s*\\/.test(line) && '=-('.includes(this.state)) return this.#command(line);
    if (this.#buffer === '') this.#bufferLine = this.#line;
    this.#buffer += `${line}\n`;
    if (line.includes(';')) await this.#runBuffer(false);
  }

  async runAll(lines: Iterable<string> | AsyncIterable<string>): Promise<void> {
    for await (const line of lines) {
      await this.take(line);
      if (this.shell.quitting) return;
    }
    await this.#runBuffer(true);
    await this.#finishCopy();
  }

  async include(path: string): Promise<void> {
    const depth = (this.#source.depth ?? 0) + 1;
    if (depth > MOST_NESTED_FILES) {
      const message = `\\i is nested more than ${MOST_NESTED_FILES} deep`;
      throw new SqlError({ code: '54001', message });
    }
    const fd = attempt(`read file "${path}"`, () => openSync(path, 'r'));
    const file = createReadStream('', { fd });
    try {
      if (fstatSync(fd).isDirectory())
        throw new SqlError({ code: '42809', message: `"${path}" is a folder` });
      await new Script(this.shell, { name: path, depth }).runAll(linesOf(file, `"${path}"`));
    } finally {
      file.destroy();
    }
  }

  /** Runs one statement, which starts on the given line. */
  async statement(sql: string, line = this.#line): Promise<void> {
    const { readInput } = this.#source;
    if (readsStdin(sql) && !readInput) {
      this.#copy = { sql, line, rows: [] };
      return;
    }
    await this.#report(sql, line, async () => {
      if (readInput && readsStdin(sql)) await copyFromData(this.shell, sql, await readInput());
      else if (writesStdout(sql)) await copyToOutput(this.shell, sql);
      else await this.shell.run(sql);
    });
  }

  #command(text: string, line = this.#line): Promise<void> {
    return this.#report('', line, () => runBackslashCommand(this, text.trim()));
  }

  async #runBuffer(atEnd: boolean): Promise<void> {
    const buffer = this.#buffer;
    const { complete, rest } = scanScript(buffer);
    let [line, seen] = [this.#bufferLine, 0];
    const advance = (offset: number) => {
      line += countLines(buffer.slice(seen, offset));
      seen = offset;
      return line;
    };
    this.#buffer = '';
    for (const { sql, offset } of complete) {
      if (sql.startsWith('\\')) await this.#command(sql, advance(offset));
      else await this.statement(sql, advance(offset));
      if (this.shell.quitting) return;
    }
    if (!rest) return;
    this.#bufferLine = advance(rest.offset);
    if (atEnd) await this.statement(rest.sql.trimEnd(), this.#bufferLine);
    else this.#buffer = rest.sql;
  }

  async #finishCopy(): Promise<void> {
    if (!this.#copy) return;
    const { sql, line, rows } = this.#copy;
    this.#copy = undefined;
    await this.#report('', line, () =>
      copyFromData(this.shell, asDumped(sql), new Blob([rows.join('')])),
    );
  }

  async #report(sql: string, line: number, work: () => Promise<void>): Promise<void> {
    try {
      await work();
    } catch (error) {
      if (!(error instanceof SqlError)) throw error;
      const { name } = this.#source;
      console.error(
        name ? `${name}:${line}: ${describeError(error, sql, line)}` : describeError(error, sql),
      );
      throw new Stopped();
    }
  }
}

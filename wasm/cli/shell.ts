// The shell's state, and how it runs one statement and prints its result.
import { unsupported } from '../client/errors.ts';
import {
  type Database,
  type Field,
  type Parameter,
  type Profile,
  type Scalar,
  SqlError,
} from '../node.ts';
import { type Format, type RowWriter, rowWriter } from './formats.ts';
import { ProgressLine, print, printable } from './terminal.ts';

const COUNTED_COMMANDS = /^(INSERT|UPDATE|DELETE|COPY|SELECT)$/;

export class Shell {
  readonly db: Database;
  format: Format;
  timing = false;
  /** Set by Ctrl-C outside the prompt, after which nothing more runs. */
  interrupted = false;
  lastProfile?: Profile;
  readonly #print: typeof print;
  #running?: AbortController;
  #printedArrow = false;

  constructor(db: Database, format: Format, output = print) {
    this.#print = output;
    this.db = db;
    this.format = format;
  }

  /** Returns false if nothing was running. */
  cancel(): boolean {
    this.#running?.abort();
    return this.#running !== undefined;
  }

  /** Only a table is for people; CSV and JSON keep standard output to the rows. */
  async say(text: string): Promise<void> {
    if (this.format === 'table') await this.#print(`${text}\n`);
    else console.error(text);
  }

  /** Runs one statement, streaming its rows. */
  async run(sql: string, params: Parameter[] = [], { quiet = false } = {}): Promise<void> {
    const progress = new ProgressLine();
    const startMs = performance.now();
    const onProgress = process.stderr.isTTY ? progress.update : undefined;
    let writer: RowWriter | undefined;
    this.#running = new AbortController();
    const options = {
      rowMode: 'array',
      nestedAsText: true,
      signal: this.#running.signal,
      onProgress,
    } as const;
    try {
      for await (const batch of this.db.stream<Scalar[]>(sql, params, options)) {
        const { rows, fields, command, affectedRows, notices = [], profile } = batch;
        progress.clear();
        for (const { message } of notices) console.error(printable(`NOTICE:  ${message}`));
        if (fields.length > 0) writer ??= await this.#writerFor(fields);
        if (writer) await this.#print(writer.write(rows));
        if (!profile) continue;
        if (writer) await this.#print(writer.end());
        this.lastProfile = profile;
        if (writer || !command || quiet || this.format !== 'table') continue;
        await this.#print(
          `${command}${COUNTED_COMMANDS.test(command) ? ` ${affectedRows}` : ''}\n`,
        );
      }
    } catch (error) {
      if (error instanceof SqlError && error.profile) this.lastProfile = error.profile;
      throw error;
    } finally {
      progress.clear();
      this.#running = undefined;
    }
    if (this.timing) await this.say(`Time: ${(performance.now() - startMs).toFixed(3)} ms`);
  }

  async #writerFor(fields: Field[]): Promise<RowWriter> {
    if (this.format === 'arrow') {
      // A reader of two files in a row would find only one, or mix them up.
      const hint = 'Run the command once for each result.';
      if (this.#printedArrow) throw unsupported('a second result in one Arrow file', hint);
      this.#printedArrow = true;
    }
    return rowWriter(this.format, fields);
  }
}

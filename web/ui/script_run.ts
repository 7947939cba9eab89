// Runs a script one statement at a time, keeping each statement's rows and profile as they arrive.
import { type Database, splitStatements } from '../../wasm/browser.ts';
import type { Profile } from '../../wasm/client/profile.ts';
import type { Field, Scalar, Summary } from '../../wasm/client/types.ts';
import { FileShelf } from './file_shelf.ts';

/** A result is cut off here, so that a forgotten LIMIT cannot exhaust the tab's memory. */
const MOST_RESULT_BYTES = 400e6;
const BYTES_PER_ROW = 40;
const BYTES_PER_VALUE = 16;

export interface Failure extends Error {
  code?: string;
  /** In characters from 1, within the statement. */
  position?: number;
  detail?: string;
  hint?: string;
  profile?: Profile;
}

export interface Outcome extends Partial<Summary> {
  /** Differs between all outcomes on the page. */
  key: number;
  sql: string;
  /** Where the statement starts in the editor's text. */
  offset: number;
  running: boolean;
  fields: Field[];
  rows: Scalar[][];
  cutOff?: boolean;
  error?: Failure;
  /** What COPY TO wrote. */
  file?: File;
  /** Drawn in place of its own profile: for the preview of a new table, that of the load. */
  picture?: Profile;
}

let nextKey = 1;

export function newOutcome(sql: string, offset = 0): Outcome {
  return { key: nextKey++, sql, offset, running: false, fields: [], rows: [] };
}

/** The index in `sql` of a position that the engine gives, which counts code points from 1. */
export const indexOfPosition = (sql: string, position: number) =>
  [...sql].slice(0, position - 1).join('').length;

/** What must follow a script for the next text to be a statement of its own. */
export function gapAfter(script: string): string {
  const last = splitStatements(script).at(-1);
  if (!last || last.offset + last.sql.length < script.length) return script && '\n\n';
  // The mark that ends a COPY's rows has to stand alone on its line.
  if (last.sql.endsWith('\n\\.')) return '\n\n';
  return /--.*$/.test(last.sql) ? '\n;\n\n' : ';\n\n';
}

const bytesOf = (row: Scalar[]) =>
  row.reduce<number>(
    (sum, value) => sum + BYTES_PER_VALUE + (typeof value === 'string' ? value.length : 0),
    BYTES_PER_ROW,
  );

export class ScriptRun {
  readonly outcomes: Outcome[] = [];
  readonly #stopper = new AbortController();
  readonly #onChange: () => void;
  #resultBytes = 0;
  statementCount = 0;
  files: FileShelf;
  /** For a lesson whose story goes on after a statement has failed. */
  passesErrors = false;

  constructor(onChange: () => void, files = new FileShelf()) {
    this.#onChange = onChange;
    this.files = files;
  }

  get signal(): AbortSignal {
    return this.#stopper.signal;
  }

  /** The statement worth showing: one that is running or failed, else the last that ran a plan. */
  get telling(): Outcome | undefined {
    const last = this.outcomes.at(-1);
    if (last?.error || (last?.running && last.profile)) return last;
    const hasContent = ({ fields, profile }: Outcome) =>
      fields.length > 0 || profile?.operators.length;
    return this.outcomes.findLast(hasContent) ?? last;
  }

  stop(): void {
    this.#stopper.abort();
  }

  /** For a set-up, which has no outcomes. It throws its first error. */
  async runUnseen(database: Database, script: string): Promise<void> {
    const { signal } = this;
    for (const { sql } of splitStatements(script))
      await this.files.serve(database, sql, signal, () => database.query(sql, [], { signal }));
  }

  /** Stops at the first error, and returns it. A result that is cut off stops it too. */
  async run(database: Database, script: string, offset = 0): Promise<Failure | undefined> {
    const statements = splitStatements(script);
    this.statementCount += statements.length;
    for (const statement of statements) {
      const outcome = { ...newOutcome(statement.sql, offset + statement.offset), running: true };
      this.outcomes.push(outcome);
      this.#onChange();
      try {
        const work = () => this.#stream(database, outcome);
        outcome.file = await this.files.serve(database, outcome.sql, this.signal, work);
      } catch (error) {
        if (!outcome.cutOff) outcome.error = error as Failure;
        outcome.profile = (error as Failure).profile ?? outcome.profile;
      }
      outcome.running = false;
      this.#onChange();
      const goesOn = this.passesErrors && !this.signal.aborted;
      if ((outcome.error && !goesOn) || outcome.cutOff) return outcome.error;
    }
  }

  async #stream(database: Database, outcome: Outcome): Promise<void> {
    // Progress can follow an error: nodes that were never told of a timeout work on.
    const onProgress = (profile: Profile) => {
      outcome.profile = profile;
      this.#onChange();
    };
    const options = {
      rowMode: 'array',
      nestedAsText: true,
      signal: this.signal,
      onProgress,
    } as const;
    for await (const { rows, ...summary } of database.stream<Scalar[]>(outcome.sql, [], options)) {
      // The statement's end is awaited all the same, since it brings the last profile.
      if (outcome.cutOff) {
        outcome.profile = summary.profile ?? outcome.profile;
        continue;
      }
      Object.assign(outcome, summary);
      for (const row of rows) {
        outcome.rows.push(row);
        this.#resultBytes += bytesOf(row);
      }
      this.#onChange();
      if (this.#resultBytes > MOST_RESULT_BYTES && rows.length > 0 && !summary.profile) {
        outcome.cutOff = true;
        this.stop();
      }
    }
  }
}

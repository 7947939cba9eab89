// Runs the records of one file on one database.
import { setTimeout as sleep } from 'node:timers/promises';
import { type Database, type Profile, SqlError } from '../../node.ts';
import { describeError } from '../terminal.ts';
import { checkAssertion } from './assertions.ts';
import { compareAnswer, hashAnswer, matchesPattern } from './compare.ts';
import type { TestRecord } from './records.ts';

/** One point of the matrix. */
export interface Variant {
  nodes: number;
  settings: Record<string, string>;
  hostile?: boolean;
}

export interface Failure {
  line: number;
  sql: string;
  problem: string;
}

export interface Outcome {
  passed: number;
  skipped: number;
  failures: Failure[];
}

const ENGINE_NAMES = ['hotshard', 'postgresql', 'postgres'];
const ORDERS = ['nosort', 'rowsort', 'valuesort'];
/** An internal error or a dead worker is never the error that a test meant. */
const CRASH = /^(XX|57P)/;
/** DuckDB's files switch on its self-checks with these, which change no result. */
const DUCKDB_PRAGMA = /^\s*pragma\s+((en|dis)able_verification|verify_\w+)\s*;?\s*$/i;
const UNIT_MS: Record<string, number> = { milli: 1, ms: 1, sec: 1000, s: 1000 };

function holds(name: string, { nodes, settings, hostile }: Variant): boolean {
  const facts = Object.entries({ ...settings, nodes }).flatMap(([key, value]) => [
    key,
    `${key}=${value}`,
  ]);
  return [...ENGINE_NAMES, ...facts, ...(hostile ? ['hostile'] : [])].includes(name);
}

function checkError({ code, message }: SqlError, wanted: string): boolean {
  if (wanted === '') return !CRASH.test(code);
  return matchesPattern(message, wanted) ?? `${code}: ${message}`.includes(wanted);
}

export class Runner {
  readonly #outcome: Outcome = { passed: 0, skipped: 0, failures: [] };
  readonly #db: Database;
  readonly #variant: Variant;
  readonly #prepare: (session: Database) => Promise<void>;
  readonly #sessions = new Map<string, Database>();
  readonly #labels = new Map<string, string>();
  #last?: { db: Database; sql: string; profile: Profile };
  #skipping = false;

  /** `prepare` applies the variant's settings to a new session. */
  constructor(db: Database, variant: Variant, prepare: (session: Database) => Promise<void>) {
    this.#db = db;
    this.#variant = variant;
    this.#prepare = prepare;
  }

  async run(records: TestRecord[]): Promise<Outcome> {
    const outcome = this.#outcome;
    let halted = false;
    for (const record of records) {
      const [keyword = ''] = record.words;
      const applies = record.conditions.every(
        ({ run, name }) => holds(name, this.#variant) === run,
      );
      if (applies && keyword === 'halt') break;
      halted ||=
        applies && /^require/.test(keyword) && !holds(record.words[1] ?? '', this.#variant);
      const isTest = ['statement', 'query', 'assert'].includes(keyword);
      if (!applies || halted || (isTest && this.#skipping) || DUCKDB_PRAGMA.test(record.sql)) {
        outcome.skipped += Number(isTest);
        continue;
      }
      const problem = await this.#runRecord(record).catch((error) =>
        error instanceof SqlError
          ? describeError(error, record.sql, record.line + 1)
          : String(error),
      );
      if (problem)
        outcome.failures.push({ line: record.line, sql: record.sql || record.text, problem });
      else outcome.passed += Number(isTest);
    }
    await Promise.all([...this.#sessions.values()].map((session) => session.close()));
    return outcome;
  }

  /** Returns what is wrong, or undefined. */
  async #runRecord(record: TestRecord): Promise<string | undefined> {
    const [keyword, first = '', ...rest] = record.words;
    if (keyword === 'statement' || keyword === 'query') {
      this.#last = undefined;
      if (record.sql.trim() === '') return 'this record has no SQL';
      if (first === 'error' || first === 'maybe') return this.#expectError(record);
      return keyword === 'query' ? this.#query(record) : this.#statement(record);
    }
    if (keyword === 'assert') {
      if (!this.#last) return 'there is no successful statement before this line';
      return checkAssertion(this.#last.db, this.#last.sql, this.#last.profile, [first, ...rest]);
    }
    if (keyword === 'mode') {
      if (first === 'skip' || first === 'unskip') this.#skipping = first === 'skip';
    } else if (keyword === 'sleep') {
      const unit = /milli|ms|sec|s/.exec(first + rest.join(''))?.[0] ?? 's';
      await sleep(Number.parseFloat(first) * (UNIT_MS[unit] ?? 1));
    } else if (keyword !== 'hash-threshold' && keyword !== 'require') {
      return `unknown record "${keyword}"`;
    }
    return undefined;
  }

  /** DuckDB's files name a connection after the record's kind, as in `statement ok con1`. */
  async #session(name: string | undefined): Promise<Database> {
    if (name === undefined) return this.#db;
    let session = this.#sessions.get(name);
    if (!session) {
      session = await this.#db.session();
      this.#sessions.set(name, session);
      await this.#prepare(session);
    }
    return session;
  }

  async #execute(sql: string, connection?: string) {
    const db = await this.#session(connection);
    const result = (await db.exec(sql, { rowMode: 'array' })).at(-1);
    if (result) this.#last = { db, sql, profile: result.profile };
    return result;
  }

  async #statement({ words, sql }: TestRecord): Promise<string | undefined> {
    const [, kind, argument] = words;
    if (kind !== 'ok' && kind !== 'count') return 'expected statement ok, error, maybe or count';
    const affected = (await this.#execute(sql, kind === 'ok' ? argument : undefined))?.affectedRows;
    if (kind === 'ok' || affected === Number(argument)) return undefined;
    return `expected ${argument} affected rows, but there were ${affected}`;
  }

  async #expectError({ words, sql, expected, line }: TestRecord): Promise<string | undefined> {
    const [, kind, ...rest] = words;
    const named =
      rest.length === 1 && (expected !== undefined || /^con\w{0,2}\d+$/.test(rest[0] ?? ''));
    const wanted = expected?.join('\n') ?? (named ? '' : rest.join(' '));
    try {
      await this.#execute(sql, named ? rest[0] : undefined);
    } catch (error) {
      if (!(error instanceof SqlError)) throw error;
      if (checkError(error, wanted)) return undefined;
      return `expected an error${wanted && ` with "${wanted}"`}, but got\n${describeError(error, sql, line + 1)}`;
    }
    return kind === 'maybe' ? undefined : 'expected an error, but the statement succeeded';
  }

  async #query({ words, sql, expected }: TestRecord): Promise<string | undefined> {
    const [, types = '', option = 'nosort', label] = words;
    const sorted = ORDERS.includes(option);
    const { rows = [], fields = [] } =
      (await this.#execute(sql, sorted ? undefined : option)) ?? {};
    if (fields.length !== types.length) {
      return `expected ${types.length} columns, but there were ${fields.length}`;
    }
    const answer = { rows, fields, types, order: sorted ? option : 'nosort' };
    if (label !== undefined) {
      const hash = hashAnswer(answer);
      if ((this.#labels.get(label) ?? hash) !== hash)
        return `the result differs from the first "${label}"`;
      this.#labels.set(label, hash);
      if (!expected?.length) return undefined;
    }
    return compareAnswer(answer, expected ?? []);
  }
}

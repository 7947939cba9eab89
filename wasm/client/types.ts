// The values that go into and come out of a query.
import type { JsonNumber } from './json.ts';
import type { Profile } from './profile.ts';

/** NUMERIC, dates, times, intervals, enums and rows are strings. A bigint beyond 2^53 is a BigInt. */
export type Scalar = string | number | bigint | boolean | null;
/** A bytea is a Uint8Array, an array an array, and JSON comes parsed. */
export type Value = Scalar | Uint8Array | JsonNumber | Value[] | { [key: string]: Value };
/** An object is a Date, a Uint8Array, an array, or else JSON. */
export type Parameter = Scalar | undefined | object;
export type ObjectRow = Record<string, Value>;

export interface Field {
  name: string;
  /** Such as `integer`, `varchar(40)`, `numeric(15,2)` or `text[]`. */
  type: string;
  /** PostgreSQL's oid for the type. */
  dataTypeID: number;
}

export interface Notice {
  message: string;
}

/** What is known of a statement once it has finished. */
export interface Summary {
  /** Such as `SELECT` or `CREATE TABLE`. */
  command: string;
  affectedRows: number;
  notices: Notice[];
  profile: Profile;
}

export interface Result<Row = ObjectRow> extends Summary {
  rows: Row[];
  fields: Field[];
  /** The rows returned or written, as in node-postgres. Null for a command that counts none. */
  rowCount: number | null;
}

/** A piece of a streamed result. The last one, which may have no rows, carries the summary. */
export interface Batch<Row = ObjectRow> extends Partial<Result<Row>> {
  rows: Row[];
  fields: Field[];
}

/** By a type's oid: from PostgreSQL's text for a value, which is never NULL, to the value in the row. */
export type Parsers = Record<number, (text: string, dataTypeID: number) => unknown>;

export interface QueryOptions {
  rowMode?: 'object' | 'array';
  /** Every value but NULL is PostgreSQL's text for it. */
  textValues?: boolean;
  /** JSON, arrays and bytea are PostgreSQL's text for them. Other values come as usual. */
  nestedAsText?: boolean;
  parsers?: Parsers;
  /** Cancels the statement, which then fails with 57014. */
  signal?: AbortSignal;
  /** Gets the profile so far, about ten times a second. */
  onProgress?: (profile: Profile) => void;
}

/** A statement and its options in one object, as node-postgres takes them. */
export interface QueryConfig extends QueryOptions {
  text: string;
  values?: readonly Parameter[];
  /** It changes nothing, since a plan is found again by its statement's text. */
  name?: string;
}

export type ArrayOptions = QueryOptions & { rowMode: 'array' };

/** What the file importer may do while it holds a session. */
export interface ImportTarget {
  query(sql: string, params?: Parameter[], options?: QueryOptions): Promise<Result>;
  /** Lets COPY read the file or files, under the name that `use` gets, until `use` is done. */
  withSource<T>(use: (name: string) => Promise<T>): Promise<T>;
}

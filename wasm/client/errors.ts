// The one kind of error that the API throws.
import type { Profile } from './profile.ts';

export interface SqlErrorFields {
  code: string;
  message: string;
  position?: number;
  detail?: string;
  hint?: string;
  schema?: string;
  table?: string;
  column?: string;
  constraint?: string;
  dataType?: string;
  routine?: string;
  profile?: Profile;
}

/** The lazily loaded import code has its own copy of the class, so instanceof goes by this mark. */
const BRAND = Symbol.for('hotshard.SqlError');

export class SqlError extends Error {
  /** PostgreSQL's SQLSTATE. */
  readonly code: string;
  /** Where in the SQL, in characters from 1. */
  declare position?: number;
  declare detail?: string;
  declare hint?: string;
  /** What a broken constraint is about, under node-postgres's names. */
  declare schema?: string;
  declare table?: string;
  declare column?: string;
  declare constraint?: string;
  declare dataType?: string;
  /** @internal */
  declare routine?: string;
  /** The failed run's profile. */
  declare profile?: Profile;

  constructor({ code, message, position, detail, hint, profile, ...about }: SqlErrorFields) {
    super(message);
    this.code = code;
    if (position) this.position = position;
    if (detail) this.detail = detail;
    if (hint) this.hint = hint;
    for (const name of [
      'schema',
      'table',
      'column',
      'constraint',
      'dataType',
      'routine',
    ] as const) {
      if (about[name]) this[name] = about[name];
    }
    // Not enumerable, so that logging an error does not print pages of counters.
    if (profile) Object.defineProperty(this, 'profile', { value: profile, writable: true });
  }

  static override [Symbol.hasInstance](value: unknown): boolean {
    return value instanceof Error && BRAND in value;
  }
}

Object.assign(SqlError.prototype, { name: 'SqlError', [BRAND]: true });

export const cancelled = () =>
  new SqlError({ code: '57014', message: 'canceling statement due to user request' });

export const closed = () => new SqlError({ code: '08003', message: 'the connection is closed' });

/** A page that is being reloaded lets go of its dataDir slowly. */
export const LOCK_WAIT_MS = 5000;

export const openElsewhere = (dataDir: string) =>
  new SqlError({
    code: '55006',
    message: `the dataDir "${dataDir}" is open elsewhere`,
    hint: 'Close it there. For more connections to one database, use session().',
  });

export const leaderLost = (detail?: string) =>
  new SqlError({
    code: '57P02',
    message: 'the leader worker has died, and the tables are lost',
    detail,
    hint: 'reset() gives a working, empty database.',
  });

export const invalidArgument = (message: string) => new SqlError({ code: '22023', message });

export const unsupported = (what: string, hint?: string) =>
  new SqlError({ code: '0A000', message: `${what} is not supported`, hint });

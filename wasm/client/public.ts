// What both entry points export beside `connect`.
export type { ConnectOptions, Database, FileData } from './database.ts';
export { SqlError } from './errors.ts';
export type * from './profile.ts';
export { type ScriptStatement, splitStatements } from './split.ts';
export type {
  Batch,
  Field,
  Notice,
  ObjectRow,
  Parameter,
  QueryOptions,
  Result,
  Value,
} from './types.ts';

// The requests and replies that only a server for PostgreSQL's protocol uses. engine/node/worker.h
// explains them.
import type { SqlErrorFields } from './errors.ts';
import type { Field } from './types.ts';

export interface SocketField extends Field {
  modifier: number;
  /** The built-in type whose binary format it has, or its elements have. */
  base: number;
  /** Of an array. */
  element?: number;
}

export interface SocketQuery {
  type: 'query';
  sql: string;
  /** With no text, one is NULL. An oid of 0 leaves its type to the SQL. */
  params?: { text?: string; oid: number }[];
  script?: boolean;
  describe?: boolean;
  sync?: boolean;
  name?: string;
  limit?: number;
  columns?: { oid: number; binary: boolean }[];
  databases?: { name: string }[];
}

export interface NamedSetting {
  name: string;
  value: string;
}

export type SocketStep =
  | SocketQuery
  | {
      type: 'login';
      server: number;
      user: string;
      database: string;
      files: boolean;
      settings: NamedSetting[];
    }
  | { type: 'abort' }
  | { type: 'forget' | 'release'; name: string };

export type SocketRequest = SocketStep & { socket: true; session: number };

export interface DatabaseCommand {
  action: 'create' | 'drop';
  name: string;
  template: string;
  mayBeMissing: boolean;
  force: boolean;
}

export interface SocketResult {
  type: 'result';
  command: string;
  affectedRows: number;
  rowCount: number;
  notices: (SqlErrorFields & { severity: string })[];
  /** Of a statement that was only described. */
  parameters?: SocketField[];
  fields?: SocketField[];
  /** The portal is a cursor of the session's. */
  isCursor?: boolean;
  /** After a statement that may have closed some: those that are left. */
  cursors?: string[];
  /** A prepared statement's name, or '' for all. */
  forgets?: string;
  database?: DatabaseCommand;
}

/** Idle, in an implicit block, in a block, or in one that has failed. */
export type TransactionStatus = 'I' | 'i' | 'T' | 'E';

export type SocketReply =
  | SocketResult
  | { type: 'fields'; fields: SocketField[] }
  | { type: 'frames'; bytes: Uint8Array }
  | { type: 'copyIn' | 'copyOut'; fields: SocketField[]; binary: boolean }
  | { type: 'status'; status: TransactionStatus; settings: Record<string, string> };

/** From pg_cancel_backend or pg_terminate_backend. It answers no request. */
export interface SessionSignal {
  type: 'interrupt' | 'terminate';
  session: number;
}

const FRAMES_HEAD_BYTES = 16;

/** Nothing for a reply in JSON. */
export function asFrames(reply: ArrayBuffer) {
  if (new Uint8Array(reply)[0] !== 0) return undefined;
  const id = new DataView(reply).getFloat64(8, true);
  return { id, type: 'frames', bytes: new Uint8Array(reply, FRAMES_HEAD_BYTES) } as const;
}

// What `listen` takes and gives. wasm/server/ has the server, which only Node's entry point includes.

import { isRecord } from './is_record.ts';
import { BOOLEAN, type Rule, type Rules, wholeNumber } from './options.ts';

export interface ListenOptions {
  /** 0 picks a free one. The default is 5432, or a free one if that is taken. */
  port?: number;
  /** The default is 127.0.0.1. Any but a loopback address needs `tls`. */
  host?: string;
  /** The default is a new, random one. */
  password?: string;
  /** What clients call this database. The default is `hotshard`. */
  database?: string;
  /** In PEM. Every connection must then use TLS. */
  tls?: { key: string | Uint8Array; cert: string | Uint8Array };
  /** Lets COPY read and write the files of this machine. */
  allowFiles?: boolean;
  /** The default is 100. */
  maxConnections?: number;
  /** In milliseconds. The default is 10,000. */
  loginTimeout?: number;
  /** What each connection starts with. */
  settings?: Record<string, string>;
}

export interface Server {
  /** For any client of PostgreSQL's. It holds the password. */
  readonly url: string;
  /** Ends every connection, and frees the databases that they made in memory. */
  close(): Promise<void>;
}

const TEXT: Rule = {
  wanted: 'a string that is not empty',
  holds: (value) => typeof value === 'string' && /^[^\0]+$/.test(value),
};

const isPem = (value: unknown) => typeof value === 'string' || value instanceof Uint8Array;

export const LISTEN_RULES: Rules<ListenOptions> = {
  port: wholeNumber(0, 65535),
  host: TEXT,
  password: TEXT,
  database: TEXT,
  tls: {
    wanted: 'an object with only a key and a cert',
    holds: (value) =>
      isRecord(value) && isPem(value.key) && isPem(value.cert) && Object.keys(value).length === 2,
  },
  allowFiles: BOOLEAN,
  maxConnections: wholeNumber(1, 10_000),
  loginTimeout: wholeNumber(1),
  settings: {
    wanted: 'an object of strings',
    holds: (value) =>
      isRecord(value) && Object.values(value).every((each) => typeof each === 'string'),
  },
};

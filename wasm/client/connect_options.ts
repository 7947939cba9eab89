// The options of `connect` and `database`.
import { unsupported } from './errors.ts';
import { isRecord } from './is_record.ts';
import { checkedOptions, type Last, oneOf, type Rule, type Rules, wholeNumber } from './options.ts';
import { MAX_NODES } from './protocol.ts';
import { WAREHOUSE_SETTINGS, type WarehouseSetting } from './warehouse.ts';

export const REPLICA_COUNTS = [1, 3, 5];
const DEFAULT_NODES = 4;

export interface DatabaseOptions {
  /** From 1 to 16. The default is 4, or 5 with five replicas. */
  nodes?: number;
  /** Copies of each shard: 1, 3 or 5, and no more than `nodes`. The default is 1. */
  replicas?: number;
  /** Whose defaults, types and syntax apply, until a session sets another. */
  warehouse?: WarehouseSetting;
}

export interface ConnectOptions extends DatabaseOptions {
  /** Where the database is stored: a folder under Node, or a name in a browser. */
  dataDir?: string | URL;
  /** What `dump` gave, to start from. */
  load?: Blob | ArrayBuffer | ArrayBufferView;
}

/** A dataDir may stand in for the options, or come before them. */
export type ConnectArguments =
  Last<ConnectOptions> | [dataDir: string | URL, options?: Omit<ConnectOptions, 'dataDir'>];

const isPlace = (value: unknown) => typeof value === 'string' || value instanceof URL;

const PLACE: Rule = {
  wanted: 'a folder or a name',
  holds: (value) => isPlace(value) && /^[^\0]+$/.test(String(value)),
};
const BYTES: Rule = {
  wanted: 'a Blob, an ArrayBuffer or a Uint8Array',
  holds: (value) =>
    value instanceof Blob || value instanceof ArrayBuffer || ArrayBuffer.isView(value),
};

const DATABASE_RULES: Rules<DatabaseOptions> = {
  nodes: wholeNumber(1, MAX_NODES),
  replicas: { wanted: '1, 3 or 5', holds: (value) => REPLICA_COUNTS.includes(value as number) },
  warehouse: oneOf(...WAREHOUSE_SETTINGS),
};
const CONNECT_RULES: Rules<ConnectOptions> = { ...DATABASE_RULES, dataDir: PLACE, load: BYTES };

export const withDefaults = (wanted: DatabaseOptions) => ({
  nodes: Math.max(DEFAULT_NODES, wanted.replicas ?? 1),
  ...wanted,
});

export function checkedConnectOptions(given: ConnectArguments): ConnectOptions {
  const [first, ...rest] = given;
  const options = isPlace(first)
    ? {
        ...checkedOptions('connect', rest as Last<object>, { ...DATABASE_RULES, load: BYTES }),
        ...checkedOptions('connect', [{ dataDir: first }], CONNECT_RULES),
      }
    : checkedOptions('connect', given as Last<ConnectOptions>, CONNECT_RULES);
  // Taken for a folder, `memory://` or `postgres://…` would do something else than was meant.
  const [scheme] = /^(?!file:)[a-z][\w+.-]+:\/\//i.exec(String(options.dataDir)) ?? [];
  if (scheme)
    throw unsupported(
      `a dataDir that starts with ${scheme}`,
      'Give a folder or a name, or nothing for a database in memory.',
    );
  return options;
}

export function checkedDatabaseOptions(given: Last<DatabaseOptions>): DatabaseOptions {
  const [first]: unknown[] = given;
  if (isPlace(first) || (isRecord(first) && (first.dataDir ?? first.load) !== undefined))
    throw unsupported(
      'a dataDir or a dump for database()',
      'Its databases are in memory. Use connect().',
    );
  return checkedOptions('database', given, DATABASE_RULES);
}

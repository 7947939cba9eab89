// The names after `skipif`, `onlyif` and `require`.
import { REPLICA_COUNTS } from '../../client/connect_options.ts';
import { MAX_NODES } from '../../client/protocol.ts';
import { type Database, SqlError } from '../../node.ts';
import { applySetting } from '../usage.ts';

/** One point of the matrix. */
export interface Variant {
  nodes: number;
  replicas?: number;
  settings: Record<string, string>;
  hostile?: boolean;
}

const OWN_NAMES = ['hotshard', 'postgresql', 'postgres'];

/** Other engines, and what DuckDB's files most often require. */
const FALSE_NAMES = `sqlite mysql mariadb mssql oracle duckdb cockroach cockroachdb datafusion
  materialize risingwave redshift greenplum yellowbrick hologres citus yugabytedb
  parquet json icu httpfs tpch tpcds fts inet excel autocomplete vector_size exact_vector_size
  block_size 64bit ram disk_space longdouble windows notwindows notmingw notmusl nothreadsan
  skip_reload noforcestorage no_alternative_verify no_vector_verification no_extension_autoloading
  allow_unsigned_extensions strinline`.split(/\s+/);

/** Undefined for a name or a value that could never be true, which is likely to be misspelt. */
export async function holds(
  condition: string,
  { nodes, replicas = 1, settings, hostile = false }: Variant,
  db: Database,
): Promise<boolean | undefined> {
  const [, word = '', value] = /^([\w.]+)(?:=(\S+))?$/.exec(condition) ?? [];
  const name = word.toLowerCase();
  if (value === undefined) {
    if (OWN_NAMES.includes(name)) return true;
    if (FALSE_NAMES.includes(name)) return false;
    if (name === 'hostile') return hostile;
  }
  if (name === 'nodes') {
    const count = Number(value);
    return Number.isInteger(count) && count >= 1 && count <= MAX_NODES
      ? count === nodes
      : undefined;
  }
  if (name === 'replicas')
    return REPLICA_COUNTS.includes(Number(value)) ? Number(value) === replicas : undefined;
  const isGiven = Object.hasOwn(settings, name);
  if (isGiven && (!value || settings[name]?.toLowerCase() === value.toLowerCase())) return true;
  // The engine judges and spells the value, in a database where setting it disturbs no test.
  const scratch = await db.database();
  try {
    for (const setting of Object.entries(settings)) await applySetting(scratch, ...setting);
    const [current] = (await scratch.query('SELECT current_setting($1, true) AS text', [name]))
      .rows;
    // Another product's setting may be given, and then has no value here.
    if (current?.text === null) return isGiven ? false : undefined;
    if (value === undefined) return false;
    if (String(current?.text).toLowerCase() === value.toLowerCase()) return true;
    const [wanted] = (await applySetting(scratch, name, value)).rows;
    return wanted?.set_config === current?.text;
  } catch (error) {
    if (error instanceof SqlError) return undefined;
    throw error;
  } finally {
    await scratch.close();
  }
}

export const unknownCondition = (name: string) =>
  `unknown condition "${name}"; for what only another engine runs, write "skipif hotshard"`;

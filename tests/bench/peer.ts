// DuckDB-Wasm or PGlite inside a worker, where it can be stopped. It times itself, so the trip to
// the worker does not count against it.
import type * as DuckDB from '@duckdb/duckdb-wasm/blocking';
import type { PGlite } from '@electric-sql/pglite';

export type PeerName = 'DuckDB-Wasm' | 'PGlite';

export interface Given {
  /** For COPY. */
  file?: Blob;
  /** Only PGlite takes them. */
  params?: number[];
}

/** The first message names the peer. */
export interface PeerRequest extends Given {
  name: PeerName;
  sql: string;
}

export type PeerReply = { ms: number; rows: unknown[][] } | { error: string };

export interface PeerLibraries {
  duckdb(): Promise<DuckDB.DuckDBBindings>;
  pglite(): Promise<PGlite>;
}

/** Prepares a statement's file, and returns the part to time, which returns the part to decode. */
type Peer = (sql: string, given: Given) => Promise<() => Promise<() => unknown[][]>>;

async function openDuckDb(libraries: PeerLibraries): Promise<Peer> {
  const db = await libraries.duckdb();
  await db.instantiate(() => {});
  db.open({ query: { castDecimalToDouble: true } });
  const connection = db.connect();
  return async (sql, { file }) => {
    db.dropFiles();
    if (file) db.registerFileBuffer('input.csv', new Uint8Array(await file.arrayBuffer()));
    return async () => {
      const table = connection.query(sql);
      const decode = (row: number) =>
        table.schema.fields.map(({ type }, column) => {
          const value = table.getChildAt(column)?.get(row);
          return String(type).startsWith('Date')
            ? new Date(value).toISOString().slice(0, 10)
            : value;
        });
      return () => Array.from({ length: table.numRows }, (_, row) => decode(row));
    };
  };
}

async function openPglite(libraries: PeerLibraries): Promise<Peer> {
  const db = await libraries.pglite();
  const DATE = 1082;
  return async (sql, { file: blob, params }) =>
    async () => {
      const options = { blob, rowMode: 'array', parsers: { [DATE]: String } } as const;
      const { rows } = await db.query<unknown[]>(
        sql.replace('input.csv', '/dev/blob'),
        params,
        options,
      );
      return () => rows;
    };
}

export function servePeer(port: MessagePort, libraries: PeerLibraries): void {
  let peer: Peer | undefined;
  port.onmessage = async ({ data: { name, sql, ...given } }: MessageEvent<PeerRequest>) => {
    try {
      const startedMs = performance.now();
      const opening = peer === undefined;
      peer ??= await (name === 'PGlite' ? openPglite : openDuckDb)(libraries);
      const run = await peer(sql, given);
      const startMs = opening ? startedMs : performance.now();
      const decode = await run();
      port.postMessage({ ms: performance.now() - startMs, rows: decode() });
    } catch (error) {
      port.postMessage({ error: String(error) });
    }
  };
}

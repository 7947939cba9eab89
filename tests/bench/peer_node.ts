// A peer in a worker thread.
import { createRequire } from 'node:module';
import { parentPort } from 'node:worker_threads';
import { servePeer } from './peer.ts';

const load = createRequire(import.meta.url);

servePeer(parentPort as unknown as MessagePort, {
  duckdb() {
    const duckdb = load('@duckdb/duckdb-wasm/dist/duckdb-node-blocking.cjs');
    const bundle = (name: string) => ({
      mainModule: load.resolve(`@duckdb/duckdb-wasm/dist/duckdb-${name}.wasm`),
    });
    const bundles = { mvp: bundle('mvp'), eh: bundle('eh') };
    return duckdb.createDuckDB(bundles, new duckdb.VoidLogger(), duckdb.NODE_RUNTIME);
  },
  pglite: async () => (await import('@electric-sql/pglite')).PGlite.create(),
});

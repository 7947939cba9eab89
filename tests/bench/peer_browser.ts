// A peer in a Web Worker.
import * as duckdb from '@duckdb/duckdb-wasm/blocking';
import { servePeer } from './peer.ts';

const packageFile = (path: string) => new URL(`/node_modules/${path}`, import.meta.url).href;

servePeer(self as unknown as MessagePort, {
  duckdb() {
    const bundle = (name: string) => ({
      mainModule: packageFile(`@duckdb/duckdb-wasm/dist/duckdb-${name}.wasm`),
      mainWorker: '',
    });
    const bundles = { mvp: bundle('mvp'), eh: bundle('eh') };
    // The package's types describe its Node build.
    const { BROWSER_RUNTIME } = duckdb as unknown as { BROWSER_RUNTIME: duckdb.DuckDBRuntime };
    return duckdb.createDuckDB(bundles, new duckdb.VoidLogger(), BROWSER_RUNTIME);
  },
  pglite: async () =>
    (await import(packageFile('@electric-sql/pglite/dist/index.js'))).PGlite.create(),
});

// What replicas and a dataDir cost, each beside a database in memory in the same run. These need files
// and worker threads, and so run under Node only.
import { closeSync, fsyncSync, mkdtempSync, openSync, rmSync, writeSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Worker } from 'node:worker_threads';
import type { ConnectOptions, Database } from '../../wasm/node.ts';
import type { Table } from './data.ts';
import { geometricMean, inTurns, type Line, median, timed } from './measure.ts';
import { retail } from './retail.ts';

export interface KeepingOptions {
  scale: number;
  nodes: number;
  /** The `dist` folder of another build. */
  against?: string;
}

type Connect = (options: ConnectOptions) => Promise<Database>;
type Variants<T> = Record<string, T>;

const LOADS = 3;
const QUERY_RUNS = 9;
const COMMITS = 1000;
const HEAVY_MS = 60_000;

const connectTo = async (dist = 'dist'): Promise<Connect> =>
  (await import(pathToFileURL(resolve(dist, 'node.js')).href)).connect;

class Bench {
  readonly folder = mkdtempSync(join(tmpdir(), 'hotshard-bench-'));
  readonly queries: Record<string, string>;
  readonly #tables: Table[];
  readonly #open: Database[] = [];

  constructor(scale: number) {
    ({ tables: this.#tables, queries: this.queries } = retail(scale));
  }

  async writeFiles(): Promise<void> {
    for (const { name, csv } of this.#tables)
      await writeFile(join(this.folder, name), csv.stream());
  }

  newDataDir(): string {
    return mkdtempSync(join(this.folder, 'data-'));
  }

  async load(db: Database): Promise<void> {
    for (const { name, columns, distributed } of this.#tables) {
      await db.exec(`CREATE TABLE ${name} (${columns}) DISTRIBUTED ${distributed};
        COPY ${name} FROM '${join(this.folder, name)}' (FORMAT csv, DELIMITER ',', HEADER false)`);
    }
  }

  /** Gives the line, and each variant's last database, loaded. */
  async raceLoads(variants: Variants<() => Promise<Database>>) {
    const last = new Map<unknown, Database>();
    const line = await inTurns('bulk load', variants, LOADS, async (open) => {
      await last.get(open)?.close();
      const db = await open();
      this.#open.push(db);
      last.set(open, db);
      return timed(() => this.load(db));
    });
    const loaded = Object.entries(variants).map(([label, open]) => [label, last.get(open)]);
    return { line, loaded: Object.fromEntries(loaded) as Variants<Database> };
  }

  async raceQueries(databases: Variants<Database>): Promise<Line> {
    const lines = [];
    for (const [name, sql] of Object.entries(this.queries))
      lines.push(await inTurns(name, databases, QUERY_RUNS, (db) => timed(() => db.query(sql))));
    return geometricMean('queries, geometric mean', lines);
  }

  async close(): Promise<void> {
    await Promise.all(this.#open.map((db) => db.close()));
    rmSync(this.folder, { recursive: true, force: true });
  }
}

const commit = (db: Database) =>
  timed(() => db.query('INSERT INTO log VALUES ($1)', [Math.random()]));

async function raceCommits(databases: Variants<Database>, others: Variants<() => unknown> = {}) {
  const variants: Variants<() => Promise<number>> = {};
  for (const [label, db] of Object.entries(databases)) {
    await db.exec('CREATE TABLE log (x float8) DISTRIBUTED BY (x)');
    variants[label] = () => commit(db);
  }
  for (const [label, work] of Object.entries(others)) variants[label] = () => timed(work);
  return inTurns('one-row commit', variants, COMMITS, (measure) => measure());
}

async function untilSettled(db: Database): Promise<void> {
  while (!(await db.clusterState()).isSettled) await new Promise((done) => setTimeout(done, 50));
}

async function failover(
  db: Database,
  name: string,
  faults: (() => Promise<unknown>)[],
): Promise<Line> {
  const times = [];
  for (const fault of faults) {
    await untilSettled(db);
    times.push(
      await timed(() =>
        fault()
          .then(() => commit(db))
          .catch(() => commit(db)),
      ),
    );
    for (let node = 0; node < db.nodes; node++) await db.query('CALL restart_node($1)', [node]);
  }
  return { name, unit: 'ms', figures: { median: median(times), worst: Math.max(...times) } };
}

async function electionsUnderLoad(db: Database, queries: string[]): Promise<Line> {
  const terms = async () =>
    Number(
      (await db.query("SELECT sum(term) FROM sys.replicas WHERE role = 'leader'")).rows[0]?.sum,
    );
  await untilSettled(db);
  const [before, untilMs] = [await terms(), performance.now() + HEAVY_MS];
  const sessions = await Promise.all([1, 2, 3].map(() => db.session()));
  const work = async (session: Database, first: number) => {
    for (let next = first; performance.now() < untilMs; next++)
      await session.query(String(queries[next % queries.length]));
  };
  await Promise.all(sessions.map(work));
  return {
    name: 'elections in a minute of heavy queries',
    unit: 'times',
    figures: { Hotshard: (await terms()) - before },
  };
}

async function* replicas(bench: Bench, options: KeepingOptions): AsyncGenerator<Line> {
  const [connect, nodes] = [await connectTo(), Math.max(options.nodes, 3)];
  const workers: Worker[] = [];
  const note = (worker: Worker) => workers.push(worker);
  const { line, loaded } = await bench.raceLoads({
    'one replica': () => connect({ nodes }),
    async three() {
      workers.length = 0;
      process.on('worker', note);
      return connect({ nodes, replicas: 3 }).finally(() => process.off('worker', note));
    },
  });
  yield line;
  yield await bench.raceQueries(loaded);
  yield await raceCommits(loaded);
  const db = loaded.three as Database;
  yield await electionsUnderLoad(db, Object.values(bench.queries));
  const kills = Array.from(
    { length: 9 },
    (_, at) => () => db.query('CALL kill_node($1)', [at % nodes]),
  );
  yield await failover(db, 'from a silence to the next commit', kills);
  yield await failover(
    db,
    "from a worker's end to the next commit",
    workers.map((worker) => () => worker.terminate()),
  );
}

async function* storage(bench: Bench, { nodes }: KeepingOptions): AsyncGenerator<Line> {
  const connect = await connectTo();
  let dataDir = '';
  const { line, loaded } = await bench.raceLoads({
    'in memory': () => connect({ nodes }),
    stored() {
      if (dataDir) rmSync(join(dataDir, 'hotshard.db'));
      dataDir = bench.newDataDir();
      return connect({ nodes, dataDir });
    },
  });
  yield line;

  const fd = openSync(join(bench.folder, 'bare'), 'a');
  const bare = () => {
    writeSync(fd, new Uint8Array(512));
    fsyncSync(fd);
  };
  const commits = await raceCommits(loaded, { bare });
  closeSync(fd);
  yield commits;
  const added = Number(commits.figures.stored) - Number(commits.figures['in memory']);
  const figures = { 'bare append and sync': Number(commits.figures.bare), 'dataDir adds': added };
  yield { name: 'one-row commit', unit: 'ms', figures };

  await loaded.stored?.close();
  const openings = {
    'loading the CSV files': async () => {
      const db = await connect({ nodes });
      return bench.load(db).then(() => db);
    },
    opening: () => connect({ dataDir }),
  };
  yield await inTurns('from connect until the tables are there', openings, LOADS, async (open) => {
    const before = performance.now();
    const db = await open();
    const ms = performance.now() - before;
    return db.close().then(() => ms);
  });
}

async function* against(
  bench: Bench,
  { nodes, against: other }: KeepingOptions,
): AsyncGenerator<Line> {
  const [ours, theirs] = [await connectTo(), await connectTo(other)];
  const { line, loaded } = await bench.raceLoads({
    'other build': () => theirs({ nodes }),
    'this build': () => ours({ nodes }),
  });
  yield line;
  yield await bench.raceQueries(loaded);
  yield await raceCommits(loaded);
  yield await inTurns('small query', loaded, COMMITS, (db) =>
    timed(() => db.query('SELECT count(*) FROM log')),
  );
}

export const KEEPING_SUITES = { replicas, storage, against };

export async function runKeeping(
  name: string,
  options: KeepingOptions,
  report: (line: Line) => void,
) {
  const bench = new Bench(options.scale);
  try {
    await bench.writeFiles();
    for await (const line of KEEPING_SUITES[name as keyof typeof KEEPING_SUITES](bench, options))
      report(line);
  } finally {
    await bench.close();
  }
}

// Hotshard and its peers behind one interface, and how a query is timed on each.
import type { ConnectOptions, Database } from '../../wasm/node.ts';
import type { Table } from './data.ts';
import type { Given, PeerName, PeerReply, PeerRequest } from './peer.ts';

export interface PeerWorker {
  ask(request: PeerRequest): Promise<PeerReply>;
  terminate(): unknown;
}

/** What differs between Node and Chromium. */
export interface Runtime {
  connect(options: ConnectOptions): Promise<Database>;
  splitStatements(script: string): { sql: string }[];
  startPeer(): PeerWorker;
  /** One of `Options.folder`. */
  openFile(path: string): Promise<Blob>;
}

export interface Options {
  scale: number;
  nodes: number;
  peers: PeerName[];
  /** The files of a user's workload. */
  folder?: string[];
}

export interface Bench extends Options {
  runtime: Runtime;
  ours: Hotshard;
  others: Peer[];
  all: Engine[];
}

export interface Timed {
  ms: number;
  rows: unknown[][];
}

export interface Engine {
  readonly name: string;
  run(sql: string, given?: Given): Promise<Timed>;
  /** Runs a statement that later ones depend on. */
  prepare(sql: string, file?: Blob): Promise<Timed>;
  close(): unknown;
}

const PEER_LIMIT_MS = 30_000;
const FIRST_QUERY = 'SELECT sum(i) FROM generate_series(1, 9) g(i)';

export class Hotshard implements Engine {
  readonly name = 'Hotshard';
  readonly db: Database;
  startMs = 0;

  private constructor(db: Database) {
    this.db = db;
  }

  static async start(runtime: Runtime, nodes: number): Promise<Hotshard> {
    const before = performance.now();
    const engine = new Hotshard(await runtime.connect({ nodes }));
    await engine.run(FIRST_QUERY);
    engine.startMs = performance.now() - before;
    return engine;
  }

  async run(sql: string, { params = [] }: Given = {}): Promise<Timed> {
    const before = performance.now();
    const { rows } = await this.db.query(sql, params, { rowMode: 'array' });
    return { ms: performance.now() - before, rows };
  }

  async prepare(sql: string, file?: Blob): Promise<Timed> {
    if (file) await this.db.addFile('input.csv', file);
    return this.run(sql);
  }

  close() {
    return this.db.close();
  }
}

/** A peer that passes its time limit is stopped, and set up again for the next query. */
export class Peer implements Engine {
  readonly name: PeerName;
  startMs = 0;
  readonly #runtime: Runtime;
  readonly #setUp: { sql: string; file?: Blob }[] = [{ sql: FIRST_QUERY }];
  #worker?: PeerWorker;
  #broken?: unknown;

  constructor(runtime: Runtime, name: PeerName) {
    this.#runtime = runtime;
    this.name = name;
  }

  async run(sql: string, given: Given = {}): Promise<Timed> {
    if (this.#broken) throw this.#broken;
    if (!this.#worker) {
      this.#worker = this.#runtime.startPeer();
      for (const step of this.#setUp) {
        const { ms } = await this.#ask(step.sql, step);
        this.startMs ||= ms;
      }
    }
    return this.#ask(sql, given);
  }

  async prepare(sql: string, file?: Blob): Promise<Timed> {
    const result = await this.run(sql, { file }).catch((error) => {
      this.#broken = error;
      throw error;
    });
    this.#setUp.push({ sql, file });
    return result;
  }

  async close(): Promise<void> {
    await this.#worker?.terminate();
    this.#worker = undefined;
  }

  async #ask(sql: string, given: Given): Promise<Timed> {
    let timer: ReturnType<typeof setTimeout> | undefined;
    const limit = new Promise<undefined>((resolve) => {
      timer = setTimeout(() => resolve(undefined), PEER_LIMIT_MS);
    });
    const reply = await Promise.race([
      this.#worker?.ask({ name: this.name, sql, ...given }),
      limit,
    ]);
    clearTimeout(timer);
    if (reply && 'ms' in reply) return reply;
    await this.close();
    throw new Error(reply?.error ?? `over ${PEER_LIMIT_MS / 1000} s`);
  }
}

/** Returns the time of the COPY statements. Each engine then has statistics, in its own way. */
export async function load(engine: Engine, tables: Table[]): Promise<number> {
  let ms = 0;
  for (const { name, columns, distributed, csv } of tables) {
    const clause = engine instanceof Hotshard ? ` DISTRIBUTED ${distributed}` : '';
    await engine.prepare(`CREATE TABLE ${name} (${columns})${clause}`);
    const copy = `COPY ${name} FROM 'input.csv' (FORMAT csv, DELIMITER ',', HEADER false)`;
    ms += (await engine.prepare(copy, csv)).ms;
  }
  if (engine.name === 'PGlite') await engine.prepare('ANALYZE');
  return ms;
}

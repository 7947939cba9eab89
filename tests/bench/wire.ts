// Hotshard's socket server beside PGlite's. Each is a child process, and node-postgres drives both.
import assert from 'node:assert/strict';
import { type ChildProcess, fork } from 'node:child_process';
import { once } from 'node:events';
import { build } from 'esbuild';
import pg from 'pg';
import { inTurns, type Line, timed } from './measure.ts';
import type { PeerName } from './peer.ts';
import { KEY_STRIDE } from './small.ts';
import type { Order } from './wire_server.ts';

interface WireOptions {
  scale: number;
  nodes: number;
  peers: PeerName[];
}

type Name = 'Hotshard' | 'PGlite';

const PROGRAM = 'build/tests/bench/wire_server.mjs';
const RUNS = 5;
const FETCH_RUNS = 3;
const CONNECTIONS = [1, 8];
/** With room for the fixtures' client, and for those that are still closing. */
const MOST_CONNECTIONS = 32;
/** At scale 1. */
const SIZES = { accounts: 10_000, statements: 2000, fetched: 1_000_000 };

async function open(url: string): Promise<pg.Client> {
  const client = new pg.Client(url);
  await client.connect();
  return client;
}

const firstValue = async (client: pg.Client, text: string, values?: unknown[]) =>
  (await client.query({ text, values, rowMode: 'array' })).rows[0]?.[0];

function nextMessage(child: ChildProcess): Promise<string> {
  return new Promise((resolve, reject) => {
    const onExit = () => reject(new Error('a server has ended'));
    child.once('exit', onExit).once('message', (message) => {
      child.off('exit', onExit);
      resolve(String(message));
    });
  });
}

class Server {
  private constructor(
    readonly name: Name,
    readonly child: ChildProcess,
    readonly url: string,
    readonly client: pg.Client,
  ) {}

  /** Resolves once the first connection has had an answer. */
  static async start(name: Name, nodes: number): Promise<Server> {
    const child = fork(PROGRAM, [name, nodes, MOST_CONNECTIONS].map(String));
    try {
      const url = await nextMessage(child);
      const client = await open(url);
      assert.equal(await firstValue(client, 'SELECT 6 * 7'), 42);
      return new Server(name, child, url, client);
    } catch (error) {
      child.kill();
      throw error;
    }
  }

  /** Gives the URL of a copy of the database. There is one copy at a time. */
  async copy(): Promise<string> {
    if (this.name === 'PGlite') return this.#order('clone');
    const template = pg.escapeIdentifier(String(this.client.database));
    await this.client.query(`CREATE DATABASE fresh TEMPLATE ${template}`);
    return Object.assign(new URL(this.url), { pathname: 'fresh' }).href;
  }

  async dropCopy(): Promise<void> {
    if (this.name === 'PGlite') await this.#order('drop');
    else await this.client.query('DROP DATABASE fresh WITH (FORCE)');
  }

  async stop(): Promise<void> {
    await this.client.end();
    if (this.child.kill()) await once(this.child, 'exit');
  }

  #order(order: Order): Promise<string> {
    this.child.send(order);
    return nextMessage(this.child);
  }
}

async function timeStart(name: Name, nodes: number): Promise<number> {
  const before = performance.now();
  const server = await Server.start(name, nodes);
  const ms = performance.now() - before;
  await server.stop();
  return ms;
}

/** The delete shows that the copy has the fixtures, whatever the test before it did. */
const timeFreshDatabase = (server: Server, accounts: number) =>
  timed(async () => {
    const client = await open(await server.copy());
    const { rowCount } = await client.query('DELETE FROM accounts WHERE id = $1', [accounts]);
    assert.equal(rowCount, 1);
    await client.end();
    await server.dropCopy();
  });

/** Statements a second. Each connection starts its next when its last has answered. */
async function rate(
  { url }: Server,
  connections: number,
  statements: number,
  run: (client: pg.Client, index: number) => Promise<unknown>,
): Promise<number> {
  const clients = await Promise.all(Array.from({ length: connections }, () => open(url)));
  let started = 0;
  async function work(client: pg.Client) {
    while (started < statements) await run(client, started++);
  }
  const ms = await timed(() => Promise.all(clients.map(work)));
  await Promise.all(clients.map((client) => client.end()));
  return (statements * 1000) / ms;
}

const readRate = (server: Server, connections: number, { statements, accounts }: typeof SIZES) =>
  rate(server, connections, statements, async (client, index) => {
    const id = ((index * KEY_STRIDE) % accounts) + 1;
    const name = await firstValue(client, 'SELECT name FROM accounts WHERE id = $1', [id]);
    assert.equal(name, `account ${id}`);
  });

async function insertRate(server: Server, connections: number, { statements }: typeof SIZES) {
  await server.client.query('TRUNCATE events');
  const perSecond = await rate(server, connections, statements, (client, index) =>
    client.query('INSERT INTO events VALUES ($1, $2)', [index, `event ${index}`]),
  );
  const stored = "SELECT count(*)::int FROM events WHERE note = 'event ' || id";
  assert.equal(await firstValue(server.client, stored), statements);
  return perSecond;
}

async function timeFetch({ client }: Server, count: number): Promise<number> {
  const before = performance.now();
  const { rows } = await client.query('SELECT id, label, price FROM items');
  const ms = performance.now() - before;
  const right = rows.filter(
    ({ id, label, price }) => label === `item ${id}` && price === (id / 4).toFixed(2),
  );
  assert.deepEqual([rows.length, new Set(right.map(({ id }) => id)).size], [count, count]);
  return ms;
}

async function* compare(servers: Record<string, Server>, sizes: typeof SIZES) {
  async function onEach(sql: string) {
    for (const { client } of Object.values(servers)) await client.query(sql);
  }
  await onEach(`
    CREATE TABLE accounts (id int PRIMARY KEY, name text);
    INSERT INTO accounts SELECT i, 'account ' || i FROM generate_series(1, ${sizes.accounts}) g(i);
    CREATE TABLE events (id int PRIMARY KEY, note text);
    ANALYZE accounts`);
  yield await inTurns('a fresh database, used and dropped', servers, RUNS, (server) =>
    timeFreshDatabase(server, sizes.accounts),
  );
  for (const [kind, measure] of Object.entries({ 'reads by key': readRate, inserts: insertRate })) {
    for (const connections of CONNECTIONS) {
      const name = `${kind}, ${connections} at a time`;
      const line = await inTurns(name, servers, RUNS, (each) => measure(each, connections, sizes));
      yield { ...line, unit: 'a second' } satisfies Line;
    }
  }
  await onEach(`
    CREATE TABLE items AS SELECT i AS id, 'item ' || i AS label, (i * 0.25)::numeric(12,2) AS price
    FROM generate_series(1, ${sizes.fetched}) g(i)`);
  yield await inTurns(
    `${sizes.fetched.toLocaleString('en')} rows fetched`,
    servers,
    FETCH_RUNS,
    (server) => timeFetch(server, sizes.fetched),
  );
}

export async function measureWire(
  { scale, nodes, peers }: WireOptions,
  report: (line: Line) => void,
) {
  await build({ entryPoints: ['tests/bench/wire_server.ts'], outfile: PROGRAM, format: 'esm' });
  const names: Name[] = peers.includes('PGlite') ? ['Hotshard', 'PGlite'] : ['Hotshard'];
  const variants = Object.fromEntries(names.map((name) => [name, name]));
  report(
    await inTurns('start to the first answer', variants, RUNS, (name) => timeStart(name, nodes)),
  );
  const scaled = (size: number) => Math.ceil(size * scale);
  const sizes = {
    accounts: scaled(SIZES.accounts),
    statements: scaled(SIZES.statements),
    fetched: scaled(SIZES.fetched),
  };
  const servers: Record<string, Server> = {};
  try {
    for (const name of names) servers[name] = await Server.start(name, nodes);
    for await (const line of compare(servers, sizes)) report(line);
  } finally {
    for (const server of Object.values(servers)) await server.stop();
  }
}

// The server that the clients' tests connect to: Hotshard, or the PostgreSQL at $POSTGRES_URL, which
// shows that they ask only for what PostgreSQL does.
import { randomUUID } from 'node:crypto';
import { after } from 'node:test';
import pg from 'pg';
import { connect } from '../../../dist/node.js';

/** Runs until it is cancelled, in little memory. */
export const ENDLESS = `SELECT count(*) FROM generate_series(1, 9999) a, generate_series(1, 9999) b,
  generate_series(1, 9999) c WHERE a + b + c > random()`;

/** Its notice tells that it has started. A cancel request that came sooner would do nothing. */
export const NOTICE_THEN_ENDLESS = `DROP TABLE IF EXISTS nothing; ${ENDLESS}`;

/** A pool's `end` resolves before its sockets have closed, so one may yet hear the server go. */
export const poolOf = (connectionString) => new pg.Pool({ connectionString }).on('error', () => {});

async function onPostgres(serverUrl) {
  const admin = new pg.Client(serverUrl);
  await admin.connect();
  const name = `hotshard_test_${randomUUID().replaceAll('-', '')}`;
  await admin.query(`CREATE DATABASE ${name}`);
  async function close() {
    await admin.query(`DROP DATABASE ${name} WITH (FORCE)`);
    await admin.end();
  }
  return { url: Object.assign(new URL(serverUrl), { pathname: name }).href, close };
}

async function onHotshard() {
  const db = await connect({ nodes: 2 });
  const server = await db.listen({ port: 0 });
  return { url: server.url, close: () => server.close().finally(() => db.close()) };
}

/**
 * Gives what `open` makes of the URL of an empty database. After the file's tests, `end` is given that,
 * and only then does the database go.
 */
export async function freshDatabase(open = (url) => url, end = () => {}) {
  const { POSTGRES_URL } = process.env;
  const { url, close } = await (POSTGRES_URL ? onPostgres(POSTGRES_URL) : onHotshard());
  const client = await open(url);
  after(async () => {
    await end(client);
    await close();
  });
  return { url, client };
}

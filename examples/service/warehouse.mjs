// The tests' stand-in for Redshift. The fixtures load once, and each test gets its own copy of them.
import { readFile } from 'node:fs/promises';
import { after } from 'node:test';
import { connect } from 'hotshard';
import pg from 'pg';

const fixtures = await connect({ nodes: 4, warehouse: 'redshift' });
await fixtures.exec(await readFile(new URL('schema.sql', import.meta.url), 'utf8'));
// With only a few rows, any plan would be as good as another.
await fixtures.exec(`
  INSERT INTO customers (name, region)
  SELECT 'customer ' || i, decode(i % 2, 0, 'north', 'south') FROM generate_series(1, 10000) g(i);
  INSERT INTO orders (customer_id, reference, placed, total)
  SELECT id, id || '-' || n, dateadd(day, n, '2030-01-01'), 2.50
  FROM customers, generate_series(0, 4) g(n);
  ANALYZE`);

const server = await fixtures.listen({ port: 0 });
const admin = new pg.Client(server.url);
await admin.connect();
after(async () => {
  await admin.end();
  await server.close();
  await fixtures.close();
});

let copies = 0;

/** A client of a new database, which goes when the test `t` ends. */
export async function freshDatabase(t) {
  const name = `test_${++copies}`;
  await admin.query(`CREATE DATABASE ${name} TEMPLATE ${pg.escapeIdentifier(admin.database)}`);
  const url = new URL(server.url);
  url.pathname = name;
  const client = new pg.Client(url.href);
  await client.connect();
  t.after(async () => {
    await client.end();
    await admin.query(`DROP DATABASE ${name} WITH (FORCE)`);
  });
  return client;
}

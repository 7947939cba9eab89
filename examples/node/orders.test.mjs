// SQL tests with node:test. The fixtures load once, and each test gets its own copy of them.
//   node --test examples/node/orders.test.mjs
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { connect } from 'hotshard';

const fixtures = await connect({ nodes: 4 });
after(() => fixtures.close());
await fixtures.exec(`
  CREATE TABLE customers AS SELECT i AS id, i % 3 AS tier FROM generate_series(1, 20000) g(i)
  DISTRIBUTED BY (id);
  CREATE TABLE orders AS SELECT i % 20000 + 1 AS customer_id, 2.50 AS total
  FROM generate_series(1, 100000) g(i) DISTRIBUTED BY (customer_id)`);

const REVENUE = `
  SELECT sum(total) AS revenue FROM orders JOIN customers ON id = customer_id WHERE tier = $1`;

test('revenue leaves out deleted customers', async (t) => {
  const db = await fixtures.clone();
  t.after(() => db.close());
  await db.query('DELETE FROM customers WHERE id > $1', [6]);
  assert.deepEqual((await db.query(REVENUE, [0])).rows, [{ revenue: '25.00' }]);
});

test('the revenue query moves no table, and loads the nodes evenly', async () => {
  const { operators } = (await fixtures.query(REVENUE, [0])).profile;
  const motions = operators.filter(({ kind }) => kind === 'broadcast' || kind === 'redistribute');
  assert.deepEqual(motions, []);
  assert.ok(operators.find(({ kind }) => kind === 'hash_join').skew < 1.2);
});

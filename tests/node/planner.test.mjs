// The shapes of plans, their estimates, and what EXPLAIN says of them.
import assert from 'node:assert/strict';
import { after, before, test } from 'node:test';
import { connect } from '../../dist/node.js';

let db;
before(async () => {
  db = await connect({ nodes: 4 });
  await db.exec(`
    CREATE TABLE sale (id int, shop int, buyer int, day date, note text) DISTRIBUTED BY (id);
    CREATE TABLE refund (id bigint, buyer int) DISTRIBUTED BY (id);
    CREATE TABLE shop (id int, town int) DISTRIBUTED BY (town);
    INSERT INTO sale SELECT n, n % 400, CASE WHEN n % 2 = 0 THEN 7 WHEN n % 5 > 0 THEN n END,
      date '2020-01-01' + n % 1000, 'note ' || n % 10 FROM generate_series(1, 40000) g(n);
    INSERT INTO refund SELECT n, n FROM generate_series(1, 30000) g(n);
    INSERT INTO shop SELECT n, n % 40 FROM generate_series(0, 399) g(n);
    ANALYZE`);
});
after(() => db.close());

const lines = async (sql, on = db) => (await on.query(sql, [], { rowMode: 'array' })).rows.flat();
const explain = async (sql, on) => (await lines(`EXPLAIN ${sql}`, on)).join('\n');
const plan = async (sql, on) => JSON.parse(await explain(`(FORMAT JSON) ${sql}`, on))[0].Plan;
const all = (node) => [node, ...(node.Plans ?? []).flatMap(all)];
const find = (node, type) => all(node).filter((each) => each['Node Type'] === type);
const tables = (node) => find(node, 'Seq Scan').map((scan) => scan['Relation Name']);

async function withSettings(settings, body) {
  const session = await db.session();
  for (const setting of settings) await session.exec(`SET ${setting}`);
  await body(session);
  await session.close();
}

test('estimates follow common values, histograms and samples', async () => {
  for (const condition of [
    'buyer = 7',
    'buyer IS NULL',
    'shop IN (1, 2, 3, 4)',
    "day >= '2021-01-01' AND day < date '2021-01-01' + interval '3 months'",
    "note LIKE '%e 3'",
    'buyer < shop',
  ]) {
    const [actual] = await lines(`SELECT count(*) FROM sale WHERE ${condition}`);
    const ratio = (await plan(`SELECT * FROM sale WHERE ${condition}`))['Plan Rows'] / actual;
    assert.ok(ratio > 0.5 && ratio < 2, `${condition}: ${ratio} times the rows`);
  }
});

test('integers of different widths are co-located', async () => {
  const text = await explain(
    'SELECT sale.id, count(*) FROM sale JOIN refund USING (id) GROUP BY 1',
  );
  assert.doesNotMatch(text, /Redistribute|Broadcast|Partial/);
});

test('the smaller side builds, whatever the kind of join', async () => {
  for (const [kind, sql] of Object.entries({
    Inner: 'SELECT * FROM shop JOIN sale ON shop.id = shop',
    Right: 'SELECT * FROM shop LEFT JOIN sale ON shop.id = shop',
    'Right Semi': 'SELECT * FROM shop WHERE id IN (SELECT shop FROM sale)',
    'Right Anti': 'SELECT * FROM shop WHERE NOT EXISTS (SELECT FROM sale WHERE shop = shop.id)',
  })) {
    const [join] = find(await plan(sql), 'Hash Join');
    assert.deepEqual([join['Join Type'], tables(join.Plans[1])], [kind, ['shop']]);
  }
});

test('as written, the right side builds', () =>
  withSettings(["optimizer_join_order = 'query'"], async (session) => {
    for (const kind of ['INNER', 'LEFT', 'RIGHT', 'FULL']) {
      const sql = `SELECT * FROM shop ${kind} JOIN sale ON shop.id = shop`;
      const [join] = find(await plan(sql, session), 'Hash Join');
      assert.deepEqual(tables(join.Plans[1]), ['sale']);
    }
  }));

test('a small side is broadcast, and two large ones are redistributed', async () => {
  const small = await plan('SELECT * FROM sale JOIN shop ON shop.id = shop');
  assert.deepEqual(find(small, 'Broadcast Motion').map(tables), [['shop']]);
  const large = await plan('SELECT * FROM sale JOIN refund USING (buyer)');
  assert.equal(find(large, 'Redistribute Motion').length, 2);
});

test('a condition reaches both sides of an equality, and selects their shard', async () => {
  const scans = find(
    await plan('SELECT * FROM sale JOIN refund USING (id) WHERE id = 5'),
    'Seq Scan',
  );
  assert.match(scans[0]['Shard Selector'], /^\[\d+\]$/);
  assert.equal(scans[1]['Shard Selector'], scans[0]['Shard Selector']);
});

test('an OR gives its common equality to the join, and a filter to each side', async () => {
  const root = await plan(`SELECT * FROM sale, shop
    WHERE (shop.id = shop AND town = 1 AND buyer = 1) OR (shop.id = shop AND town = 2 AND buyer = 3)`);
  assert.equal(find(root, 'Hash Join').length, 1);
  assert.ok(find(root, 'Seq Scan').every((scan) => / OR /.test(scan.Filter)));
});

test('NOT IN over values that may be NULL is a hash join', async () => {
  const text = await explain('SELECT * FROM sale WHERE buyer NOT IN (SELECT buyer + 1 FROM sale)');
  assert.match(text, /Hash (Right )?Anti Join/);
});

test('a correlated aggregate computes only the groups that are asked for', async () => {
  const root = await plan(
    `SELECT (SELECT max(day) FROM sale WHERE shop = shop.id) FROM shop WHERE town = 3`,
  );
  assert.deepEqual(tables(find(root, 'Aggregate')[0]), ['sale', 'shop']);
});

test('rows are aggregated before a join that would move them all', async () => {
  const root = await plan(
    'SELECT town, count(day) FROM shop LEFT JOIN sale ON shop.id = shop GROUP BY 1',
  );
  assert.ok(find(find(root, 'Hash Join')[0], 'Aggregate').length > 0);
});

test('the partial phase is left out for a key that is nearly unique', async () => {
  assert.match(await explain('SELECT shop, count(*) FROM sale GROUP BY 1'), /Partial/);
  assert.doesNotMatch(await explain('SELECT buyer, count(*) FROM refund GROUP BY 1'), /Partial/);
});

test('each node keeps only the top rows', async () => {
  const { profile } = await db.query('SELECT * FROM sale ORDER BY day, id LIMIT 5 OFFSET 2');
  const gather = profile.operators.find((op) => op.kind === 'gather');
  assert.deepEqual(
    gather.perNode.map((node) => node.rowsIn),
    [7, 7, 7, 7],
  );
});

test('a query with no table has no motion', async () => {
  assert.doesNotMatch(await explain('SELECT sum(n) FROM generate_series(1, 50) g(n)'), /Motion/);
});

test('a chain of 70 tables has no cross product', async () => {
  const names = Array.from({ length: 70 }, (_, i) => `t${i}`);
  const links = names.slice(1).map((name, i) => `${name}.id = t${i}.id + 1`);
  const from = names.map((name) => `shop ${name}`);
  const text = await explain(`SELECT count(*) FROM ${from} WHERE ${links.join(' AND ')}`);
  assert.equal(text.match(/Hash Join/g).length, 69);
});

test('EXPLAIN ANALYZE names the straggler, and the skew join removes it', () =>
  withSettings(['optimizer_enable_motion_broadcast = off'], async (session) => {
    const sql = 'ANALYZE SELECT count(refund.id) FROM sale LEFT JOIN refund USING (buyer)';
    assert.match(await explain(sql, session), /Straggler: node \d has .* because the key 7 is in/);
    await session.exec('SET enable_skew_join = on');
    const text = await explain(sql, session);
    assert.match(text, /Skew Spread: \(sale.buyer = 7\)[\s\S]*Skew Copy: \(refund.buyer = 7\)/);
    assert.doesNotMatch(text, /Straggler/);
  }));

test('EXPLAIN writes a shared expression once', async () => {
  const steps = Array.from({ length: 30 }, (_, i) => `f${i} * f${i} + ${i + 1000} AS f${i + 1}`);
  const text = await explain(`VERBOSE SELECT f30 FROM (SELECT id AS f0, ${steps} FROM shop) s`);
  assert.equal(text.match(/\+ 1010\b/g).length, 1);
  assert.ok(text.length < 5000);
});

test('rows with no partner are dropped before they are redistributed', async () => {
  await db.exec('CREATE TABLE visit AS SELECT n AS buyer FROM generate_series(1, 200000) g(n)');
  const sql = 'SELECT count(buyer) FROM shop LEFT JOIN visit ON buyer = shop.id';
  const { rows, profile } = await db.query(sql);
  assert.deepEqual(rows, [{ count: 399 }]);
  const motions = profile.operators.filter((op) => op.kind === 'redistribute');
  const moved = motions.flatMap((op) => op.perNode).reduce((sum, node) => sum + node.rowsIn, 0);
  assert.ok(moved < 1000, `${moved} rows moved`);
});

test('an ordered insert is sorted on the nodes', async () => {
  const root = await plan('INSERT INTO refund SELECT id, buyer FROM sale ORDER BY day');
  assert.equal(find(root, 'ModifyTable')[0].Plans[0]['Node Type'], 'Sort');
  assert.equal(find(root, 'Gather Motion').length, 1);
});

test('an inequality with ANY or ALL tests one row of the subquery', async () => {
  const sql = 'SELECT count(*) FROM sale WHERE id > ALL (SELECT buyer FROM refund)';
  assert.deepEqual(await lines(sql), [10000]);
  assert.match(await explain(sql), /max\(refund.buyer\)/);
});

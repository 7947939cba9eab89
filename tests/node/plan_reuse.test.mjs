// A compiled plan serves other values and later commits, and never gives another answer for it.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { connect } from '../../dist/node.js';
import { Random } from '../fuzz/random.mjs';

const pool = await connect({ nodes: 3 });
after(() => pool.close());

async function filled() {
  const db = await pool.database();
  await db.exec(`
    CREATE TABLE t (id int PRIMARY KEY, k bigint, name text, price numeric(8,2), day date, at timestamptz, f float8);
    INSERT INTO t SELECT i, i % 7, 'n' || i % 50, i / 4.0, date '2024-01-01' + i % 90,
      timestamptz '2024-01-01' + i * interval '1 hour', i / 3.0 FROM generate_series(1, 3000) i;
    CREATE TABLE u (k bigint, label varchar(5)) DISTRIBUTED BY (label);
    INSERT INTO u SELECT i, 'u' || i FROM generate_series(0, 5) i;
    CREATE TABLE log (id serial PRIMARY KEY, n smallint, note varchar(4), price numeric(5,1), at timestamptz DEFAULT now());
    ANALYZE`);
  return db;
}

const wasCompiled = async (db, sql, params) =>
  (await db.query(sql, params)).profile.timing.codegenMs > 0;
const STORED = 'SELECT sum(stored_bytes)::int AS bytes FROM sys.nodes';
const POINT = 'SELECT name FROM t WHERE id = $1';

test('it serves other values, and its profile is of those', async () => {
  const db = await filled();
  assert.equal(await wasCompiled(db, POINT, [1]), true);
  const visited = new Set();
  for (let id = 2; id < 30; id++) {
    const { rows, profile } = await db.query(POINT, [id]);
    assert.deepEqual([rows, profile.timing.codegenMs], [[{ name: `n${id}` }], 0]);
    assert.match(JSON.stringify(profile.operators), new RegExp(`id = ${id}\\b`));
    visited.add(profile.operators.at(-1).perNode.findIndex(({ rowsOut }) => rowsOut > 0));
  }
  assert.equal(visited.size, 3);
});

test('so do a join, an insert, and EXECUTE', async () => {
  const db = await filled();
  await db.exec(`PREPARE point AS ${POINT}`);
  for (const run of [
    (n) => [
      'SELECT count(*) FROM t JOIN u USING (k) WHERE label = $1 AND price > $2',
      [`u${n}`, n],
    ],
    (n) => ['INSERT INTO log (n, note) VALUES ($1, $2)', [n, 'x'.repeat(n)]],
    (n) => [`EXECUTE point(${n})`],
  ]) {
    assert.equal(await wasCompiled(db, ...run(1)), true);
    assert.equal(await wasCompiled(db, ...run(2)), false, run(2)[0]);
  }
  const { rows } = await db.query(
    'SELECT count(DISTINCT at)::int AS times, max(note) AS note FROM log',
  );
  assert.deepEqual(rows, [{ times: 2, note: 'xx' }]);
  const other = await db.session();
  assert.equal((await other.query(`PREPARE point AS ${POINT}`)).command, 'PREPARE');
});

test('it outlasts the commits that leave it right, and no others', async () => {
  const db = await filled();
  await db.exec('CREATE SCHEMA first; SET search_path = first, public');
  for (const [sql, spoils] of [
    [`INSERT INTO u VALUES (9, 'x'); SELECT * FROM u; ANALYZE u`, false],
    ['CREATE TABLE other (id serial); ALTER TABLE other ADD b int', false],
    ['BEGIN; DELETE FROM u', false],
    [`UPDATE t SET name = 'new' WHERE id = 5`, false],
    ['ROLLBACK', false],
    ['DELETE FROM t WHERE id = 6', false],
    ['UPDATE t SET k = 7 WHERE id = 7', true],
    ['UPDATE t SET name = NULL WHERE id = 7', true],
    ['UPDATE t SET k = 0', true],
    [`CREATE TABLE first.t AS SELECT 5 AS id, 'shadow' AS name`, true],
  ]) {
    await db.query(POINT, [4]);
    await db.exec(sql);
    assert.equal(await wasCompiled(db, POINT, [5]), spoils, sql);
  }
  assert.deepEqual((await db.query(POINT, [5])).rows, [{ name: 'shadow' }]);
});

test('an update by key is planned once, and its plan keeps no rows alive', async () => {
  const db = await filled();
  const UPDATE = 'UPDATE t SET k = (k + 1) % 7 WHERE id = $1';
  assert.equal(await wasCompiled(db, UPDATE, [7]), true);
  await db.exec('BEGIN');
  for (let turn = 0; turn < 3; turn++) assert.equal(await wasCompiled(db, UPDATE, [7]), false);
  await db.exec('COMMIT');
  const { rows, profile } = await db.query('SELECT k::int FROM t WHERE id = $1', [7]);
  assert.deepEqual(rows, [{ k: 4 }]);
  assert.equal(profile.tables[0].name, 't');

  await db.query(POINT, [1]);
  const stored = async () => (await db.query(STORED)).rows[0].bytes;
  const before = await stored();
  await db.exec('TRUNCATE t');
  assert.ok((await stored()) < before - 30_000, `${await stored()} of ${before} bytes are left`);
});

test('an insert meets the constraints and defaults that came after its plan', async () => {
  const db = await filled();
  const insert = (n) => db.query('INSERT INTO log (n) VALUES ($1)', [n]);
  await insert(1);
  await db.exec(`ALTER TABLE log ALTER note SET DEFAULT 'new'`);
  await insert(2);
  await db.exec('ALTER TABLE log ADD FOREIGN KEY (n) REFERENCES t');
  await assert.rejects(insert(-1), { code: '23503' });
  await db.exec('DELETE FROM log WHERE n = 1');
  await insert(3);
  await db.exec('BEGIN READ ONLY');
  await assert.rejects(insert(4), { code: '25006' });
  await db.exec('ROLLBACK');
  const { rows } = await db.query(`SELECT string_agg(n || note, ' ' ORDER BY n) AS all FROM log`);
  assert.deepEqual(rows, [{ all: '2new 3new' }]);
});

const VALUES = {
  int: [0, 1, 2, 5, 17, -3, 2999, 40000, 2 ** 31 - 1, 2 ** 31, null, 'x'],
  small: [0, 1, 2, 3, -1, null],
  num: ['0', '1.5', '2.25', '100.125', '-7', '1e30', 'NaN', '0.0000000000000000000001', 3, null],
  text: ['', 'n1', 'n12', 'u2', 'n%', '%2', 'a longer text than any', 'day', 'month', null],
  day: ['2024-01-01', '2024-02-15', '1999-01-01', 'infinity', 'never', 'today', null],
  flag: [true, false, null],
  list: [[], [1], [2, 3], [4, null], null],
};

/** Each `?kind` is a parameter. */
const SHAPES = [
  'SELECT * FROM t WHERE id = ?int',
  'SELECT id FROM t WHERE id IN (?int, ?int, 7) OR id = ?int',
  'SELECT id FROM t WHERE id = ANY (?list)',
  'SELECT count(*) FROM t WHERE id > ?int AND id <= ?int AND k <> ?small',
  'SELECT count(*) FROM t WHERE price >= ?num AND f < ?num',
  'SELECT count(*) FROM t WHERE id < ?num::numeric',
  'SELECT count(*) FROM t WHERE id = ?int::int::bigint',
  'SELECT count(*) FROM t WHERE day = ?day OR at < ?day',
  'SELECT count(*) FROM t WHERE at::date = ?day',
  'SELECT ?day::date < current_date - 1',
  'SELECT count(*) FROM t WHERE name LIKE ?text AND name <> ?text',
  'SELECT sum(id * ?int), sum(price + ?num), min(name || ?text) FROM t',
  'SELECT ?int::int + ?int, ?num::numeric * 2, length(?text)',
  'SELECT 10 / (k - ?small) FROM u WHERE ?flag',
  'SELECT coalesce(?int, k), CASE WHEN ?flag THEN label ELSE ?text END FROM u',
  'SELECT id FROM t ORDER BY id LIMIT ?small OFFSET ?small',
  'SELECT date_trunc(?text, max(at)) FROM t',
  'SELECT sum(k) OVER (ORDER BY k ROWS ?small PRECEDING), lag(k, ?small) OVER (ORDER BY k) FROM u',
  'SELECT label, count(*) FROM t JOIN u USING (k) WHERE label = ?text AND id < ?int + 5 GROUP BY 1',
  'SELECT * FROM u WHERE EXISTS (SELECT FROM t WHERE t.k = u.k AND id = ?int)',
  'SELECT * FROM (VALUES (?int::int, ?text), (1, ?text)) v, generate_series(1, ?small)',
  'SELECT ARRAY[?int::int, 2], ROW(?text::text, 1)::text',
  'SELECT count(*), sum(n), max(note), sum(price) FROM log WHERE n >= ?small',
  'INSERT INTO log (n, note, price) VALUES (?int, ?text, ?num)',
  'INSERT INTO log (n, note) VALUES (?small, ?text), (?small + 1, NULL)',
  'INSERT INTO log (n) SELECT k + ?small FROM u WHERE label = ?text',
  'DELETE FROM log WHERE n = ?small',
  'UPDATE t SET k = ?int, price = ?num WHERE id = ?int',
  'UPDATE t SET k = k + ?small, name = ?text WHERE id = ?small',
  'INSERT INTO t (id, k) VALUES (?int, ?int) ON CONFLICT (id) DO UPDATE SET k = t.k + 1',
  'DELETE FROM t WHERE id = ?int',
  'SELECT sum(k * k), count(k), count(name), min(tableoid::text) IS NULL FROM t',
  'SELECT id, k FROM t WHERE k NOT IN (SELECT n FROM log) ORDER BY k DESC, id LIMIT 3',
];

test('seeded statements give what they give when they are compiled afresh', async () => {
  const [db, fresh] = [await filled(), await filled()];
  const outcome = (running) =>
    running.then(
      ({ rows, affectedRows }) => [affectedRows, ...rows.map((row) => JSON.stringify(row)).sort()],
      ({ code }) => code,
    );
  const random = new Random(15);
  let reused = 0;
  for (let step = 0; step < 1500; step++) {
    const params = [];
    const sql = random
      .pick(SHAPES)
      .replace(/\?(\w+)/g, (_, kind) => `$${params.push(random.pick(VALUES[kind]))}`);
    const options = { rowMode: 'array', textValues: true };
    const running = db.query(sql, params, options);
    const got = await outcome(running);
    await fresh.exec('DISCARD PLANS');
    assert.deepEqual(
      got,
      await outcome(fresh.query(sql, params, options)),
      `${sql} with ${JSON.stringify(params)}`,
    );
    if (Array.isArray(got) && (await running).profile.timing.codegenMs === 0) reused++;
  }
  assert.ok(reused > 300, `${reused} were reused`);
});

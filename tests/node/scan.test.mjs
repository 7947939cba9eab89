// A scan tests ranges on narrow codes with SIMD. Each width must agree with plain arithmetic.
import assert from 'node:assert/strict';
import { after, before, test } from 'node:test';
import { connect } from '../../dist/node.js';

const ROWS = 5003;
// One column for each code width, with bases on both sides of zero.
const COLUMNS = {
  constant: ['int', '-7', () => -7n],
  byte: ['smallint', 'i % 256 - 100', (i) => (i % 256n) - 100n],
  word: ['int', 'i * 13 + 1000000', (i) => i * 13n + 1_000_000n],
  long: ['bigint', 'i * 858000::bigint - 2000000000', (i) => i * 858_000n - 2_000_000_000n],
  wide: ['bigint', '(i - 2500) * 3000000000000000', (i) => (i - 2500n) * 3_000_000_000_000_000n],
  gaps: ['int', 'nullif(i % 300, 0)', (i) => i % 300n || null],
};
const TESTS = {
  '<': (a, b) => a < b,
  '<=': (a, b) => a <= b,
  '=': (a, b) => a === b,
  '>=': (a, b) => a >= b,
  '>': (a, b) => a > b,
};

let db;
before(async () => {
  db = await connect({ nodes: 1 });
  const items = Object.entries(COLUMNS).map(
    ([name, [type, sql]]) => `(${sql})::${type} AS ${name}`,
  );
  await db.exec(`CREATE TABLE t AS SELECT i, ${items}, (i / 100.0 - 20)::numeric(9,2) AS money,
    date '2020-01-01' + i AS day FROM generate_series(1, ${ROWS}) g(i);
    DELETE FROM t WHERE i % 17 = 0`);
});
after(() => db.close());

const stored = Array.from({ length: ROWS }, (_, i) => BigInt(i + 1)).filter((i) => i % 17n !== 0n);
const count = async (condition) =>
  (await db.query(`SELECT count(*) AS n FROM t WHERE ${condition}`)).rows[0].n;

for (const [name, [, , compute]] of Object.entries(COLUMNS)) {
  test(`ranges on the column "${name}"`, async () => {
    const values = stored.map(compute).filter((value) => value !== null);
    const limits = [
      values[0] - 1n,
      values[0],
      values[1234],
      values.at(-1),
      -(2n ** 63n) + 1n,
      2n ** 63n - 1n,
    ];
    for (const limit of limits) {
      for (const [operator, holds] of Object.entries(TESTS)) {
        const condition = `${name} ${operator} ${limit}`;
        assert.equal(
          await count(condition),
          values.filter((v) => holds(v, limit)).length,
          condition,
        );
      }
    }
  });
}

test('a limit between two stored values rounds the right way', async () => {
  const within = (low, high) => stored.filter((i) => i >= low && i <= high).length;
  assert.equal(await count('money > -10.005 AND money <= 0.019'), within(1000n, 2001n));
  assert.equal(await count('money = 1.005'), 0);
  assert.equal(await count('2.5 < i AND i < 9.5'), within(3n, 9n));
  assert.equal(await count("day < timestamp '2020-01-11 00:00:01'"), within(1n, 10n));
  assert.equal(await count("day >= timestamp '2020-01-11 00:00:01'"), within(11n, BigInt(ROWS)));
});

test('a scan that stops early for scratch memory skips and repeats no row', async () => {
  const { rows } = await db.query(
    "SELECT count(*) AS n, sum(length(repeat('x', 5000) || i)) AS size FROM t WHERE byte > 0 AND gaps < 200",
  );
  const kept = stored.filter((i) => i % 256n > 100n && i % 300n > 0n && i % 300n < 200n);
  assert.deepEqual(rows, [
    { n: kept.length, size: kept.reduce((sum, i) => sum + 5000 + `${i}`.length, 0) },
  ]);
});

test('sums pass 64 bits exactly', async () => {
  const { rows } = await db.query('SELECT sum(wide) FILTER (WHERE wide > 0) AS x FROM t');
  const positive = stored.map(COLUMNS.wide[2]).filter((value) => value > 0n);
  assert.equal(rows[0].x, String(positive.reduce((a, b) => a + b)));
});

for (const [name, [, , compute]] of Object.entries(COLUMNS)) {
  test(`a join's filter on the ${name} column keeps every row with a partner`, async () => {
    for (const spread of [[], [-2_000_000_000n, 2_000_000_000n]]) {
      const keys = [3n, 301n, 302n, 4999n].map(compute).concat(spread);
      await db.exec(`DROP TABLE IF EXISTS keys;
        CREATE TABLE keys AS SELECT k::bigint FROM (VALUES (${keys.join('), (')})) v(k)`);
      const expected = (least) =>
        stored.filter((i) => i >= least && keys.includes(compute(i))).length;
      const joined = `${name} IN (SELECT k FROM keys)`;
      assert.equal(await count(joined), expected(0n));
      assert.equal(await count(`${joined} AND i >= 302`), expected(302n));
    }
  });
}

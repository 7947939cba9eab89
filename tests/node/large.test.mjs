// Sorts and aggregates change their method with the size of the data. Each must agree with plain
// JavaScript.
import assert from 'node:assert/strict';
import { after, before, test } from 'node:test';
import { connect } from '../../dist/node.js';

const ROWS = 200_000;
const scattered = (i) => (i * 7919) % 1_000_003;
const COLUMNS = {
  few: ['nullif(i % 5, 0) - 3', (i) => (i % 5 ? (i % 5) - 3 : null)],
  same: ['7', () => 7],
  run: ['i / 3', (i) => Math.floor(i / 3)],
  many: ['s % 70001', (i) => scattered(i) % 70001],
  once: ['s', scattered],
  wide: ['(s - 500000) * 9000000000', (i) => (scattered(i) - 500_000) * 9e9],
  half: ['(s % 1000 - 500) / 2::float8', (i) => ((scattered(i) % 1000) - 500) / 2],
  // One value in several scales, so that equal numbers must tie.
  boxed: ['round((s % 41 - 20) / 4.0, 2 + i % 30)', (i) => ((scattered(i) % 41) - 20) / 4],
  url: ["'example.org/page/' || s % 50021", (i) => `example.org/page/${scattered(i) % 50021}`],
};
const ids = Array.from({ length: ROWS }, (_, i) => i + 1);
const values = Object.fromEntries(
  Object.entries(COLUMNS).map(([name, [, compute]]) => [name, [null, ...ids.map(compute)]]),
);

let db;
before(async () => {
  db = await connect({ nodes: 2 });
  const items = Object.entries(COLUMNS).map(([name, [sql]]) => `${sql} AS ${name}`);
  await db.exec(`CREATE TABLE t AS SELECT i, i * 7919::bigint % 1000003 AS s, ${items}
    FROM generate_series(1, ${ROWS}) g(i) DISTRIBUTED RANDOMLY`);
});
after(() => db.close());

const rows = async (sql) => (await db.query(sql, [], { rowMode: 'array' })).rows;

function comparing(key) {
  const column = values[key.split(' ')[0]];
  const direction = key.includes('DESC') ? -1 : 1;
  const nulls = key.includes('FIRST') ? -1 : key.includes('LAST') ? 1 : direction;
  return (i, j) => {
    const [a, b] = [column[i], column[j]];
    if (a === b) return 0;
    if (a === null || b === null) return a === null ? nulls : -nulls;
    return a < b ? -direction : direction;
  };
}

for (const keys of [
  'few, same, many DESC',
  'few DESC, wide',
  'few NULLS FIRST, half DESC',
  'few DESC NULLS LAST, url',
  'boxed DESC, few',
  'half, many',
  'wide DESC',
]) {
  test(`ORDER BY ${keys}, whole and with a limit`, async () => {
    const orders = keys.split(', ').map(comparing);
    const expected = ids.toSorted(
      (i, j) => orders.reduce((found, order) => found || order(i, j), 0) || i - j,
    );
    const sql = `SELECT i FROM t ORDER BY ${keys}, i`;
    assert.deepEqual((await rows(sql)).flat(), expected);
    assert.deepEqual((await rows(`${sql} LIMIT 70 OFFSET 5`)).flat(), expected.slice(5, 75));
  });
}

for (const key of ['run', 'many', 'once', 'url']) {
  test(`GROUP BY ${key}, with statistics and without`, async () => {
    const sums = new Map();
    for (const i of ids) sums.set(values[key][i], (sums.get(values[key][i]) ?? 0) + i);
    for (const grouped of [key, `CASE WHEN i > 0 THEN ${key} END`]) {
      const found = await rows(`SELECT ${grouped}, sum(i) FROM t GROUP BY 1`);
      assert.equal(found.length, sums.size);
      for (const [value, sum] of found) assert.equal(sum, sums.get(value));
    }
  });
}

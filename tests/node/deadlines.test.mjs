// Each statement here would take many minutes, in a loop of its own kind. A timeout or a signal that
// could not reach that loop would leave the test hanging.
import assert from 'node:assert/strict';
import { after, before, test } from 'node:test';
import { connect } from '../../dist/node.js';

let db;
before(async () => {
  db = await connect({ nodes: 2 });
  await db.exec(`
    CREATE TABLE t AS SELECT i, 1 AS k, md5(i::text) AS s FROM generate_series(1, 100000) g(i);
    CREATE TABLE sink (i int, s text);
    ANALYZE`);
});
after(() => db.close());

const PAIRS = 'FROM t a JOIN t b USING (k)';
const RUNAWAYS = {
  'the matches of one key': `SELECT count(*) ${PAIRS} WHERE a.i + b.i < 0`,
  'a fragment loop': `SET work_mem = '64kB'; SELECT count(b.i) FROM t a FULL JOIN t b ON a.k = b.k AND a.s || b.s = ''`,
  'a spilling sort': `SET work_mem = '64kB'; SELECT a.i + b.i ${PAIRS} ORDER BY 1 OFFSET 1e11`,
  'a spilling aggregate': `SET work_mem = '64kB'; SELECT count(DISTINCT a.s || b.s) ${PAIRS}`,
  'a window of long strings': `SELECT max(md5(w)) FROM (SELECT string_agg(s || s || s, '') OVER (ORDER BY i) AS w FROM t) x`,
  'a filter on huge strings': `SELECT count(*) FROM t WHERE md5(repeat(s, 500000)) = ''`,
  'a regular expression in a join': `SELECT count(*) ${PAIRS} WHERE repeat(a.s, 9000) ~ ('(\\d|[a-f])*x' || b.k)`,
  'an insert': `INSERT INTO sink SELECT a.i, a.s ${PAIRS} WHERE (a.i + b.i) % 1000 = 0`,
  'an update': `UPDATE t SET s = md5(repeat(s, 500000))`,
  'constant folding': `SELECT ${Array.from({ length: 1500 }, (_, i) => `regexp_count(repeat('a', ${4000 + (i % 500)}), 'a|a*b${i}')`)}`,
};

async function assertIdleAndWhole() {
  const { rows } = await db.query(`SELECT
    (SELECT sum(active_queries + memory_used)::int FROM sys.nodes) AS held,
    (SELECT count(*) FROM sink) AS inserted,
    (SELECT count(*) FROM t WHERE s = md5(i::text)) AS unchanged`);
  assert.deepEqual(rows, [{ held: 0, inserted: 0, unchanged: 100000 }]);
}

for (const [name, script] of Object.entries(RUNAWAYS)) {
  test(`a timeout and a signal stop ${name}`, async () => {
    const session = await db.session();
    await assert.rejects(session.exec(script, { signal: AbortSignal.timeout(100) }), {
      code: '57014',
      message: /user request/,
    });
    await assertIdleAndWhole();
    await assert.rejects(session.exec(`SET statement_timeout = 100; ${script}`), {
      code: '57014',
      message: /statement timeout/,
    });
    await assertIdleAndWhole();
    await session.close();
  });
}

test('a search of one value is linear, or is refused when it takes too many comparisons', async () => {
  const text = "repeat('a', 3000000)";
  const { rows } = await db.query(
    `SELECT strpos(${text} || 'ba', repeat('a', 1000000) || 'ba') AS at`,
  );
  assert.deepEqual(rows, [{ at: 2000001 }]);
  await assert.rejects(db.query(`SELECT ${text} LIKE '%' || repeat('a_', 50000) || 'b'`), {
    code: '54000',
  });
});

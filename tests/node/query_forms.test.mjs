// What programs written for node-postgres and PGlite pass to query(), and read from its result.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { connect } from '../../dist/node.js';

const db = await connect({ nodes: 2 });
after(() => db.close());

test('rowCount is the number in the command tag, or null', async () => {
  for (const [sql, count] of [
    ['CREATE TABLE t (n int)', null],
    ['INSERT INTO t VALUES (1), (2), (3)', 3],
    ['SELECT * FROM t WHERE n > 1', 2],
    ['SELECT * FROM t WHERE false', 0],
    ['UPDATE t SET n = 0 WHERE false', 0],
    ['CREATE TABLE u AS SELECT * FROM t', 3],
    ['WITH gone AS (DELETE FROM u RETURNING n) SELECT count(*) FROM gone', 1],
    ['MERGE INTO u USING t ON u.n = t.n WHEN NOT MATCHED THEN INSERT VALUES (t.n)', 3],
    ['COPY t TO STDOUT (FORMAT csv, HEADER)', 3],
    ['DELETE FROM t WHERE n = 1 RETURNING n', 1],
    ['SHOW work_mem', null],
    ['TRUNCATE t', null],
  ]) {
    assert.equal((await db.query(sql)).rowCount, count, sql);
  }
  let last;
  for await (last of db.stream('SELECT * FROM generate_series(1, 100000)'));
  assert.equal(last.rowCount, 100000);
});

test('one object holds the statement, its values and its options', async () => {
  const config = { name: 'twice', text: 'SELECT $1::int * 2 AS n', values: [2] };
  assert.deepEqual((await db.query(config)).rows, [{ n: 4 }]);
  assert.deepEqual((await db.query(config, [3])).rows, [{ n: 6 }]);
  assert.deepEqual((await db.query({ ...config, rowMode: 'array' })).rows, [[4]]);
  await assert.rejects(db.query({ ...config, signal: AbortSignal.abort() }), { code: '57014' });
  await assert.rejects(db.query({ ...config, value: [1] }), { code: '22023', message: /"value"/ });
  await assert.rejects(db.query({ ...config, values: 1 }), /values of query must be an array/);
  await assert.rejects(db.query({ values: [] }), { code: '22023', message: /text/ });
});

test("a parser gets PostgreSQL's text for its type, and never NULL", async () => {
  const sql = `SELECT true, 7, 8::int8, 1e20::float8, 1.50, '{"a": 1}'::jsonb, ARRAY[1, 2],
    '\\x00ff'::bytea, date '2030-01-02', NULL::int`;
  const texts = (await db.query(sql, [], { rowMode: 'array', textValues: true })).rows[0];
  const { rows, fields } = await db.query(sql, [], { rowMode: 'array' });
  assert.deepEqual(texts.slice(0, 4), ['t', '7', '8', '1e+20']);
  for (const { dataTypeID } of fields) {
    const parsers = { [dataTypeID]: (text, oid) => ({ text, oid }) };
    const expected = rows[0].map((usual, at) =>
      fields[at].dataTypeID === dataTypeID && usual !== null
        ? { text: texts[at], oid: dataTypeID }
        : usual,
    );
    assert.deepEqual((await db.query(sql, [], { rowMode: 'array', parsers })).rows, [expected]);
  }
});

test('parsers work in exec and stream, and on a domain as on its base type', async () => {
  const parsers = { 20: BigInt };
  const script =
    'CREATE DOMAIN big AS bigint; CREATE DOMAIN small AS int; SELECT 1::big a, 2::small b';
  assert.deepEqual((await db.exec(script, { parsers }))[2].rows, [{ a: 1n, b: 2 }]);
  const rows = [];
  for await (const batch of db.stream('SELECT 3::int8 n', [], { parsers }))
    rows.push(...batch.rows);
  assert.deepEqual(rows, [{ n: 3n }]);
});

test('a parser that throws fails the call, and the session goes on', async () => {
  const parsers = { 23: () => assert.fail('unreadable') };
  const sql = 'SELECT * FROM generate_series(1, 100000)';
  await assert.rejects(db.query(sql, [], { parsers }), /unreadable/);
  await assert.rejects(db.stream(sql, [], { parsers }).next(), /unreadable/);
  assert.equal((await db.query(sql)).rowCount, 100000);
});

test('parsers that could never be called are refused', async () => {
  for (const parsers of [{ int8: BigInt }, { 20: 'BigInt' }, new Map([[20, BigInt]])])
    await assert.rejects(db.query('SELECT 1', [], { parsers }), /option parsers of query must be/);
});

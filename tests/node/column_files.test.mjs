// Parquet and Arrow are decoded by the nodes, each for its range of rows, and numbers and strings pass as
// the file stores them. The rows are the same as from the values' text.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import * as arrow from '@uwdata/flechette';
import { parquetWriteBuffer } from 'hyparquet-writer';
import { connect } from '../../dist/node.js';
import { withScript } from './with_database.mjs';

const pool = await connect({ nodes: 3 });
after(() => pool.close());

const ROWS = 150_000;
const SOURCE = `
  CREATE TABLE source AS SELECT i AS id, nullif(i % 7, 3)::smallint AS few, i * -4000000007 AS wide,
    ((i - 9000) / 100.0)::numeric(12,2) AS price, (i * 1e20)::numeric(30,1) AS huge, (i / 3.0)::real AS r,
    CASE i % 5000 WHEN 0 THEN 'NaN' ELSE i / 7::float8 END AS d, nullif(i % 3, 2) = 0 AS flag,
    date '1969-06-01' + i % 900 AS day, timestamp '1969-12-31' + i * interval '1.000001 s' AS at,
    time '00:00' + i * interval '0.5 s' AS clock, 'kind ' || nullif(i % 5, 0) AS kind,
    CASE WHEN i % 11 > 0 THEN 'é\t\\' || i END AS label, CASE WHEN i % 4 > 0 THEN ARRAY[i, NULL] END AS list
  FROM generate_series(1, ${ROWS}) g(i)`;

const rowsOf = async (db, sql) => (await db.query(sql, [], { rowMode: 'array' })).rows;

const differing = (db, a, b) =>
  rowsOf(db, `(SELECT (${a})::text FROM copy EXCEPT ALL SELECT (${b})::text FROM source) LIMIT 1`);

test('several nodes each load their share of one file', () =>
  withScript(pool, SOURCE, async (db) => {
    const all = 'id, few, wide, price, huge, r, d, flag, day, at, clock, kind, label, list';
    for (const format of ['parquet', 'arrow']) {
      const file = await db.exportFile('TABLE source', format);
      const { affectedRows, profile } = await db.importFile('copy', file);
      assert.equal(affectedRows, ROWS);
      assert.deepEqual(await differing(db, all, all), [], format);
      const scan = profile.operators.find(({ label }) => label === 'File Scan');
      if (format === 'parquet') assert.equal(scan.perNode.filter((node) => node.rowsOut).length, 3);

      await db.exec(`DROP TABLE copy; CREATE TABLE copy (id numeric(9,1), few bigint, wide text, price numeric(9,1),
        huge numeric, r float8, d real, flag text, day timestamp, at timestamp(0), clock text, kind varchar(6),
        label text, list jsonb) DISTRIBUTED REPLICATED`);
      await db.importFile('copy', file);
      const converted = `id::numeric(9,1), few, wide, price::numeric(9,1), r::text::float8, day::timestamp,
        at::timestamp(0), kind`;
      assert.deepEqual(
        await differing(db, 'id, few, wide, price, r, day, at, kind', converted),
        [],
      );
      await db.exec('DROP TABLE copy');
    }
  }));

test('the first bad row is named, whichever node and column has it', () =>
  withScript(pool, 'CREATE TABLE t (a smallint, b int NOT NULL)', async (db) => {
    const column = (name, bad, value) => ({
      name,
      type: 'INT32',
      data: Array.from({ length: 400_000 }, (_, at) => (bad.includes(at + 1) ? value : at % 9)),
    });
    const load = (a, b) =>
      db.importFile(
        't',
        parquetWriteBuffer({ columnData: [column('a', a, 40_000), column('b', b, null)] }),
      );
    await assert.rejects(load([390_000, 150_002], [150_003]), {
      code: '22003',
      message: /line 150002, column a: .*40000/,
    });
    await assert.rejects(load([150_002], [390_000, 150_001]), {
      code: '23502',
      message: /line 150001, column b/,
    });
    assert.deepEqual(await rowsOf(db, 'SELECT count(*) FROM t'), [[0]]);
  }));

test('numbers at the ends of their types keep their values', () =>
  withScript(pool, '', async (db) => {
    const nan = new Float64Array(BigUint64Array.of(0xfff8_0000_0000_0123n, 0x7ff8n << 48n).buffer);
    const table = arrow.tableFromArrays({
      u32: Uint32Array.of(2 ** 32 - 1, 1),
      u64: BigUint64Array.of(2n ** 64n - 1n, 1n),
      i8: Int8Array.of(-128, 127),
      i64: BigInt64Array.of(-(2n ** 63n), 2n ** 63n - 1n),
      nan,
    });
    const file = arrow.tableToIPC(table, {});
    await db.importFile('t', file);
    assert.deepEqual(await rowsOf(db, 'SELECT t::text FROM t ORDER BY i8'), [
      ['(4294967295,18446744073709551615,-128,-9223372036854775808,NaN)'],
      ['(1,1,127,9223372036854775807,NaN)'],
    ]);
    assert.deepEqual(await rowsOf(db, 'SELECT count(DISTINCT nan) FROM t'), [[1]]);
    await db.exec('CREATE TABLE s (u32 int8, u64 int8, i8 int8, i64 int8, nan float8)');
    await assert.rejects(db.importFile('s', file), { code: '22003', message: /column u64/ });
  }));

// Each cause of 53200 is reproduced, named in the hint, and cured by the remedy that the hint gives.
import assert from 'node:assert/strict';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, before, test } from 'node:test';
import { connect } from '../../dist/node.js';

const folder = mkdtempSync(join(tmpdir(), 'hotshard-memory-'));
const wideFile = join(folder, 'wide.csv');
let fixtures;
before(async () => {
  writeFileSync(wideFile, `1,${'w'.repeat(10_000)}\n`.repeat(2000));
  fixtures = await connect({ nodes: 4 });
  await fixtures.exec(`SET auto_analyze = off; SET enable_spill = off;
    CREATE TABLE big AS SELECT i AS id, i % 100 AS k, md5(i::text) AS s FROM generate_series(1, 160000) g(i) DISTRIBUTED BY (id);
    CREATE TABLE small AS SELECT i AS id, i AS tag FROM generate_series(0, 99) g(i) DISTRIBUTED BY (tag)`);
});
after(async () => {
  await fixtures.close();
  rmSync(folder, { recursive: true });
});

const groups = (suffix) =>
  `SELECT count(*) FROM (SELECT id, s || '${suffix}' FROM big GROUP BY 1, 2) g`;
const GROWN = `CREATE TABLE grown (id int, s text) DISTRIBUTED BY (s); INSERT INTO grown VALUES (1, 'a');
  ANALYZE; INSERT INTO grown SELECT id, s FROM big;`;

const CASES = {
  'stale statistics': {
    setup: GROWN,
    sql: 'SELECT max(grown.s) FROM small JOIN grown ON grown.id = small.id',
    hint: /statistics of "grown" are stale/,
    remedy: 'ANALYZE grown',
    limit: '1MB',
  },
  'a large broadcast': {
    setup: GROWN,
    sql: 'SELECT max(grown.s) FROM big JOIN grown ON grown.id = big.k',
    hint: /build side is broadcast/,
    remedy: 'SET optimizer_enable_motion_broadcast = off',
  },
  'the wrong build side': {
    setup: 'ANALYZE; SET optimizer_join_order = query',
    sql: 'SELECT max(s) FROM small JOIN big ON big.k = small.id',
    operator: /Hash Join/,
    hint: /larger side the build side/,
    remedy: 'SET optimizer_join_order = exhaustive',
    limit: '1MB',
  },
  'a hash table reserved from its estimate': {
    setup: `ANALYZE; DELETE FROM big WHERE id > 100;
      SET enable_estimate_hash_table_size = on; SET optimizer_join_order = query`,
    sql: 'SELECT max(a.s), max(b.s), sum(a.k + b.k) FROM small JOIN (big a JOIN big b USING (id)) USING (id)',
    hint: /enable_estimate_hash_table_size = off/,
    remedy: 'SET enable_estimate_hash_table_size = off',
    limit: '1MB',
  },
  'the branches of UNION ALL': {
    sql: [...'abcde'].map(groups).join(' UNION ALL '),
    operator: /Aggregate/,
    hint: /union_all_mode = serial/,
    remedy: 'SET union_all_mode = serial',
  },
  'a small resource group': {
    setup: "CALL create_resource_group('small', 20); SET resource_group = 'small'",
    sql: groups('a'),
    operator: /Aggregate/,
    hint: /"small" has only 20%/,
    remedy: "CALL create_resource_group('small', 90)",
  },
  'skew onto one node': {
    setup: 'CREATE TABLE skewed AS SELECT id, 1 AS k, s FROM big DISTRIBUTED BY (k); ANALYZE',
    sql: 'SELECT count(*) FROM (SELECT k, id, s FROM skewed GROUP BY 1, 2, 3) g',
    hint: /skew or shard pruning/,
    remedy: 'ALTER TABLE skewed SET DISTRIBUTED BY (id)',
  },
  'an import of wide rows': {
    setup: 'CREATE TABLE wide (id int, s text)',
    sql: `COPY wide FROM '${wideFile}' (FORMAT csv)`,
    hint: /lower batch_size/,
    remedy: 'SET batch_size = 16; SET import_max_dop = 2; SET exchange_max_batches = 1',
    limit: '4MB',
  },
};

for (const [name, { setup = '', sql, operator, hint, remedy, limit = '6MB' }] of Object.entries(
  CASES,
)) {
  test(`out of memory by ${name}`, async () => {
    const db = await fixtures.clone();
    await db.exec(`${setup}; SET node_memory_limit = '${limit}'`);
    await assert.rejects(db.query(sql), (error) => {
      assert.equal(error.code, '53200');
      assert.match(error.message, /on node \d in .* \(operator \d+\)/);
      if (operator) assert.match(error.message, operator);
      assert.match(
        error.detail,
        /queries=\(\d+,\d+\); Used\/Limit: \d+\/\d+ quota\/sum_quota: \d+\/100/,
      );
      assert.match(error.hint, hint);
      return true;
    });
    await db.exec(`${remedy}; ${sql}`);
    await db.close();
  });
}

test('out of memory by a concurrent query', async () => {
  const db = await fixtures.clone();
  await db.exec("SET node_memory_limit = '5MB'");
  const other = await db.session();
  await other.exec('SET enable_spill = off; SET batch_size = 100');
  // A stream that nobody reads keeps its groups on the nodes.
  for await (const _ of other.stream('SELECT id, s FROM big GROUP BY 1, 2')) {
    await assert.rejects(db.query(groups('a')), {
      code: '53200',
      detail: /queries=\(\d+,\d+\)\(\d+,\d+\);/,
      hint: /Concurrent queries/,
    });
    break;
  }
  assert.deepEqual((await db.query(groups('a'))).rows, [{ count: 160000 }]);
  await db.close();
});

test('work_mem names the operator that it refused, not one that feeds it', async () => {
  const db = await fixtures.clone();
  await db.exec("SET work_mem = '64kB'");
  await assert.rejects(db.query(groups('a')), { message: /Aggregate .* exceed work_mem/ });
  await db.close();
});

test('max_result_size stops a query but not a stream', async () => {
  const db = await fixtures.clone();
  await db.exec("SET max_result_size = '1MB'");
  await assert.rejects(db.query('SELECT * FROM big'), { code: '54000', hint: /LIMIT/ });
  let count = 0;
  for await (const { rows } of db.stream('SELECT * FROM big')) count += rows.length;
  assert.equal(count, 160000);
  await db.close();
});

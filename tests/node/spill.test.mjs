// Every operator that spills gives PostgreSQL's answer, in memory and in the least work_mem, and
// its counters show that the rare path ran.
import assert from 'node:assert/strict';
import { after, before, describe, test } from 'node:test';
import { PGlite } from '@electric-sql/pglite';
import { connect } from '../../dist/node.js';

const WORK_MEM = 64 * 1024;
const TABLES = `
  CREATE TABLE hot (k int, v int, s text);
  INSERT INTO hot SELECT CASE WHEN i % 5 = 0 THEN i WHEN i % 100 = 1 THEN NULL ELSE 7 END, i, repeat('h', i % 70) || i
    FROM generate_series(1, 12000) g(i);
  CREATE TABLE even (k int, v int, s text);
  INSERT INTO even SELECT CASE WHEN i <= 20 THEN 7 WHEN i % 500 = 0 THEN NULL ELSE i END, i * 811 % 15013, md5(i::text)
    FROM generate_series(1, 9000) g(i);
  CREATE TABLE wide (k int, s text);
  CREATE INDEX ON hot (k);
  INSERT INTO wide SELECT i % 150, repeat(md5(i::text), CASE WHEN i % 10 = 0 THEN 250 ELSE 3 END)
    FROM generate_series(1, 600) g(i);`;

let db;
let postgres;
before(async () => {
  [db, postgres] = await Promise.all([connect({ nodes: 1 }), PGlite.create()]);
  await Promise.all([db.exec(TABLES), postgres.exec(TABLES)]);
  await db.exec("SET optimizer_join_order = 'query'");
});
after(() => Promise.all([db.close(), postgres.close()]));

const asText = ({ rows }) => rows.map((row) => row.map(String).join('|'));

/** Checks the answer under both limits, and gives that kind of operator's counters under the small one. */
async function spilled(kind, sql) {
  const expected = asText(await postgres.query(sql, [], { rowMode: 'array' }));
  let profile;
  for (const workMem of ['256MB', '64kB']) {
    await db.exec(`SET work_mem = '${workMem}'`);
    const result = await db.query(sql, [], { rowMode: 'array' });
    assert.deepEqual(asText(result), expected, `under ${workMem}`);
    profile = result.profile;
  }
  const counters = profile.operators
    .filter((op) => op.kind === kind)
    .flatMap((op) => [...op.perNode, ...(op.leader ? [op.leader] : [])]);
  for (const { memoryBytes } of counters)
    assert.ok(memoryBytes <= WORK_MEM, `${memoryBytes} bytes`);
  return counters.sort((a, b) => b.spillBytes - a.spillBytes)[0];
}

const kindsOf = (join) => new Set(join.joinEvents.map((event) => event.kind));

describe('the hash join', () => {
  const ON = 'p.k = b.k AND (b.k <> 7 OR b.v BETWEEN p.v AND p.v + 2)';
  const joined = (kind, build, on) =>
    `SELECT count(*), count(p.v), count(b.v), sum(p.v * 3 + b.v), sum(length(coalesce(p.s, '') || coalesce(b.s, '')))
     FROM even p ${kind} JOIN ${build} b ON ${on}`;
  const tested = (test) => `SELECT count(*), sum(v) FROM even p WHERE ${test}`;
  const exists = `EXISTS (SELECT FROM hot b WHERE ${ON} AND b.s <> p.s)`;

  for (const kind of ['INNER', 'LEFT', 'RIGHT', 'FULL']) {
    test(`${kind} JOIN doubles its batches, and needs no loop for even keys`, async () => {
      const join = await spilled('hash_join', joined(kind, 'even', 'p.v = b.k'));
      assert.ok(join.batches >= 8 && join.batches <= 32, `${join.batches} batches`);
      assert.equal(join.fragments, 1);
    });

    test(`${kind} JOIN loops over a hot key's fragments, and names the key`, async () => {
      const join = await spilled('hash_join', joined(kind, 'hot', ON));
      assert.ok(join.fragments > 10, `${join.fragments} fragments`);
      assert.equal(join.joinEvents.find((event) => event.kind === 'stuck').key, 7);
      assert.equal(kindsOf(join).has('unmatched'), kind === 'LEFT' || kind === 'FULL');
    });
  }

  for (const [kind, sql] of Object.entries({
    semi: tested(exists),
    anti: tested(`NOT ${exists}`),
    mark: tested(`v % 2 = 0 OR ${exists}`),
  })) {
    test(`the ${kind} join keeps match bits across its fragments`, async () => {
      const join = await spilled('hash_join', sql);
      assert.ok(join.fragments > 10, `${join.fragments} fragments`);
      assert.ok(kindsOf(join).has('unmatched'));
    });
  }

  test('NOT IN sees a NULL in any batch', async () => {
    await spilled('hash_join', tested('k NOT IN (SELECT k FROM hot)'));
    const join = await spilled('hash_join', tested('k NOT IN (SELECT v * 2 FROM hot)'));
    assert.ok(join.batches > 1);
  });

  // 4,096 match bits fit in memory here, so these go to disk too.
  test('a join with no equality is one batch that loops', async () => {
    const join = await spilled(
      'hash_join',
      `SELECT count(*), sum(p.i * b.k), sum(length(b.s)) FROM generate_series(1, 6000) p(i)
       LEFT JOIN (SELECT * FROM wide WHERE k % 5 = 0) b ON p.i BETWEEN b.k * 40 + 1 AND b.k * 40 + 3`,
    );
    assert.equal(join.batches, 1);
    assert.ok(join.fragments > 2, `${join.fragments} fragments`);
    const last = join.joinEvents.at(-1);
    assert.deepEqual([last.kind, last.probeRows, last.matchedRows], ['unmatched', 6000, 90]);
  });

  test('doubling stops when the batches would take half of the memory', async () => {
    const join = await spilled(
      'hash_join',
      `SELECT count(*), sum(length(b.s)) FROM even p
       LEFT JOIN (SELECT i, md5(i::text) AS s FROM generate_series(1, 60000) g(i)) b ON b.i = p.v AND b.s <> p.s`,
    );
    assert.equal(join.batches, 32);
    assert.ok(join.fragments > 1);
  });

  test('rows larger than a write buffer go to disk alone', async () => {
    const join = await spilled(
      'hash_join',
      'SELECT count(*), sum(length(a.s || b.s)), max(md5(a.s || b.s)) FROM wide a FULL JOIN wide b ON a.k = b.k',
    );
    assert.ok(join.batches > 1);
  });

  test('rows of most of work_mem are joined one at a time', async () => {
    const table = `CREATE TABLE long AS SELECT i % 3 AS k, repeat(md5(i::text), 1200 + i * 9) AS s
      FROM generate_series(1, 30) g(i)`;
    await Promise.all([db.exec(table), postgres.exec(table)]);
    const join = await spilled(
      'hash_join',
      `SELECT count(*), max(md5(a.s || b.s)) FROM long a FULL JOIN long b ON a.k = b.k + 1`,
    );
    assert.ok(join.fragments >= 10, `${join.fragments} fragments`);
  });

  test('a row larger than work_mem gets an error that says so', async () => {
    await db.exec("SET work_mem = '64kB'");
    await db.exec("CREATE TABLE huge AS SELECT 7 AS k, repeat('x', 70000) AS s");
    await assert.rejects(
      db.query('SELECT count(b.s || p.s) FROM even p JOIN huge b USING (k)'),
      (error) => {
        assert.match(
          `${error.message} ${error.detail}`,
          /single row of \d+ bytes is larger than work_mem/,
        );
        return true;
      },
    );
  });
});

describe('the aggregate', () => {
  test('takes short steps when its states are long strings', async () => {
    const aggregate = await spilled(
      'aggregate',
      `SELECT count(*), max(md5(m)) FROM (SELECT max(repeat(s, 200)) AS m FROM even GROUP BY v % 500) g`,
    );
    assert.ok(aggregate.spillBytes > 0);
  });

  test('partitions its overflow, and partitions that again', async () => {
    const aggregate = await spilled(
      'aggregate',
      `SELECT count(*), sum(n * total) FROM (SELECT md5((i % 30011)::text), count(*) AS n, sum(i) AS total
       FROM generate_series(1, 50000) g(i) GROUP BY 1) g`,
    );
    assert.ok(aggregate.batches > 16, `${aggregate.batches} partitions`);
  });

  test('sends groups to disk when their states outgrow the memory', async () => {
    const aggregate = await spilled(
      'aggregate',
      `SELECT v % 90, md5(string_agg(s, ',' ORDER BY v)), min(s), count(*) FROM hot GROUP BY 1 ORDER BY 1`,
    );
    assert.ok(aggregate.batches > 16, `${aggregate.batches} partitions`);
  });

  test('keeps the order of rows within a group', async () => {
    const aggregate = await spilled(
      'aggregate',
      `SELECT v % 1500, md5(string_agg(v::text, ',' ORDER BY s COLLATE "C")), max(s) FROM hot GROUP BY 1 ORDER BY 1`,
    );
    assert.ok(aggregate.spillBytes > 0);
  });

  for (const sql of [
    'SELECT count(DISTINCT s), count(DISTINCT v) FROM hot',
    'SELECT count(*) FROM (SELECT v FROM hot EXCEPT ALL SELECT v FROM even) x',
    'SELECT count(*), sum(length(s)) FROM (SELECT DISTINCT s FROM wide) x',
  ]) {
    test(sql, async () => assert.ok((await spilled('aggregate', sql)).spillBytes > 0));
  }
});

describe('the sort', () => {
  test('merges more runs than fit at once', async () => {
    const sort = await spilled(
      'sort',
      'SELECT i FROM generate_series(1, 60000) g(i) ORDER BY i % 3, md5(i::text) DESC OFFSET 59000',
    );
    assert.ok(sort.batches > 64, `${sort.batches} runs`);
  });

  test('merges rows of very different sizes', async () => {
    const sort = await spilled('sort', 'SELECT k, s FROM wide ORDER BY s');
    assert.ok(sort.batches > 1);
  });

  test('keeps a small limit in memory, and spills for a large one', async () => {
    const small = await spilled(
      'sort',
      'SELECT v, s FROM even ORDER BY k DESC NULLS LAST, v LIMIT 10',
    );
    assert.equal(small.spillBytes, 0);
    const large = await spilled('sort', 'SELECT v, s FROM even ORDER BY s LIMIT 3000');
    assert.ok(large.spillBytes > 0);
  });
});

describe('a window over partitions larger than memory', () => {
  const over = (frame) => `OVER (PARTITION BY k = 7 ORDER BY ${frame})`;
  const CALLS = {
    ranks: ['rank()', 'dense_rank()', 'percent_rank()', 'cume_dist()'].map(
      (call) => `${call} ${over('v / 7')}`,
    ),
    tiles: [`row_number() ${over('v')}`, `ntile(7) ${over('v')}`],
    'far and varying offsets': [
      `lag(s, 3000) ${over('v')}`,
      `lead(s, v * 31 % 5000 - 900, 'none') ${over('v')}`,
    ],
    'values of a frame': ['first_value(s)', 'last_value(s)', 'nth_value(s, 900)'].map(
      (call) => `${call} ${over('v ROWS BETWEEN 1000 PRECEDING AND 2 FOLLOWING')}`,
    ),
    'sliding sums': [
      'v ROWS BETWEEN 2500 PRECEDING AND 10 PRECEDING',
      'v ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING',
      'v ROWS BETWEEN 3 FOLLOWING AND 1 FOLLOWING',
      'v / 7 DESC RANGE BETWEEN 300 PRECEDING AND 2 FOLLOWING',
      'v / 5000',
    ].map((frame) => `sum(v) ${over(frame)}`),
    'states that grow': [
      `max(s) ${over('v ROWS 40 PRECEDING')}`,
      `md5(string_agg(v::text, ',') ${over('v ROWS BETWEEN 5 PRECEDING AND 5 FOLLOWING')})`,
    ],
  };
  for (const [name, calls] of Object.entries(CALLS)) {
    test(name, async () => {
      const window = await spilled(
        'window',
        `SELECT v, s, ${calls.join(', ')} FROM hot ORDER BY v`,
      );
      assert.ok(window.spillBytes > 0);
    });
  }
});

test("a window's sort leaves room for partitions that come late", async () => {
  await db.exec('CREATE TABLE late AS SELECT i FROM generate_series(1, 6000) g(i); ANALYZE late');
  await db.exec("SET work_mem = '64kB'");
  for (let first = 100; first < 6000; first += 100) {
    const { rows } = await db.query(`SELECT sum(r)::int AS total FROM
      (SELECT row_number() OVER (PARTITION BY 'k' || greatest(i, ${first}) ORDER BY i) AS r FROM late) s`);
    assert.equal(rows[0].total, (first * (first + 1)) / 2 + 6000 - first);
  }
});

test('a shared WITH query spills once for all its readers', async () => {
  await db.exec("SET work_mem = '64kB'");
  const sql = `WITH w AS MATERIALIZED (SELECT v, s || 'x' AS s FROM hot)
    SELECT sum(length(s)) FROM w UNION ALL SELECT count(*) FROM w WHERE s LIKE '%7x' ORDER BY 1`;
  const result = await db.query(sql, [], { rowMode: 'array' });
  assert.deepEqual(asText(result), asText(await postgres.query(sql, [], { rowMode: 'array' })));
  const spilling = result.profile.operators.filter((op) =>
    op.perNode.some((node) => node.spillBytes > 0),
  );
  assert.equal(spilling.length, 1);
});

test('with enable_spill off, each operator fails instead', async () => {
  const session = await db.session();
  await session.exec("SET work_mem = '64kB'; SET enable_spill = off");
  for (const sql of [
    'SELECT count(*) FROM hot a JOIN even b ON a.s = b.s',
    'SELECT count(DISTINCT s) FROM hot',
    'SELECT s FROM hot ORDER BY s',
    'SELECT sum(v) OVER (), s FROM hot',
  ]) {
    await assert.rejects(session.query(sql), { code: '53200' }, sql);
  }
  await session.close();
});

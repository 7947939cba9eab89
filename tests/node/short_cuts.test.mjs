// The methods that the planner takes only for larger tables give PostgreSQL's answers, with NULLs, ties and
// little memory.
import assert from 'node:assert/strict';
import { after, before, test } from 'node:test';
import { PGlite } from '@electric-sql/pglite';
import { connect } from '../../dist/node.js';
import { judge } from '../fuzz/compare.mjs';
import { hotshardQuery, postgresQuery } from '../fuzz/engines.mjs';

const mixed = (seed, range) => `((i::bigint * i * ${seed} + i * 7919) % 1000003 % ${range})::int`;
const sometimes = (value, every) => `CASE WHEN i % ${every} > 0 THEN ${value} END`;
const TABLES = `
  CREATE TABLE fact AS SELECT i AS id, ${sometimes(mixed(3, 2000), 23)} AS who, i / 400 AS day,
    ${mixed(5, 7)} AS shop, ${sometimes(`${mixed(11, 90)} - 20`, 13)} AS n,
    ${sometimes(`(${mixed(13, 50000)} / 100.0)::numeric(9,2)`, 17)} AS price,
    ${sometimes(`${mixed(17, 9973)} / 8.0::float8 - 300`, 19)} AS x,
    ${sometimes(`'Word-' || ${mixed(19, 40)} || '@é.' || i % 3`, 29)} AS word
    FROM generate_series(1, 110000) g(i);
  CREATE TABLE person AS SELECT i / 10 * 10 + least(i % 10, 8) AS who, 'name ' || i % 700 AS name,
    ${sometimes("'town ' || i % 9", 11)} AS town, i % 5 AS weight FROM generate_series(0, 1900) g(i);
  CREATE TABLE day AS SELECT i AS day, i / 30 AS month FROM generate_series(0, 270) g(i);
  CREATE TABLE a AS SELECT i AS id, ${sometimes(mixed(3, 4), 31)} AS k, ${sometimes(mixed(7, 3000), 9)} AS v,
    CASE i % 200 WHEN 0 THEN 'NaN' WHEN 1 THEN '-Infinity' WHEN 2 THEN '-0' ELSE ${mixed(23, 900)} - 450::float8 END AS f,
    date '2020-01-01' + ${mixed(29, 2000)} AS at, 'a long prefix ' || ${mixed(31, 900)} AS s,
    (${mixed(37, 30000)} / 10.0)::numeric(8,1) AS d FROM generate_series(1, 900) g(i);
  CREATE TABLE b AS SELECT i AS id, ${sometimes(mixed(5, 5), 37)} AS k, ${sometimes(mixed(41, 3000), 14)} AS lo,
    ${sometimes(`${mixed(41, 3000)} + i % 30 - 3 + (i % 250 = 0)::int * 2000`, 15)}::bigint AS hi,
    CASE i % 300 WHEN 0 THEN 'NaN' WHEN 1 THEN '0' ELSE ${mixed(43, 900)} - 450::float8 END AS f,
    timestamp '2020-01-01' + ${mixed(47, 4000)} * interval '12 hours' AS at, 'a long prefix ' || ${mixed(53, 900)} AS s,
    (${mixed(59, 300000)} / 100.0)::numeric(9,2) AS d FROM generate_series(1, 1100) g(i);
  CREATE TABLE marked AS SELECT i % 100 AS k, CASE i % 100 WHEN 7 THEN 2147483647 ELSE i % 5 END AS n,
    CASE i % 100 WHEN 7 THEN '1e308'::float8 ELSE i % 5 END AS x,
    CASE i % 100 WHEN 7 THEN 'infinity' ELSE date '2020-01-01' + i % 9 END AS until
    FROM generate_series(1, 60000) g(i);
  CREATE TABLE kind AS SELECT i AS k, 'group ' || i % 2 AS name, i <> 7 AS is_real FROM generate_series(0, 99) g(i);
  ANALYZE`;

const RUNS = [
  [1, ''],
  [3, ''],
  [2, "SET work_mem = '64kB'"],
];

const postgres = new PGlite();
const pool = await connect({ nodes: 3 });
const databases = [];
before(async () => {
  // It would divide in rows that the join removes.
  await postgres.exec(`${TABLES}; SET enable_eager_aggregate = off`);
  for (const [nodes, settings] of RUNS) {
    const db = await pool.database({ nodes });
    await db.exec(`${TABLES}; ${settings}`);
    databases.push(db);
  }
});
after(() => Promise.all([postgres.close(), pool.close()]));

const outcomeOf = (running) => running.catch((error) => ({ error }));

async function agree(queries) {
  const differences = [];
  for (const sql of queries) {
    const expected = await outcomeOf(postgresQuery(postgres, sql));
    assert.ok(!expected.error?.code.startsWith('42'), `${sql}: ${expected.error?.message}`);
    for (const [run, db] of databases.entries()) {
      const found = await outcomeOf(hotshardQuery(db, sql));
      const { difference } = judge(found, expected, { isExact: true, tolerance: 1e-9 });
      if (difference) differences.push(`${sql}\n  on ${RUNS[run].join(' ')}: ${difference}`);
    }
  }
  assert.deepEqual(differences, []);
}

async function planOf(sql, options = '') {
  const { rows } = await databases[1].query(`EXPLAIN ${options} ${sql}`, [], { rowMode: 'array' });
  return rows.flat().join('\n');
}

const CONDITIONS = [
  'a.v BETWEEN b.lo AND b.hi',
  'a.v > b.lo AND a.v < b.hi',
  'a.v <= b.hi AND b.lo <= a.v + 9',
  'b.lo BETWEEN a.v - 2 AND a.v + 2',
  'a.v < b.lo - 2800',
  'a.k = b.k AND a.v >= b.lo AND a.v < b.hi',
  'a.f >= b.f AND a.f <= b.f + 1',
  "b.at > a.at AND b.at <= a.at + interval '1 day'",
  "a.s >= b.s AND a.s < b.s || '1'",
  'a.d > b.d AND a.d < b.d + 1.55',
  'a.v = b.lo OR a.v = b.hi',
  'a.id = b.id OR (a.s = b.s AND a.k = b.k) OR a.v BETWEEN b.lo AND b.lo + 1',
];

test('joins on ranges and ORs, of every kind', async () => {
  const pairs = (kind, on) =>
    `SELECT count(*), count(a.id), count(b.id), sum(a.id * 2000::bigint + b.id) FROM a ${kind} JOIN b ON ${on}`;
  for (const on of CONDITIONS) assert.match(await planOf(pairs('', on)), /Sorted Join/, on);
  await agree(
    CONDITIONS.flatMap((on) => [
      ...['', 'LEFT', 'RIGHT'].map((kind) => pairs(kind, on)),
      `SELECT count(*), sum(id) FROM a WHERE EXISTS (SELECT FROM b WHERE ${on})`,
      `SELECT count(*), sum(id) FROM b WHERE NOT EXISTS (SELECT FROM a WHERE ${on})`,
      `SELECT sum(id) FROM a WHERE k = 1 OR EXISTS (SELECT FROM b WHERE ${on})`,
    ]),
  );
  await agree([pairs('FULL', CONDITIONS[5])]);
});

test('the nearest row before or after', async () => {
  const queries = ['true', 'b.k = a.k', 'b.k = a.k AND b.id % 3 <> a.id % 3'].flatMap((also) => [
    `SELECT id, (SELECT max(lo) FROM b WHERE lo <= a.v AND ${also}) FROM a`,
    `SELECT id, (SELECT min(b.at) FROM b WHERE b.at > a.at AND ${also}) FROM a`,
    `SELECT id, (SELECT b.id FROM b WHERE lo < a.v AND ${also} ORDER BY lo DESC, b.id LIMIT 1) FROM a`,
    `SELECT a.id, n.id FROM a LEFT JOIN LATERAL (
       SELECT b.id FROM b WHERE b.f >= a.f AND ${also} ORDER BY b.f, b.id DESC LIMIT 3 OFFSET 1) n ON true`,
    `SELECT id, (SELECT max(b.s) FROM b WHERE b.s < a.s AND ${also}) FROM a`,
    `SELECT id, (SELECT min(lo) FROM b WHERE lo <= a.v AND ${also}) FROM a`,
  ]);
  assert.match(await planOf(queries[0]), /Nearest/);
  await agree(queries);
});

test('many small rounds of a recursion', async () => {
  const recursive = (body, select = 'count(*), sum(n), max(n)') =>
    `WITH RECURSIVE r(n, s) AS (${body}) SELECT ${select} FROM r`;
  const counting = recursive("SELECT 1, 'x' UNION ALL SELECT n + 1, s FROM r WHERE n < 3000");
  await agree([
    counting,
    recursive("SELECT 1, 'x' UNION SELECT (n * 7 + 3) % 211, s FROM r"),
    recursive(
      "SELECT 1, '' UNION ALL SELECT n + 1, s || n FROM r WHERE n < 400",
      'md5(max(s)), sum(length(s))',
    ),
    recursive("SELECT 5, 'x' UNION SELECT b.lo % 1100, b.s FROM r JOIN b ON b.id = n"),
    recursive(
      "SELECT 1, 'x' UNION ALL SELECT n + 1, coalesce(a.s, r.s) FROM r LEFT JOIN a ON a.id = n * 9 WHERE n < 200",
      'n, s',
    ),
    recursive("SELECT 1, 'x' UNION ALL SELECT n + 1, s FROM r, generate_series(1, 2) WHERE n < 16"),
    recursive(
      "SELECT 1, 'x' UNION ALL SELECT n + 1, s FROM r WHERE n < 500 AND NOT EXISTS (SELECT FROM b WHERE b.id = n + 1000 - 950 AND b.id > 99)",
    ),
    recursive("SELECT 1, 'x' UNION ALL SELECT n + 1 + 0 / (50 - n), s FROM r WHERE n < 90"),
    recursive("SELECT 1, 'x' UNION ALL SELECT n * 2, s FROM r"),
    'WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 + 0 / (50 - n) FROM r) SELECT n FROM r LIMIT 40',
  ]);
});

test('facts are grouped before their dimensions are joined', async () => {
  const star = (select, rest = '', kind = '') =>
    `SELECT ${select} FROM fact ${kind} JOIN person USING (who) JOIN day USING (day) ${rest}`;
  const sums = 'count(*), count(n), sum(price), avg(n), min(word), max(x), stddev(n)';
  const plan = await planOf(star('name, town, sum(price)', 'WHERE month < 8 GROUP BY 1, 2'));
  assert.match(plan, /Join[\s\S]*Aggregate/);
  await agree([
    star(`name, town, ${sums}`, 'WHERE month < 8 GROUP BY 1, 2'),
    star(`town, ${sums}`, 'GROUP BY 1', 'LEFT'),
    star(`town, ${sums}`, 'GROUP BY 1', 'FULL'),
    star(sums, 'WHERE weight > 9'),
    star(
      'town, sum(CASE WHEN weight = 1 THEN price END), count(*) FILTER (WHERE weight > 2)',
      'GROUP BY 1',
    ),
    star(
      'town, sum(CASE WHEN weight = 1 THEN price ELSE 1 END), sum(n * weight), sum(weight)',
      'GROUP BY 1',
    ),
    star('town, sum(CASE WHEN weight > 9 THEN 1 / n END)', 'GROUP BY 1'),
    star('name, sum(1000 / (fact.who - 1999))', 'GROUP BY 1'),
    star('month, count(DISTINCT shop), sum(n)', 'GROUP BY 1'),
    `SELECT count(*) FROM (${star('DISTINCT name, month')} EXCEPT ${star('name, month', 'WHERE n > 60')}) t`,
  ]);
});

test('a marker that the query leaves out does not overflow', async () => {
  const searched = [
    'SELECT count(*) FROM marked m JOIN kind d ON (m.k <> 7 AND m.n * 10 = d.k) OR m.k = d.k',
    'SELECT count(*) FROM marked m LEFT JOIN kind d ON m.k <> 7 AND (m.k = d.k OR m.n * 10 = d.k)',
    'SELECT count(*), count(d.k) FROM marked m LEFT JOIN kind d ON m.k <> 7 AND m.n + 94 < d.k',
    `SELECT sum((SELECT max(d.k) FROM kind d WHERE m.k <> 7 AND d.k < m.n * 10)) FROM marked m`,
  ];
  for (const sql of searched) assert.match(await planOf(sql), /Sorted (\w+ )?Join/);
  await agree([
    ...searched,
    'SELECT k, (SELECT sum(n * 10) FROM marked m WHERE m.k = d.k) FROM kind d WHERE k BETWEEN 8 AND 20',
    ...[
      'sum(CASE WHEN is_real THEN n * 10 END)',
      'sum(n + 1) FILTER (WHERE is_real)',
      "max(until - date '2020-01-01') FILTER (WHERE is_real)",
      'max(CASE WHEN is_real THEN x::real END)',
      'max(CASE WHEN is_real THEN x * 10 END)',
      'sum(x) FILTER (WHERE is_real)',
      'sum(CASE WHEN is_real THEN x END)',
    ].map((call) => `SELECT name, ${call} FROM marked JOIN kind USING (k) GROUP BY name`),
    'SELECT name, sum(n * 10) FROM marked JOIN kind USING (k) WHERE is_real GROUP BY name',
    'SELECT name, sum(x) FROM kind d LEFT JOIN marked m ON m.k = d.k AND is_real GROUP BY name',
    `WITH c AS (SELECT n * 10 AS w FROM marked JOIN kind USING (k) WHERE is_real)
      SELECT (SELECT count(*) FROM c WHERE w = 10), (SELECT count(*) FROM c WHERE w = 20)`,
  ]);
});

test('what is computed from an EXCEPT does not see the rows that it drops', () =>
  agree(
    ['EXCEPT', 'EXCEPT ALL'].flatMap((except) => [
      `SELECT * FROM (SELECT k FROM kind ${except} SELECT 0) s WHERE 100 / k > 20`,
      `SELECT * FROM (SELECT k FROM kind ${except} SELECT 0) s WHERE k < 50 AND 100 / k > 20`,
      `SELECT s.k FROM (SELECT k FROM kind ${except} SELECT 0) s JOIN day ON day = 100 / k AND month = 1`,
    ]),
  ));

test('LIMIT 0 computes nothing', () =>
  agree([
    'SELECT sum(100 / shop) FROM fact LIMIT 0',
    'SELECT id, sum(100 / shop) OVER () FROM fact LIMIT 0',
    `WITH c AS (SELECT sum(100 / shop) AS n FROM fact)
      SELECT count(*) FROM ((SELECT n FROM c LIMIT 0) UNION ALL (SELECT n FROM c LIMIT 0)) s`,
  ]));

test('INTERSECT and EXCEPT of no columns', () => {
  const sides = ['SELECT FROM kind', 'SELECT FROM day', 'SELECT FROM kind WHERE k < 0'];
  return agree(
    ['INTERSECT', 'EXCEPT', 'INTERSECT ALL', 'EXCEPT ALL'].flatMap((operator) =>
      sides.flatMap((left) =>
        sides.map((right) => `SELECT count(*) FROM (${left} ${operator} ${right}) s`),
      ),
    ),
  );
});

test('grouping sets are rolled up from the finest', async () => {
  const plan = await planOf('SELECT sum(x) FROM fact GROUP BY ROLLUP (shop, n, word)');
  assert.doesNotMatch(plan, /Nested Loop/);
  await agree(
    [
      'ROLLUP (shop, n, word)',
      'CUBE (shop, n, day / 100)',
      'GROUPING SETS ((shop, n), (n, word), (shop), (shop), (), (word))',
    ].flatMap((sets) =>
      ['', 'WHERE id < 0'].map(
        (where) => `
          SELECT shop, n, grouping(shop, n), count(*), count(x), sum(price), avg(price), avg(x), max(word),
            var_pop(id), sum(n) FILTER (WHERE who > 9) FROM fact ${where} GROUP BY ${sets}`,
      ),
    ),
  );
});

test('only the first ranks of each partition are sorted', async () => {
  const top = (rank, over, test) =>
    `SELECT r, count(*), sum(n) FROM (SELECT n, ${rank}() OVER (${over}) AS r FROM fact) t WHERE ${test} GROUP BY 1`;
  assert.match(await planOf(top('rank', 'PARTITION BY who ORDER BY n', 'r <= 2')), /Top-N Sieve/);
  await agree(
    ['row_number', 'rank', 'dense_rank'].flatMap((rank) => [
      top(rank, 'PARTITION BY who ORDER BY n', 'r <= 3'),
      top(rank, 'PARTITION BY word, shop ORDER BY n DESC', 'r = 2'),
      top(rank, 'PARTITION BY shop ORDER BY word DESC NULLS LAST, x, n', 'r < 40'),
      top(rank, 'ORDER BY price NULLS FIRST, n', '5 >= r'),
    ]),
  );
  await agree([
    `SELECT sum(c), sum(l) FROM (SELECT rank() OVER w AS r, count(*) OVER (PARTITION BY who) AS c, lead(n) OVER w AS l
       FROM fact WINDOW w AS (PARTITION BY who ORDER BY id)) t WHERE r = 1`,
    `SELECT sum(s * id), sum(r * id) FROM (SELECT id, sum(price) OVER w AS s, rank() OVER w AS r
       FROM fact WINDOW w AS (PARTITION BY word, shop ORDER BY x DESC, n)) t`,
  ]);
});

test('percentiles by selection, and variances in parts', async () => {
  for (const column of ['x', 'n', 'price']) {
    const median = `SELECT percentile_disc(0.5) WITHIN GROUP (ORDER BY ${column}) FROM fact`;
    assert.doesNotMatch(await planOf(median), /Sort/);
  }
  await agree(
    ['', 'GROUP BY shop', 'GROUP BY who', 'WHERE id < 3', 'WHERE id < 0']
      .map(
        (rest) => `
        SELECT percentile_cont(0.5) WITHIN GROUP (ORDER BY x), percentile_cont(0.13) WITHIN GROUP (ORDER BY n DESC),
          percentile_disc(0.9) WITHIN GROUP (ORDER BY n), percentile_disc(0) WITHIN GROUP (ORDER BY x DESC),
          percentile_cont(1) WITHIN GROUP (ORDER BY x) FILTER (WHERE n > 60), count(*),
          percentile_disc(0.3) WITHIN GROUP (ORDER BY price), corr(x, n), regr_sxy(id, shop * 0.1),
          stddev(n), stddev_pop(price), variance(id), var_pop(x), stddev(x + 1e6) FROM fact ${rest}`,
      )
      .concat(
        `SELECT k, percentile_disc(0.5) WITHIN GROUP (ORDER BY at), percentile_disc(0.2) WITHIN GROUP (ORDER BY at::date DESC),
           extract(epoch FROM percentile_disc(0.7) WITHIN GROUP (ORDER BY at AT TIME ZONE 'UTC')),
           percentile_disc(0) WITHIN GROUP (ORDER BY CASE WHEN id = 9 THEN '-infinity' ELSE at::date - 30000 END) FROM b GROUP BY 1`,
        'SELECT k, percentile_disc(0.999) WITHIN GROUP (ORDER BY f), percentile_cont(0.001) WITHIN GROUP (ORDER BY f), stddev(f) FROM a GROUP BY 1',
      ),
  );
});

test('many runs are merged in order, however they overlap', () =>
  agree(
    [
      'id',
      'id DESC',
      'shop, id',
      'id % 8, id',
      'word, x DESC, id',
      'price NULLS FIRST, id DESC',
    ].map(
      (order) =>
        `SELECT sum(r * id), sum(l * r) FROM (SELECT id, row_number() OVER w AS r, length(lag(word) OVER w) AS l
           FROM fact WINDOW w AS (ORDER BY ${order})) t`,
    ),
  ));

test('INTERSECT and EXCEPT are joins, in which NULL meets NULL', async () => {
  const sides = [
    [
      'SELECT DISTINCT who, word FROM fact',
      'SELECT lo, word FROM b, fact WHERE fact.id = b.id * 90',
    ],
    ['SELECT n, shop FROM fact', 'SELECT DISTINCT v - 20, k FROM a'],
    ['SELECT 1, k FROM a', 'SELECT k, k FROM b WHERE k <> 2'],
    [
      'SELECT DISTINCT d, s FROM a',
      'SELECT d, s FROM b UNION SELECT d * 1.0, s FROM a WHERE k = 1',
    ],
  ];
  assert.match(await planOf(sides[1].join(' INTERSECT ')), /Semi Join/);
  await agree(
    ['INTERSECT', 'EXCEPT'].flatMap((kind) => [
      ...sides.map(
        ([l, r]) =>
          `SELECT count(*), count(p), count(q), sum(p) FROM (${l} ${kind} (${r})) t(p, q)`,
      ),
      `SELECT id FROM a WHERE id < 60 AND EXISTS (SELECT k FROM b WHERE b.id <= a.id ${kind} SELECT a.k)`,
    ]),
  );
});

test('a frame that stays, and one whose rows are only counted', () =>
  agree(
    [
      'PARTITION BY shop',
      'PARTITION BY who ORDER BY n',
      'PARTITION BY who RANGE BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING EXCLUDE TIES',
      'PARTITION BY who ORDER BY id ROWS BETWEEN 3 FOLLOWING AND 9 FOLLOWING',
      'PARTITION BY who ORDER BY n RANGE BETWEEN 2 PRECEDING AND 1 FOLLOWING EXCLUDE GROUP',
    ].map(
      (over) => `
        SELECT sum(a * id), sum(b * id), sum(c * id), sum(d), count(e), sum(length(e)) FROM (
          SELECT id, count(*) OVER w AS a, count(id) OVER w AS b, count(n) OVER w AS c, avg(price) OVER w AS d,
            max(word) OVER w AS e FROM fact WHERE id < 30000 WINDOW w AS (${over})) t`,
    ),
  ));

test('a total over all rows of a large table is joined to them', async () => {
  const shares = (where) => `
    SELECT sum(a), sum(b), min(c), sum(d) FROM (
      SELECT x / sum(x) OVER () AS a, count(*) FILTER (WHERE n > 0) OVER () AS b, max(word) OVER () AS c,
        price - avg(price) OVER () + 1 AS d FROM fact WHERE ${where}) t`;
  assert.doesNotMatch(await planOf(shares('shop > 1')), /WindowAgg/);
  assert.match(await planOf(shares('id < 99')), /WindowAgg/);
  await agree(['shop > 1', 'id < 99', 'id % 2 + 2 < 2 OR id < 0'].map(shares));
});

test("the leader's few rows go to a large replicated table", async () => {
  const db = await pool.database({ nodes: 3 });
  await db.exec(`
    CREATE TABLE days AS SELECT i AS day, i / 7 AS week FROM generate_series(0, 29999) g(i) DISTRIBUTED REPLICATED`);
  const { rows, profile } = await db.query(`
    SELECT count(*)::int AS days, sum(day)::int AS total FROM days
    WHERE day IN (SELECT day FROM days WHERE week = (SELECT week FROM days WHERE day = 703))`);
  assert.deepEqual(rows, [{ days: 7, total: 7 * 703 }]);
  const gathered = profile.operators.filter(({ kind }) => kind === 'gather');
  assert.ok(gathered.length > 0 && gathered.every(({ leader }) => leader.rowsOut <= 7));
});

test('numbers and strings that are printed or built in place', () =>
  agree([
    `SELECT id, (f / 8)::text, (f * 1e-7)::text, (f * 1e12)::text, (d::float8 / 100)::text, (f / 3)::text, (d / 1000)::text
     FROM a`,
    `SELECT id, (f / 8)::numeric, (f * 1e-9)::numeric, (d::float8 * 1e11)::numeric, (f / 3)::numeric, d::float4::numeric
     FROM a WHERE f > '-Infinity'`,
    `SELECT k, sum(f * 0)::text, sum(-0::float8)::text, sum(f::float4) FILTER (WHERE id = 2)::text FROM a WHERE id % 200 = 2 GROUP BY 1`,
    `SELECT word, translate(word, 'Wd-W1', 'w_'), translate(word, 'é1', 'eü'), concat_ws('', n, word, NULL), concat_ws(word, n, x),
       string_to_array(word, '-', 'Word')::text, string_to_array(word, NULL)::text, string_to_array(left(word, n), '')::text
     FROM fact WHERE id < 300`,
    `SELECT shop, array_agg(n ORDER BY id)::text, array_agg(id ORDER BY id)::text, array_agg(word ORDER BY id)::text,
       array_agg(ROW(x, ARRAY[price]) ORDER BY id)::text FROM fact WHERE id < 300 GROUP BY 1`,
  ]));

test('quotients whose dividends need over 128 bits', () =>
  agree([
    `SELECT id, (v - 1500) / 7.0 / (d / 3 + 1), (d * 1e9 / 7) / (-0.3 - id / 11.0), sqrt(d / 13) FROM a WHERE id < 400`,
  ]));

test('a char(n) equals one of the same length that was never padded', () =>
  agree(
    [
      "CASE WHEN id % 2 = 0 THEN c ELSE '1' END",
      "coalesce(nullif(c, '1'), '1')",
      "greatest(c, '2')",
      "lag(c, 900, '1') OVER (ORDER BY id)",
      "(SELECT max(x) FROM (SELECT c AS x WHERE false UNION ALL SELECT '1') u)",
      "(SELECT x FROM (VALUES ('0'::char(5)), ('1')) v(x) ORDER BY 1 DESC LIMIT 1)",
      "(ARRAY[c, '1'])[2]",
      "(ARRAY[c] || '1'::bpchar)[2]",
      "(array_replace(ARRAY[c], c, '1'))[1]",
      `CASE id % 50 ${Array.from({ length: 50 }, (_, k) => `WHEN ${k} THEN '${k % 3}'`).join(' ')} ELSE c END`,
    ].map(
      (value) => `
        WITH t AS (SELECT id, k::text::char(5) AS c FROM a), u AS MATERIALIZED (SELECT c, ${value} AS d FROM t)
        SELECT count(*) FILTER (WHERE c = d), count(*) FILTER (WHERE c IN ('1', '2 ')), count(DISTINCT d),
          (SELECT count(*) FROM u JOIN (SELECT DISTINCT c FROM t) t ON t.c = d) FROM u`,
    ),
  ));

test('filters reach shared queries, unions and scans', () =>
  agree([
    `WITH s AS (SELECT shop, day, sum(n) AS t, rank() OVER (ORDER BY sum(n)) AS r FROM fact GROUP BY 1, 2)
     SELECT x.day, x.t, y.t, y.r FROM s x JOIN s y USING (day) WHERE x.shop = 1 AND y.shop = 2`,
    `WITH s AS (SELECT shop, day, sum(n) AS t FROM fact GROUP BY 1, 2)
     SELECT x.day, x.t, y.t, (SELECT count(*) FROM s) FROM s x LEFT JOIN s y ON x.day = y.day AND y.shop = 2 WHERE x.shop = 1`,
    `SELECT month, count(*), sum(v) FROM (SELECT day, n AS v FROM fact UNION ALL SELECT lo, d FROM b UNION ALL SELECT NULL, 1) u
     JOIN day USING (day) WHERE month IN (1, 7) GROUP BY 1`,
    'SELECT count(*), sum(n) FROM fact JOIN a ON a.v = fact.n + 0 AND a.k = shop WHERE price BETWEEN 3 AND 400',
    'SELECT count(*), sum(id) FROM fact WHERE n IN (SELECT lo - 30 FROM b WHERE id < 200) AND day IN (SELECT day FROM day WHERE month = 4)',
  ]));

test('a function of a repeated string', () =>
  agree([
    `SELECT upper(left(word, 6)), split_part(word, '@', 2), md5(word) < '8', word ILIKE '%D-1%é%', replace(word, 'é', 'ee'),
       CASE WHEN n > 0 THEN length(reverse(word)) END, position('@' IN word), count(*) FROM fact GROUP BY 1, 2, 3, 4, 5, 6, 7`,
    "SELECT left(word, n) IN ('', 'W', 'Word-1', 'Word-12', NULL), right(word, 3) NOT IN ('é.1'), count(*) FROM fact GROUP BY 1, 2",
    "SELECT sum(CASE WHEN word LIKE '%.1' THEN 10 / right(word, 1)::int END) FROM fact",
  ]));

test("simple regular expressions match as PostgreSQL's engine does", async () => {
  let state = 1;
  const pick = (choices) => {
    state = (state * 48271) % 2147483647;
    return choices[state % choices.length];
  };
  const item = () =>
    pick(['a', 'b', '.', '[ab]', '[^a]', '\\d', '\\w', '\\s', '\\.', '[0-9.]']) +
    pick(['', '', '*', '+', '?', '{2}', '{1,2}']);
  const part = () =>
    pick([
      item(),
      item(),
      `(${item()})`,
      `(${item()}${item()})`,
      pick(['(?:ab)?', '(?:a)?', '(?:1\\.)?']),
    ]);
  const pattern = () => pick(['', '^']) + part() + part() + pick(['', part()]) + pick(['', '$']);
  const text = (_, at) => Array.from({ length: at % 9 }, () => pick([...'aabb12. \né'])).join('');
  const texts = Array.from({ length: 40 }, text).map((each) => `('${each}')`);
  await agree(
    Array.from({ length: 150 }, pattern).map(
      (each) => `
        SELECT t, regexp_match(t, '${each}')::text, regexp_replace(t, '${each}', '<\\&>', 'g')
        FROM (VALUES ${texts}) v(t) WHERE t !~ 'é' OR '${each}' !~ 'w'`,
    ),
  );
});

test('a write that joins on the keys of both tables moves no row', async () => {
  const db = await pool.database({ nodes: 3 });
  await db.exec(`
    CREATE TABLE t AS SELECT i AS id, 0 AS v FROM generate_series(1, 3000) g(i) DISTRIBUTED BY (id);
    CREATE TABLE u AS SELECT i * 2 AS id FROM generate_series(1, 2000) g(i) DISTRIBUTED BY (id)`);
  for (const sql of ['UPDATE t SET v = 1 FROM u', 'DELETE FROM t USING u']) {
    const { affectedRows, profile } = await db.query(`${sql} WHERE t.id = u.id`);
    assert.equal(affectedRows, 1500);
    const kinds = profile.operators.map(({ kind }) => kind);
    assert.ok(kinds.includes('hash_join') && !kinds.includes('broadcast'), `${kinds}`);
  }
  assert.deepEqual((await db.query('SELECT count(*), sum(v) FROM t')).rows, [
    { count: 1500, sum: 0 },
  ]);
});

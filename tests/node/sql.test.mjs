// What the binder gives besides rows: names and types, positions and hints, parameters and limits.
import assert from 'node:assert/strict';
import { after, before, test } from 'node:test';
import { connect } from '../../dist/node.js';
import { repeat, SHAPES } from '../nesting.mjs';

let db;
before(async () => {
  db = await connect({ nodes: 2 });
  await db.exec(`CREATE TABLE orders (id int, total numeric(8,2), note varchar(9));
    INSERT INTO orders VALUES (1, 2.5, 'first'), (2, NULL, NULL)`);
});
after(() => db.close());

const rows = async (sql, parameters = []) =>
  (await db.query(sql, parameters, { rowMode: 'array' })).rows;
const failure = (sql, parameters) =>
  db.query(sql, parameters).then(
    () => assert.fail(`no error from ${sql.slice(0, 80)}`),
    (error) => error,
  );

test('columns are named and typed as in PostgreSQL', async () => {
  const { fields } =
    await db.query(`SELECT o.note, total, id + 1, id::text, '1'::int8, upper(note), 'a',
    CASE WHEN true THEN 1 END, CASE WHEN true THEN 1 ELSE id END, (SELECT max(id) FROM orders), EXISTS (SELECT),
    nullif(1, 2), current_date, extract(year FROM now()), trim(note), NULL AS "Mixed Case" FROM orders o`);
  assert.deepEqual(
    fields.map(({ name, type }) => `${name} ${type}`),
    [
      'note varchar(9)',
      'total numeric(8,2)',
      '?column? integer',
      'id text',
      'int8 bigint',
      'upper text',
      '?column? text',
      'case integer',
      'id integer',
      'max integer',
      'exists boolean',
      'nullif integer',
      'current_date date',
      'extract numeric',
      'btrim text',
      'Mixed Case text',
    ],
  );
});

test('an error points at its cause, and suggests a name that is near', async () => {
  for (const [sql, at, code, meant] of [
    ["SELECT 'é€', 1 + FROM orders", 'FROM', '42601'],
    ['SELECT id, totl FROM orders', 'totl', '42703', 'total'],
    ['SELECT o.nte FROM orders o', 'o.nte', '42703', 'o.note'],
    ['SELECT orders.id FROM orders o', 'orders.id', '42P01', 'o'],
    ['SELECT * FROM ordres', 'ordres', '42P01', 'orders'],
    ['SELECT * FROM table_skew', 'table_skew', '42P01', 'sys.table_skew'],
    ['SELECT uper(note) FROM orders', 'uper', '42883', 'upper'],
    ['SELECT 1::intger', 'intger', '42704', 'integer'],
    ["SELECT id + 'x' FROM orders", "'x'", '22P02'],
    ['SELECT id + note FROM orders', '+', '42883'],
    ['SELECT max(id), 1 + id AS next FROM orders', 'id AS', '42803'],
    ["INSERT INTO orders VALUES (1, 2, 'a'), (1, 'two', 'b')", "'two'", '22P02'],
    ['CREATE TABLE t (a int ENCODE zstd, b nonsense) DISTSTYLE ALL', 'nonsense', '42704'],
  ]) {
    const error = await failure(sql);
    assert.deepEqual([error.code, Number(error.position)], [code, sql.indexOf(at) + 1], sql);
    if (meant) assert.equal(error.hint, `Did you mean "${meant}"?`);
  }
});

test('a parameter takes the type of its place, or else its own', async () => {
  assert.deepEqual(await rows('SELECT $1, $2, $3, $1 + $1, $4', [2, 'a', true, null]), [
    [2, 'a', true, 4, null],
  ]);
  assert.deepEqual(
    await rows('SELECT id FROM orders WHERE total = $1 AND note LIKE $2 LIMIT $3', [
      '2.50',
      'f%',
      1,
    ]),
    [[1]],
  );
  assert.deepEqual(await rows('SELECT $1::int + 1, $1::text, $2::date + 1', ['7', '2024-02-28']), [
    [8, '7', '2024-02-29'],
  ]);
  for (const id of [1, 2]) {
    assert.deepEqual(await rows('SELECT id FROM orders WHERE id = ANY ($1)', [`{${id},9}`]), [
      [id],
    ]);
    assert.deepEqual(await rows('SELECT id FROM orders WHERE id IN ($1, $2)', [id, 9]), [[id]]);
  }
  assert.equal((await failure('SELECT $1, $2', [1])).code, '42P02');
  assert.equal(
    (await failure('SELECT * FROM orders WHERE id = $1', ['1; DROP TABLE orders'])).code,
    '22P02',
  );
});

for (const [shape, [sql, allowed, refused]] of Object.entries(SHAPES)) {
  test(`deep nesting of ${shape} runs up to its limit, and is refused past it`, async () => {
    assert.equal((await failure(sql(refused))).code, '54001');
    assert.deepEqual(await rows(sql(allowed)), [[1]]);
  });
}

test('long flat lists are no nesting', async () => {
  assert.deepEqual(
    await rows(`SELECT id FROM orders WHERE ${repeat(2000, (i) => `id + ${i} = 1`, ' OR ')}`),
    [[1]],
  );
  assert.deepEqual(
    await rows(`SELECT id FROM orders WHERE id IN (${repeat(50000, (i) => i + 2, ',')})`),
    [[2]],
  );
  assert.deepEqual(
    await rows(`SELECT sum(v) FROM (${repeat(500, (i) => `SELECT ${i} AS v`, ' UNION ALL ')}) u`),
    [[124750]],
  );
  await db.exec(`CREATE TABLE many (id int, price numeric(9,2), label text);
    INSERT INTO many VALUES ${repeat(100000, (i) => `(${i}, ${i}.5, 'row ${i}')`, ',')}`);
  assert.deepEqual(await rows('SELECT count(*), max(price), max(label) FROM many'), [
    [100000, '99999.50', 'row 99999'],
  ]);
});

test('views that double at each step are refused before they fill the memory', async () => {
  await db.exec('CREATE VIEW v0 AS SELECT 1 AS v');
  const steps = repeat(
    20,
    (i) => `CREATE VIEW v${i + 1} AS SELECT * FROM v${i} UNION ALL SELECT * FROM v${i}`,
    ';',
  );
  await assert.rejects(db.exec(steps), { code: '54001' });
  assert.deepEqual(await rows('SELECT count(*) FROM v5'), [[32]]);
});

test('an array is a parameter of ANY, ALL and unnest', async () => {
  assert.deepEqual(await rows('SELECT id FROM orders WHERE id = ANY ($1)', [[2, 3]]), [[2]]);
  assert.deepEqual(await rows('SELECT count(*) FROM orders WHERE id <> ALL ($1)', [[]]), [[2]]);
  const texts = ['a,"b', '\\', null, 'NULL', ''];
  assert.deepEqual((await rows('SELECT * FROM unnest($1::text[])', [texts])).flat(), texts);
  assert.deepEqual(await rows('SELECT * FROM unnest($1::int[])', [[]]), []);
  assert.deepEqual(await rows('SELECT length($1)', [123]), [[3]]);
  assert.equal((await failure('SELECT $1', ['a\0'])).code, '22021');
});

test('a recursion that fails or is stopped leaves nothing behind', async () => {
  const counting = (step) =>
    `WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT ${step} FROM n) SELECT * FROM n`;
  const stored = () => rows('SELECT sum(stored_bytes) FROM sys.nodes');
  const before = await stored();
  assert.equal((await failure(counting('i * 9'))).code, '22003');
  const session = await db.session();
  await session.exec("SET statement_timeout = '50ms'");
  await assert.rejects(
    session.query(counting('i + 0 * (SELECT count(*)::int FROM pg_sleep(0.001))')),
    { code: '57014' },
  );
  await session.close();
  assert.deepEqual(await stored(), before);
});

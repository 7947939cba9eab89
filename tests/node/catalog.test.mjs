// What PostgreSQL cannot be the oracle of: how long oids last, and what each session sees.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { gunzipSync } from 'node:zlib';
import { folderWith, root } from './run_command.mjs';
import { text, using } from './watched.mjs';

const stored = (name) => readFileSync(join(root, 'tests/stored', name));
const SCRIPT = String(stored('version2.sql'));

const ALL_OIDS = ['namespace', 'class', 'type', 'constraint', 'attrdef', 'enum', 'rewrite', 'proc']
  .map((catalog) => `SELECT '${catalog}' AS catalog, oid FROM pg_${catalog} WHERE oid >= 16384`)
  .join(' UNION ALL ');
const oidsOf = async (db) => (await text(db, `${ALL_OIDS} ORDER BY 2`)).split('\n');

const PROBES = [
  'SELECT * FROM shop.things ORDER BY source',
  'SELECT label FROM shop.things WHERE source = 4294967290',
  'SELECT indexdef FROM pg_indexes ORDER BY 1',
  'SELECT * FROM pg_description WHERE objoid >= 16384 ORDER BY 1',
  "SELECT attname, format_type(atttypid, atttypmod) FROM pg_attribute WHERE attrelid = 'shop.things'::regclass",
];
const answers = (db) => Promise.all(PROBES.map((sql) => text(db, sql)));

test('no two objects share an oid, and each keeps its own', async () => {
  const dataDir = folderWith();
  const oids = await using(dataDir, async (db) => {
    await db.exec(SCRIPT);
    const first = await oidsOf(db);
    assert.equal(new Set(first.map((line) => line.split('|')[1])).size, first.length);
    await db.exec(`
      CREATE SCHEMA aside; CREATE TABLE aside.t (k int PRIMARY KEY); DROP SCHEMA aside CASCADE;
      ALTER SCHEMA shop RENAME TO store; ALTER TABLE store.things RENAME TO goods;
      ALTER INDEX store.by_label RENAME TO lowered; ALTER TYPE store.mood RENAME VALUE 'sad' TO 'low';
      ALTER TABLE store.goods RENAME CONSTRAINT named TO called; TRUNCATE store.goods;
      ALTER TABLE store.goods SET DISTRIBUTED BY (id);
      BEGIN; DROP TABLE store.goods CASCADE; ROLLBACK`);
    assert.deepEqual(await oidsOf(db), first);
    assert.deepEqual(await oidsOf(await db.clone()), first);
    return first;
  });
  assert.deepEqual(await using(dataDir, oidsOf), oids);
});

test('a database of format 1 gets its oids once, and is then of format 2', async () => {
  const dataDir = folderWith({ 'hotshard.db': gunzipSync(stored('version1.db.gz')) });
  const oids = await using(dataDir, oidsOf);
  assert.ok(oids.some((line) => line.startsWith('constraint')));
  const grown = await using(dataDir, async (db) => {
    assert.deepEqual(await oidsOf(db), oids);
    await db.exec("CREATE SCHEMA aa; CREATE TABLE aa.t (k int); COMMENT ON TABLE aa.t IS 'new'");
    return oidsOf(db);
  });
  assert.deepEqual(grown.slice(0, oids.length), oids);
  assert.deepEqual(await using(dataDir, oidsOf), grown);
  assert.equal(readFileSync(join(dataDir, 'hotshard.db')).readUInt32LE(8), 2);
});

test('a stored database of version 2 opens whole', async () => {
  const expected = await using({ nodes: 3 }, (db) => db.exec(SCRIPT).then(() => answers(db)));
  assert.equal(expected[1], 'n5');
  assert.equal(expected[3].split('\n').length, 6);
  const load = gunzipSync(stored('version2.db.gz'));
  assert.deepEqual(await using({ load }, answers), expected);
});

test("a result's type is one of pg_type", () =>
  using({}, async (db) => {
    await db.exec(`${SCRIPT}; CREATE TYPE pair AS (a int, b int)`);
    const types = ['shop.mood', 'shop.mood[]', 'pair', 'pair[]', 'name', 'regclass', 'oidvector'];
    const { fields } = await db.query(`SELECT ${types.map((type) => `NULL::${type}`)}`);
    const named = fields.map(({ dataTypeID }) => `format_type(${dataTypeID}, NULL)`);
    assert.equal(await text(db, `SELECT ${named}`), types.join('|'));
  }));

test('every relation of the catalog can be read', () =>
  using({}, async (db) => {
    await db.exec(String(stored('version1.sql')));
    const names = await text(
      db,
      "SELECT i::regclass FROM generate_series(1, 16383) i WHERE i::regclass::text !~ '^\\d'",
    );
    assert.ok(names.split('\n').length > 90);
    for (const name of names.split('\n')) await db.query(`SELECT * FROM ${name}`);
  }));

test("a session sees its own temporary tables and uncommitted comments, and no other's", () =>
  using({}, async (db) => {
    const other = await db.session();
    const seen = "SELECT relname, obj_description(oid, 'pg_class') FROM pg_class ORDER BY 1";
    await db.exec("CREATE TABLE t (); CREATE TEMP TABLE u (); BEGIN; COMMENT ON TABLE t IS 'x'");
    assert.equal(await text(db, seen), 't|x\nu|');
    assert.equal(await text(other, seen), 't|');
    await db.exec('COMMIT');
    assert.equal(await text(other, seen), 't|x');
  }));

test('two transactions keep the notes of both', () =>
  using({}, async (db) => {
    const other = await db.session();
    await db.exec('CREATE TABLE t (a int, b int); BEGIN; TABLE t');
    await other.exec("CREATE SCHEMA theirs; COMMENT ON COLUMN t.a IS 'theirs'");
    await db.exec("CREATE SCHEMA mine; COMMENT ON COLUMN t.b IS 'mine'; COMMIT");
    assert.equal(
      await text(db, 'SELECT description FROM pg_description WHERE objsubid > 0 ORDER BY 1'),
      'mine\ntheirs',
    );
    assert.equal(await text(db, 'SELECT count(DISTINCT oid) FROM pg_namespace'), '5');
  }));

test('a view that is printed as written still runs after renames', () =>
  using({}, async (db) => {
    await db.exec(`CREATE TABLE t AS SELECT 1 AS a, 2 AS b;
      CREATE VIEW v (x, y) AS SELECT a, (SELECT max(t.b) FROM t) FROM (SELECT * FROM t) s;
      ALTER TABLE t RENAME TO u; ALTER TABLE u RENAME a TO b2; ALTER TABLE u ADD a int`);
    const { rows } = await db.query(await text(db, "SELECT pg_get_viewdef('v')"));
    assert.deepEqual(rows, [{ x: 1, y: 2 }]);
  }));

test('a name is looked up in a parameter and in stored rows', () =>
  using({ nodes: 3 }, async (db) => {
    await db.exec(
      `CREATE TABLE "T" AS SELECT unnest('{"\\"T\\"",public.t,pg_class}'::text[]) AS name`,
    );
    assert.equal(
      await text(
        db,
        'SELECT to_regclass(name), pg_relation_size(to_regclass(name)) > 0 FROM "T" ORDER BY name',
      ),
      '"T"|t\npg_class|\n|',
    );
    const sql = 'SELECT attname FROM pg_attribute WHERE attrelid = $1::regclass';
    assert.deepEqual((await db.query(sql, ['"T"'])).rows, [{ attname: 'name' }]);
    await assert.rejects(db.query(sql, ['T']), { code: '42P01' });
  }));

test("a join of catalogs with no ORDER BY gives a key's columns in order", () =>
  using({}, async (db) => {
    await db.exec('CREATE TABLE t (c int, a int, b int, PRIMARY KEY (c, a, b))');
    const sql = `SELECT column_name FROM information_schema.table_constraints
      JOIN information_schema.constraint_column_usage USING (constraint_name, table_name)
      JOIN information_schema.columns USING (table_name, column_name)`;
    assert.equal(await text(db, sql), 'c\na\nb');
  }));

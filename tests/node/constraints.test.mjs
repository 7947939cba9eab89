// Constraints where PostgreSQL's answers do not tell: between sessions, through COPY, and by warehouse.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { column, fails, startPool } from './two_sessions.mjs';

const FAMILY = `
  CREATE TABLE parent (id int PRIMARY KEY, name text UNIQUE, size int CHECK (size > 0));
  CREATE TABLE child (parent int REFERENCES parent ON DELETE CASCADE);
  INSERT INTO parent VALUES (1, 'a', 1), (2, 'b', 1)`;

const { sessions } = await startPool(3, FAMILY);
const takeSnapshot = (db) => db.exec('BEGIN; SELECT count(*) FROM parent');

test('an error names its constraint, table and key', async (t) => {
  const [db] = await sessions(t);
  await assert.rejects(db.query("INSERT INTO parent VALUES (3, 'a', 1)"), {
    code: '23505',
    message: 'duplicate key value violates unique constraint "parent_name_key"',
    detail: 'Key (name)=(a) already exists.',
    schema: 'public',
    table: 'parent',
    constraint: 'parent_name_key',
  });
  await assert.rejects(db.query('INSERT INTO parent VALUES (3, NULL, 0)'), {
    detail: 'Failing row contains (3, null, 0).',
    constraint: 'parent_size_check',
  });
  await assert.rejects(db.query('INSERT INTO child VALUES (3)'), {
    detail: 'Key (parent)=(3) is not present in table "parent".',
    constraint: 'child_parent_fkey',
  });
  await assert.rejects(db.query("INSERT INTO parent VALUES (NULL, 'c', 1)"), {
    code: '23502',
    table: 'parent',
    column: 'id',
  });
});

test('RESTRICT, unlike NO ACTION, refuses a key that another row takes over', async (t) => {
  const [db] = await sessions(
    t,
    `${FAMILY}; CREATE TABLE pet (owner int REFERENCES parent ON UPDATE RESTRICT);
     INSERT INTO child VALUES (1); UPDATE parent SET id = 3 - id; INSERT INTO pet VALUES (1)`,
  );
  await assert.rejects(db.exec('UPDATE parent SET id = 3 - id'), {
    code: '23503',
    constraint: 'pet_owner_fkey',
  });
});

test('keys that pass an update round for ever are stopped', async (t) => {
  const [db] = await sessions(
    t,
    `CREATE TABLE ring (id int PRIMARY KEY REFERENCES ring ON UPDATE CASCADE);
     INSERT INTO ring VALUES (1), (2)`,
  );
  await fails(db, 'UPDATE ring SET id = 3 - id', '54001');
});

test('a stream gives no row of a write that fails', async (t) => {
  const [db] = await sessions(t);
  const write = 'INSERT INTO parent SELECT i FROM generate_series(50000, 2, -1) g(i) RETURNING id';
  await assert.rejects(
    async () => {
      for await (const batch of db.stream(write)) assert.equal(batch.rows.length, 0);
    },
    { code: '23505' },
  );
});

test('COPY checks each kind of constraint', async (t) => {
  const [db] = await sessions(t, `${FAMILY}; ALTER TABLE parent ALTER size SET DEFAULT 1`);
  const copy = async (target, text) => {
    await db.addFile('rows.csv', new TextEncoder().encode(text));
    return db.query(`COPY ${target} FROM 'rows.csv' (FORMAT csv)`);
  };
  await assert.rejects(copy('parent', '3,c,1\n1,d,1\n'), { constraint: 'parent_pkey' });
  await assert.rejects(copy('parent', '3,c,1\n4,c,1\n'), { constraint: 'parent_name_key' });
  await assert.rejects(copy('parent', '3,c,0\n'), { code: '23514' });
  await assert.rejects(copy('parent (id)', '3\n3\n'), { constraint: 'parent_pkey' });
  await assert.rejects(copy('child', '1\n3\n'), { code: '23503' });
  assert.equal((await copy('parent', '3,c,1\n4,d,1\n')).affectedRows, 2);
  assert.deepEqual(await column(db, 'SELECT id FROM parent ORDER BY 1'), [1, 2, 3, 4]);
});

test('a write is checked against commits that its snapshot does not show', async (t) => {
  for (const [theirs, mine, code] of [
    ['INSERT INTO parent VALUES (3)', 'INSERT INTO parent VALUES (3)', '23505'],
    [
      'INSERT INTO parent VALUES (3)',
      'INSERT INTO parent VALUES (3) ON CONFLICT DO NOTHING',
      '40001',
    ],
    ['DELETE FROM parent WHERE id = 2', 'INSERT INTO child VALUES (2)', '23503'],
    ['INSERT INTO child VALUES (2)', 'DELETE FROM parent WHERE id = 2', '23503'],
    ['ALTER TABLE parent ADD CHECK (id < 3)', 'INSERT INTO parent VALUES (3)', '40001'],
    ['INSERT INTO parent VALUES (3)', 'ALTER TABLE parent ADD CHECK (id < 3)', '40001'],
    ['CREATE TABLE pet (owner int REFERENCES parent)', 'TRUNCATE parent CASCADE', '40001'],
    ['DROP TABLE parent CASCADE', 'CREATE TABLE pet (owner int REFERENCES parent)', '40001'],
  ]) {
    const [a, b] = await sessions(t);
    await takeSnapshot(a);
    await b.exec(theirs);
    await fails(a, mine, code);
  }
});

test('two sessions add different keys to one table', async (t) => {
  const [a, b] = await sessions(t);
  await takeSnapshot(a);
  await b.exec('INSERT INTO parent VALUES (3)');
  await a.exec('INSERT INTO parent VALUES (4); INSERT INTO child VALUES (4); COMMIT');
  assert.deepEqual(await column(b, 'SELECT id FROM parent ORDER BY 1'), [1, 2, 3, 4]);
});

test('FOR UPDATE loses no update', async (t) => {
  const [a, b] = await sessions(t);
  const grow = async (db) => {
    for (let i = 0; i < 5; i++) {
      await db.exec('BEGIN');
      const [size] = await column(db, 'SELECT size FROM parent WHERE id = 1 FOR UPDATE');
      await db.query('UPDATE parent SET size = $1 WHERE id = 1', [size + 1]);
      await db.exec('COMMIT');
    }
  };
  await Promise.all([grow(a), grow(b)]);
  assert.deepEqual(await column(a, 'SELECT size FROM parent WHERE id = 1'), [11]);
});

test('FOR UPDATE keeps writers out, and refuses rows that have changed', async (t) => {
  const [a, b] = await sessions(t, `${FAMILY}; CREATE VIEW held AS SELECT * FROM parent FOR SHARE`);
  await a.exec('BEGIN; SELECT * FROM held');
  await fails(b, 'SELECT * FROM parent FOR UPDATE NOWAIT', '55P03');
  await fails(b, "SET lock_timeout = '10ms'; DELETE FROM parent", '55P03');
  assert.deepEqual(await column(b, 'SELECT count(*) FROM parent'), [2]);
  await a.exec('COMMIT');
  await takeSnapshot(a);
  await b.exec('UPDATE parent SET size = 5');
  await fails(a, 'SELECT * FROM parent FOR UPDATE', '40001');
  await fails(b, 'BEGIN READ ONLY; SELECT * FROM parent FOR UPDATE', '25006');
});

test('what is NOT ENFORCED takes any rows, and is not trusted', async (t) => {
  const [db] = await sessions(
    t,
    `CREATE TABLE loose (id int PRIMARY KEY NOT ENFORCED UNIQUE NOT ENFORCED, enforced boolean,
       up int CONSTRAINT positive CHECK (up > 0) ENFORCED, CHECK (NOT enforced) NOT ENFORCED,
       FOREIGN KEY (up) REFERENCES loose NOT ENFORCED, EXCLUDE (up WITH =) NOT ENFORCED);
     INSERT INTO loose VALUES (1, true, 5), (1, false, 5)`,
  );
  await fails(db, 'INSERT INTO loose VALUES (2, false, 0)', '23514');
  await fails(db, 'SELECT id, up FROM loose GROUP BY id', '42803');
  await fails(db, 'INSERT INTO loose VALUES (1) ON CONFLICT (id) DO NOTHING', '42P10');
  await fails(db, 'CREATE TABLE booking (room int, EXCLUDE (room WITH =))', '0A000');
});

test('a table keeps the constraints of the warehouse under which it was made', async (t) => {
  const [db] = await sessions(t, `SET warehouse = redshift; ${FAMILY}; RESET warehouse`);
  await db.exec("INSERT INTO parent VALUES (1, 'a', -1); INSERT INTO child VALUES (9)");
  await fails(db, 'INSERT INTO parent VALUES (NULL)', '23502');
});

test("a sample's foreign key is added unchecked as a replica, and then holds for new rows", async (t) => {
  const [db] = await sessions(t);
  await db.exec(`SET session_replication_role = replica;
    CREATE TABLE pet AS SELECT 7 AS owner;
    ALTER TABLE pet ADD FOREIGN KEY (owner) REFERENCES parent;
    RESET session_replication_role`);
  await fails(db, 'INSERT INTO pet VALUES (7)', '23503');
  await fails(db, 'ALTER TABLE pet VALIDATE CONSTRAINT pet_owner_fkey', '23503');
});

test('many small writes to a keyed table leave few chunks', async (t) => {
  const [db] = await sessions(t, 'CREATE TABLE t (id int PRIMARY KEY) DISTRIBUTED REPLICATED');
  for (let id = 0; id < 64; id++) await db.query('INSERT INTO t VALUES ($1)', [(id * 37) % 64]);
  const [chunks] = await column(db, "SELECT max(chunks) FROM sys.shards WHERE table_name = 't'");
  assert.ok(chunks <= 8, `${chunks} chunks`);
  await fails(db, 'INSERT INTO t VALUES (5)', '23505');
});

test("the profile of a checked write is of the write's own query", async (t) => {
  const [db] = await sessions(t);
  const { profile } = await db.query("INSERT INTO parent VALUES (5, 'e', 1), (3, 'c', 1)");
  assert.ok(profile.operators.some(({ label }) => label === 'Insert on parent'));
});

test('a write that gives rows is marked as a write, and is never answered from a cached plan', async (t) => {
  const [db] = await sessions(t, 'CREATE TABLE t (i int)');
  const write = 'WITH added AS (INSERT INTO t VALUES (1)) SELECT 1';
  await db.exec('BEGIN');
  const { profile } = await db.query(write);
  assert.ok(profile.tables.some(({ written }) => written));
  await db.exec('ROLLBACK');
  await db.query(write);
  assert.deepEqual(await column(db, 'TABLE t'), [1]);
});

test('one repeat is found in a bulk load, wherever its keys are', async (t) => {
  const [db] = await sessions(t, 'SELECT 1');
  for (const [type, key] of [
    ['int', 'n'],
    ['bigint', 'n * 1000003::bigint'],
    ['text', "'k' || n"],
  ]) {
    for (const distribution of ['BY (k)', 'BY (i)', 'RANDOMLY', 'REPLICATED']) {
      const load = (from, to, last) =>
        db.query(`INSERT INTO t SELECT ${key}, i FROM generate_series(${from}, ${to}) g(i),
          LATERAL (SELECT CASE WHEN i = ${to} THEN ${last} ELSE i END) v(n)`);
      await db.exec(`CREATE TABLE t (k ${type} UNIQUE, i int) DISTRIBUTED ${distribution}`);
      await assert.rejects(load(1, 40000, 7), { code: '23505' });
      await load(1, 40000, 40000);
      await assert.rejects(load(40001, 40002, 39999), { code: '23505' });
      await db.exec('DELETE FROM t WHERE i = 39999');
      await load(40001, 40002, 39999);
      await db.exec('DROP TABLE t');
    }
  }
});

// Advisory locks, and the transactions that need no write lock.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { connect } from '../../dist/node.js';
import { eventually } from '../waiting.mjs';
import { folderWith } from './run_command.mjs';

const pool = await connect({ nodes: 2 });
after(() => pool.close());

async function sessions(first) {
  const a = first ?? (await pool.database());
  await a.exec('CREATE TABLE t (id int)');
  return [a, await a.session(), await a.session()];
}

const values = async (db, sql) => (await db.exec(sql, { rowMode: 'array' })).at(-1).rows.flat();
const TRY = 'SELECT pg_try_advisory_xact_lock(1)';
const isWaiting = (db) =>
  eventually(async () =>
    assert.deepEqual(await values(db, 'SELECT count(*)::int FROM pg_locks WHERE NOT granted'), [1]),
  );

test('a lock is held as often as it was taken, and others wait for it', async () => {
  const [a, b, c] = await sessions();
  await a.exec('SELECT pg_advisory_lock(1), pg_advisory_lock(1); BEGIN; ROLLBACK');
  assert.deepEqual(
    await values(b, `${TRY}, pg_try_advisory_xact_lock(0, 1), pg_advisory_unlock(1)`),
    [false, true, false],
  );
  const waiting = b.exec('SELECT pg_advisory_lock(1); INSERT INTO t VALUES (1)');
  await isWaiting(c);
  await a.exec('SELECT pg_advisory_unlock(1)');
  await isWaiting(c);
  assert.deepEqual(await values(c, 'SELECT * FROM t'), []);
  await a.exec('SELECT pg_advisory_unlock(1)');
  await waiting;
  assert.deepEqual(await values(c, TRY), [false]);
  await b.close();
  assert.deepEqual(await values(c, TRY), [true]);
});

test("a transaction's locks end with it or its savepoint, and shared ones agree", async () => {
  const [a, b] = await sessions();
  await a.exec(
    'BEGIN; SELECT pg_advisory_xact_lock_shared(1); SAVEPOINT s; SELECT pg_advisory_xact_lock(2)',
  );
  const tries = `${TRY}, pg_try_advisory_xact_lock_shared(1), pg_try_advisory_xact_lock(2)`;
  assert.deepEqual(await values(b, tries), [false, true, false]);
  await a.exec('ROLLBACK TO s');
  assert.deepEqual(await values(b, tries), [false, true, true]);
  await a.exec('COMMIT');
  assert.deepEqual(await values(b, tries), [true, true, true]);
});

test('a wait ends at its timeout, and a deadlock is found, through the write lock too', async () => {
  const [a, b, c] = await sessions();
  await a.exec('SELECT pg_advisory_lock(1)');
  await assert.rejects(c.exec(`SET lock_timeout = 20; SELECT pg_advisory_lock(1)`), {
    code: '55P03',
  });
  const waiting = b.exec(
    'BEGIN; INSERT INTO t VALUES (1); SELECT pg_advisory_lock(2), pg_advisory_lock(1); COMMIT',
  );
  await isWaiting(c);
  await assert.rejects(a.exec('SELECT pg_advisory_lock(2)'), { code: '40P01' });
  await assert.rejects(a.exec('INSERT INTO t VALUES (2)'), { code: '40P01' });
  await a.exec('DISCARD ALL');
  await waiting;
  assert.deepEqual(await values(c, 'SELECT * FROM t'), [1]);
});

for (const level of ['read committed', 'repeatable read']) {
  test(`a transaction with only temporary tables blocks no writer, under ${level}`, async () => {
    const [a, b] = await sessions();
    await b.exec(`SET lock_timeout = '5s'`);
    await a.exec(`BEGIN ISOLATION LEVEL ${level}; CREATE TEMP TABLE own (id serial PRIMARY KEY);
      INSERT INTO own DEFAULT VALUES; SAVEPOINT s; INSERT INTO own DEFAULT VALUES`);
    await b.exec(
      'INSERT INTO t VALUES (7); CREATE TABLE later (id serial); INSERT INTO later DEFAULT VALUES',
    );
    assert.deepEqual(
      await values(a, 'ROLLBACK TO s; SELECT * FROM t'),
      level === 'read committed' ? [7] : [],
    );
    await b.exec('BEGIN; INSERT INTO t VALUES (8)');
    await a.exec('COMMIT');
    await b.exec('COMMIT');
    assert.deepEqual(
      await values(a, 'SELECT * FROM own UNION ALL TABLE t UNION ALL TABLE later ORDER BY 1'),
      [1, 1, 7, 8],
    );
    assert.deepEqual(await values(a, `SELECT 'own'::regclass::oid <> 'later'::regclass::oid`), [
      true,
    ]);
  });
}

test('it takes the lock again for a table that others see, and keeps one that it asked for', async () => {
  const [a, b] = await sessions();
  await b.exec('SET lock_timeout = 20');
  await a.exec(`CREATE TYPE mood AS ENUM ('glad')`);
  for (const holding of [
    'INSERT INTO t VALUES (1)',
    'DELETE FROM t WHERE id = 9',
    'LOCK t',
    'SELECT FROM t FOR UPDATE',
    `COMMENT ON TABLE t IS 'x'`,
    'CREATE TEMP VIEW v AS TABLE t',
    'CREATE TEMP TABLE moods (m mood)',
  ]) {
    await a.exec(`BEGIN; CREATE TEMP TABLE own (id int); ${holding}; INSERT INTO own VALUES (1)`);
    await assert.rejects(b.exec('INSERT INTO t VALUES (2)'), { code: '55P03' }, holding);
    await a.exec('ROLLBACK');
  }
});

test('the same holds in a stored database', async () => {
  const dataDir = folderWith();
  const [a, b] = await sessions(await connect({ nodes: 2, dataDir }));
  await a.exec('BEGIN; CREATE TEMP TABLE own AS SELECT 5 AS id');
  await b.exec(`SET lock_timeout = '5s'; CREATE TABLE later AS SELECT 6 AS id`);
  await a.exec('INSERT INTO t TABLE own; COMMIT');
  await a.exec('SET lock_timeout = 20; BEGIN; DELETE FROM own');
  await b.exec('BEGIN; DELETE FROM t');
  await assert.rejects(a.exec('COMMIT'), { code: '55P03' });
  assert.deepEqual(await values(a, 'TABLE own'), [5]);
  await a.close();
  const again = await connect({ dataDir });
  assert.deepEqual(await values(again, 'TABLE t UNION ALL TABLE later ORDER BY 1'), [5, 6]);
  await again.close();
});

test('one that a resize has passed fails, and reads nothing stale', async () => {
  const [a, b] = await sessions();
  await a.exec('BEGIN ISOLATION LEVEL READ COMMITTED; CREATE TEMP TABLE own AS SELECT 1 AS id');
  await b.resize(1);
  await assert.rejects(a.exec('TABLE t'), { code: '40001' });
  assert.deepEqual(await values(a, 'ROLLBACK; TABLE t'), []);
});

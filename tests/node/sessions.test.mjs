// What two sessions can do to each other: timeouts, isolation levels, locks and identities.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { column, fails, startPool } from './two_sessions.mjs';

const { sessions } = await startPool(2, 'CREATE TABLE t (i int)');

test('lock_timeout ends the wait of a writer, and of no reader', async (t) => {
  const [a, b] = await sessions(t);
  await a.exec('BEGIN; INSERT INTO t VALUES (1)');
  await b.exec("SET lock_timeout = '20ms'");
  for (const write of ['INSERT INTO t VALUES (2)', 'DROP TABLE t']) await fails(b, write, '55P03');
  assert.deepEqual(await column(b, 'SELECT count(*) FROM t'), [0]);
  await a.exec('COMMIT');
  await b.exec('INSERT INTO t SELECT 3 FROM generate_series(1, 300000)');
  assert.deepEqual(await column(b, 'SELECT DISTINCT i FROM t ORDER BY 1'), [1, 3]);
});

for (const [setting, code] of [
  ['idle_in_transaction_session_timeout', '25P03'],
  ['transaction_timeout', '25P04'],
]) {
  /** The write of `b` has to wait until the timeout has freed the lock. */
  async function timedOut(t) {
    const [a, b] = await sessions(t);
    await a.exec(`BEGIN; INSERT INTO t VALUES (1); SAVEPOINT s; SET LOCAL ${setting} = '20ms'`);
    await b.exec('INSERT INTO t VALUES (2)');
    return a;
  }

  test(`after ${setting}, nothing of the transaction commits`, async (t) => {
    const a = await timedOut(t);
    await fails(a, 'INSERT INTO t VALUES (3)', code);
    await fails(a, 'INSERT INTO t VALUES (4)', '25P02');
    await fails(a, 'ROLLBACK TO s', '3B001');
    assert.equal((await a.query('COMMIT')).command, 'ROLLBACK');
    assert.deepEqual(await column(a, 'TABLE t'), [2]);
  });

  test(`after ${setting}, COMMIT fails and ROLLBACK does not`, async (t) => {
    const [a, b] = [await timedOut(t), await timedOut(t)];
    await fails(a, 'COMMIT', code);
    await b.exec('ROLLBACK');
    for (const each of [a, b]) assert.deepEqual(await column(each, 'TABLE t'), [2]);
  });
}

test('a transaction that is busy, or has ended, is not idle', async (t) => {
  const [a, b] = await sessions(t);
  await b.exec('BEGIN; LOCK t');
  const waiting = a.exec(`SET idle_in_transaction_session_timeout = '1ms';
    BEGIN; INSERT INTO t VALUES (1); COMMIT`);
  await b.exec('INSERT INTO t SELECT 2 FROM generate_series(1, 300000)');
  await b.exec('COMMIT');
  await waiting;
  await b.exec('DELETE FROM t WHERE i = 2');
  assert.deepEqual(await column(a, 'TABLE t'), [1]);
});

test('transaction_timeout stops a running statement, past any savepoint', async (t) => {
  const [a, b] = await sessions(t);
  const endless = 'SELECT count(*) FROM generate_series(1, 1e15::bigint) g(i) WHERE i % 7 = 9';
  const limited = `SET LOCAL transaction_timeout = '50ms'; ${endless}`;
  await fails(a, `BEGIN; INSERT INTO t VALUES (1); SAVEPOINT s; ${limited}`, '25P04');
  await fails(a, 'ROLLBACK TO s', '3B001');
  await b.exec('INSERT INTO t VALUES (2)');
  await fails(b, `SET transaction_timeout = '50ms'; ${endless}`, '25P04');
  await a.exec('ROLLBACK');
  assert.deepEqual(await column(a, 'TABLE t'), [2]);
});

test('SERIALIZABLE allows no write skew, and lets unrelated transactions commit', async (t) => {
  const [a, b] = await sessions(t, 'CREATE TABLE t (i int); CREATE TABLE u (i int)');
  const begin = 'BEGIN ISOLATION LEVEL SERIALIZABLE';
  // The plan cache must not hide a read.
  await b.exec('SELECT count(*) FROM t');
  await a.exec(`${begin}; SELECT count(*) FROM u`);
  await b.exec(`${begin}; SELECT count(*) FROM t`);
  await a.exec('INSERT INTO t VALUES (1); COMMIT');
  await fails(b, 'INSERT INTO u VALUES (1)', '40001');
  await b.exec(`ROLLBACK; ${begin}; SELECT count(*) FROM u`);
  await a.exec('INSERT INTO t VALUES (2)');
  await b.exec('INSERT INTO u VALUES (2); COMMIT');
  await b.exec(`${begin}; SELECT 1`);
  await a.exec('INSERT INTO t VALUES (3)');
  await fails(b, 'INSERT INTO u VALUES (3); SELECT count(*) FROM t; COMMIT', '40001');
  assert.deepEqual(await column(b, 'TABLE u'), [2]);
});

test('READ COMMITTED sees each commit, and updates the latest rows', async (t) => {
  const [a, b] = await sessions(t, 'CREATE TABLE t AS SELECT 1 AS i');
  await a.exec('BEGIN; SET TRANSACTION ISOLATION LEVEL READ COMMITTED; TABLE t');
  await b.exec('UPDATE t SET i = i + 10');
  assert.deepEqual(await column(a, 'TABLE t'), [11]);
  await b.exec('BEGIN; UPDATE t SET i = i + 100');
  const waiting = a.exec('UPDATE t SET i = i + 1000; COMMIT');
  await b.exec('COMMIT');
  await waiting;
  assert.deepEqual(await column(b, 'TABLE t'), [1111]);
});

test('LOCK TABLE keeps writers out until its transaction or savepoint ends', async (t) => {
  const [a, b] = await sessions(t);
  await b.exec("SET lock_timeout = '10ms'");
  await a.exec('BEGIN; LOCK t IN ACCESS SHARE MODE');
  await b.exec('INSERT INTO t VALUES (1)');
  await a.exec('SAVEPOINT s; LOCK TABLE t');
  await fails(b, 'INSERT INTO t VALUES (2)', '55P03');
  await fails(b, 'RESET lock_timeout; BEGIN; LOCK t IN SHARE MODE NOWAIT', '55P03');
  await a.exec('ROLLBACK TO s');
  await b.exec('ROLLBACK; INSERT INTO t VALUES (3)');
  await fails(a, 'LOCK t', '40001');
  await fails(a, 'ROLLBACK; BEGIN; LOCK missing', '42P01');
});

test('a read-only session cannot resize', async (t) => {
  const [a] = await sessions(t, 'SET default_transaction_read_only = on');
  await assert.rejects(a.resize(1), { code: '25006' });
});

test('an old snapshot draws no identity value that another session has had', async (t) => {
  const [a, b] = await sessions(
    t,
    'CREATE TABLE t (id serial, down int GENERATED ALWAYS AS IDENTITY (INCREMENT -1), i int)',
  );
  await a.addFile('two.csv', new Blob(['1\n2\n']));
  const writes = [
    'INSERT INTO t (i) VALUES (1), (2)',
    'INSERT INTO t VALUES (DEFAULT, DEFAULT, 1), (DEFAULT, DEFAULT, 2) RETURNING id',
    "COPY t (i) FROM 'two.csv' (FORMAT csv, HEADER false)",
  ];
  for (const write of writes) {
    await a.exec('BEGIN; TABLE t');
    await b.exec(write);
    await a.exec(`${write}; COMMIT`);
  }
  const all = Array.from({ length: 12 }, (_, index) => index + 1);
  assert.deepEqual(await column(a, 'SELECT id FROM t ORDER BY 1'), all);
  assert.deepEqual(await column(a, 'SELECT -down FROM t ORDER BY 1'), all);
});

test('two sessions with one seed draw the same numbers, but never the same uuid', async (t) => {
  const [a, b] = await sessions(t, 'CREATE TABLE t (id uuid, r float8)');
  for (const db of [a, b]) {
    await db.exec(`SELECT setseed(0.25);
      INSERT INTO t SELECT gen_random_uuid(), random() FROM generate_series(1, 50)`);
  }
  assert.deepEqual(await column(a, 'SELECT count(DISTINCT r) FROM t'), [50]);
  assert.deepEqual(await column(a, 'SELECT count(DISTINCT id) FROM t'), [100]);
});

test('a clone counts on by itself', async (t) => {
  const [a] = await sessions(t, 'CREATE TABLE t (id serial); INSERT INTO t DEFAULT VALUES');
  await a.exec('DELETE FROM t');
  const clone = await a.clone();
  for (const db of [a, clone]) {
    assert.deepEqual(await column(db, 'INSERT INTO t DEFAULT VALUES RETURNING id'), [2]);
  }
  await clone.close();
});

for (const [theirs, mine] of [
  ['INSERT INTO t VALUES (1, 1)', 'TRUNCATE t'],
  ['INSERT INTO t VALUES (1, 1)', 'CREATE INDEX ON t (i)'],
  ['INSERT INTO t VALUES (1, 1)', 'ALTER TABLE t ADD c int, DROP c'],
  ['ALTER TABLE t SET DISTRIBUTED BY (k)', 'INSERT INTO t VALUES (1, 1)'],
  ['DROP TABLE t', 'INSERT INTO t VALUES (1, 1)'],
  ['DROP TABLE t', 'CREATE VIEW w AS TABLE t'],
  ['ALTER TABLE t DROP k', 'CREATE VIEW w AS SELECT k FROM t'],
  ['CREATE VIEW w AS TABLE t', 'DROP TABLE t'],
  ['CREATE VIEW w AS TABLE v', 'DROP VIEW v'],
  ['DROP SCHEMA s', 'CREATE VIEW s.w AS SELECT 1'],
]) {
  test(`${mine} fails in a snapshot from before ${theirs}`, async (t) => {
    const [a, b] = await sessions(
      t,
      'CREATE TABLE t (i int, k int); CREATE VIEW v AS SELECT 1; CREATE SCHEMA s',
    );
    await a.exec('BEGIN; SELECT 1');
    await b.exec(theirs);
    await fails(a, mine, '40001');
  });
}

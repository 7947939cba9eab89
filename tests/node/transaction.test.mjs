// db.transaction(body): what it commits, what it undoes, and what it keeps out.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { connect } from '../../dist/node.js';
import { eventually } from '../waiting.mjs';

const empty = await connect({ nodes: 2 });
after(() => empty.close());
await empty.exec('CREATE TABLE t (n int PRIMARY KEY)');

const ENDLESS = 'SELECT count(*) FROM generate_series(1, 1000000000000)';
const add = (on, n) => on.query('INSERT INTO t VALUES ($1)', [n]);
const numbers = async (on) => (await on.query('SELECT n FROM t ORDER BY n')).rows.map(({ n }) => n);
/** As another session sees them, so a block that was left open shows. */
const committed = async (db) => numbers(await db.session());

test('it commits when the body returns, and gives what that returned', async () => {
  const db = await empty.clone();
  const seen = await db.transaction(async (tx) => {
    await tx.exec('INSERT INTO t VALUES (1); INSERT INTO t VALUES (2)');
    await tx.query({ text: 'INSERT INTO t VALUES ($1)', values: [3] });
    return [await numbers(tx), await committed(db), tx.closed];
  });
  assert.deepEqual(seen, [[1, 2, 3], [], false]);
  assert.deepEqual(await committed(db), [1, 2, 3]);
});

test('it rolls back when the body throws, and fails with that error', async () => {
  const db = await empty.clone();
  const error = new Error('no');
  const body = (tx) => {
    add(tx, 1);
    throw error;
  };
  await assert.rejects(db.transaction(body), (thrown) => thrown === error);
  await add(db, 2);
  assert.deepEqual(await committed(db), [2]);
});

test('rollback() undoes it, and the body still returns', async () => {
  const db = await empty.clone();
  const closed = await db.transaction(async (tx) => {
    await add(tx, 1);
    await tx.rollback();
    await assert.rejects(add(tx, 2), { code: '25P01' });
    return tx.closed;
  });
  assert.equal(closed, true);
  assert.deepEqual(await numbers(db), []);
});

test('a tx is refused after its end, even while another is open', async () => {
  const db = await empty.clone();
  const old = await db.transaction((tx) => tx);
  await db.transaction(async (tx) => {
    await add(tx, 1);
    for (const call of [() => add(old, 2), () => old.exec('SELECT 1'), () => old.rollback()])
      await assert.rejects(call, { name: 'SqlError', code: '25P01' });
  });
  assert.deepEqual(await committed(db), [1]);
});

test('other calls on the handle wait, and land outside it', async () => {
  const db = await empty.clone();
  let others;
  await db.transaction(async (tx) => {
    await add(tx, 1);
    others = Promise.all([add(db, 2), db.transaction((next) => add(next, 3)), numbers(db)]);
    assert.deepEqual(await numbers(tx), [1]);
    await tx.rollback();
  });
  assert.deepEqual((await others)[2], [2, 3]);
});

test('a caught error does not let it look committed, unless a savepoint undid it', async () => {
  const db = await empty.clone();
  const failing = db.transaction(async (tx) => {
    for (const n of [1, 1, 2]) await add(tx, n).catch(() => {});
  });
  await assert.rejects(failing, ({ code, cause }) => code === '25P02' && cause.code === '23505');
  await db.transaction(async (tx) => {
    await tx.exec('INSERT INTO t VALUES (5); SAVEPOINT s');
    await add(tx, 5).catch(() => tx.exec('ROLLBACK TO s'));
  });
  assert.deepEqual(await committed(db), [5]);
});

test('statements that the body did not wait for come before the commit', async () => {
  const db = await empty.clone();
  const start = (list) => (tx) => {
    for (const n of list) add(tx, n).catch(() => {});
  };
  await db.transaction(start([1, 2]));
  await assert.rejects(db.transaction(start([3, 1])), { code: '25P02' });
  assert.deepEqual(await committed(db), [1, 2]);
});

test('it fails with the error of a COMMIT, and leaves no block open', async () => {
  const db = await empty.clone();
  await db.exec('CREATE TABLE child (n int REFERENCES t DEFERRABLE INITIALLY DEFERRED)');
  const orphan = (tx) => tx.exec('INSERT INTO child VALUES (7)');
  await assert.rejects(db.transaction(orphan), { code: '23503' });
  await add(db, 1);
  assert.deepEqual(await committed(db), [1]);
});

test('one that timed out does not look committed', async () => {
  const db = await empty.clone();
  const other = await db.session();
  await db.exec("SET idle_in_transaction_session_timeout = '200ms'");
  const idle = db.transaction(async (tx) => {
    await add(tx, 1);
    await eventually(() => add(other, 2));
    await add(tx, 3).catch(() => {});
  });
  await assert.rejects(idle, { code: '25P02' });
  assert.deepEqual(await numbers(other), [2]);
});

test('it does not take over a block that BEGIN opened', async () => {
  const db = await empty.clone();
  await db.exec('BEGIN; INSERT INTO t VALUES (1)');
  await assert.rejects(db.transaction(assert.fail), { code: '25001' });
  assert.deepEqual([await numbers(db), await committed(db)], [[1], []]);
});

test('a signal stops its statement, and rolls it back', async () => {
  const db = await empty.clone();
  const stop = new AbortController();
  const body = async (tx) => {
    await add(tx, 1);
    await tx.query(ENDLESS, [], { onProgress: () => stop.abort() });
  };
  await assert.rejects(db.transaction(body, { signal: stop.signal }), { code: '57014' });
  await add(db, 2);
  assert.deepEqual(await committed(db), [2]);
});

test('close() ends it without waiting for the body', async () => {
  const db = await empty.clone();
  const other = await db.session();
  const body = async (tx) => {
    await add(tx, 1);
    await db.close();
  };
  await assert.rejects(db.transaction(body), { code: '08003' });
  await add(other, 2);
  assert.deepEqual(await numbers(other), [2]);
});

test('it needs a function, and names an option that it does not know', async () => {
  await assert.rejects(empty.transaction('SELECT 1'), { code: '22023' });
  await assert.rejects(empty.transaction(assert.fail, { isolation: 1 }), /"isolation"/);
  const misspelt = (tx) => tx.query('SELECT 1', [], { rowmode: 'array' });
  await assert.rejects(empty.transaction(misspelt), /"rowmode"/);
});

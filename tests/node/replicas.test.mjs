// Replicas between real workers. tests/simulation has the random faults.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { connect } from '../../dist/node.js';
import { folderWith, hotshard, root, run } from './run_command.mjs';
import { connectWatched, settled, text } from './watched.mjs';

const ENTRY = new URL('../../dist/node.js', import.meta.url);
const FILL = `CREATE TABLE t AS SELECT i, i % 7 AS k FROM generate_series(1, 200000) g(i) DISTRIBUTED BY (i);
  CREATE TABLE names AS SELECT k, 'n' || k AS name FROM generate_series(0, 6) g(k) DISTRIBUTED REPLICATED`;
const SUM = 'SELECT count(*), sum(i) FROM t JOIN names USING (k)';
const FILLED = '200000|20000100000';
const LEADERS =
  "SELECT node, count(*) FROM sys.replicas WHERE role = 'leader' AND shard >= 0 GROUP BY 1 ORDER BY 1";

async function filled(t, options = {}) {
  const watched = await connectWatched(t, { nodes: 4, replicas: 3, ...options });
  await watched.db.exec(FILL);
  return watched;
}

test('replicas and faults check their arguments', async (t) => {
  await assert.rejects(connect({ replicas: 2 }), { code: '22023' });
  await assert.rejects(connect({ nodes: 2, replicas: 3 }), { code: '22023' });
  const { db } = await connectWatched(t, { nodes: 3, replicas: 3 });
  await assert.rejects(db.resize(2), { code: '22023' });
  for (const call of [
    'kill_node(3)',
    'kill_node(-1)',
    'kill_node()',
    'slow_node(0, 0.5)',
    "slow_node(0, 'NaN')",
  ])
    await assert.rejects(db.query(`CALL ${call}`), { code: '22023' }, call);
  await assert.rejects(db.query('CALL kill_node(0, wip => true)'), { code: '42883' });
});

test("the survivors share a killed node's shards, and no key is blamed for it", async (t) => {
  const { db } = await filled(t);
  const skew = await text(db, 'SELECT * FROM sys.table_skew');
  await db.exec('CALL kill_node(1)');
  const { profile } = await db.query('SELECT count(*) FROM t a JOIN t b ON a.i = b.i + 1');
  assert.equal(await text(db, LEADERS), '0|5\n2|6\n3|5');
  assert.deepEqual(
    [
      profile.failedOver,
      profile.absentNodes,
      profile.findings.filter(({ kind }) => /skew|straggler/.test(kind)),
    ],
    [true, [1], []],
  );
  const motion = profile.operators.find(({ kind }) => kind === 'redistribute');
  const received = motion.perNode.map(({ rowsOut }) => rowsOut);
  const sent = received.map((_, to) =>
    motion.perNode.reduce((sum, { sentRows }) => sum + (sentRows?.[to] ?? 0), 0),
  );
  assert.deepEqual([received[1], sent], [0, received]);
  assert.equal(await text(db, 'SELECT * FROM sys.table_skew'), skew);

  await db.exec('DELETE FROM t WHERE i > 100; CALL restart_node(1)');
  const { events } = await settled(db);
  assert.equal(await text(db, LEADERS), '0|4\n1|4\n2|4\n3|4');
  assert.equal(await text(db, SUM), '100|5050');
  const story = events.filter(
    ({ shard, kind }) =>
      (shard === 4 && /^(elected|pre_vote)$/.test(kind)) || /^(kill|restart)$/.test(kind),
  );
  assert.deepEqual(
    story.map(({ kind, node }) => `${kind} ${node}`),
    ['elected 1', 'kill 1', 'pre_vote 2', 'elected 2', 'restart 1', 'elected 1'],
  );
  assert.deepEqual((await db.clusterState({ after: events.at(-1).id })).events, []);
});

test('a node that stays down has its shards copied elsewhere, so that another may die', async (t) => {
  const { db } = await filled(t);
  await db.exec('CALL kill_node(0, wipe => true)');
  const { copies } = await settled(db);
  assert.deepEqual([copies.length, copies.filter(({ node }) => node === 0)], [17 * 3, []]);
  await db.exec('CALL kill_node(1, wipe => true); INSERT INTO t VALUES (0, 0)');
  assert.equal(await text(db, SUM), '200001|20000100000');
});

test("resize, clone and dump work with a node down, and a fault is one database's alone", async (t) => {
  const { db } = await filled(t);
  const reader = await db.session();
  await reader.exec(`BEGIN; ${SUM}`);
  await db.exec('CALL isolate_node(0)');
  const copy = await db.clone();
  assert.deepEqual([copy.replicas, await text(copy, SUM)], [3, FILLED]);
  assert.equal(
    await text(copy, "SELECT count(*) FROM sys.replicas WHERE role IN ('down', 'candidate')"),
    '0',
  );
  assert.ok((await db.dump()).size > 200000);
  for (const nodes of [6, 3]) {
    await db.resize(nodes);
    assert.equal(await text(db, SUM), FILLED);
  }
  assert.equal(await text(reader, SUM), FILLED);
  await reader.exec('COMMIT; CALL heal_network()');
  assert.equal((await settled(db)).copies.length, 13 * 3);
  assert.equal(await text(db, LEADERS), '0|4\n1|4\n2|4');
  await db.exec('CALL kill_node(2, wipe => true)');
  assert.equal(await text(db, SUM), FILLED);
});

test("after the leader's death each handle has its settings, and only open transactions fail", async (t) => {
  const { db, workers } = await filled(t);
  const [writer, streamer, plain] = [await db.session(), await db.session(), await db.database()];
  await db.exec(`SET timezone = 'Asia/Kolkata'; SET app.user_name = 'x'; PREPARE upto (int) AS SELECT count(*) FROM t WHERE i <= $1;
    CREATE TEMP TABLE mine AS SELECT 5 AS five; CREATE SEQUENCE s; SELECT nextval('s')`);
  await writer.exec("SET work_mem = '5MB'; BEGIN; SET work_mem = '6MB'; DELETE FROM t");
  const stream = streamer.stream('SELECT * FROM t');
  await stream.next();
  const reading = text(db, SUM);
  await workers[0].terminate();

  assert.equal(await reading, FILLED);
  assert.equal(await text(db, 'EXECUTE upto (9)'), '9');
  assert.equal(
    await text(
      db,
      "SELECT five, currval('s'), nextval('s'), current_setting('timezone'), current_setting('app.user_name') FROM mine",
    ),
    '5|1|2|Asia/Kolkata|x',
  );
  await assert.rejects(writer.exec('DELETE FROM names'), { code: '40001' });
  await assert.rejects(writer.exec('DELETE FROM names'), { code: '25P02' });
  assert.equal(await text(writer, 'ROLLBACK; SHOW work_mem'), '5MB');
  await assert.rejects(
    async () => {
      for await (const _ of stream);
    },
    { code: '40001' },
  );
  await assert.rejects(plain.query('SELECT 1'), { code: '57P02' });
  assert.equal(await text(writer, `INSERT INTO t VALUES (0, 0); ${SUM}`), '200001|20000100000');
});

test('a new leader with no majority can still be told to restart the nodes', async (t) => {
  const { db, workers } = await filled(t, { nodes: 3 });
  await db.exec('CALL kill_node(0); CALL kill_node(1)');
  await workers[0].terminate();
  assert.equal(
    await text(db, "SELECT count(DISTINCT node) FROM sys.replicas WHERE role = 'down'"),
    '2',
  );
  await assert.rejects(db.query(SUM), { code: '57P03' });
  assert.equal(await text(db, `CALL restart_node(1); ${SUM}`), FILLED);
  await db.exec('CALL kill_node(1, wipe => true); CALL kill_node(2, wipe => true)');
  await db.reset();
  assert.equal(await text(db, `${FILL}; ${SUM}`), FILLED);
});

test('with one replica a fault stops the database until it is undone', async (t) => {
  const { db } = await filled(t, { replicas: 1 });
  await db.exec("CALL kill_node(1); SET statement_timeout = '200ms'");
  assert.equal(await text(db, LEADERS), '0|4\n2|4\n3|4');
  await assert.rejects(db.query(SUM), { code: '57014' });
  assert.equal(await text(db, `RESET ALL; CALL restart_node(1); ${SUM}`), FILLED);
  await db.exec('CALL kill_node(1, wipe => true); CALL restart_node(1)');
  await assert.rejects(db.query(SUM), { code: '57P02' });
});

test('SQL stays right while other nodes stand in for the first', async () => {
  const files = ['motions', 'partitions', 'single_node_tables', 'transactions'].map((name) => [
    `${name}.test`,
    `statement ok\nCALL kill_node(0)\n\ninclude ${join(root, 'tests/sql', name)}.test\n`,
  ]);
  const { out, status } = await hotshard([
    'test',
    '--replicas',
    '3',
    folderWith(Object.fromEntries(files)),
  ]);
  assert.equal(status, 0, out);
});

test('a point read involves only the node that leads its shard', async (t) => {
  const { db } = await filled(t);
  const { rows, profile } = await db.query('SELECT count(*) FROM t WHERE i = 7');
  assert.deepEqual(rows, [{ count: 1 }]);
  assert.equal(profile.perNode.filter(({ timeline }) => timeline.length > 0).length, 1);
});

test('an idle database lets the process exit', async () => {
  const script = `const db = await (await import('${ENTRY}')).connect({ replicas: 3 });
    await db.exec('CREATE TABLE t AS SELECT 1; CALL kill_node(0)');`;
  assert.deepEqual(await run(process.execPath, ['--input-type=module', '-e', script]), {
    out: '',
    err: '',
    status: 0,
  });
});

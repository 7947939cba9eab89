// dataDir, dump and load.
import assert from 'node:assert/strict';
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { gunzipSync } from 'node:zlib';
import { connect } from '../../dist/node.js';
import { folderWith, hotshard, root, run } from './run_command.mjs';
import { connectWatched, text, using } from './watched.mjs';

const ENTRY = new URL('../../dist/node.js', import.meta.url);
const SCRIPT = readFileSync(join(root, 'tests/stored/version1.sql'), 'utf8');
const VERSION_1 = gunzipSync(readFileSync(join(root, 'tests/stored/version1.db.gz')));
const FILL =
  'CREATE TABLE t AS SELECT i, md5(i::text) AS s FROM generate_series(1, 50000) g(i) DISTRIBUTED BY (i)';
const SUM = 'SELECT count(*), sum(i) FROM t';
const FILLED = '50000|1250025000';

const fileIn = (dataDir) => join(dataDir, 'hotshard.db');

/** Each is run on what was stored, and on a database that has just run the script. */
const PROBES = [
  'SELECT * FROM shop.kinds ORDER BY i4',
  'SELECT (spot).label, mood > (spot).mood, jsonb_path_query_array(jb, path) FROM shop.kinds ORDER BY i4',
  'SELECT * FROM shop.totals, shop.counted ORDER BY 1',
  'SELECT md5(string_agg(o::text, name ORDER BY id)) FROM shop.orders o JOIN shop.countries ON code = country',
  "SELECT column_name, null_share FROM sys.column_stats WHERE table_name = 'orders' ORDER BY 1",
  "INSERT INTO shop.orders (country, price) VALUES ('no', 2) RETURNING *",
  "INSERT INTO shop.orders (country, price) VALUES ('zz', 2)",
  "INSERT INTO shop.orders (country, price) VALUES ('no', -2)",
  "INSERT INTO shop.countries VALUES ('no')",
  "DELETE FROM shop.countries WHERE code = 'pe'; SELECT count(*) FROM shop.orders",
  "INSERT INTO events VALUES ('2024-06-01'); SELECT tableoid::regclass, * FROM events ORDER BY day",
  "SELECT shop.twice(), 'fine'::shop.mood < 'glad'",
  "SET resource_group = 'small'; SHOW resource_group",
  "SELECT ddl FROM export_ddl('greenplum')",
  'CREATE TABLE again AS SELECT * FROM by_keys DISTRIBUTED BY (i, s, n, f, d, u); SELECT count(*) FROM by_keys JOIN again USING (i, s, n, f, d, u)',
];

async function answers(db) {
  const all = [];
  for (const sql of PROBES) all.push(await text(db, sql).catch((error) => error.message));
  return all;
}

const expected = await using({ nodes: 3 }, (db) => db.exec(SCRIPT).then(() => answers(db)));

test('a stored database of version 1 opens whole, from a folder and as a dump', async () => {
  assert.match(expected[5], /^3001\|no\|2.00\|15100\|4.00/);
  assert.equal(expected.at(-1), '40');
  const dataDir = folderWith({ 'hotshard.db': VERSION_1 });
  assert.deepEqual(await using(dataDir, answers), expected);
  assert.deepEqual(await using({ load: VERSION_1 }, answers), expected);
});

for (const replicas of [1, 3]) {
  test(`every kind of object comes back, with ${replicas} replicas`, async () => {
    const dataDir = join(folderWith(), 'made', 'deep');
    await using({ dataDir, nodes: 3, replicas }, (db) => db.exec(SCRIPT));
    await using({ dataDir: pathToFileURL(dataDir), nodes: 5 }, async (db) => {
      assert.deepEqual([db.nodes, db.replicas], [3, replicas]);
      const [copy, load] = [await db.clone(), await db.dump()];
      assert.deepEqual(await answers(copy), expected);
      assert.deepEqual(await answers(db), expected);
      assert.deepEqual(await using({ load }, answers), expected);
    });
    assert.deepEqual(readdirSync(dataDir), ['hotshard.db']);
  });
}

test('a dump goes from memory to a dataDir, and to other nodes and replicas', async () => {
  const load = await using({ nodes: 3 }, async (db) => {
    await db.exec(`${FILL}; CREATE TEMP TABLE scratch AS SELECT 1; BEGIN; DELETE FROM t`);
    return db.dump();
  });
  const dataDir = folderWith();
  await assert.rejects(connect({ dataDir, load, nodes: 2, replicas: 3 }), { code: '22023' });
  await using({ dataDir, load, nodes: 4, replicas: 3 }, () => {});
  await assert.rejects(connect({ dataDir, load }), { code: '42P04' });
  await using(dataDir, async (db) => {
    assert.deepEqual([db.nodes, db.replicas, await text(db, SUM)], [4, 3, FILLED]);
    assert.equal(await text(db, 'SELECT count(*) FROM sys.table_skew'), '1');
  });
});

test('resize, reset, renames and a sequence that was only drawn on all last', async () => {
  const dataDir = folderWith();
  await using(dataDir, async (db) => {
    await db.exec(
      `${FILL}; ALTER TABLE t RENAME TO u; ALTER TABLE u RENAME TO t; CREATE SEQUENCE s`,
    );
    await db.resize(2);
  });
  const draw = `const db = await (await import('${ENTRY}')).connect(process.argv[1]);
    console.log((await db.query("SELECT nextval('s')")).rows[0].nextval);
    process.kill(process.pid, 'SIGKILL');`;
  for (const drawn of ['1\n', '2\n'])
    assert.equal(
      (await run(process.execPath, ['--input-type=module', '-e', draw, dataDir])).out,
      drawn,
    );
  await using(dataDir, async (db) => {
    assert.deepEqual([db.nodes, await text(db, SUM)], [2, FILLED]);
    await db.reset();
    await db.exec('CREATE TABLE v AS SELECT 7');
  });
  assert.equal(
    await using(dataDir, (db) => text(db, 'SELECT table_name FROM sys.table_skew')),
    'v',
  );
  assert.ok(statSync(fileIn(dataDir)).size < 3 << 20);
});

test('close() refuses no commit that is then found in the file', async () => {
  const dataDir = folderWith();
  const db = await connect({ dataDir, nodes: 3, replicas: 3 });
  const other = await db.session();
  await other.exec(`BEGIN; ${FILL}`);
  const commit = other.exec('COMMIT');
  // The leader takes its tasks in turn, so the commit has begun.
  await db.query('SHOW work_mem');
  await Promise.all([db.close(), commit]);
  assert.equal(await using(dataDir, (opened) => text(opened, SUM)), FILLED);
});

test('a newer format is refused by name, and so is any other file; neither is touched', async () => {
  const newer = Buffer.from(VERSION_1);
  for (const header of [0, 4096]) newer.writeUInt32LE(3, header + 8);
  const cases = [
    [newer, { code: '0A000', message: /format version 3/ }],
    [Buffer.from('id,name\n1,not a database\n'), { code: 'XX001' }],
    [VERSION_1.subarray(0, 9000), { code: 'XX001' }],
  ];
  for (const [bytes, error] of cases) {
    const dataDir = folderWith({ 'hotshard.db': bytes });
    await assert.rejects(connect(dataDir), error);
    await assert.rejects(connect({ load: bytes }), error);
    assert.ok(readFileSync(fileIn(dataDir)).equals(bytes));
  }
  await assert.rejects(connect({ load: new Blob() }), { code: 'XX001' });
});

test('what is no folder is refused', async () => {
  const file = join(folderWith({ file: '' }), 'file');
  await assert.rejects(connect(file), { code: '42809' });
  await assert.rejects(connect(''), { code: '22023' });
  await assert.rejects(connect('memory://'), { code: '0A000' });
  assert.ok(!existsSync('memory:'));
});

test('a second opener waits for the first to close, however long the path', async () => {
  const dataDir = join(folderWith(), 'x'.repeat(150));
  const first = await connect(dataDir);
  const second = using(dataDir, (db) => text(db, SUM));
  await first.exec(FILL);
  await first.close();
  assert.equal(await second, FILLED);
});

/** Runs the script on `db` in a process whose files cannot grow past that size, and gives its output. */
async function withRoomFor(bytes, dataDir, script) {
  const program = `const db = await (await import('${ENTRY}')).connect(process.argv[1]); ${script}`;
  const node = [process.execPath, '--input-type=module', '-e', program, dataDir];
  const { out, err } = await run('sh', ['-c', `ulimit -f ${bytes >> 9}; exec "$@"`, 'sh', ...node]);
  return out + err;
}

test('a full disk fails the statement with 53100, and changes nothing', async () => {
  const dataDir = folderWith();
  const script = `await db.exec('CREATE TABLE t AS SELECT 1 AS i, $$a$$ AS s');
    const error = await db.exec('INSERT INTO t SELECT i, md5(i::text) FROM generate_series(1, 200000) g(i)').catch((e) => e);
    await db.exec('INSERT INTO t VALUES (2)');
    console.log(error.code, (await db.query('${SUM}')).rows[0].count);`;
  assert.equal(await withRoomFor(1 << 20, dataDir, script), '53100 2\n');
  assert.equal(await using(dataDir, (db) => text(db, SUM)), '2|3');
});

test('a disk that small commits have filled can be emptied again', async () => {
  const dataDir = folderWith();
  await using(dataDir, (db) => db.exec(`${FILL}; CREATE TABLE log (i int)`));
  const script = `let error;
    while (!error) await db.exec('INSERT INTO log VALUES (1)').catch((thrown) => { error = thrown; });
    await db.exec('DROP TABLE t; INSERT INTO log VALUES (2)');
    console.log(error.code);`;
  assert.equal(
    await withRoomFor(statSync(fileIn(dataDir)).size + 30000, dataDir, script),
    '53100\n',
  );
  assert.equal(await using(dataDir, (db) => text(db, 'SELECT max(i) FROM log')), '2');
});

test('a delete counts though the compaction before it found no room', async () => {
  const dataDir = folderWith();
  await using({ dataDir, nodes: 2 }, (db) =>
    db.exec(`CREATE TABLE t AS SELECT i, repeat(md5(i::text), 32) AS s FROM generate_series(1, 50000) g(i);
      DELETE FROM t WHERE i % 5 < 2`),
  );
  const script = `await db.exec("SET auto_analyze = off; DELETE FROM t WHERE i > 4 AND md5(s) <> ''")`;
  assert.equal(await withRoomFor(statSync(fileIn(dataDir)).size + (8 << 20), dataDir, script), '');
  assert.equal(await using(dataDir, (db) => text(db, SUM)), '3|9');
});

for (const [victim, index] of [
  ['the leader', 0],
  ['a node', 2],
]) {
  test(`with one replica, what ${victim} held comes back from the disk`, async (t) => {
    const { db, workers } = await connectWatched(t, { dataDir: folderWith(), nodes: 3 });
    const [writer, keeper] = [await db.session(), await db.session()];
    await db.exec(`${FILL}; SET work_mem = '5MB'`);
    await keeper.exec('CREATE TEMP TABLE scratch AS SELECT * FROM t');
    await writer.exec('BEGIN; DELETE FROM t');
    await workers[index].terminate();
    assert.equal(await text(db, SUM), FILLED);
    assert.equal(await text(db, 'SHOW work_mem'), '5MB');
    await assert.rejects(writer.exec('COMMIT'), { code: '40001' });
    await assert.rejects(keeper.exec('SELECT 1'), { code: '57P02', message: /temporary/ });
    await keeper.exec('CREATE TEMP TABLE scratch (a int); DELETE FROM t WHERE i > 3');
    await db.exec('CALL kill_node(1, wipe => true); CALL restart_node(1)');
    assert.equal(await text(db, SUM), '3|6');
  });
}

test("a node's death ends a transaction that wrote to a replicated table, and blocks nobody", async (t) => {
  const { db, workers } = await connectWatched(t, { dataDir: folderWith(), nodes: 3 });
  const [writer, idle] = [await db.session(), await db.session()];
  await db.exec(`${FILL}; CREATE TABLE r (a int) DISTRIBUTED REPLICATED`);
  await idle.exec('CREATE TEMP TABLE scratch AS SELECT * FROM t');
  await writer.exec('BEGIN; INSERT INTO r VALUES (1)');
  await workers[3].terminate();
  assert.equal(await text(db, SUM), FILLED);
  await assert.rejects(writer.exec('COMMIT'), { code: '40001' });
  await db.resize(2);
  assert.equal(await text(db, 'ANALYZE; SELECT count(*) FROM t JOIN r ON a = i'), '0');
});

test('with a dataDir, even the loss of every replica loses nothing', async (t) => {
  const { db, workers } = await connectWatched(t, { dataDir: folderWith(), nodes: 3, replicas: 3 });
  await db.exec(FILL);
  await Promise.all(workers.slice(1).map((worker) => worker.terminate()));
  await db.exec('DELETE FROM t WHERE i > 3');
  assert.equal(await text(db, SUM), '3|6');
});

test('the command keeps its tables in --data-dir', async () => {
  const flags = ['--data-dir', folderWith(), '--format', 'csv'];
  assert.equal(
    (await hotshard([...flags, '--nodes', '3', '--replicas', '3', '-c', FILL])).status,
    0,
  );
  const { out, err } = await hotshard([
    ...flags,
    '--nodes',
    '2',
    '-c',
    'SELECT count(*) FROM t, sys.replicas',
  ]);
  assert.equal(out, `count\n${50000 * 13 * 3}\n`);
  assert.match(err, /keeps its nodes \(3\) and replicas \(3\)/);
  assert.equal((await hotshard(['--replicas', '2'])).status, 2);
  assert.equal((await hotshard(['--replicas', '3', '--nodes', '2'])).status, 2);
});

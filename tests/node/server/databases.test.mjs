// CREATE DATABASE and DROP DATABASE, in memory and in a dataDir, and the `listen` command.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { after, test } from 'node:test';
import pg from 'pg';
import { connect } from '../../../dist/node.js';
import { cli, folderWith, hotshard, printed } from '../run_command.mjs';

async function open(url, database) {
  const place = Object.assign(new URL(url), database && { pathname: database });
  const client = new pg.Client(place.href).on('error', () => {});
  await client.connect();
  return client;
}

async function ask(url, database, sql) {
  const client = await open(url, database);
  const { rows } = await client.query({ text: sql, rowMode: 'array' }).finally(() => client.end());
  return rows?.flat();
}

const NAMES = 'SELECT datname FROM pg_database ORDER BY 1';

for (const replicas of [1, 3]) {
  test(`a copy goes its own way, with ${replicas} replicas`, async () => {
    const db = await connect({ nodes: 3, replicas });
    after(() => db.close());
    await db.exec('CREATE TABLE t (id serial, v int); INSERT INTO t (v) VALUES (1)');
    const { url } = await db.listen({ port: 0 });
    await ask(url, '', 'CREATE DATABASE a TEMPLATE hotshard');
    await ask(url, 'postgres', 'CREATE DATABASE empty');
    assert.deepEqual(
      await ask(url, 'a', 'INSERT INTO t (v) VALUES (2) RETURNING id, current_database()'),
      [2, 'a'],
    );
    await ask(url, '', 'CREATE DATABASE b TEMPLATE a');
    await ask(url, '', 'DROP DATABASE a');
    assert.deepEqual(await ask(url, 'b', 'SELECT v FROM t ORDER BY v'), [1, 2]);
    assert.deepEqual(await ask(url, '', 'SELECT v FROM t'), [1]);
    await assert.rejects(ask(url, 'empty', 'SELECT FROM t'), { code: '42P01' });
    assert.deepEqual(
      await ask(url, 'b', `SELECT pg_database_size('b') > 0, pg_database_size('empty')`),
      [true, null],
    );
    assert.deepEqual(await ask(url, 'b', NAMES), ['b', 'empty', 'hotshard', 'postgres']);
  });
}

test('what cannot be made or dropped says why', async () => {
  const db = await connect({ nodes: 1 });
  after(() => db.close());
  const { url } = await db.listen({ port: 0 });
  await ask(url, '', 'CREATE DATABASE a');
  await ask(url, '', 'DROP DATABASE IF EXISTS missing');
  for (const [database, sql, code] of [
    ['', 'CREATE DATABASE a', '42P04'],
    ['', 'CREATE DATABASE b TEMPLATE missing', '3D000'],
    ['', `CREATE DATABASE b ENCODING 'LATIN1'`, '0A000'],
    ['', 'BEGIN; CREATE DATABASE b', '25001'],
    ['', 'DROP DATABASE missing', '3D000'],
    ['', 'ALTER DATABASE a RENAME TO b', '0A000'],
    ['a', 'DROP DATABASE a', '55006'],
    ['a', 'DROP DATABASE hotshard', '55006'],
  ])
    await assert.rejects(ask(url, database, sql), { code }, sql);
  const tenant = await open(url, 'a');
  const ended = once(tenant, 'error');
  await Promise.all(
    ['', 'WITH (FORCE)'].map((how) => ask(url, '', `DROP DATABASE IF EXISTS a ${how}`)),
  );
  assert.equal((await ended)[0].code, '57P01');
  await assert.rejects(open(url, 'a'), { code: '3D000' });
});

test("a database's connections are found and ended as in PostgreSQL", async () => {
  const db = await connect({ nodes: 1 });
  after(() => db.close());
  const { url } = await db.listen({ port: 0 });
  await ask(url, '', 'CREATE DATABASE a');
  await (await open(url, 'a')).query('BEGIN');
  const found = `FROM pg_stat_activity WHERE datname = 'a' AND pid <> pg_backend_pid()`;
  assert.deepEqual(await ask(url, '', `SELECT state, pg_terminate_backend(pid) ${found}`), [
    'idle in transaction',
    true,
  ]);
  await ask(url, '', 'DROP DATABASE a');
});

async function listen(args, options) {
  const child = spawn(
    process.execPath,
    [cli, 'listen', '--port', '0', '--nodes', '2', ...args],
    options,
  );
  after(() => child.kill('SIGKILL'));
  const [, url] = await printed(child.stdout, /^(\S+)\n/);
  const stop = async (signal) => (child.kill(signal) && (await once(child, 'exit')))[0];
  return { url, stop };
}

test('the command runs its scripts, prints only the URL, and stores every database', async () => {
  const cwd = folderWith({
    'schema.sql': 'CREATE TABLE t (v int) DISTKEY (v); INSERT INTO t VALUES (1); SELECT 1;',
  });
  const flags = ['--data-dir', 'data', '--warehouse', 'redshift'];
  const first = await listen([...flags, '-f', 'schema.sql', '--set', 'work_mem=3MB'], { cwd });
  assert.deepEqual(await ask(first.url, '', 'SHOW work_mem'), ['3MB']);
  for (const name of ['"../A copy"', 'gone'])
    await ask(first.url, '', `CREATE DATABASE ${name} TEMPLATE hotshard`);
  await ask(first.url, '', 'DROP DATABASE gone');
  const copy = (url) =>
    new pg.Client({
      ...new pg.Client(url).connectionParameters,
      password: new URL(url).password,
      database: '../A copy',
    });
  const writer = copy(first.url).on('error', () => {});
  await writer.connect();
  await writer.query('INSERT INTO t VALUES (2)');
  await first.stop('SIGKILL');

  const second = await listen(flags, { cwd, env: { ...process.env, HOTSHARD_PASSWORD: 'sesame' } });
  assert.equal(new URL(second.url).password, 'sesame');
  assert.deepEqual(await ask(second.url, '', NAMES), ['../A copy', 'hotshard', 'postgres']);
  assert.deepEqual(await ask(second.url, '', 'SELECT v FROM t'), [1]);
  const reader = copy(second.url).on('error', () => {});
  await reader.connect();
  assert.deepEqual((await reader.query('SELECT sum(v)::int FROM t')).rows, [{ sum: 3 }]);
  assert.equal(await second.stop('SIGTERM'), 0);
});

test('the command does not listen after a failed script, or beyond loopback without TLS', async () => {
  const failed = await hotshard(['listen', '--port', '0', '-c', 'SELECT nothing']);
  assert.deepEqual([failed.status, failed.out], [1, '']);
  const exposed = await hotshard(['listen', '--port', '0', '--host', '0.0.0.0']);
  assert.deepEqual([exposed.status, exposed.out], [1, '']);
  assert.match(exposed.err, /without TLS/);
});

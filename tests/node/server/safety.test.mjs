// Who gets in, what they may do, and that no client can harm another.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';
import pg from 'pg';
import { connect } from '../../../dist/node.js';
import { eventually } from '../../waiting.mjs';
import { ENDLESS } from '../clients/server.mjs';
import { folderWith, run } from '../run_command.mjs';
import { copyData, int32, message, query, RawClient, startup } from './raw_client.mjs';

const db = await connect({ nodes: 2 });
after(() => db.close());
await db.exec('CREATE TABLE t (id int)');
const { url } = await db.listen({ port: 0 });

async function ask(config, sql = 'SELECT 1 AS one') {
  const client = new pg.Client(config).on('error', () => {});
  await client.connect();
  return client
    .query(sql)
    .then(({ rows }) => rows)
    .finally(() => client.end());
}
const changed = (original, parts) => Object.assign(new URL(original), parts).href;
const VERSION = 3 << 16;

test('it listens on loopback, with a new password each time', async () => {
  const other = await db.listen({ port: 0 });
  assert.equal(new URL(url).hostname, '127.0.0.1');
  await assert.rejects(ask(changed(url, { password: new URL(other.url).password })), {
    code: '28P01',
  });
  await assert.rejects(ask(changed(url, { pathname: 'missing' })), { code: '3D000' });
  await other.close();
  await assert.rejects(ask(other.url), { code: 'ECONNREFUSED' });
});

test('a password, a name and settings of any spelling reach the session', async () => {
  const options = { password: 'p@ss/wörd %', database: 'my db', settings: { work_mem: '1MB' } };
  const server = await db.listen({ port: 0, ...options });
  const connectionString = changed(server.url, { username: 'kim' });
  const sql = `SELECT current_user AS who, current_database() AS db, current_setting('work_mem') AS memory,
    current_setting('app.tenant') AS tenant`;
  const client = new pg.Client({ connectionString, options: '-c app.tenant=a\\ b --jit=off' });
  await client.connect();
  await client.query(
    `SET work_mem = '2MB'; SET app.tenant = 'c'; RESET work_mem; RESET app.tenant`,
  );
  assert.deepEqual((await client.query(sql)).rows, [
    { who: 'kim', db: 'my db', memory: '1MB', tenant: 'a b' },
  ]);
  await client.end();
  await assert.rejects(ask({ connectionString, options: '-c work_men=1MB' }), {
    code: '42704',
    severity: 'FATAL',
  });
  await server.close();
});

test('bad options fail the start', async () => {
  await assert.rejects(db.listen({ host: '0.0.0.0', port: 0 }), /without TLS/);
  await assert.rejects(db.listen({ prot: 0 }), /"prot" is not an option/);
  await assert.rejects(db.listen({ port: 0, password: '' }), /password/);
  await assert.rejects(db.listen({ port: 0, settings: { work_mem: 'much' } }), /work_mem/);
  await assert.rejects(db.listen({ port: 0, tls: { key: 'x', cert: 'y' } }), /TLS key/);
  await assert.rejects(db.listen({ port: Number(new URL(url).port) }), /EADDRINUSE/);
});

test("the server's files are out of reach unless they are allowed", async () => {
  const folder = folderWith({ 'in.csv': '1\n' });
  const copies = [
    `COPY t FROM '${join(folder, 'in.csv')}' CSV`,
    `COPY t TO '${join(folder, 'out.csv')}' CSV`,
  ];
  await db.addFile('added.csv', new Blob(['2\n']));
  for (const sql of [
    ...copies,
    `COPY t FROM 'added.csv'`,
    `COPY new FROM '${folder}'`,
    `RESET ALL; ${copies[0]}`,
  ])
    await assert.rejects(ask(url, sql), { code: '42501' });
  const open = await db.listen({ port: 0, allowFiles: true });
  await ask(open.url, `${copies.join(';')}; DELETE FROM t`);
  assert.equal(readFileSync(join(folder, 'out.csv'), 'utf8'), '1\n');
  await open.close();
});

test('with a certificate, it takes only TLS', async () => {
  const folder = folderWith();
  const request =
    'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost';
  await run('openssl', `${request} -keyout key.pem -out cert.pem`.split(' '), { cwd: folder });
  const [key, cert] = ['key.pem', 'cert.pem'].map((name) =>
    readFileSync(join(folder, name), 'utf8'),
  );
  const server = await db.listen({ port: 0, tls: { key, cert } });
  const connectionString = changed(server.url, { search: '' });
  const ssl = { ca: cert, servername: 'localhost', checkServerIdentity: () => undefined };
  assert.deepEqual(await ask({ connectionString, ssl }), [{ one: 1 }]);
  await assert.rejects(ask(connectionString), { code: '28000' });
  const eager = await RawClient.open(server.url);
  assert.equal(
    await eager.send(message('', int32(80877103)), query('SELECT 1')),
    'E FATAL 08P01 | closed',
  );
  await server.close();
});

test('connections, logins and messages have limits', async () => {
  const server = await db.listen({ port: 0, maxConnections: 1 });
  const only = await RawClient.logIn(server.url);
  await assert.rejects(ask(server.url), { code: '53300' });
  assert.equal(await only.send(Buffer.from('Q'), int32(2 ** 30)), 'E FATAL 08P01 | closed');
  assert.deepEqual(await ask(server.url), [{ one: 1 }]);
  const hasty = await db.listen({ port: 0, loginTimeout: 50 });
  assert.equal(await (await RawClient.open(hasty.url)).send(), 'E FATAL 57014 | closed');
  await Promise.all([server.close(), hasty.close()]);
});

test('nothing runs before the password', async () => {
  const first = async (...messages) => (await RawClient.open(url)).send(...messages);
  const hello = startup(VERSION, 'user', 'a');
  assert.equal(await first(hello, query('DROP TABLE t')), 'R | E FATAL 08P01 | closed');
  assert.equal(await first(hello, Buffer.from('p'), int32(20_000)), 'R | E FATAL 08P01 | closed');
  assert.equal(await first(Buffer.from('GET / HTTP/1.1\r\n\r\n')), 'E FATAL 08P01 | closed');
  assert.equal(await first(startup(2 << 16)), 'E FATAL 0A000 | closed');
  assert.equal(await first(startup(VERSION)), 'E FATAL 28000 | closed');
  assert.equal(
    await first(startup(VERSION + 2, 'user', 'a'), message('X')),
    'v | R | E FATAL 08P01 | closed',
  );
});

const isIdle = () =>
  eventually(async () => {
    const { rows } = await db.query(`SELECT sql FROM sys.query_log WHERE state = 'running'`);
    assert.equal(rows.length, 1);
  });

test('a client that vanishes gives up its statement and its locks', async () => {
  const leaver = await RawClient.logIn(url);
  await leaver.send(query('BEGIN; INSERT INTO t VALUES (1); SELECT pg_advisory_lock(1)'));
  leaver.socket.write(query(ENDLESS));
  leaver.socket.resetAndDestroy();
  await ask(url, 'SELECT pg_advisory_lock(1); INSERT INTO t VALUES (2)');
  assert.deepEqual(await ask(url, 'DELETE FROM t RETURNING id'), [{ id: 2 }]);
  await isIdle();
});

test('a slow reader or sender holds nobody up, and takes little memory', async () => {
  const [reader, writer, sender] = await Promise.all([url, url, url].map(RawClient.logIn));
  const wide = `repeat('x', 1000)`;
  reader.socket.pause().write(query(`SELECT ${wide} FROM generate_series(1, 1000000000)`));
  writer.socket
    .pause()
    .write(
      query(
        `INSERT INTO t SELECT generate_series(1, 30000) RETURNING ${wide}; SELECT ${wide} FROM t`,
      ),
    );
  await sender.until('G', query('COPY t FROM STDIN'));
  sender.socket.write(copyData('1\n'));
  await eventually(async () => assert.equal((await ask(url, 'SELECT FROM t')).length, 30000));
  await ask(url, 'DELETE FROM t');
  const sent = async () =>
    (await ask(url, 'SELECT pg_sleep(0.1)')) && process.memoryUsage().arrayBuffers;
  const before = await sent();
  assert.ok((await sent()) < before + 2 ** 22);
  for (const client of [reader, writer, sender]) client.end();
  await isIdle();
  assert.deepEqual(await ask(url, 'SELECT * FROM t'), []);
});

test('closing the handle ends its connections, with a reason', async () => {
  const own = await db.database();
  const client = await RawClient.logIn((await own.listen({ port: 0 })).url);
  client.socket.write(query(ENDLESS));
  await own.close();
  assert.equal(await client.send(), 'E FATAL 57P01 | closed');
});

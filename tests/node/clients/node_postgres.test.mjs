// node-postgres, with its cursor and its COPY streams.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { test } from 'node:test';
import pg from 'pg';
import copy from 'pg-copy-streams';
import Cursor from 'pg-cursor';
import { freshDatabase, NOTICE_THEN_ENDLESS, poolOf } from './server.mjs';

async function open(url) {
  const opened = new pg.Client(url);
  await opened.connect();
  return opened;
}
const { url, client } = await freshDatabase(open, (opened) => opened.end());

async function another(t) {
  const other = await open(url);
  t.after(() => other.end());
  return other;
}
const one = async (...query) => (await client.query(...query)).rows[0];
const add = (on, email) => on.query('INSERT INTO people (email) VALUES ($1)', [email]);
const emails = async (on, pattern) =>
  (await on.query('SELECT email FROM people WHERE email LIKE $1 ORDER BY 1', [pattern])).rows.map(
    ({ email }) => email,
  );

test('a script gives a result for each statement, and is one transaction', async () => {
  const results = await client.query(`
    CREATE TABLE people (id serial PRIMARY KEY, email varchar(80) NOT NULL UNIQUE, visits int DEFAULT 0,
      tags text[], profile jsonb, photo bytea, joined timestamptz, score numeric(6,2), active boolean);
    CREATE TABLE cities AS SELECT 1 AS id, text 'Oslo' AS name;
    DELETE FROM cities`);
  const tags = results.map(({ command, rowCount }) => `${command} ${rowCount}`);
  assert.deepEqual(tags, ['CREATE null', 'SELECT 1', 'DELETE 1']);
  const failing = client.query("INSERT INTO people (email) VALUES ('half'); SELECT 1 / 0");
  await assert.rejects(failing, { code: '22012' });
  assert.deepEqual(await emails(client, 'half'), []);
  assert.equal((await client.query('')).command, null);
});

test('values come back as they went in, with their types', async () => {
  const person = {
    email: "Zoë o'Neil",
    tags: ['a b', null, '"'],
    profile: { plan: ['free'] },
    photo: Buffer.of(0, 92, 255),
    joined: new Date(1.7e12),
    score: '1.50',
    active: false,
  };
  const names = Object.keys(person);
  const sql = `INSERT INTO people (${names}) VALUES ($1, $2, $3, $4, $5, $6, $7) RETURNING ${names}`;
  const { rows, fields } = await client.query(sql, Object.values(person));
  assert.deepEqual(rows, [person]);
  assert.deepEqual(
    fields.map(({ dataTypeID }) => dataTypeID),
    [1043, 1009, 3802, 17, 1184, 1700, 16],
  );
  assert.equal(fields[0].dataTypeModifier, 84);
  const among = 'SELECT count(*) FROM people WHERE email = ANY ($1)';
  assert.deepEqual(await one(among, [[person.email, 'nobody']]), { count: '1' });
});

test('information_schema describes a table', async () => {
  const { rows } = await client.query({
    text: `SELECT column_name, data_type, udt_name, is_nullable FROM information_schema.columns
      WHERE table_schema = current_schema() AND table_name = $1 ORDER BY ordinal_position LIMIT 4`,
    values: ['people'],
    rowMode: 'array',
  });
  assert.deepEqual(rows, [
    ['id', 'integer', 'int4', 'NO'],
    ['email', 'character varying', 'varchar', 'NO'],
    ['visits', 'integer', 'int4', 'YES'],
    ['tags', 'ARRAY', '_text', 'YES'],
  ]);
});

test('an upsert, and the fields of errors and notices', async () => {
  const visit = `INSERT INTO people (email, visits) VALUES ($1, $2)
    ON CONFLICT (email) DO UPDATE SET visits = people.visits + excluded.visits RETURNING visits`;
  for (const visits of [2, 4]) assert.deepEqual(await one(visit, ['twice', 2]), { visits });
  await assert.rejects(add(client, 'twice'), {
    severity: 'ERROR',
    code: '23505',
    message: 'duplicate key value violates unique constraint "people_email_key"',
    detail: 'Key (email)=(twice) already exists.',
    schema: 'public',
    table: 'people',
    constraint: 'people_email_key',
  });
  await assert.rejects(add(client, null), { code: '23502', table: 'people', column: 'email' });
  await assert.rejects(client.query('SELECT emial FROM people'), { code: '42703', position: '8' });
  await assert.rejects(client.query('SELECT $1::int, $2::int', [1]), { code: '08P01' });
  await assert.rejects(client.query('SELECT $1::int; SELECT 2', [1]), { code: '42601' });
  const [[notice]] = await Promise.all([
    once(client, 'notice'),
    client.query('DROP TABLE IF EXISTS no'),
  ]);
  assert.deepEqual(
    [notice.severity, notice.message],
    ['NOTICE', 'table "no" does not exist, skipping'],
  );
});

test('a failed transaction refuses statements until a savepoint, and commits nothing', async (t) => {
  const session = await another(t);
  await session.query("BEGIN; INSERT INTO people (email) VALUES ('tx kept'); SAVEPOINT s");
  await assert.rejects(add(session, 'tx kept'), { code: '23505' });
  await assert.rejects(add(session, 'tx refused'), { code: '25P02' });
  await session.query('ROLLBACK TO s');
  assert.deepEqual(await emails(client, 'tx %'), []);
  assert.equal((await session.query('COMMIT')).command, 'COMMIT');
  await session.query("BEGIN; INSERT INTO people (email) VALUES ('tx lost')");
  await assert.rejects(add(session, 'tx kept'), { code: '23505' });
  assert.equal((await session.query('COMMIT')).command, 'ROLLBACK');
  assert.deepEqual(await emails(client, 'tx %'), ['tx kept']);
});

test("the isolation level decides whether another's commit is seen", async (t) => {
  const reader = await another(t);
  for (const [level, seen] of Object.entries({ 'READ COMMITTED': 1, 'REPEATABLE READ': 0 })) {
    await reader.query(`BEGIN ISOLATION LEVEL ${level}`);
    assert.deepEqual(await emails(reader, level), []);
    await add(client, level);
    assert.equal((await emails(reader, level)).length, seen, level);
    await reader.query('COMMIT');
  }
});

test('a pool writes side by side, after a client has left in mid-transaction', async (t) => {
  const leaver = await open(url);
  await leaver.query("BEGIN; INSERT INTO people (email) VALUES ('pool 0')");
  await leaver.end();
  const pool = poolOf(url);
  t.after(() => pool.end());
  await Promise.all(Array.from({ length: 20 }, (_, at) => add(pool, `pool ${at}`)));
  assert.equal((await emails(pool, 'pool %')).length, 20);
});

test('a named statement is parsed once, and sees later writes', async () => {
  const named = { name: 'find', text: 'SELECT count(*)::int AS n FROM people WHERE email = $1' };
  assert.deepEqual(await one(named, ['named']), { n: 0 });
  await add(client, 'named');
  assert.deepEqual(await one(named, ['named']), { n: 1 });
  await client.query('DEALLOCATE find');
  await assert.rejects(client.query(named, ['named']), { code: '26000' });
});

test('results in binary', async () => {
  // node-postgres passes binary values through UTF-8, so each of these has only bytes under 128.
  const sql = `SELECT $1::int AS i, 7::int2 AS small, 258::int8 AS big, 2::float4 AS single,
    2::float8 AS double, 12::numeric AS exact, true AS flag, text 'Zoë' AS word, ARRAY[1, 2] AS list,
    NULL::int AS nothing`;
  const { rows, fields } = await client.query({ text: sql, values: [66051], binary: true });
  assert.deepEqual(new Set(fields.map(({ format }) => format)), new Set(['binary']));
  assert.deepEqual(rows, [
    {
      i: 66051,
      small: 7,
      big: '258',
      single: 2,
      double: 2,
      exact: 12,
      flag: true,
      word: 'Zoë',
      list: [1, 2],
      nothing: null,
    },
  ]);
});

test('a portal gives as many rows as it is asked for, and can be left early', async () => {
  const sql = 'SELECT i FROM generate_series(1, $1::int) g(i) ORDER BY i';
  const cursor = client.query(new Cursor(sql, [50000], { rowMode: 'array' }));
  try {
    assert.deepEqual(await cursor.read(2), [[1], [2]]);
    assert.equal((await cursor.read(20000)).length, 20000);
    assert.deepEqual(await cursor.read(1), [[20003]]);
  } finally {
    await cursor.close();
  }
  const { rows } = await client.query({ text: sql, values: [25], rows: 10 });
  assert.deepEqual(
    rows,
    Array.from({ length: 25 }, (_, at) => ({ i: at + 1 })),
  );
});

test('a cancel request ends the running statement, and not the session', async (t) => {
  const session = await another(t);
  const query = new pg.Query(NOTICE_THEN_ENDLESS);
  const failed = once(session.query(query), 'error');
  const { host, port } = session;
  session.once('notice', () => new pg.Client({ host, port }).cancel(session, query));
  const [error] = await failed;
  assert.equal(error.code, '57014');
  assert.deepEqual((await session.query('SELECT 1 AS n')).rows, [{ n: 1 }]);
});

test('COPY streams in and out, and one that fails stores nothing', async () => {
  const load = (pieces) => {
    const target = client.query(copy.from('COPY cities FROM STDIN (FORMAT csv)'));
    return pipeline(Readable.from(pieces), target).then(() => target.rowCount);
  };
  assert.equal(await load(['1,Os', 'lo\n2,"Lima,', ' Peru"\n3,\n']), 3);
  await assert.rejects(load(['4,Rome\nfive,Bern\n']), { code: '22P02' });
  const out = client.query(copy.to('COPY (SELECT * FROM cities ORDER BY id) TO STDOUT'));
  assert.equal(await text(out), '1\tOslo\n2\tLima, Peru\n3\t\\N\n');
});

// postgres.js, which describes and prepares every statement, and pipelines them.
import assert from 'node:assert/strict';
import { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { test } from 'node:test';
import postgres from 'postgres';
import { eventually } from '../../waiting.mjs';
import { freshDatabase, NOTICE_THEN_ENDLESS } from './server.mjs';

const notices = [];
// With one connection, each statement meets the prepared statements of those before it.
const { client: sql } = await freshDatabase(
  (url) => postgres(url, { max: 1, onnotice: (notice) => notices.push(notice) }),
  (opened) => opened.end(),
);

const rows = async (query) => [...(await query)];
const add = (on, email) => on`INSERT INTO people ${on({ email })}`;
const emails = async (pattern) =>
  (await sql`SELECT email FROM people WHERE email LIKE ${pattern} ORDER BY 1`.values()).flat();

test('a migration runs in a transaction under an advisory lock, and may be repeated', async () => {
  const migrate = () =>
    sql.begin(async (tx) => {
      await tx`SELECT pg_advisory_xact_lock(${42})`;
      await tx`
        CREATE TABLE IF NOT EXISTS people (id serial PRIMARY KEY, email text NOT NULL UNIQUE,
          visits int DEFAULT 0, tags text[], profile jsonb, photo bytea, joined timestamptz,
          score numeric(6,2), active boolean);
        CREATE TABLE IF NOT EXISTS cities (id int, name text)`.simple();
    });
  await migrate();
  await migrate();
  assert.deepEqual(
    notices.map(({ severity, code, message }) => [severity, code, message]),
    ['people', 'cities'].map((name) => [
      'NOTICE',
      '42P07',
      `relation "${name}" already exists, skipping`,
    ]),
  );
  const columns = sql`
    SELECT attname, format_type(atttypid, atttypmod) FROM pg_attribute
    WHERE attrelid = ${'cities'}::regclass AND attnum > 0 ORDER BY attnum`;
  assert.deepEqual(await rows(columns.values()), [
    ['id', 'integer'],
    ['name', 'text'],
  ]);
});

test('values are written by the types that the server infers', async () => {
  const person = {
    email: 'Zoë',
    tags: ['a b', '"'],
    profile: { plan: ['free'] },
    photo: Buffer.of(0, 92, 255),
    joined: new Date(1.7e12),
    score: '1.50',
    active: true,
  };
  const names = sql(Object.keys(person));
  assert.deepEqual(await rows(sql`INSERT INTO people ${sql(person)} RETURNING ${names}`), [person]);
  const among = sql`SELECT email FROM people WHERE email = ANY (${['Zoë', 'x']}) AND id IN ${sql([1, 2])}`;
  assert.deepEqual(await rows(among), [{ email: 'Zoë' }]);
});

test('describe gives the types of parameters and columns, and runs nothing', async () => {
  const { types, columns } = await sql`
    UPDATE people SET email = ${'described'}, score = ${1} WHERE joined < ${'2999-01-01'} AND id > ${0}
    RETURNING id, tags, score * 2 AS doubled`.describe();
  assert.deepEqual(types, [25, 1700, 1184, 23]);
  assert.deepEqual(
    columns.map(({ name, type }) => `${name} ${type}`),
    ['id 23', 'tags 1009', 'doubled 1700'],
  );
  assert.deepEqual(await emails('described'), []);
});

test('an upsert, and a unique violation', async () => {
  for (const visits of [0, 1]) {
    const result = await sql`INSERT INTO people ${sql({ email: 'twice' })}
      ON CONFLICT (email) DO UPDATE SET visits = people.visits + ${1} RETURNING visits`;
    assert.deepEqual([result.command, result.count, ...result], ['INSERT', 1, { visits }]);
  }
  await assert.rejects(add(sql, 'twice'), {
    code: '23505',
    detail: 'Key (email)=(twice) already exists.',
    schema_name: 'public',
    table_name: 'people',
    constraint_name: 'people_email_key',
  });
});

test('transactions, with savepoints and modes', async () => {
  await sql.begin('isolation level serializable', async (tx) => {
    const [{ transaction_isolation }] = await tx`SHOW transaction_isolation`;
    assert.equal(transaction_isolation, 'serializable');
    await add(tx, 'tx kept');
    const failing = tx.savepoint((inner) => [add(inner, 'tx undone'), add(inner, 'tx kept')]);
    await assert.rejects(failing, { code: '23505' });
  });
  await assert.rejects(
    sql.begin('read only', (tx) => add(tx, 'tx never')),
    { code: '25006' },
  );
  assert.deepEqual(await emails('tx %'), ['tx kept']);
});

test('pipelined statements answer in order, and one that fails harms no other', async () => {
  const outcomes = await Promise.allSettled(
    [...'abacbd'].map((letter) => add(sql, `pipe ${letter}`)),
  );
  assert.deepEqual(
    outcomes.map(({ value, reason }) => value?.count ?? reason.code),
    [1, 1, '23505', 1, '23505', 1],
  );
  const numbers = Array.from({ length: 100 }, (_, at) => at);
  const answers = await Promise.all(numbers.map((n) => sql`SELECT ${n}::int AS n`));
  assert.deepEqual(
    answers.map(([{ n }]) => n),
    numbers,
  );
});

test('a cursor reads in pieces, and can be left early', async () => {
  const upTo = (last) => sql`SELECT i FROM generate_series(1, ${last}::int) g(i) ORDER BY i`;
  const pieces = [];
  for await (const piece of upTo(5).cursor(2)) pieces.push(piece.map(({ i }) => i));
  assert.deepEqual(pieces, [[1, 2], [3, 4], [5]]);
  await upTo(50000).cursor(10, () => sql.CLOSE);
  assert.deepEqual(await rows(upTo(1)), [{ i: 1 }]);
});

test('COPY streams in and out', async () => {
  await pipeline(
    Readable.from(['1\tOs', 'lo\n2\t\\N\n']),
    await sql`COPY cities FROM STDIN`.writable(),
  );
  const out = sql`COPY (SELECT * FROM cities ORDER BY id) TO STDOUT (FORMAT csv, HEADER)`;
  assert.equal(await text(await out.readable()), 'id,name\n1,Oslo\n2,\n');
});

test('a prepared statement is prepared again once its table has other columns', async () => {
  await sql`CREATE TABLE growing AS SELECT 1 AS a`;
  const read = () => rows(sql`SELECT * FROM growing WHERE a = ${1}`);
  assert.deepEqual(await read(), [{ a: 1 }]);
  await sql`ALTER TABLE growing ADD b text DEFAULT 'new'`;
  // It tries again only if the error's routine is RevalidateCachedQuery.
  assert.deepEqual(await read(), [{ a: 1, b: 'new' }]);
  await sql`DROP TABLE growing`;
  await assert.rejects(read(), { code: '42P01' });
});

test('a query can be cancelled', async () => {
  notices.length = 0;
  const query = sql.unsafe(NOTICE_THEN_ENDLESS).execute();
  await eventually(() => assert.equal(notices.length, 1));
  query.cancel();
  await assert.rejects(query, { code: '57014' });
  assert.deepEqual(await rows(sql`SELECT 1 AS n`), [{ n: 1 }]);
});

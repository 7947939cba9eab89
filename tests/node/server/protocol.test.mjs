// The protocol, message by message. Every transcript here is also PostgreSQL's.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { freshDatabase } from '../clients/server.mjs';
import {
  bind,
  COPY_DONE,
  close,
  copyData,
  describe,
  execute,
  FLUSH,
  int16,
  int32,
  message,
  parse,
  query,
  RawClient,
  SYNC,
} from './raw_client.mjs';

const { client, url } = await freshDatabase(RawClient.logIn, (raw) => raw.end());
await client.send(
  query('CREATE TABLE t (id int PRIMARY KEY, name varchar(9), price numeric(6,2))'),
);

/** Each step is its messages, and then what they are answered with. */
function conversation(name, ...steps) {
  test(name, async () => {
    for (const step of steps) {
      const expected = step.at(-1);
      const messages = step
        .slice(0, -1)
        .map((each) => (typeof each === 'string' ? query(each) : each));
      assert.equal(await client.until(expected.split(' | ').at(-1)[0], ...messages), expected);
    }
    await client.send(query('DELETE FROM t; DEALLOCATE ALL'));
  });
}

const COUNT = 'SELECT count(*) AS n FROM t';
const counts = (count) => [COUNT, `T n:20 | D ${count} | C SELECT 1 | Z I`];
const run = (sql, values) => Buffer.concat([parse(sql), bind(values), execute()]);
const SERIES = 'SELECT i FROM generate_series(1, 5) i ORDER BY i';

conversation(
  'a simple query gives each statement its rows and its tag',
  ['', 'I | Z I'],
  [' ; -- nothing', 'I | Z I'],
  [
    `INSERT INTO t VALUES (1, 'a', 1.5), (2, NULL, 2); SELECT * FROM t ORDER BY id; UPDATE t SET price = 0`,
    'C INSERT 0 2 | T id:23,name:1043(13),price:1700(393222) | D 1,a,1.50 | D 2,NULL,2.00 | C SELECT 2 | C UPDATE 2 | Z I',
  ],
  ['SELECT FROM t', 'T | D | D | C SELECT 2 | Z I'],
  ['SELECT id FROM t WHERE false', 'T id:23 | C SELECT 0 | Z I'],
  [
    'CREATE TABLE u AS SELECT * FROM t; TRUNCATE u; DROP TABLE u',
    'C SELECT 2 | C TRUNCATE TABLE | C DROP TABLE | Z I',
  ],
  [
    'CREATE TABLE u AS SELECT * FROM t WHERE false; DROP TABLE u',
    'C SELECT 0 | C DROP TABLE | Z I',
  ],
  [
    'START TRANSACTION; SAVEPOINT a; RELEASE a; END',
    'C START TRANSACTION | C SAVEPOINT | C RELEASE | C COMMIT | Z I',
  ],
  ['SHOW datestyle', 'T DateStyle:25 | D ISO, MDY | C SHOW | Z I'],
);

conversation(
  'a simple query is one transaction, unless it says otherwise',
  ['INSERT INTO t VALUES (1); INSERT INTO t VALUES (1)', 'C INSERT 0 1 | E 23505 | Z I'],
  counts(0),
  [
    'INSERT INTO t VALUES (1); COMMIT; INSERT INTO t VALUES (1)',
    'C INSERT 0 1 | N WARNING 25P01 | C COMMIT | E 23505 | Z I',
  ],
  [
    'INSERT INTO t VALUES (2); BEGIN; INSERT INTO t VALUES (3)',
    'C INSERT 0 1 | C BEGIN | C INSERT 0 1 | Z T',
  ],
  ['BEGIN', 'N WARNING 25001 | C BEGIN | Z T'],
  ['SELECT nothing', 'E 42703 | Z E'],
  ['SELECT 1', 'E 25P02 | Z E'],
  ['COMMIT', 'C ROLLBACK | Z I'],
  counts(1),
  ['DELETE FROM t; SAVEPOINT a', 'C DELETE 1 | E 25P01 | Z I'],
  ['DELETE FROM t; CREATE DATABASE d', 'C DELETE 1 | E 25001 | Z I'],
  ['DELETE FROM t; COMMIT; SELEC 1', 'E 42601 | Z I'],
  counts(1),
);

conversation(
  'a deferred constraint fails the implicit commit',
  [
    'CREATE TABLE child (id int REFERENCES t DEFERRABLE INITIALLY DEFERRED)',
    'C CREATE TABLE | Z I',
  ],
  [
    run('INSERT INTO child VALUES (7)'),
    run('INSERT INTO t VALUES (7)'),
    SYNC,
    '1 | 2 | C INSERT 0 1 | 1 | 2 | C INSERT 0 1 | Z I',
  ],
  [run('INSERT INTO child VALUES (8)'), FLUSH, '1 | 2 | C INSERT 0 1'],
  [SYNC, 'E 23503 | Z I'],
  ['SELECT * FROM child; DROP TABLE child', 'T id:23 | D 7 | C SELECT 1 | C DROP TABLE | Z I'],
);

conversation(
  'a statement is described without its values',
  [
    parse('INSERT INTO t VALUES ($1, $2, $3) RETURNING price', 'put'),
    describe('S', 'put'),
    SYNC,
    '1 | t 23,1043,1700 | T price:1700(393222) | Z I',
  ],
  [
    parse('DELETE FROM t WHERE id = ANY ($1) AND price > $2', '', [0, 20]),
    describe('S'),
    SYNC,
    '1 | t 1007,20 | n | Z I',
  ],
  [
    parse('SELECT $1 AS a, now() - $2::interval AS b LIMIT $3'),
    describe('S'),
    SYNC,
    '1 | t 25,1186,20 | T a:25,b:1184 | Z I',
  ],
  [
    parse('EXPLAIN (FORMAT JSON) SELECT * FROM t WHERE id = $1'),
    describe('S'),
    SYNC,
    '1 | t 23 | T QUERY PLAN:114 | Z I',
  ],
  [
    parse(`SELECT set_config($1, $2, true)`),
    describe('S'),
    SYNC,
    '1 | t 25,25 | T set_config:25 | Z I',
  ],
  [parse('DROP TABLE missing'), describe('S'), SYNC, '1 | t | n | Z I'],
  [parse(''), describe('S'), bind(), describe('P'), execute(), SYNC, '1 | t | n | 2 | n | I | Z I'],
  counts(0),
  [
    bind(['1', 'a', '2.345'], { statement: 'put' }),
    describe('P'),
    execute(),
    SYNC,
    '2 | T price:1700(393222) | D 2.35 | C INSERT 0 1 | Z I',
  ],
  [`EXECUTE put(2, 'b', 1)`, 'T price:1700(393222) | D 1.00 | C INSERT 0 1 | Z I'],
  ['DEALLOCATE put', 'C DEALLOCATE | Z I'],
  [bind([], { statement: 'put' }), SYNC, 'E 26000 | Z I'],
);

conversation(
  'an error skips to the Sync, and rolls back what came since the last',
  [
    run('INSERT INTO t VALUES ($1)', ['1']),
    run('SELEC'),
    run('INSERT INTO t VALUES (2)'),
    SYNC,
    '1 | 2 | C INSERT 0 1 | E 42601 | Z I',
  ],
  [
    run('INSERT INTO t VALUES (1)'),
    execute('missing'),
    SYNC,
    '1 | 2 | C INSERT 0 1 | E 34000 | Z I',
  ],
  counts(0),
  [run('SELECT 1; SELECT 2'), SYNC, 'E 42601 | Z I'],
  [run('SELECT $1::int', []), SYNC, '1 | E 08P01 | Z I'],
  [run('SELECT 1', ['1']), SYNC, '1 | E 08P01 | Z I'],
  [parse('SELECT 1', 'one'), parse('SELECT 2', 'one'), SYNC, '1 | E 42P05 | Z I'],
  [
    close('S', 'one'),
    close('S', 'one'),
    close('P', 'none'),
    parse('SELECT 2', 'one'),
    SYNC,
    '3 | 3 | 3 | 1 | Z I',
  ],
  ['BEGIN', 'C BEGIN | Z T'],
  [describe('S', 'missing'), SYNC, 'E 26000 | Z E'],
  [parse('SELECT 1'), SYNC, 'E 25P02 | Z E'],
  [run('ROLLBACK'), SYNC, '1 | 2 | C ROLLBACK | Z I'],
  [message('P', Buffer.from('no end')), SYNC, 'E 08P01 | Z I'],
  [message('Q', Buffer.of(0xff, 0)), 'E 22021 | Z I'],
);

conversation(
  'portals with a row limit take turns',
  ['BEGIN', 'C BEGIN | Z T'],
  [
    parse(SERIES, 's'),
    bind([], { statement: 's', portal: 'a' }),
    bind([], { statement: 's', portal: 'b' }),
    SYNC,
    '1 | 2 | 2 | Z T',
  ],
  [
    execute('a', 2),
    execute('b', 1),
    run('INSERT INTO t VALUES (1)'),
    execute('a', 2),
    SYNC,
    'D 1 | D 2 | s | D 1 | s | 1 | 2 | C INSERT 0 1 | D 3 | D 4 | s | Z T',
  ],
  [
    execute('a', 2),
    execute('a', 2),
    execute('b'),
    SYNC,
    'D 5 | C SELECT 1 | C SELECT 0 | D 2 | D 3 | D 4 | D 5 | C SELECT 4 | Z T',
  ],
  [
    close('P', 'a'),
    bind([], { statement: 's', portal: 'a' }),
    execute('a', 5),
    execute('a', 1),
    SYNC,
    '3 | 2 | D 1 | D 2 | D 3 | D 4 | D 5 | s | C SELECT 0 | Z T',
  ],
  ['COMMIT', 'C COMMIT | Z I'],
  [execute('a'), SYNC, 'E 34000 | Z I'],
  [
    parse('SELECT i FROM generate_series(1, 3) i ORDER BY i'),
    bind(),
    execute('', 1),
    FLUSH,
    '1 | 2 | D 1 | s',
  ],
  [execute('', 1), SYNC, 'D 2 | s | Z I'],
  [
    parse('INSERT INTO t VALUES (5), (6) RETURNING 0'),
    bind(),
    execute('', 1),
    execute('', 9),
    SYNC,
    '1 | 2 | D 0 | s | D 0 | C INSERT 0 1 | Z I',
  ],
  counts(3),
  [`BEGIN; DECLARE c CURSOR FOR ${SERIES}`, 'C BEGIN | C DECLARE CURSOR | Z T'],
  [
    describe('P', 'c'),
    execute('c', 1),
    query('FETCH c; COMMIT'),
    'T i:23 | D 1 | s | T i:23 | D 2 | C FETCH 1 | C COMMIT | Z I',
  ],
);

conversation(
  'a portal ends with its transaction, and a Close ends a declared cursor',
  ['BEGIN', 'C BEGIN | Z T'],
  [parse('INSERT INTO t VALUES (1)'), bind([], { portal: 'p' }), SYNC, '1 | 2 | Z T'],
  ['ROLLBACK; BEGIN; DECLARE c CURSOR FOR SELECT', 'C ROLLBACK | C BEGIN | C DECLARE CURSOR | Z T'],
  [
    close('P', 'c'),
    run('DECLARE c CURSOR FOR SELECT'),
    execute('p'),
    SYNC,
    '3 | 1 | 2 | C DECLARE CURSOR | E 34000 | Z E',
  ],
  ['ROLLBACK', 'C ROLLBACK | Z I'],
);

conversation('a parameter has the type of its first use', [
  run('SELECT $1::numeric, $1::int, $2::int, $2::text', ['1.5', '01']),
  SYNC,
  '1 | 2 | D 1.5,2,1,1 | C SELECT 1 | Z I',
]);

test('a prepared statement whose columns have changed is refused', async () => {
  await client.send(query('CREATE TABLE v (a int)'));
  await client.send(parse('SELECT * FROM v', 'all'), SYNC);
  await client.send(query('ALTER TABLE v ADD b int'));
  assert.match(
    await client.send(bind([], { statement: 'all' }), execute(), SYNC),
    /^E 0A000 \| Z I$/,
  );
});

conversation(
  'settings that clients follow are reported',
  [`SET TimeZone = 'Asia/Tokyo'`, 'C SET | S TimeZone=Asia/Tokyo | Z I'],
  [`BEGIN; SET LOCAL application_name = 'x'`, 'C BEGIN | C SET | S application_name=x | Z T'],
  ['COMMIT', 'C COMMIT | S application_name= | Z I'],
  [
    `SET TimeZone = 'UTC'; SET client_min_messages = warning; DROP TABLE IF EXISTS missing; RESET client_min_messages`,
    'C SET | C SET | C DROP TABLE | C RESET | S TimeZone=UTC | Z I',
  ],
  ['CREATE TABLE IF NOT EXISTS t ()', 'N NOTICE 42P07 | C CREATE TABLE | Z I'],
);

conversation(
  'COPY comes in pieces of any size, and goes out a row to a message',
  ['COPY t FROM STDIN', 'G 000003000000000000'],
  [copyData('1\ta\\tb\t'), copyData('1\n2\t\\N\t2\n\\.\n'), COPY_DONE, 'C COPY 2 | Z I'],
  [run('COPY t (id, name) FROM STDIN (FORMAT csv)'), SYNC, '1 | 2 | G 00000200000000'],
  [copyData('3,"x\ny"'), COPY_DONE, SYNC, 'C COPY 1 | Z I'],
  [
    'COPY (SELECT id, name FROM t ORDER BY id) TO STDOUT (FORMAT csv, HEADER)',
    'H 00000200000000 | d id,name | d 1,a\tb | d 2, | d 3,"x\ny" | c | C COPY 3 | Z I',
  ],
  ['COPY t FROM STDIN', 'G 000003000000000000'],
  [COPY_DONE, 'C COPY 0 | Z I'],
  ['COPY t (id) FROM STDIN', 'G 0000010000'],
  [copyData('9\n'), message('f', 'changed my mind'), 'E 57014 | Z I'],
  ['COPY t (id) FROM STDIN CSV', 'G 0000010000'],
  [copyData('id\n9\n'), COPY_DONE, 'E 22P02 | Z I'],
  ['COPY t (id, name) FROM STDIN CSV', 'G 00000200000000'],
  [copyData(Buffer.from('9,\xe9\n', 'latin1')), COPY_DONE, 'E 22021 | Z I'],
  [`COPY t (id, name) FROM STDIN (FORMAT csv, ENCODING 'LATIN1')`, 'G 00000200000000'],
  [copyData(Buffer.from('9,\xe9\n', 'latin1')), COPY_DONE, 'C COPY 1 | Z I'],
  ['COPY missing FROM STDIN', 'E 42P01 | Z I'],
  counts(4),
);

const HEADER = Buffer.concat([Buffer.from('PGCOPY\n\xff\r\n\0', 'latin1'), int32(0), int32(0)]);
const ROW = Buffer.concat([int16(2), int32(4), int32(7), int32(2), Buffer.from('\t\\')]);

conversation(
  'COPY is binary too',
  ['COPY t (id, name) FROM STDIN (FORMAT binary)', 'G 01000200010001'],
  [
    ...[...HEADER, ...ROW, ...int16(-1)].map((byte) => copyData([byte])),
    COPY_DONE,
    'C COPY 1 | Z I',
  ],
  [
    'COPY t (id, name) TO STDOUT (FORMAT binary)',
    `H 01000200010001 | d 0x${HEADER.toString('hex')}${ROW.toString('hex')} | d 0xffff | c | C COPY 1 | Z I`,
  ],
  ['COPY t (id, name) FROM STDIN (FORMAT binary)', 'G 01000200010001'],
  [copyData(HEADER), copyData(ROW.subarray(0, 9)), COPY_DONE, 'E 22P04 | Z I'],
  counts(1),
);

test('a cancel request needs the key, and ends the statement alone', async () => {
  const cancel = async (secret) =>
    (await RawClient.open(url)).send(
      message('', int32(80877102), int32(client.processId), int32(secret)),
    );
  const started = 'DROP TABLE IF EXISTS missing';
  assert.equal(
    await client.until('N', query(`${started}; SELECT pg_sleep(0.2) IS NULL AS a`)),
    'N NOTICE 00000',
  );
  assert.equal(await cancel(client.secret ^ 1), 'closed');
  assert.equal(await client.send(), 'C DROP TABLE | T a:16 | D f | C SELECT 1 | Z I');
  await client.until('N', query(`${started}; SELECT pg_sleep(60) IS NULL AS a`));
  await cancel(client.secret);
  assert.match(await client.send(), /E 57014 \| Z I$/);
});

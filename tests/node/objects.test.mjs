// Sequences, domains and functions where one script cannot show them: between sessions, in the plan
// cache, through COPY, and where Hotshard refuses what PostgreSQL has.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { column, fails, startPool } from './two_sessions.mjs';

const { sessions } = await startPool(3);

test('sessions that draw at once never get the same value, from a cached plan either', async (t) => {
  const both = await sessions(
    t,
    'CREATE SEQUENCE s; CREATE TABLE t AS SELECT generate_series(1, 4000) AS i',
  );
  const draws = [...both, ...both].map((db) => column(db, "SELECT nextval('s') FROM t"));
  const values = (await Promise.all(draws)).flat();
  assert.equal(new Set(values).size, 16000);
  assert.equal(Math.max(...values), 16000);
});

test("currval is the session's own, and a temporary sequence too", async (t) => {
  const [a, b] = await sessions(t, "CREATE SEQUENCE s; SELECT nextval('s'); SELECT currval('s')");
  await fails(b, "SELECT currval('s')", '55000');
  assert.deepEqual(await column(b, "SELECT nextval('s')"), [2]);
  assert.deepEqual(await column(a, "SELECT currval('s')"), [1]);
  await a.exec('CREATE TEMP SEQUENCE s START 100');
  assert.deepEqual(await column(a, "SELECT nextval('s')"), [100]);
  assert.deepEqual(await column(b, "SELECT nextval('s')"), [3]);
});

test('an old snapshot draws on the counter that RESTART has put in place', async (t) => {
  const [a, b] = await sessions(t, "CREATE SEQUENCE s; BEGIN; SELECT nextval('s')");
  await b.exec("ALTER SEQUENCE s RESTART WITH 2; SELECT nextval('s')");
  assert.deepEqual(await column(a, "SELECT nextval('s')"), [3]);
});

test('a long VALUES list draws in the order of its rows', async (t) => {
  const [a] = await sessions(t, 'CREATE SEQUENCE s; CREATE TABLE t (id serial, n int, i int)');
  const rows = Array.from({ length: 3000 }, (_, i) => `(DEFAULT, nextval('s'), ${i + 1})`);
  await a.exec(`INSERT INTO t VALUES ${rows}`);
  assert.deepEqual(await column(a, 'SELECT count(*) FROM t WHERE id = i AND n = i'), [3000]);
});

test("no commit slips a value past a domain's new check", async (t) => {
  const [a, b] = await sessions(t, 'CREATE DOMAIN d AS int; CREATE TABLE t (v d); BEGIN; TABLE t');
  await b.exec('ALTER DOMAIN d ADD CHECK (VALUE > 0)');
  await fails(a, 'INSERT INTO t VALUES (-1)', '40001');
  await a.exec('ROLLBACK; BEGIN; TABLE t');
  await b.exec('INSERT INTO t VALUES (50)');
  await fails(a, 'ALTER DOMAIN d ADD CHECK (VALUE < 10)', '40001');
});

test("COPY takes a domain's default, and is held to its checks", async (t) => {
  const [a] = await sessions(
    t,
    'CREATE DOMAIN d AS int NOT NULL DEFAULT 7 CHECK (VALUE > 0); CREATE TABLE t (k int, v d)',
  );
  await fails(a, 'COPY t FROM stdin;\n1\t1\n2\t0\n\\.', '23514');
  await fails(a, 'COPY t FROM stdin;\n1\t\\N\n\\.', '23502');
  await a.exec('COPY t (k) FROM stdin;\n1\n\\.');
  assert.deepEqual(await column(a, 'SELECT v FROM t'), [7]);
});

test('a resize keeps what a function has generated', async (t) => {
  const [a] = await sessions(
    t,
    `CREATE FUNCTION f(n int) RETURNS int RETURN n * 2;
     CREATE TABLE t (a int, b int GENERATED ALWAYS AS (f(a)) STORED); INSERT INTO t VALUES (4)`,
  );
  await a.resize(2);
  assert.deepEqual(await column(a, 'SELECT b FROM t'), [8]);
});

test("a prepared statement is its session's", async (t) => {
  const [a, b] = await sessions(t, 'PREPARE p AS SELECT 1; EXECUTE p');
  await fails(b, 'EXECUTE p', '26000');
  await b.exec('PREPARE p AS SELECT 2');
  assert.deepEqual([await column(a, 'EXECUTE p'), await column(b, 'EXECUTE p')], [[1], [2]]);
});

test('a function that cannot be written out is refused by name', async (t) => {
  const [a] = await sessions(t, 'CREATE TABLE t (i int); CREATE FUNCTION f() RETURNS int RETURN 1');
  const create = (body, language = 'sql') =>
    `CREATE OR REPLACE FUNCTION f() RETURNS int LANGUAGE ${language} AS '${body}'`;
  await a.exec('CREATE FUNCTION g() RETURNS int RETURN f()');
  for (const [sql, message] of [
    [create('BEGIN RETURN 1; END', 'plpgsql'), /LANGUAGE plpgsql/],
    [create('INSERT INTO t VALUES (1) RETURNING i'), /anything but one SELECT/],
    [create('SELECT 1; SELECT 2'), /anything but one SELECT/],
    [create('WITH w AS (INSERT INTO t VALUES (1) RETURNING i) SELECT i FROM w'), /./],
    [create('SELECT f()'), /recursive function f/],
    [create('SELECT g()'), /recursive function f/],
  ]) {
    await assert.rejects(a.exec(sql), { code: '0A000', message }, sql);
  }
});

test('a dump runs whole, with its rows', async (t) => {
  const [a] = await sessions(
    t,
    String.raw`\restrict key
SET check_function_bodies = false;
DROP DATABASE IF EXISTS shop;
CREATE DATABASE shop;
\connect shop
SELECT pg_catalog.set_config('search_path', '', false);
CREATE FUNCTION public.notes() RETURNS bigint LANGUAGE sql AS $$ SELECT count(note) FROM public.t $$;
CREATE VIEW public.early AS SELECT public.notes() AS notes;
ALTER TABLE ONLY public.early ALTER COLUMN notes SET DEFAULT 0;
CREATE FUNCTION public.touch() RETURNS int LANGUAGE plpgsql AS $$ BEGIN RETURN 1; END $$;
CREATE FUNCTION public.touched() RETURNS int BEGIN ATOMIC SELECT public.touch(); END;
CREATE TABLE public.t (id integer CONSTRAINT given NOT NULL, note text, twice integer GENERATED ALWAYS AS ((id * 2)));
CREATE SEQUENCE public.t_id_seq AS integer START WITH 1 INCREMENT BY 1 NO MINVALUE NO MAXVALUE CACHE 1;
ALTER SEQUENCE public.t_id_seq OWNED BY public.t.id;
ALTER TABLE ONLY public.t ALTER COLUMN id SET DEFAULT nextval('public.t_id_seq'::regclass);
CREATE MATERIALIZED VIEW public.m AS SELECT sum(twice) AS total FROM public.t WITH NO DATA;
COPY public.t (id, note) FROM stdin;
1	it's; \\. -- (open
2	\N
\.
COPY public.t (id) FROM stdin;
\.
SELECT pg_catalog.setval('public.t_id_seq', 5, true);
REFRESH MATERIALIZED VIEW public.m;
\unrestrict key`,
  );
  assert.deepEqual((await a.query('SELECT note FROM t WHERE id = 1')).rows, [
    { note: String.raw`it's; \. -- (open` },
  ]);
  assert.deepEqual(await column(a, 'SELECT total + notes FROM m, early'), [7]);
  assert.deepEqual(await column(a, 'INSERT INTO t DEFAULT VALUES RETURNING id'), [6]);
  await fails(a, 'COPY t FROM stdin', '0A000');
});

test("a dump's constraint that cannot be checked lets only the dump's rows in", async (t) => {
  const [a, b] = await sessions(
    t,
    `SET check_function_bodies = false;
CREATE FUNCTION public.ok(int) RETURNS boolean LANGUAGE plpgsql AS $$ BEGIN RETURN true; END $$;
CREATE DOMAIN public.code AS int CONSTRAINT known CHECK (public.ok(VALUE));
CREATE TABLE public.checked (n int, CONSTRAINT fine CHECK (public.ok(n)));
CREATE TABLE public.coded (n public.code, m int);
CREATE TABLE public.booked (n int);
CREATE TABLE public.indexed (n int);
${['checked', 'coded', 'booked', 'indexed'].map((name) => `COPY public.${name} (n) FROM stdin;\n1\n\\.\nINSERT INTO public.${name} VALUES (2);`).join('\n')}
ALTER TABLE ONLY public.booked ADD CONSTRAINT apart EXCLUDE USING gist (n WITH =);
CREATE UNIQUE INDEX once ON public.indexed (public.ok(n));`,
  );
  await a.query('RESET check_function_bodies');
  const drops = {
    checked: 'ALTER TABLE checked DROP CONSTRAINT fine',
    coded: 'ALTER DOMAIN code DROP CONSTRAINT known',
    booked: 'ALTER TABLE booked DROP CONSTRAINT apart',
    indexed: 'DROP INDEX once',
  };
  await a.exec('UPDATE coded SET m = 1; ALTER TABLE booked SET DISTRIBUTED BY (n)');
  await a.resize(2);
  for (const [name, drop] of Object.entries(drops)) {
    for (const sql of [
      `INSERT INTO public.${name} VALUES (1)`,
      `UPDATE ${name} SET n = 1`,
      `MERGE INTO ${name} USING (VALUES (1)) v ON false WHEN NOT MATCHED THEN INSERT VALUES (1)`,
      `COPY ${name} (n) FROM stdin;\n1\n\\.`,
    ]) {
      await assert.rejects(b.exec(sql), { code: '0A000', message: /^cannot check constraint/ });
    }
    await b.exec(`DELETE FROM ${name} WHERE n = 1; ${drop}; INSERT INTO ${name} VALUES (3)`);
    assert.deepEqual(await column(b, `SELECT n + 0 FROM ${name} ORDER BY 1`), [2, 3]);
  }
});

test('a volatile function that reads the written table serves one row at a time', async (t) => {
  const [a] = await sessions(
    t,
    `CREATE TABLE t (id int);
     CREATE FUNCTION next_id() RETURNS int RETURN (SELECT coalesce(max(id), 0) + 1 FROM t);
     CREATE FUNCTION highest() RETURNS int STABLE RETURN (SELECT max(id) FROM t);
     INSERT INTO t VALUES (next_id()); INSERT INTO t VALUES (next_id())`,
  );
  await fails(a, 'INSERT INTO t VALUES (next_id()), (next_id())', '0A000');
  await fails(a, 'UPDATE t SET id = next_id()', '0A000');
  await a.exec('UPDATE t SET id = next_id() WHERE id = 1; UPDATE t SET id = id + highest()');
  assert.deepEqual(await column(a, 'SELECT id FROM t ORDER BY 1'), [5, 6]);
});

test('a table keeps its columns while another stores its rows', async (t) => {
  const [a] = await sessions(
    t,
    'CREATE TABLE pair (a int, b int); CREATE TABLE kept (all_ pair[])',
  );
  for (const change of ['ADD c int', 'DROP b', 'ALTER b TYPE text', 'RENAME b TO c'])
    await fails(a, `ALTER TABLE pair ${change}`, '0A000');
  await a.exec('ALTER TABLE pair ADD PRIMARY KEY (a); DROP TABLE kept; ALTER TABLE pair DROP b');
});

// psql, from PATH.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { folderWith, run } from '../run_command.mjs';
import { freshDatabase } from './server.mjs';

const [version] = /\d+/.exec((await run('psql', ['--version'])).out);
const { url } = await freshDatabase();
const cwd = folderWith({
  'schema.sql': `
    CREATE TYPE mood AS ENUM ('calm', 'glad');
    CREATE DOMAIN positive AS int CHECK (VALUE > 0);
    CREATE TABLE people (id serial PRIMARY KEY, email varchar(80) NOT NULL UNIQUE,
      visits int DEFAULT 0 CHECK (visits >= 0), mood mood);
    CREATE TABLE pets (id int GENERATED ALWAYS AS IDENTITY, owner int REFERENCES people ON DELETE CASCADE,
      weight numeric(6,2), tags text[]);
    CREATE INDEX pets_by_owner ON pets (owner);
    CREATE VIEW emails AS SELECT email FROM people;
    CREATE FUNCTION twice(n int) RETURNS int LANGUAGE sql RETURN n * 2;
    CREATE SCHEMA archive;
    CREATE TABLE archive.cities (id int, name text);
    COMMENT ON COLUMN people.email IS 'Where to write';`,
  'cities.csv': 'id,name\n1,Oslo\n2,"Lima, Peru"\n3,\n',
});

/** Unaligned and quiet, with messages in English. */
const psql = (input, ...flags) =>
  run('psql', [url, '-XAq', ...flags, '-f', '-'], { cwd, input, env: { LC_ALL: 'C' } });

async function output(input, ...flags) {
  const { out, err, status } = await psql(input, '-v', 'ON_ERROR_STOP=1', ...flags);
  assert.equal(status, 0, err);
  return out;
}

/** Each of `starts` begins a line. What follows may differ, as an owner's name does. */
async function assertLines(command, ...starts) {
  const out = await output(command);
  const lines = out.split('\n').map((line) => line.trim());
  const missing = starts.filter((start) => !lines.some((line) => line.startsWith(start)));
  assert.deepEqual(missing, [], `${command} lacks ${missing.join(' and ')} in:\n${out}`);
}

const add = (email) => `INSERT INTO people (email) VALUES ('${email}');\n`;
const emails = (pattern) =>
  output(`SELECT email FROM people WHERE email LIKE '${pattern}' ORDER BY 1`, '-t');

test('-1 applies a script whole, or not at all', async () => {
  await output('\\i schema.sql', '-1');
  const { status } = await psql(`${add('half')} SELECT 1 / 0;`, '-1', '-v', 'ON_ERROR_STOP=1');
  assert.equal(status, 3);
  assert.equal(await emails('half'), '');
});

test('\\d describes tables', async () => {
  await assertLines(
    '\\d people',
    'Table "public.people"',
    "id|integer||not null|nextval('people_id_seq'::regclass)",
    'email|character varying(80)||not null|',
    'mood|mood|||',
    '"people_pkey" PRIMARY KEY, btree (id)',
    '"people_email_key" UNIQUE CONSTRAINT, btree (email)',
    '"people_visits_check" CHECK (visits >= 0)',
    'TABLE "pets" CONSTRAINT "pets_owner_fkey" FOREIGN KEY (owner) REFERENCES people(id) ON DELETE CASCADE',
  );
  await assertLines(
    '\\d pets',
    'id|integer||not null|generated always as identity',
    'weight|numeric(6,2)|||',
    'tags|text[]|||',
    '"pets_by_owner" btree (owner)',
    '"pets_owner_fkey" FOREIGN KEY (owner) REFERENCES people(id) ON DELETE CASCADE',
  );
  assert.match(await output('\\d+ people'), /^email\|.*\|Where to write$/m);
});

for (const [command, ...starts] of [
  ['\\d', 'public|emails|view|', 'public|people|table|', 'public|people_id_seq|sequence|'],
  ['\\d+ emails', 'email|character varying(80)|', 'View definition:', 'SELECT ', 'FROM people'],
  ['\\d pets_by_owner', 'owner|integer|yes|owner', 'btree, for table "public.pets"'],
  ['\\d people_id_seq', 'integer|1|1|2147483647|1|no|1', 'Owned by: public.people.id'],
  ['\\dt', 'public|people|table|', 'public|pets|table|', '(2 rows)'],
  ['\\dt+ archive.*', 'archive|cities|table|', '(1 row)'],
  ['\\di', 'public|people_pkey|index|', 'public|pets_by_owner|index|', '(3 rows)'],
  ['\\dv', 'public|emails|view|', '(1 row)'],
  ['\\ds', 'public|people_id_seq|sequence|', 'public|pets_id_seq|sequence|'],
  ['\\dn', 'archive|', 'public|', '(2 rows)'],
  ['\\df', 'public|twice|integer|n integer|func', '(1 row)'],
  ['\\dT', 'public|mood|', 'public|positive|', '(2 rows)'],
  ['\\dD', 'public|positive|integer||||CHECK (VALUE > 0)'],
  ['\\du', new URL(url).username],
]) {
  test(`${command} lists what is there`, () => assertLines(command, ...starts));
}

const skip = Number(version) < 17 && 'this psql asks for a column that PostgreSQL 17 has renamed';
test('\\l lists the database', { skip }, () =>
  assertLines('\\l', `${new URL(url).pathname.slice(1)}|`),
);

test('an upsert prints its tag, and a unique violation its fields', async () => {
  const upsert = `INSERT INTO people (email) VALUES ('twice')
    ON CONFLICT (email) DO UPDATE SET visits = people.visits + 1 RETURNING visits;`;
  assert.equal(
    await output(`\\set QUIET off\n${upsert}${upsert}`, '-t'),
    '0\nINSERT 0 1\n1\nINSERT 0 1\n',
  );
  const { err } = await psql(`${add('twice')}SELECT emial FROM people;`, '-v', 'VERBOSITY=verbose');
  for (const part of [
    'ERROR:  23505: duplicate key value violates unique constraint "people_email_key"',
    'DETAIL:  Key (email)=(twice) already exists.',
    'TABLE NAME:  people',
    'CONSTRAINT NAME:  people_email_key',
    `LINE 1: SELECT emial FROM people;\n${' '.repeat(15)}^`,
  ]) {
    assert.ok(err.includes(part), `${part} is not in:\n${err}`);
  }
});

test('an error fails a transaction, unless ON_ERROR_ROLLBACK undoes only its statement', async () => {
  const script = `BEGIN ISOLATION LEVEL SERIALIZABLE; ${['tx a', 'tx a', 'tx b'].map(add).join('')} COMMIT;`;
  assert.match((await psql(script)).err, /current transaction is aborted/);
  assert.equal(await emails('tx %'), '');
  await psql(script, '-v', 'ON_ERROR_ROLLBACK=on');
  assert.equal(await emails('tx %'), 'tx a\ntx b\n');
});

test("\\copy loads and writes a file, and a dump's rows follow their COPY", async () => {
  await output(`\\copy archive.cities FROM cities.csv CSV HEADER
    \\copy (SELECT * FROM archive.cities ORDER BY id) TO copied.csv CSV HEADER`);
  const read = (name) => readFileSync(join(cwd, name), 'utf8');
  assert.equal(read('copied.csv'), read('cities.csv'));
  const dump =
    'COPY archive.cities FROM stdin;\n4\tRome\n\\.\nSELECT count(*) FROM archive.cities;';
  assert.equal(await output(dump, '-t'), '4\n');
});

test('\\gset, \\gdesc and FETCH_COUNT', async () => {
  assert.equal(await output('SELECT twice(21) AS n \\gset\n\\echo :n'), '42\n');
  const described = await output('SELECT weight, tags FROM pets \\gdesc', '-t');
  assert.equal(described, 'weight|numeric(6,2)\ntags|text[]\n');
  const fetched = output(
    'SELECT * FROM generate_series(1, 5) ORDER BY 1;',
    '-t',
    '-v',
    'FETCH_COUNT=2',
  );
  assert.equal(await fetched, '1\n2\n3\n4\n5\n');
});

// JSON, arrays and bytea on their way to JavaScript and back, and as the command prints them.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { connect, JsonNumber } from '../../dist/node.js';
import { folderWith, hotshard } from './run_command.mjs';

const db = await connect({ nodes: 2 });
after(() => db.close());
await db.exec("CREATE TYPE mood AS ENUM ('sad', 'so, so'); CREATE DOMAIN amount AS integer");

const rowOf = async (list, params, options) =>
  (await db.query(`SELECT ${list}`, params, { rowMode: 'array', ...options })).rows[0];

test('JSON comes parsed', async () => {
  const text = String.raw`'{"a": [1, 2.50, "é\n", null, true], "b": {}}'`;
  const value = { a: [1, 2.5, 'é\n', null, true], b: {} };
  assert.deepEqual(await rowOf(`${text}::json, ${text}::jsonb, json_parse(${text})`), [
    value,
    value,
    value,
  ]);
  assert.deepEqual(await rowOf(`'"7"'::jsonb, '7'::jsonb, 'null'::jsonb`), ['7', 7, null]);
});

test('a JSON number that a double cannot hold keeps its digits, both ways', async () => {
  const text =
    '{"id": 9007199254740993, "safe": 9007199254740991, "pi": 3.14159265358979323846, "third": 0.3333333333333333, "word": "12345678901234567890", "list": [-12345678901234567890, 1.5000000000000000000]}';
  const [value] = await rowOf('$1::jsonb', [text]);
  assert.deepEqual(value, {
    id: 9007199254740993n,
    safe: 9007199254740991,
    pi: new JsonNumber('3.14159265358979323846'),
    third: 1 / 3,
    word: '12345678901234567890',
    list: [-12345678901234567890n, 1.5],
  });
  assert.deepEqual(await rowOf('$1::jsonb = $2::jsonb', [text, value]), [true]);
  assert.deepEqual((await rowOf(`'[1e999, 1e-999, 1e300]'::json`))[0].map(String), [
    '1e999',
    '1e-999',
    '1e+300',
  ]);
});

test('a key named __proto__ is an ordinary property', async () => {
  for (const number of ['1', '12345678901234567890']) {
    const [value] = await rowOf('$1::json', [`{"__proto__": {"admin": true}, "n": ${number}}`]);
    assert.deepEqual([Object.keys(value), value.admin], [['__proto__', 'n'], undefined]);
    assert.deepEqual(await rowOf(`$1::jsonb -> '__proto__' ->> 'admin'`, [value]), ['true']);
  }
});

test("an array's elements come as scalars of their type do", async () => {
  const cases = {
    "'{1,NULL,-3}'::int[]": [1, null, -3],
    "'{{1,2},{3,4}}'::smallint[]": [
      [1, 2],
      [3, 4],
    ],
    "'[0:1]={1,9007199254740993}'::bigint[]": [1, 9007199254740993n],
    "'{0.5,NaN,-Infinity}'::float8[]": [0.5, Number.NaN, Number.NEGATIVE_INFINITY],
    "'{1.50}'::numeric(4,2)[]": ['1.50'],
    "'{t,f}'::boolean[]": [true, false],
    "'{}'::text[]": [],
    "ARRAY['', 'NULL', NULL, 'a,b', '{\"\\}', ' x']": ['', 'NULL', null, 'a,b', '{"\\}', ' x'],
    "ARRAY[timestamp '2024-01-02 03:04']": ['2024-01-02 03:04:00'],
    "ARRAY['{\"a\": [1]}', '[2]']::jsonb[]": [{ a: [1] }, [2]],
    "ARRAY['\\x00ff'::bytea]": [Uint8Array.of(0, 255)],
    "ARRAY['so, so'::mood]": ['so, so'],
    "ARRAY[ROW(1, 'a b')]": ['(1,"a b")'],
  };
  assert.deepEqual(await rowOf(Object.keys(cases).join()), Object.values(cases));
});

test('bytea is a Uint8Array, whichever way it prints', async () => {
  const bytes = Uint8Array.from({ length: 256 }, (_, byte) => byte);
  assert.deepEqual(await rowOf("$1, length($2), ''::bytea", [bytes, Buffer.from('é')]), [
    bytes,
    2,
    Uint8Array.of(),
  ]);
  const session = await db.session();
  await session.query('SET bytea_output = escape');
  assert.deepEqual((await session.query('SELECT $1 AS b', [bytes])).rows, [{ b: bytes }]);
});

test('an array is sent as an array or as JSON, as its place needs', async () => {
  await db.exec('CREATE TABLE t (list integer[], doc jsonb, docs jsonb[], raw bytea[], m mood)');
  const row = {
    list: [[1], [null]],
    doc: [1, 'a', [{}]],
    docs: [{ a: 1 }],
    raw: [Uint8Array.of(92)],
    m: 'sad',
  };
  await db.query('INSERT INTO t VALUES ($1, $2, $3, $4, $5)', Object.values(row));
  assert.deepEqual((await db.query('TABLE t')).rows, [row]);
  const streamed = [];
  for await (const { rows } of db.stream('SELECT * FROM t WHERE doc @> $1', [['a']]))
    streamed.push(...rows);
  assert.deepEqual(streamed, [row]);
  assert.deepEqual(
    await rowOf("2 = ANY ($1), 'a\"' = ANY ($2), 1 = ANY ($3)", [[1, 2], ['a"'], []]),
    [true, true, false],
  );
  assert.deepEqual(await rowOf('$1::json::text, $1::text[]', [['a', 1]]), ['["a",1]', ['a', '1']]);
});

test('an object is JSON', async () => {
  const given = { at: new Date(0), none: undefined, n: Number.NaN, big: 2n ** 64n };
  const read = { at: '1970-01-01T00:00:00.000Z', n: 'NaN', big: 2n ** 64n };
  assert.deepEqual(
    await rowOf("$1, $1::json, jsonb_build_array($1), json_extract_path_text($1, 'n')", [given]),
    [read, read, [read], 'NaN'],
  );
});

test('a parameter that would lose its contents is refused', async () => {
  const circle = {};
  circle.self = circle;
  for (const value of [
    new Map([[1, 2]]),
    { a: new Set() },
    circle,
    [new Date(Number.NaN)],
    Int32Array.of(1),
  ])
    await assert.rejects(db.query('SELECT $1', [value]), {
      code: '22023',
      message: /parameter \$1/,
    });
});

test("fields have PostgreSQL's oids", async () => {
  const { fields } = await db.query(
    "SELECT 1, 'a', '1'::json, '1'::jsonb, ''::bytea, '{1}'::int[], '{a}'::varchar(3)[], ROW(1), 1::amount, 'sad'::mood",
  );
  const mood = fields.pop();
  assert.deepEqual(
    fields.map(({ type, dataTypeID }) => `${type} ${dataTypeID}`),
    [
      'integer 23',
      'text 25',
      'json 114',
      'jsonb 3802',
      'bytea 17',
      'integer[] 1007',
      'varchar(3)[] 1015',
      'record 2249',
      'integer 23',
    ],
  );
  assert.deepEqual([mood.type, mood.dataTypeID >= 16_384], ['mood', true]);
});

const MIXED = String.raw`true AS t, '{"a":[1.0]}'::jsonb AS j, ARRAY['a b', NULL] AS l, '{{1},{2}}'::int[] AS n, '\x00'::bytea AS b`;
const TEXTS = ['{"a": [1.0]}', '{"a b",NULL}', '{{1},{2}}', '\\x00'];

test('nestedAsText and textValues leave them as text', async () => {
  assert.deepEqual(await rowOf(MIXED, [], { nestedAsText: true }), [true, ...TEXTS]);
  assert.deepEqual(await rowOf(MIXED, [], { textValues: true }), ['t', ...TEXTS]);
});

test('\\d names an array and an enum in full', async () => {
  const script = "CREATE TYPE mood AS ENUM ('ok'); CREATE TABLE t (tags varchar(3)[], m mood)";
  const { out } = await hotshard(['--nodes', '1', '--format', 'csv', '-c', script, '-c', '\\d t']);
  assert.match(out, /^tags,character varying\(3\)\[\],""\nm,mood,/m);
});

test('the command prints them as psql does, and nests them in JSON', async () => {
  const lineOf = async (format, index) =>
    (await hotshard(['--nodes', '1', '--format', format, '-c', `SELECT ${MIXED}`])).out.split('\n')[
      index
    ];
  assert.equal(await lineOf('table', 2), ` t | ${TEXTS.join(' | ')}`);
  assert.equal(
    await lineOf('csv', 1),
    String.raw`true,"{""a"": [1.0]}","{""a b"",NULL}","{{1},{2}}",\x00`,
  );
  assert.equal(
    await lineOf('json', 1),
    String.raw`{"t":true,"j":{"a": [1.0]},"l":["a b",null],"n":[[1],[2]],"b":"\\x00"}`,
  );
  const folder = folderWith({
    'a.test': `query TTTTT\nSELECT ${MIXED}\n----\ntrue\t${TEXTS.join('\t')}\n`,
  });
  assert.equal((await hotshard(['test', '--nodes', '1', join(folder, 'a.test')])).status, 0);
});

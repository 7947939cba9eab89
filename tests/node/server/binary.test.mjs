// Binary values are byte for byte PostgreSQL's, in both directions and under any settings.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { PGlite } from '@electric-sql/pglite';
import { freshDatabase } from '../clients/server.mjs';
import { bind, cellsOf, execute, parse, query, RawClient, SYNC } from './raw_client.mjs';

const postgres = new PGlite();
after(() => postgres.close());
const { client } = await freshDatabase(RawClient.logIn, (raw) => raw.end());
await client.send(query(`CREATE TYPE mood AS ENUM ('sad', 'glad')`));

const ENDS = ['infinity', '-infinity'];
const FLOATS = ['0', '-0', '1.1', '-3.4e38', '1e-40', 'NaN', ...ENDS];
const STAMPS = [
  '2000-01-01',
  '1999-12-31 23:59:59.999999',
  '0044-03-15 12:00:00.5 BC',
  '294276-12-31 01:02:03',
  ...ENDS,
];
/** By type: its send function, and values. */
const SAMPLES = {
  boolean: ['boolsend', 't', 'f'],
  int2: ['int2send', '0', '-32768', '32767'],
  int4: ['int4send', '-1', '2147483647'],
  int8: ['int8send', '-9223372036854775808', '9007199254740993'],
  float4: ['float4send', ...FLOATS],
  float8: ['float8send', ...FLOATS, '1.7976931348623157e308', '0.1'],
  numeric: [
    'numeric_send',
    '0',
    '0.000',
    '1',
    '-10000',
    '12345.678900',
    '0.00001',
    '100000000.00000001',
    '1e30',
    'NaN',
  ],
  text: ['textsend', '', 'é"\\ 😀'],
  bytea: ['byteasend', '\\x', '\\x00ff5c'],
  uuid: ['uuid_send', 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'],
  json: ['json_send', '{"a":  1}'],
  jsonb: ['jsonb_send', '{"a": [1.50, null]}'],
  date: [
    'date_send',
    '2024-02-29',
    '1600-03-01',
    '0001-12-31 BC',
    '4713-01-01 BC',
    '290000-12-31',
    ...ENDS,
  ],
  time: ['time_send', '00:00', '24:00', '13:14:15.016'],
  timestamp: ['timestamp_send', ...STAMPS],
  timestamptz: [
    'timestamptz_send',
    ...STAMPS.map((text) =>
      text
        .replace(/(:\d\d(\.\d+)?)( BC)?$/, '$1+00$3')
        .replace(/^2000-01-01$/, '2000-01-01 00:00+05'),
    ),
  ],
  interval: [
    'interval_send',
    '0',
    'P1Y2M3DT4H5M6.5S',
    'P-1Y-2M3DT-4H',
    'P-1MT0.000001S',
    'PT2562047788H',
  ],
  'int4[]': ['array_send', '{}', '{1,NULL,3}', '{{1,2},{3,4}}', '[0:1]={5,6}'],
  'text[]': ['array_send', '{"NULL",NULL,"a,\\"b\\\\",""}'],
  'bytea[]': ['array_send', '{"\\\\x00ff"}'],
  'timestamptz[]': ['array_send', '{"2024-06-01 12:00+02",infinity}'],
};

async function firstCell(...messages) {
  client.socket.write(Buffer.concat([...messages, execute(), SYNC]));
  let cell;
  for (let reply = await client.next(); reply.type !== 'Z'; reply = await client.next()) {
    assert.notEqual(reply.type, 'E', String(reply.body));
    if (reply.type === 'D') [cell] = cellsOf(reply.body);
  }
  return cell;
}

for (const settings of [
  'RESET ALL',
  `SET TimeZone = 'Asia/Kathmandu'; SET DateStyle = 'German'; SET IntervalStyle = sql_standard;
   SET extra_float_digits = -5; SET bytea_output = escape`,
]) {
  test(`each type's bytes, after ${settings.slice(0, 12)}`, async () => {
    await client.send(query(settings));
    for (const [type, [send, ...texts]] of Object.entries(SAMPLES)) {
      for (const text of texts) {
        const { rows } = await postgres.query(`SELECT ${send}($1::text::${type}) AS bytes`, [text]);
        const expected = Buffer.from(rows[0].bytes);
        const select = parse(`SELECT $1::${type}`);
        const sent = await firstCell(select, bind([text], { results: [1] }));
        assert.deepEqual(sent, expected, `${type} ${text}`);
        const echoed = await firstCell(select, bind([expected], { formats: [1], results: [1] }));
        assert.deepEqual(echoed, expected, `${type} ${text}, sent in binary`);
      }
    }
  });
}

test("an enum's is its label, and each column has its own format", async () => {
  const replies = await client.send(
    parse('SELECT $1::mood, 258::int2, 258::int2'),
    bind(['glad'], { formats: [1], results: [1, 1, 0] }),
    execute(),
    SYNC,
  );
  assert.equal(replies, '1 | 2 | D glad,0x0102,258 | C SELECT 1 | Z I');
});

test('the bytes of a type that Hotshard lacks are not taken for text', {
  skip: 'POSTGRES_URL' in process.env,
}, async () => {
  const INET = 869;
  const replies = await client.send(
    parse('SELECT $1', '', [INET]),
    bind(['abc'], { formats: [1] }),
    execute(),
    SYNC,
  );
  assert.equal(replies, '1 | E 0A000 | Z I');
});

test('a value of the wrong size is refused', async () => {
  const replies = await client.send(
    parse('SELECT $1::int2'),
    bind(['abc'], { formats: [1] }),
    execute(),
    SYNC,
  );
  assert.equal(replies, '1 | E 22P03 | Z I');
});

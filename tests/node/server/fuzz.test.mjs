// Damaged conversations, from seeds: for the parser alone, and for a live server.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { connect } from '../../../dist/node.js';
import { Random } from '../../fuzz/random.mjs';
import { importSource } from '../import_source.mjs';
import * as raw from './raw_client.mjs';

const { Framer, parseMessage, parseOpening } = await importSource('wasm/server/frontend.ts');
const { codecOf, fromBinary } = await importSource('wasm/server/binary/values.ts');

const FIRST_SEED = Number(process.env.FUZZ_SEED ?? 0);
const SEEDS = Number(process.env.FUZZ_SEEDS ?? 200);
const seeds = (count) => Array.from({ length: count }, (_, at) => FIRST_SEED + at);

const STATEMENTS = [
  'SELECT $1::int, $2::text',
  'SELECT i FROM generate_series(1, 9) i',
  'INSERT INTO scratch VALUES ($1) RETURNING *',
  'SELECT $1::numeric[], $2::timestamptz',
  'COPY scratch FROM STDIN',
  'COPY scratch FROM STDIN (FORMAT binary)',
  'COPY scratch TO STDOUT',
  'DECLARE a CURSOR WITH HOLD FOR SELECT * FROM scratch',
  'FETCH 2 a',
  'BEGIN',
  'COMMIT',
  'SAVEPOINT s',
  'ROLLBACK TO s',
  'DISCARD ALL',
  '',
];

const noise = (random, most) =>
  Buffer.from(random.list(0, most, () => random.pick([0, 0, 0, 1, 255, random.integer(0, 255)])));

function anyMessage(random) {
  const name = () => random.pick(['', '', 'a', 'b']);
  const formats = () => random.list(0, 2, () => random.pick([0, 0, 1]));
  const values = () => random.list(0, 2, () => random.pick([null, '1', noise(random, 24)]));
  const options = () => ({
    statement: name(),
    portal: name(),
    formats: formats(),
    results: formats(),
  });
  return random.choose([
    [2, () => raw.query(random.pick(STATEMENTS))],
    [
      4,
      () =>
        raw.parse(
          random.pick(STATEMENTS),
          name(),
          random.list(0, 1, () => random.pick([0, 23, 1231, 9])),
        ),
    ],
    [4, () => raw.bind(values(), random.chance(0.5) ? options() : {})],
    [1, () => raw.describe(random.pick('SP'), name())],
    [1, () => raw.close(random.pick('SP'), name())],
    [4, () => raw.execute(name(), random.pick([0, 1, 3, -1]))],
    [
      1,
      () =>
        random.pick([
          raw.copyData('1\n'),
          raw.copyData(noise(random, 30)),
          raw.COPY_DONE,
          raw.FLUSH,
        ]),
    ],
    [5, () => raw.SYNC],
  ]);
}

function damaged(random, bytes, from = 0) {
  const copy = Buffer.from(bytes);
  if (copy.length > from) copy[random.integer(from, copy.length - 1)] = noise(random, 9)[0] ?? 127;
  return copy;
}

const isRefusal = (error) => assert.match(error.code ?? error.stack, /^(08P01|22021|22P03)$/);

function readAll(chunks) {
  const framer = Object.assign(new Framer(), { isTyped: true });
  const read = [];
  try {
    for (const chunk of chunks) {
      framer.add(chunk);
      for (let frame = framer.next(); frame; frame = framer.next()) read.push(parseMessage(frame));
    }
  } catch (error) {
    isRefusal(error);
    read.push(error.message);
  }
  return read;
}

test('the parser reads or refuses any bytes, the same way however they are cut', () => {
  for (const seed of seeds(25 * SEEDS)) {
    const random = new Random(seed);
    const messages = random.list(1, 8, () => anyMessage(random));
    const clean = Buffer.concat(messages);
    assert.equal(
      readAll([clean]).filter(({ type }) => type).length,
      messages.length,
      `seed ${seed}`,
    );
    const bytes = damaged(random, clean);
    const cuts = [
      0,
      ...random.list(0, 6, () => random.integer(0, bytes.length)),
      bytes.length,
    ].sort((a, b) => a - b);
    const pieces = cuts.slice(1).map((end, at) => bytes.subarray(cuts[at], end));
    assert.deepEqual(readAll(pieces), readAll([bytes]), `seed ${seed}`);
    const base = random.pick([16, 20, 700, 1082, 1083, 1114, 1186, 1700, 2950, 3802]);
    for (const read of [
      () => parseOpening(damaged(random, raw.startup(3 << 16, 'user', 'a').subarray(4))),
      () => fromBinary(codecOf({ base }), noise(random, 16), 'a value'),
      () => fromBinary(codecOf({ base, element: base }), noise(random, 40), 'an array'),
    ]) {
      try {
        read();
      } catch (error) {
        isRefusal(error);
      }
    }
  }
});

test('a server answers any conversation with no fault of its own, and its other session goes on', async () => {
  const db = await connect({ nodes: 2 });
  after(() => db.close());
  await db.exec('CREATE TABLE scratch (id int); CREATE TABLE kept (id int)');
  const { url } = await db.listen({ port: 0 });
  const bystander = await raw.RawClient.logIn(url);
  for (const seed of seeds(SEEDS)) {
    const random = new Random(seed);
    const client = await raw.RawClient.logIn(url);
    // A damaged length would leave the server waiting for more.
    const next = () =>
      random.chance(0.05) ? damaged(random, anyMessage(random), 5) : anyMessage(random);
    const ending = [raw.COPY_DONE, raw.SYNC, raw.message(random.pick('X?'))];
    const replies = await client.until('', ...random.list(1, 40, next), ...ending);
    assert.doesNotMatch(replies, /XX000|57P02/, `seed ${seed}`);
    assert.equal(
      await bystander.send(raw.query('INSERT INTO kept VALUES (1)')),
      'C INSERT 0 1 | Z I',
    );
  }
  const { rows } = await db.query('SELECT count(*)::int AS n FROM kept');
  assert.deepEqual(rows, [{ n: SEEDS }]);
});

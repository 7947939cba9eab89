// Shared expressions cost linear code and keep their meaning, whichever way they are guarded.
import assert from 'node:assert/strict';
import { after, before, test } from 'node:test';
import { connect } from '../../dist/node.js';

let db;
before(async () => {
  db = await connect({ nodes: 2 });
  await db.exec(`CREATE TABLE t (id int, a int, b int, s text) DISTRIBUTED BY (id);
    INSERT INTO t VALUES (1, 5, 0, 'x'), (2, NULL, 100, 'y'), (3, 7, 2, NULL)`);
});
after(() => db.close());

const run = (sql) => db.query(sql, [], { rowMode: 'array' });
const column = async (sql) => (await run(sql)).rows.map(([value]) => value);

/** `result` reads `last`, the end of a chain whose every step is `step(previous, i)`. */
function chain(steps, first, step, result = (last) => last) {
  const items = Array.from({ length: steps }, (_, i) => `${step(`f${i}`, i)} AS f${i + 1}`);
  return `SELECT ${result(`f${steps}`)} FROM (SELECT id, b, ${first} AS f0, ${items} FROM t) c ORDER BY id`;
}

const CHAINS = {
  'read twice by COALESCE': {
    step: (f) => `coalesce(${f} + 1, ${f}, b)`,
    expected: (n) => [5 + n, 99 + n, 7 + n],
  },
  'read only inside two CASE branches': {
    step: (f) => `CASE WHEN b = 0 THEN ${f} + 1 ELSE ${f} - 1 END`,
    expected: (n) => [5 + n, null, 7 - n],
  },
  'nested one guard deeper at each step': {
    step: (f, i) => `CASE WHEN b < ${i + 50} THEN ${f} + 2 END`,
    expected: (n) => [5 + 2 * n, null, 7 + 2 * n],
  },
};

for (const [name, { step, expected }] of Object.entries(CHAINS)) {
  test(`a chain ${name} has linear code`, async () => {
    const sizes = [];
    for (const steps of [200, 800]) {
      const { rows, profile } = await run(chain(steps, 'a', step));
      assert.deepEqual(rows.flat(), expected(steps));
      sizes.push(profile.code.wasmBytes);
    }
    assert.ok(sizes[1] < sizes[0] * 5, `${sizes} bytes`);
  });
}

test('a large shared node raises no error where its guards exclude it', async () => {
  const guarded = (last) => `CASE WHEN b > 2 THEN ${last} WHEN b > 0 THEN -${last} ELSE 0 END`;
  const step = (f) => `(${f} + ${f}) / 2 + 1`;
  assert.deepEqual(await column(chain(40, '1000 / b', step, guarded)), [0, 50, -540]);
  await assert.rejects(run(chain(40, '1000 / b', step)), { code: '22012' });
});

test('strings and numerics keep their values through shared bodies', async () => {
  const text = (f) => `CASE WHEN b = 0 THEN ${f} || 'a' ELSE 'b' || ${f} END`;
  assert.deepEqual(await column(chain(30, 's', text)), [
    `x${'a'.repeat(30)}`,
    `${'b'.repeat(30)}y`,
    null,
  ]);
  const money = (f) => `CASE WHEN b = 0 THEN ${f} + 0.25 ELSE ${f} - 1 END`;
  assert.deepEqual(await column(chain(30, 'a::numeric', money)), ['12.50', null, '-23']);
});

test('one random() is one value under every guard', async () => {
  const step = (f) => `CASE WHEN b = 0 THEN ${f} * 1 ELSE ${f} + 0 END`;
  assert.deepEqual(await column(chain(30, 'random()', step, (last) => `${last} = f0`)), [
    true,
    true,
    true,
  ]);
});

test('a function with more values than wasm has locals still runs', async () => {
  const terms = (from) => Array.from({ length: 60 }, (_, i) => `(a + ${from + i})`).join(' + ');
  const items = Array.from({ length: 100 }, (_, i) => terms(i * 60));
  const { rows } = await run(`SELECT ${items} FROM t WHERE id = 1`);
  assert.deepEqual(
    rows[0],
    items.map((_, i) => 60 * (5 + i * 60) + 1770),
  );
});

test('a long IN list does not grow the code', async () => {
  const sizes = [];
  for (const count of [20, 20_000]) {
    const list = Array.from({ length: count }, (_, i) => i * 7);
    const { rows, profile } = await run(`SELECT id FROM t WHERE a IN (${list})`);
    assert.deepEqual(rows, [[3]]);
    sizes.push(profile.code.wasmBytes);
  }
  assert.ok(sizes[1] < sizes[0] + 100, `${sizes} bytes`);
});

// engine.wasm has stand-ins for parts of its libraries: see docs/building.md. Each is reached here.
import assert from 'node:assert/strict';
import { after, before, test } from 'node:test';
import { connect } from '../../dist/node.js';
import { repeat } from '../nesting.mjs';

let db;
before(async () => {
  db = await connect({ nodes: 2 });
  await db.query('CREATE TABLE t AS SELECT 1::int8 AS i, 1::float8 AS f, 1::float4 AS r');
});
after(() => db.close());

const text = async (sql) =>
  (await db.query(sql, [], { textValues: true })).rows
    .map((row) => Object.values(row).join())
    .join('\n');

test('EXPLAIN (WASM) prints numbers of every type', async () => {
  const module = await text(
    "EXPLAIN (WASM) SELECT i + 12345678901, f * 1.5, f + 'NaN', r * 0.25::float4 FROM t",
  );
  for (const part of [
    '(i64.const 12345678901)',
    '(f64.const 1.5)',
    '(f64.const nan:0x8000000000000)',
    '(f32.const 0.25)',
  ]) {
    assert.ok(module.includes(part), part);
  }
});

test('an estimate past 2^53 is written out in JSON', async () => {
  const tables = repeat(20, (k) => `generate_series(1, 8) g${k}`, ', ');
  const plan = await text(`EXPLAIN (FORMAT JSON) SELECT * FROM ${tables}`);
  assert.ok(plan.includes(`"Plan Rows":${8n ** 20n},`));
});

test('the only column of RETURNS TABLE keeps its type', async () => {
  await db.query(`CREATE FUNCTION lists() RETURNS TABLE (list int[]) LANGUAGE sql
    AS 'VALUES (ARRAY[1]), (ARRAY[2, 3])'`);
  assert.equal(await text('SELECT list FROM lists()'), '{1}\n{2,3}');
});

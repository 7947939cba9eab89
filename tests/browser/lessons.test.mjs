// Runs every lesson as the playground does, and asserts its claim from the profiles. No page is needed.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { connect } from '../../dist/node.js';
import { readLessons } from '../../web/site/lessons.mjs';
import { execToEnd } from '../waiting.mjs';

const pool = await connect({ nodes: 4 });
after(() => pool.close());

const operators = ({ profile }, kind) => profile.operators.filter((each) => each.kind === kind);
const counters = (run, kind, name) =>
  operators(run, kind).flatMap(({ perNode }) => perNode.map((node) => node[name]));
const sum = (values) => values.reduce((total, value) => total + value, 0);
const joinSkew = (run) => operators(run, 'hash_join')[0].skew;
const peakMemory = ({ profile }) =>
  Math.max(...profile.perNode.map((node) => node.peakMemoryBytes));
const rowsMoved = (run) =>
  sum([...counters(run, 'redistribute', 'rowsOut'), ...counters(run, 'broadcast', 'rowsOut')]);

function buildSide(run) {
  const byId = (id) => run.profile.operators.find((each) => each.id === id);
  let operator = byId(operators(run, 'hash_join')[0].children[1]);
  while (operator.children.length > 0) operator = byId(operator.children[0]);
  return operator;
}

async function runStep(setup, { sql }) {
  const database = await pool.database();
  await database.exec(setup.sql);
  try {
    return await execToEnd(database, sql, { rowMode: 'array' });
  } finally {
    await database.close();
  }
}

const CLAIMS = {
  'anonymous-users'([before, excluded, split, aggregated, tempting, merged]) {
    assert.deepEqual(
      before.rows.slice(0, 3).map((row) => row.slice(0, 2)),
      [
        ['anonymous, day 1', 180_000],
        ['anonymous, day 2', 180_000],
        ['free, day 1', 90_000],
      ],
    );
    assert.ok(joinSkew(before) > 2.5);
    const [hot] = before.profile.operators.flatMap((each) => each.hotKeys);
    assert.deepEqual([hot.value, hot.node], [null, 0]);
    assert.deepEqual(excluded.rows, before.rows.slice(2));
    for (const run of [split, aggregated, tempting, merged])
      assert.deepEqual(run.rows, before.rows);
    for (const run of [excluded, split, aggregated, merged])
      assert.ok(joinSkew(run) < 1.1, run.profile.sql);
    assert.ok(joinSkew(tempting) > 2.5);
    for (const run of [tempting, merged]) assert.ok(rowsMoved(run) < 100);
  },
  'exploding-coalesce'([three, tree, shared]) {
    assert.deepEqual(shared.rows, [
      [1, 45],
      [2, null],
      [3, 140],
    ]);
    assert.ok(tree.profile.expressions.treeNodes > 1e12);
    assert.ok(shared.profile.expressions.dagNodes - three.profile.expressions.dagNodes <= 2 * 37);
    assert.ok(shared.profile.code.wasmBytes < (three.profile.code.wasmBytes * 40) / 3);
  },
  'unsplittable-batch'([before, cured]) {
    assert.deepEqual(cured.rows, before.rows);
    assert.deepEqual(before.rows[0].slice(0, 2), [1000, 799]);
    assert.ok(Math.max(...counters(before, 'hash_join', 'fragments')) > 5);
    assert.ok(Math.max(...counters(before, 'hash_join', 'memoryBytes')) <= 128 * 1024);
    const events = counters(before, 'hash_join', 'joinEvents').flat().filter(Boolean);
    assert.equal(String(events.find(({ kind }) => kind === 'stuck').key), '7');
    assert.ok(events.some(({ kind }) => kind === 'unmatched'));
    assert.equal(sum(counters(cured, 'hash_join', 'spillBytes')), 0);
  },
  'runaway-query'([before, cured]) {
    const lateMs = ({ profile }) =>
      Math.max(...profile.perNode.map((node) => node.stoppedMs)) - profile.deadlineMs;
    assert.deepEqual([before.error.code, cured.error.code], ['57014', '57014']);
    assert.ok(lateMs(before) > 1000);
    assert.ok(lateMs(cured) < lateMs(before));
  },
  'stale-statistics'([before, cured]) {
    assert.equal(before.error.code, '53200');
    assert.match(buildSide(before).label, /visits/);
    assert.equal(buildSide(before).estimatedRows, 1000);
    assert.match(buildSide(cured).label, /stores/);
    assert.equal(cured.rows.length, 5);
  },
  'large-broadcast'([before, cured]) {
    assert.equal(before.error.code, '53200');
    assert.deepEqual(
      [before, cured].map((run) => operators(run, 'broadcast').length),
      [1, 0],
    );
    assert.equal(cured.rows[0][0], 400_000);
  },
  'union-all'([before, cured]) {
    assert.equal(before.error.code, '53200');
    assert.deepEqual(
      cured.rows,
      [1, 2, 3, 4].map((quarter) => [quarter, 150_000]),
    );
    assert.ok(peakMemory(cured) < peakMemory(before));
  },
  'resource-group'([before, cured]) {
    assert.match(`${before.error.message} ${before.error.detail}`, /quota\/sum_quota: 5\/100/);
    assert.deepEqual(cured.rows, [[300_000]]);
  },
  'co-located-joins'([before, cured]) {
    assert.deepEqual(cured.rows, before.rows);
    assert.ok(rowsMoved(before) >= 200_000);
    assert.ok(rowsMoved(cured) < 100);
  },
  'shard-pruning'([before, cured]) {
    assert.deepEqual([before.rows, cured.rows], [[[800, 36]], [[800, 36]]]);
    assert.equal(sum(counters(before, 'scan', 'rowsIn')), 800_000);
    assert.equal(counters(cured, 'scan', 'rowsIn').filter(Boolean).length, 1);
    assert.ok(sum(counters(cured, 'scan', 'rowsIn')) < 80_000);
  },
};

for (const { id, setup, steps } of readLessons()) {
  test(`the lesson ${id} shows what it claims`, { timeout: 300_000 }, async () => {
    const runs = [];
    for (const step of steps) runs.push(await runStep(setup, step));
    CLAIMS[id](runs);
  });
}

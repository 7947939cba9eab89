// A service's tests, through node-postgres, of its answers and of its plans.
//   node --test examples/service/sales.test.mjs
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { REVENUE_BY_REGION, recordOrder, revenueByRegion } from './sales.mjs';
import { freshDatabase } from './warehouse.mjs';

const ORDER = { customer: 'customer 2', reference: 'web-1', placed: '2030-02-01', total: '9.99' };

/** The steps of a statement's plan that send rows from node to node. */
async function movesOf(db, sql, values) {
  const { rows } = await db.query(`EXPLAIN (FORMAT JSON) ${sql}`, values);
  const [{ Plan }] = rows[0]['QUERY PLAN'];
  const steps = (step) => [step['Node Type'], ...(step.Plans ?? []).flatMap(steps)];
  return steps(Plan).filter((type) => /Redistribute|Broadcast/.test(type));
}

test('an order that arrives twice counts once', async (t) => {
  const db = await freshDatabase(t);
  assert.equal(await recordOrder(db, ORDER), true);
  assert.equal(await recordOrder(db, ORDER), false);
  assert.deepEqual(await revenueByRegion(db, '2030-02-01', 1), [
    { region: 'north', revenue: '9.99' },
  ]);
});

test("revenue covers the days that are asked for, and no other test's orders", async (t) => {
  const db = await freshDatabase(t);
  assert.deepEqual(await revenueByRegion(db, '2030-01-04', 60), [
    { region: 'north', revenue: '25000.00' },
    { region: 'south', revenue: '25000.00' },
  ]);
});

test("the revenue report's join moves no rows", async (t) => {
  const db = await freshDatabase(t);
  assert.deepEqual(await movesOf(db, REVENUE_BY_REGION, ['2030-01-01', 7]), []);
});

test('with orders distributed by their own id, it would', async (t) => {
  const db = await freshDatabase(t);
  await db.query('ALTER TABLE orders ALTER DISTKEY id');
  assert.notDeepEqual(await movesOf(db, REVENUE_BY_REGION, ['2030-01-01', 7]), []);
});

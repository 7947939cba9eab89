// The forms of the API that drivers use, in a page.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { pageTests, ROOT, serve } from './harness.mjs';

const host = await serve(join(ROOT, 'dist'), { pages: { '/index.html': '<!doctype html>' } });
const test = pageTests();

test('transactions, rowCount, parsers, and object, array and byte parameters', async (page) => {
  await page.goto(host.url);
  const outcome = await page.evaluate(async () => {
    const db = await (await import('/browser.js')).connect({ nodes: 2 });
    await db.exec('CREATE TABLE t (id int PRIMARY KEY, body jsonb, tags text[], bytes bytea)');
    const text = 'INSERT INTO t VALUES ($1, $2, $3, $4)';
    const add = (tx, id) =>
      tx.query({ text, values: [id, { a: 1 }, ['x y'], Uint8Array.of(0, 255)] });
    const { rowCount } = await db.transaction((tx) => add(tx, 1));
    const failed = db.transaction(async (tx) => {
      await add(tx, 2);
      await add(tx, 1).catch(() => {});
    });
    const code = await failed.catch((error) => error.code);
    const { rows } = await db.query('TABLE t', [], { parsers: { 17: (hex) => hex } });
    return { rowCount, code, rows };
  });
  const rows = [{ id: 1, body: { a: 1 }, tags: ['x y'], bytes: '\\x00ff' }];
  assert.deepEqual(outcome, { rowCount: 1, code: '25P02', rows });
});

// What a browser does differently: workers that end without a word, and spill files in OPFS.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { launch, openPage, ROOT, serve } from './harness.mjs';

const host = await serve(join(ROOT, 'dist'), { pages: { '/index.html': '<!doctype html>' } });
const browser = await launch();
const page = await openPage(browser);
after(() => browser.close());

test('a worker that is ended fails the running query, and reset() replaces it', async () => {
  await page.goto(host.url);
  const outcome = await page.evaluate(async () => {
    const workers = [];
    globalThis.Worker = class extends Worker {
      constructor(...parts) {
        super(...parts);
        workers.push(this);
      }
    };
    const db = await (await import('/browser.js')).connect({ nodes: 2 });
    const fill = 'CREATE TABLE t AS SELECT i FROM generate_series(1, 100000) g(i)';
    await db.exec(fill);
    const onProgress = () => workers[1].terminate();
    const runaway = 'SELECT count(*) FROM t a, t b, t c WHERE a.i + b.i + c.i < 0';
    const { code } = await db.query(runaway, [], { onProgress }).catch((error) => error);
    await db.reset();
    await db.exec(fill);
    return [code, (await db.query('SELECT count(*) FROM t')).rows];
  });
  assert.deepEqual(outcome, ['57P02', [{ count: 100000 }]]);
});

/** The sizes of the spill files, once there are that many. */
const spillFiles = (count) =>
  page.evaluate(async (count) => {
    const root = await navigator.storage.getDirectory();
    const folder = await root.getDirectoryHandle('hotshard-spill');
    for (;;) {
      const handles = await Array.fromAsync(folder.values());
      if (handles.length === count)
        return Promise.all(handles.map(async (handle) => (await handle.getFile()).size));
      await new Promise((resolve) => setTimeout(resolve, 20));
    }
  }, count);

test('spill data goes with its query, and that of a closed page at the next start', async () => {
  const spill = (keepsReading) =>
    page.evaluate(async (keepsReading) => {
      const db = await (await import('/browser.js')).connect({ nodes: 1 });
      await db.exec("SET work_mem = '1MB'");
      const sql = "SELECT repeat('x', 200) || i FROM generate_series(1, 80000) g(i) ORDER BY 1";
      if (!keepsReading) return void (await db.stream(sql).next());
      return (await db.query(`${sql} OFFSET 79999`)).profile.spillMedium;
    }, keepsReading);
  const leave = async () => {
    await page.goto(host.url);
    await page.evaluate(async () => {
      const { held } = await navigator.locks.query();
      await Promise.all(held.map(({ name }) => navigator.locks.request(name, () => {})));
    });
  };

  await leave();
  await spill(false);
  assert.ok((await spillFiles(2)).some((size) => size > 0));
  await leave();
  assert.equal(await spill(true), 'opfs');
  assert.deepEqual(await spillFiles(2), [0, 0]);
});

// What a browser does differently: workers that end without a word, and spill files in OPFS.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { eventually } from '../waiting.mjs';
import { pageTests, ROOT, serve } from './harness.mjs';

const host = await serve(join(ROOT, 'dist'), { pages: { '/index.html': '<!doctype html>' } });
const test = pageTests();

/** The page's `workers` gets each one as it starts, the leader first. */
async function watchWorkers(page) {
  await page.goto(host.url);
  await page.evaluate(() => {
    globalThis.workers = [];
    globalThis.Worker = class extends Worker {
      constructor(...parts) {
        super(...parts);
        globalThis.workers.push(this);
      }
    };
  });
}

for (const options of [{ dataDir: 'kept' }, { replicas: 3 }]) {
  test(`with ${Object.keys(options)}, the leader and a node can be ended`, async (page) => {
    await watchWorkers(page);
    const outcome = await page.evaluate(async (given) => {
      const { connect } = await import('/browser.js');
      const count = async (of) => (await of.query('SELECT count(*) FROM t')).rows[0].count;
      const db = await connect({ nodes: 3, ...given });
      await db.exec('CREATE TABLE t AS SELECT i FROM generate_series(1, 100000) g(i)');
      const counts = [];
      for (const victim of [0, 2]) {
        const started = globalThis.workers.length;
        globalThis.workers[victim].terminate();
        while (globalThis.workers.length === started) await new Promise((go) => setTimeout(go, 10));
        await db.exec('INSERT INTO t VALUES (0)');
        counts.push(await count(db));
      }
      return [...counts, await count(await connect({ load: await db.dump() }))];
    }, options);
    assert.deepEqual(outcome, [100001, 100002, 100002]);
  });
}

test('a worker that is ended fails the running query, and reset() replaces it', async (page) => {
  await watchWorkers(page);
  const outcome = await page.evaluate(async () => {
    const { workers } = globalThis;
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

const spillFileSizes = (page) =>
  page.evaluate(async () => {
    const root = await navigator.storage.getDirectory();
    const folder = await root.getDirectoryHandle('hotshard-spill');
    const files = await Promise.allSettled(
      (await Array.fromAsync(folder.values())).map((handle) => handle.getFile()),
    );
    // A file may be removed between the listing and the look at it.
    return files.flatMap(({ value }) => value?.size ?? []);
  });

test('spill data goes with its query, and that of a closed page at the next start', async (page) => {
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
  await eventually(async () => {
    const sizes = await spillFileSizes(page);
    assert.equal(sizes.length, 2);
    assert.ok(sizes.some((size) => size > 0));
  });
  await leave();
  assert.equal(await spill(true), 'opfs');
  await eventually(async () => assert.deepEqual(await spillFileSizes(page), [0, 0]));
});

test('time zones are fetched when first named, and again after a failure', async (page) => {
  const pages = { '/index.html': '<!doctype html>', '/tzdata.txt': '' };
  const site = await serve(join(ROOT, 'dist'), { pages });
  await page.goto(site.url);
  await page.evaluate(async () => {
    globalThis.db = await (await import('/browser.js')).connect({ nodes: 2 });
    await globalThis.db.exec("CREATE TABLE t AS SELECT timestamptz '2024-07-01 12:00Z' AS at");
  });
  const timeIn = (zone) =>
    page.evaluate(
      (name) =>
        globalThis.db.query('SELECT at AT TIME ZONE $1 AS wall FROM t', [name]).then(
          ({ rows }) => rows[0].wall,
          ({ code }) => code,
        ),
      zone,
    );
  assert.equal(await timeIn('PDT'), '2024-07-01 05:00:00');
  assert.ok(!site.requests.includes('/tzdata.txt'));
  assert.equal(await timeIn('Europe/Paris'), '58030');
  delete pages['/tzdata.txt'];
  assert.equal(await timeIn('Europe/Paris'), '2024-07-01 14:00:00');
});

test('a new Chromium reads Blobs past its first limit of 500 MB', async (page) => {
  const site = await serve(join(ROOT, 'dist'), { pages: { '/index.html': '<!doctype html>' } });
  await page.goto(site.url);
  const rows = await page.evaluate(async () => {
    const db = await (await import('/browser.js')).connect({ nodes: 1 });
    const bytes = new Uint8Array(2 ** 23);
    globalThis.ballast = Array.from({ length: 70 }, () => new Blob([bytes]));
    await db.importFile('t', new Blob([`n\n${'7\n'.repeat(2 ** 22)}`]));
    return (await db.query('SELECT sum(n) FROM t')).rows;
  });
  assert.deepEqual(rows, [{ sum: 7 * 2 ** 22 }]);
});

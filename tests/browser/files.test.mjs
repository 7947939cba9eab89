// Files belong to one demo, and one of the playground's never takes another's name.
import assert from 'node:assert/strict';
import { mkdirSync, mkdtempSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import {
  button,
  cells,
  dialog,
  downloaded,
  dropFiles,
  editor,
  openPlayground,
  pageTests,
  ROOT,
  runSql,
  serve,
  serveSite,
} from './harness.mjs';

const test = pageTests();

const sumOf = (...files) =>
  `CREATE TABLE t (i int); ${files.map((file) => `COPY t FROM '${file}' (FORMAT csv);`).join(' ')}
   SELECT sum(i) AS s FROM t`;
const demo = (files, sql, more = '') =>
  `<hotshard-demo nodes="2" files="${files}" ${more}>${sql}</hotshard-demo>`;

/** Runs all the demos at once, and gives each one's sum or error. */
async function runDemos(page, ...parts) {
  const html = `<!doctype html><script type="module" src="/embed.js"></script>
    <div style="height: 3000px"></div>${parts.join('')}`;
  const pages = { '/index.html': html, '/a/n.csv': '1\n', '/b/n.csv': '20\n' };
  const host = await serve(join(ROOT, 'dist'), { pages });
  await page.route(/q\.csv/, (route) =>
    route.fulfill({ body: `${new URL(route.request().url()).searchParams.get('n')}\n` }),
  );
  await page.goto(host.url);
  return () =>
    page.locator('hotshard-demo').evaluateAll((demos) =>
      Promise.all(
        demos.map((each) =>
          each.run().then(
            ({ rows }) => rows[0].s,
            ({ code, hint }) => [code, hint].filter(Boolean).join(' '),
          ),
        ),
      ),
    );
}

test('demos that run at once read only their own files', async (page) => {
  const run = await runDemos(
    page,
    `<template id="load">${sumOf('n.csv')}</template>`,
    demo('a/n.csv', sumOf('n.csv', 'n.csv')),
    demo('b/n.csv', sumOf('n.csv', 'n.csv')),
    demo('b/n.csv', 'SELECT sum(i) AS s FROM t', 'setup="load"'),
    demo('q.csv?n=300', sumOf('q.csv')),
    demo('q.csv?n=400', sumOf('q.csv')),
    demo('', sumOf('n.csv')),
  );
  for (let round = 0; round < 3; round++)
    assert.deepEqual(await run(), [2, 40, 20, 300, 400, '58P01']);
});

test('files of one name in one demo are told apart by their addresses', async (page) => {
  const run = await runDemos(
    page,
    demo('a/n.csv b/n.csv', sumOf('a/n.csv', 'b/n.csv')),
    demo('q.csv?n=300 q.csv?n=4000', sumOf('q.csv?n=300', 'q.csv?n=4000')),
    demo('a/n.csv b/n.csv', sumOf('n.csv')),
  );
  assert.deepEqual(await run(), [21, 4300, "58P01 The files here are 'a/n.csv', 'b/n.csv'."]);
});

test('a file that COPY TO wrote is read back by its own demo alone', async (page) => {
  const write = (n) =>
    `COPY (SELECT ${n}) TO 'n.csv' (FORMAT csv, HEADER false); ${sumOf('n.csv')}`;
  const run = await runDemos(
    page,
    demo('a/n.csv', write(500)),
    demo('', write(6000)),
    demo('a/n.csv', sumOf('n.csv')),
  );
  for (let round = 0; round < 2; round++) assert.deepEqual(await run(), [500, 6000, 1]);
  assert.deepEqual(await page.getByRole('button', { name: /^Download/ }).allTextContents(), [
    'Download n.csv (4 B)',
    'Download n.csv (5 B)',
  ]);
});

test('two dropped files of one name keep their own rows, names and tables', async (page) => {
  await openPlayground(page, await serveSite());
  await dropFiles(page, ['n.csv', 'i\n1\n'], ['n.csv', 'i\n20\n']);
  for (const name of ['n.csv', 'n (2).csv']) {
    await dialog(page).getByText(`COPY can read it as '${name}'`).waitFor();
    await button(page, 'Load').click();
  }
  await dialog(page).waitFor({ state: 'detached' });
  await runSql(
    page,
    `COPY n FROM 'n.csv' (HEADER); COPY n_2 FROM 'n (2).csv' (HEADER);
     SELECT (SELECT sum(i) FROM n), (SELECT sum(i) FROM n_2)`,
  );
  assert.deepEqual(await cells(page), ['2', '40']);
});

test('the dropped parts of an unload are one table, which can be written as Parquet', async (page) => {
  await openPlayground(page, await serveSite());
  const parts = [1, 2].map((n) => [`sales-${n}.jsonl`, `{"n": ${n}, "tags": ["a"]}\n`]);
  await dropFiles(page, ...parts, ['_SUCCESS', '']);
  await dialog(page).getByText("COPY can read them as 'sales-*.jsonl'").waitFor();
  await button(page, 'Load').click();
  await dialog(page).waitFor({ state: 'detached' });
  await runSql(
    page,
    `COPY sales FROM 'sales-*.jsonl'; COPY sales TO 'all.parquet'; COPY back FROM 'all.parquet';
     SELECT sum(n), tags, array_agg(n ORDER BY n), '\\xff'::bytea FROM back GROUP BY tags`,
  );
  assert.deepEqual(await cells(page), ['6', '["a"]', '{1,1,2,2}', '\\xff']);
  const [{ tags, array_agg }] = JSON.parse(await downloaded(page, 'Download JSON'));
  assert.deepEqual([tags, array_agg], [['a'], [1, 1, 2, 2]]);
  assert.equal((await downloaded(page, 'Download Parquet')).toString('latin1', 0, 4), 'PAR1');
});

test("a folder dragged from the disk is one table, and takes a dump's rows too", async (page, context) => {
  const root = mkdtempSync(join(tmpdir(), 'hotshard-'));
  context.after(() => rmSync(root, { recursive: true }));
  for (const day of [1, 2]) {
    mkdirSync(join(root, `unload/day=${day}`), { recursive: true });
    writeFileSync(join(root, `unload/day=${day}/part-0.csv`), `n\n${10 * day}\n`);
  }
  writeFileSync(join(root, 'unload/_SUCCESS'), '');
  await openPlayground(page, await serveSite());
  const { x, y } = await editor(page).boundingBox();
  const data = { items: [], files: [join(root, 'unload')], dragOperationsMask: 1 };
  const devtools = await page.context().newCDPSession(page);
  for (const type of ['dragEnter', 'dragOver', 'drop'])
    await devtools.send('Input.dispatchDragEvent', { type, x: x + 5, y: y + 5, data });
  await dialog(page).getByText("COPY can read them as 'unload/'").waitFor();
  await button(page, 'Load').click();
  await dialog(page).waitFor({ state: 'detached' });
  await runSql(
    page,
    'COPY unload (n, day) FROM stdin;\n300\t3\n\\.\nSELECT sum(n), sum(day) FROM unload',
  );
  assert.deepEqual(await cells(page), ['330', '6']);
});

test('a file that has changed on disk gives no old rows, and keeps its name', async (page, context) => {
  const folder = mkdtempSync(join(tmpdir(), 'hotshard-'));
  context.after(() => rmSync(folder, { recursive: true }));
  const path = join(folder, 'n.csv');
  const script = `DROP TABLE IF EXISTS t; ${sumOf('n.csv')}`;
  const addAndSum = async () => {
    const choosing = page.waitForEvent('filechooser');
    await button(page, 'Add file').click();
    await (await choosing).setFiles(path);
    await button(page, 'Cancel').click();
    await runSql(page, script);
    return cells(page);
  };
  await openPlayground(page, await serveSite());
  writeFileSync(path, '1\n');
  utimesSync(path, 1e9, 1e9);
  assert.deepEqual(await addAndSum(), ['1']);
  writeFileSync(path, '2\n');
  await runSql(page, script);
  await page.getByText("Add again what has changed on disk: 'n.csv'.").waitFor();
  assert.deepEqual(await addAndSum(), ['2']);
});

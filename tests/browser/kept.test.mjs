// The user's own tables, files and settings, across a reload and between tabs.
import assert from 'node:assert/strict';
import { deflateSync } from 'node:zlib';
import { assertAccessible } from './axe.mjs';
import {
  button,
  cells,
  chooseFile,
  dialog,
  openPlayground,
  openSecondTab,
  pageTests,
  results,
  runSql,
  serveSite,
  settle,
  showView,
} from './harness.mjs';

const site = await serveSite();
const test = pageTests();

const TABLE = 'CREATE TABLE t AS SELECT i, md5(i::text) FROM generate_series(1, 50000) g(i)';
const warnings = (page) => page.locator('.message.failed').allInnerTexts();
const keptSize = (page) => page.getByText(/^Kept in this browser: /).innerText();

async function reload(page) {
  await page.reload();
  await settle(page);
}

test('tables, files and settings come back, show their size, and can be deleted', async (page) => {
  await openPlayground(page, site, `${TABLE}; SET work_mem = '7MB'; SET TimeZone = 'Asia/Tokyo'`);
  await page.getByLabel('nodes').selectOption('2');
  await chooseFile(page, 'Add file', '<b>.csv', 'i\n1\n2\n');
  await button(page, 'Cancel').click();
  await runSql(page, 'BEGIN; DELETE FROM t');
  assert.match(await keptSize(page), / MB$/);

  await reload(page);
  const check = `CREATE TEMP TABLE f (i int); COPY f FROM '<b>.csv' (HEADER);
    SELECT count(*), count(DISTINCT gp_segment_id), (SELECT sum(i) FROM f),
      current_setting('work_mem'), current_setting('TimeZone') FROM t`;
  await runSql(page, check);
  assert.deepEqual(await cells(page), ['50000', '2', '3', '7MB', 'Asia/Tokyo']);
  assert.deepEqual(await warnings(page), []);

  await button(page, 'Show or delete').click();
  assert.match(
    await dialog(page).innerText(),
    /Tables\s.* MB\s+File <b>\.csv\s+6 B.*work_mem = 7MB/s,
  );
  await assertAccessible(page);
  page.once('dialog', (question) => question.accept());
  await button(page, 'Delete everything').click();
  await settle(page);
  await reload(page);
  assert.doesNotMatch(await keptSize(page), / MB$/);
  assert.equal(await page.getByLabel('work_mem').inputValue(), '256MB');
  await page.getByText('None yet.').waitFor();
  await runSql(page, check);
  assert.match(await results(page).innerText(), /58P01/);
});

test('a second tab says where the tables are, runs lessons, and leaves them alone', async (page) => {
  await openPlayground(page, site, TABLE);
  const second = await openSecondTab(page);
  await openPlayground(second, site, 'CREATE TABLE t AS SELECT 1');
  assert.match((await warnings(second)).join(), /^Your tables are open in another tab/);
  assert.equal(await button(second, 'Show or delete').count(), 0);
  await second.getByLabel('Lessons').selectOption('Shard pruning');
  await settle(second);
  assert.deepEqual(await cells(second), ['800', '36']);

  await page.close();
  await second.getByLabel('Lessons').selectOption('Your own SQL');
  const asked = [];
  second.once('dialog', (question) => asked.push(question.type()) && question.accept());
  await reload(second);
  assert.deepEqual(asked, ['beforeunload']);
  await runSql(second, 'SELECT count(*) FROM t');
  assert.deepEqual([await cells(second), await warnings(second)], [['50000'], []]);
});

test('a browser that stores nothing says so before any work is done, and still runs SQL', async (page) => {
  await page.addInitScript(() => {
    const refuse = () => {
      throw new DOMException('access is denied', 'SecurityError');
    };
    navigator.storage.getDirectory = async () => refuse();
    indexedDB.open = refuse;
  });
  await openPlayground(page, site);
  const [tables, items] = await warnings(page);
  assert.match(tables, /cannot be stored.*A reload will lose the tables/);
  assert.match(items, /Your files and settings cannot be stored/);
  await runSql(page, `${TABLE}; SELECT count(*) FROM t`);
  assert.deepEqual(await cells(page), ['50000']);
  await showView(page, 'Cluster');
  const asked = [];
  page.once('dialog', (question) => asked.push(question.message()) && question.dismiss());
  await button(page, 'Wipe node 0').click();
  assert.match(asked.join(), /risk your rows/);
});

test('a full quota fails the statement, and a file that is not kept is named', async (page) => {
  const devtools = await page.context().newCDPSession(page);
  const { origin } = new URL(site.url);
  await devtools.send('Storage.overrideQuotaForOrigin', { origin, quotaSize: 1e6 });
  await openPlayground(page, site, TABLE);
  assert.match(await results(page).getByRole('alert').innerText(), /53100/);
  await page.evaluate(() => {
    IDBObjectStore.prototype.put = function () {
      this.transaction.abort();
    };
  });
  await chooseFile(page, 'Add file', 'n.csv', 'i\n1\n');
  await page.getByText('The browser would not store “n.csv”').waitFor();
});

test('files and settings of a later format are left as they are', async (page) => {
  await page.goto(`${site.url}icon.svg`);
  const versions = () => page.evaluate(() => indexedDB.databases());
  await page.evaluate(
    () =>
      new Promise((resolve) => {
        indexedDB.open('hotshard-playground', 2).onsuccess = resolve;
      }),
  );
  await openPlayground(page, site, "SET work_mem = '7MB'");
  assert.match((await warnings(page)).join(), /a newer playground has stored them/);
  assert.deepEqual(await versions(), [{ name: 'hotshard-playground', version: 2 }]);
});

test('a link of format 1 opens with its nodes, and the tables are still there', async (page) => {
  await openPlayground(page, site, 'CREATE TABLE t AS SELECT 7 AS i');
  await page.getByLabel('replicas').selectOption('3');
  await settle(page);
  const shared = deflateSync(JSON.stringify({ sql: 'SELECT i FROM t', nodes: 2 }));
  await page.goto(`${site.url}#share=1.${shared.toString('base64url')}`);
  await page.getByText('This script came with the link').waitFor();
  await button(page, 'Run').click();
  await settle(page);
  const chosen = (label) => page.getByLabel(label).inputValue();
  assert.deepEqual(
    [await cells(page), await chosen('nodes'), await chosen('replicas')],
    [['7'], '2', '1'],
  );
});

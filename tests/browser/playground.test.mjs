// The playground's editor, results and controls.
import assert from 'node:assert/strict';
import { eventually } from '../waiting.mjs';
import { assertAccessible } from './axe.mjs';
import {
  button,
  cells,
  chooseFile,
  dialog,
  downloaded,
  dropFiles,
  editor,
  findings,
  openPlayground,
  pageTests,
  results,
  runSql,
  serveSite,
  settle,
  showView,
  sqlText,
  typeSql,
} from './harness.mjs';

const USERS =
  'CREATE TABLE users AS SELECT i AS id FROM generate_series(1, 20000) g(i) DISTRIBUTED BY (id);';
const eventsBy = (key) => `CREATE TABLE events AS
SELECT i AS id, CASE WHEN i % 2 = 0 THEN i / 8 END AS user_id
FROM generate_series(1, 160000) g(i) DISTRIBUTED BY (${key});`;
const JOIN =
  'SELECT count(*) AS n, count(u.id) AS known FROM events e LEFT JOIN users u ON u.id = e.user_id';
const FEW_EVENTS = 'CREATE TABLE events AS SELECT 7 AS user_id';

const site = await serveSite();
const test = pageTests();

const tables = (page) => page.getByRole('complementary', { name: 'Tables' });

async function setBox(page, label, value) {
  await page.getByLabel(label, { exact: true }).fill(value);
  await page.keyboard.press('Enter');
  await settle(page);
}

test('it opens on a lesson, with data and a picture', async (page) => {
  await page.goto(site.url);
  await settle(page);
  assert.match(await findings(page).innerText(), /Node 0 is the straggler.*NULL/);
  assert.ok((await cells(page)).includes('180000'));
  await assertAccessible(page);
});

test("a lesson's next step shows what changed, in the dark theme too", async (page) => {
  await page.goto(site.url);
  await settle(page);
  await page.getByRole('button', { name: /^Next: / }).click();
  await settle(page);
  assert.match(await findings(page).innerText(), /The load is even.*Most rows on a node/s);
  await button(page, 'Switch theme').click();
  await settle(page);
  assert.equal(
    await page
      .locator('canvas')
      .evaluate((canvas) => canvas.getContext('2d').getImageData(2, 2, 1, 1).data[0]),
    0x14,
  );
  await assertAccessible(page);
});

test('advice can be applied, and the two runs compared', async (page) => {
  await openPlayground(page, site, [USERS, eventsBy('user_id'), JOIN].join('\n'));
  assert.match(
    await tables(page).innerText(),
    /events\s+BY \(user_id\)\s+160,000 rows\s+skew 2\.\d+×, node 0/,
  );
  await button(page, 'Apply').first().click();
  await settle(page);
  assert.deepEqual(await cells(page), ['160000', '79997']);
  assert.match(await findings(page).innerText(), /The load is even/);
  await button(page, 'Compare').click();
  await page.getByLabel('The pinned run').waitFor();
  await button(page, 'Compare').click();
  await page.getByLabel('The pinned run').waitFor({ state: 'detached' });
});

test('Apply does not repeat a write that was explained', async (page) => {
  const write = 'EXPLAIN ANALYZE INSERT INTO copy SELECT id FROM events';
  await openPlayground(page, site, `${eventsBy('user_id')} CREATE TABLE copy (id int); ${write}`);
  await button(page, 'Apply').first().click();
  await settle(page);
  await runSql(page, 'SELECT count(*) FROM copy');
  assert.deepEqual(await cells(page), ['160000']);
});

test('the key adviser ranks keys, and the schema is exported', async (page) => {
  await openPlayground(page, site, [USERS, eventsBy('id'), JOIN].join('\n'));
  await button(page, 'Rank keys of events').click();
  await dialog(page).getByRole('row').filter({ hasText: '(user_id)' }).waitFor();
  await assertAccessible(page);
  await dialog(page).getByRole('row').filter({ hasText: '(user_id)' }).getByRole('button').click();
  await settle(page);
  await button(page, 'Export DDL').click();
  await dialog(page)
    .getByText(/DISTKEY ?\("?user_id/)
    .waitFor();
});

test('changing the node count keeps the tables', async (page) => {
  await openPlayground(page, site, USERS);
  await page.getByLabel('nodes').selectOption('2');
  await runSql(page, 'SELECT count(*), count(DISTINCT gp_segment_id) FROM users');
  assert.deepEqual(await cells(page), ['20000', '2']);
});

test('the editor completes columns, and Ctrl+Enter runs the selection', async (page) => {
  await openPlayground(page, site, FEW_EVENTS);
  await typeSql(page, 'SELECT 1 / 0;\nSELECT max(');
  await page.keyboard.type('user_');
  await page.getByRole('option', { name: 'user_id' }).click();
  await page.keyboard.type(') FROM events');
  await page.keyboard.press('Shift+Home');
  await page.keyboard.press('Control+Enter');
  await settle(page);
  assert.deepEqual(await cells(page), ['7']);
});

test('typing replaces what is selected now, though the editor has yet to hear of it', async (page) => {
  await openPlayground(page, site);
  await typeSql(page, 'SELECT 1 / 0;\nSELECT 2');
  await page.keyboard.press('Shift+Home');
  // A busy browser delivers input ahead of this event.
  await page.evaluate(() =>
    addEventListener('selectionchange', (event) => event.stopPropagation(), true),
  );
  await editor(page).selectText();
  await page.keyboard.insertText('SELECT 3');
  assert.equal(await sqlText(page), 'SELECT 3');
});

test('typing over a whole script replaces the lines out of sight too', async (page) => {
  await openPlayground(page, site);
  await chooseFile(page, 'Add file', 'long.sql', 'SELECT 1;\n'.repeat(3000));
  await editor(page).getByText('SELECT 1;').first().waitFor();
  assert.ok((await editor(page).locator('.cm-line').count()) < 3000);
  await editor(page).press('ControlOrMeta+a');
  await page.keyboard.type('42');
  assert.equal(await sqlText(page), '42');
});

test('an error is underlined at its position, and earlier results can be picked', async (page) => {
  await openPlayground(page, site, `${FEW_EVENTS}; SELECT 1 / 0`);
  assert.match(await results(page).getByRole('alert').innerText(), /22012/);
  await runSql(page, "SELECT 'first';\nSELECT '😀', usr_id FROM events");
  assert.match(await results(page).getByRole('alert').innerText(), /42703.*user_id/s);
  assert.equal(await page.locator('.sql-error').innerText(), 'usr_id');
  await page.getByLabel('Statement').selectOption({ index: 0 });
  await settle(page);
  assert.deepEqual(await cells(page), ['first']);
});

test('values stay text, and NULL differs from the empty string', async (page) => {
  await openPlayground(
    page,
    site,
    `SELECT '<img src=x>' AS "<b>", '' AS e, NULL::int AS n, '=1+1' AS f, -2 AS m`,
  );
  assert.deepEqual(await cells(page), ['<img src=x>', '', 'NULL', '=1+1', '-2']);
  assert.equal(await results(page).locator('img, th b').count(), 0);
  assert.equal(
    String(await downloaded(page, 'Download CSV')),
    `\uFEFF<b>,e,n,f,m\n<img src=x>,"",,'=1+1,-2\n`,
  );
  assert.equal(JSON.parse(await downloaded(page, 'Download JSON'))[0].f, '=1+1');
  assert.match(String(await downloaded(page, 'Download Arrow')), /^ARROW1/);
});

test('COPY TO gives a file to download', async (page) => {
  await openPlayground(
    page,
    site,
    "COPY (SELECT id FROM generate_series(1, 2) g(id) ORDER BY id) TO 'few.csv'",
  );
  assert.equal(String(await downloaded(page, 'Download few.csv (7 B)')), 'id\n1\n2\n');
});

test('the grid reaches the last of a million rows with few elements', async (page) => {
  await openPlayground(page, site, 'SELECT i FROM generate_series(1, 1000000) g(i) ORDER BY i');
  await page
    .getByRole('region', { name: 'Result rows' })
    .evaluate((grid) => grid.scrollTo(0, grid.scrollHeight));
  await eventually(async () => assert.equal((await cells(page)).at(-1), '1000000'));
  assert.ok((await cells(page)).length < 50);
});

test('the WASM tab shows the generated module', async (page) => {
  await openPlayground(page, site, `${USERS} SELECT sum(id) FROM users`);
  await showView(page, 'WASM');
  await page.getByText(/\(module/).waitFor();
  await runSql(page, 'CREATE TABLE "my copy" AS SELECT id * 4321 AS n FROM users');
  await page.getByText(/\(module.*const 4321/s).waitFor();
});

test('a long query is drawn live, and Stop or the timeout ends it', async (page) => {
  await openPlayground(page, site, eventsBy('id'));
  await typeSql(
    page,
    'SELECT sum((a.id + b.id) % 7) FROM events a JOIN events b ON a.id % 2 = b.id % 2',
  );
  await button(page, 'Run').click();
  await results(page)
    .getByText(/^Running/)
    .waitFor();
  await findings(page)
    .getByText(/moved between nodes/)
    .waitFor();
  await button(page, 'Stop').click();
  await settle(page);
  assert.match(await results(page).innerText(), /57014/);
  assert.match(await findings(page).innerText(), /Stopped on request/);
  await setBox(page, 'timeout', '1s');
  await button(page, 'Run').click();
  await findings(page)
    .getByText(/The client gave up at 1 s/)
    .waitFor();
});

test('a bad setting is refused, and the old one stands', async (page) => {
  await openPlayground(page, site);
  await setBox(page, 'work_mem', "1'; DROP TABLE users; --");
  assert.match(await page.locator('.message').innerText(), /work_mem/);
  assert.equal(await page.getByLabel('work_mem').inputValue(), '256MB');
});

test('a join over work_mem spills to OPFS', async (page) => {
  await openPlayground(page, site, eventsBy('id'));
  await page.getByLabel('nodes').selectOption('2');
  await setBox(page, 'work_mem', '1MB');
  await runSql(
    page,
    'SELECT count(*), sum(a.id + b.id) FROM events a JOIN events b ON a.id = b.id + 1',
  );
  assert.deepEqual(await cells(page), ['159999', '25599999999']);
  const profile = JSON.parse(await downloaded(page, 'Save profile'));
  assert.equal(profile.spillMedium, 'opfs');
  assert.ok(profile.operators.some(({ perNode }) => perNode.some((node) => node.spillBytes > 0)));
});

test('a dropped file is previewed, adjusted and loaded', async (page) => {
  await openPlayground(page, site);
  await dropFiles(page, ['My Sales.csv', 'day;amount\n01/02/2024;1,5\n03/04/2024;2,25\n']);
  assert.match(await dialog(page).getByRole('alert').innerText(), /month/);
  await dialog(page).getByLabel('Dates').selectOption('day first');
  await dialog(page).getByRole('alert').waitFor({ state: 'detached' });
  await dialog(page).getByLabel('Name of column 2').fill('euros');
  await dialog(page).getByLabel('Distribute by column 2').check();
  await assertAccessible(page);
  await button(page, 'Load').click();
  await page.getByText('Loaded 2 rows into my_sales').waitFor();
  await dialog(page).waitFor({ state: 'detached' });
  await runSql(page, 'SELECT min(day), sum(euros) FROM my_sales');
  assert.deepEqual(await cells(page), ['2024-02-01', '3.75']);
  assert.match(await tables(page).innerText(), /my_sales\s+BY \(euros\)/);
});

test('each doubt about a dropped file has a box that settles it', async (page) => {
  await openPlayground(page, site);
  const rows = 'bolt,1/25/61,100\nnut,1/26/61,200\npin,1/27/61,300\nnail\nTotal,,601\n';
  await dropFiles(page, ['stock.csv', `part,made,n\n,once,ells\n${rows}`]);
  for (const [doubt, label, choice] of [
    [/units/, 'Unit lines', '1'],
    [/nearly the sums/, 'Totals', 'leave out'],
    [/century/, 'Two-digit years', 'from 1930'],
  ]) {
    await dialog(page).getByRole('alert').getByText(doubt).waitFor();
    await dialog(page).getByLabel(label).selectOption(choice);
  }
  await dialog(page).getByLabel('Missing fields').selectOption('fill with NULL');
  await button(page, 'Load').click();
  await page.getByText('Loaded 4 rows into stock').waitFor();
  await dialog(page).waitFor({ state: 'detached' });
  await runSql(page, 'SELECT min(made), sum(n) FROM stock');
  assert.deepEqual(await cells(page), ['1961-01-25', '600']);
});

test('a file that cannot be loaded says why, and makes no table', async (page) => {
  await openPlayground(page, site);
  await chooseFile(page, 'Add file', 'ids.csv', 'id,name\n1,a\nx,b\n');
  await dialog(page).getByLabel('Type of column 1').fill('integer');
  await button(page, 'Load').click();
  assert.match(await dialog(page).getByRole('alert').innerText(), /line 3/);
  await button(page, 'Cancel').click();
  await dialog(page).waitFor({ state: 'detached' });
  await runSql(page, 'SELECT 1');
  assert.doesNotMatch(await tables(page).innerText(), /ids/);
});

test('the text survives a reload, and a link brings script and settings without running', async (page) => {
  await openPlayground(page, site);
  await page.getByLabel('nodes').selectOption('2');
  await setBox(page, 'work_mem', '1MB');
  await typeSql(page, "SELECT 'shared ✓'");
  await button(page, 'Share').click();
  await button(page, 'Copy').waitFor();
  const link = await dialog(page).getByLabel('Link').inputValue();
  await button(page, 'Close').click();
  await dialog(page).waitFor({ state: 'detached' });
  await typeSql(page, 'SELECT 42');
  await page.reload();
  await settle(page);
  assert.equal(await sqlText(page), 'SELECT 42');

  await page.goto(link);
  await page.getByText('This script came with the link').waitFor();
  await settle(page);
  assert.equal(await sqlText(page), "SELECT 'shared ✓'");
  assert.deepEqual(
    [await page.getByLabel('nodes').inputValue(), await page.getByLabel('work_mem').inputValue()],
    ['2', '1MB'],
  );
  assert.deepEqual(await cells(page), []);

  await page.goto(link.slice(0, -9));
  await page.getByText('This link is damaged').waitFor();
  await page.goto(link.replace('share=2', 'share=3'));
  await page.getByText('This link is in format 3').waitFor();
});

test('the chosen warehouse applies, follows SET, and travels in a link', async (page) => {
  await openPlayground(page, site);
  const menu = page.getByLabel('Warehouse');
  await menu.selectOption('Redshift');
  await runSql(page, 'SELECT avg(i) FROM generate_series(1, 2) g(i)');
  assert.deepEqual(await cells(page), ['1']);
  await button(page, 'Share').click();
  await button(page, 'Copy').waitFor();
  const link = await dialog(page).getByLabel('Link').inputValue();
  await button(page, 'Close').click();
  await dialog(page).waitFor({ state: 'detached' });
  await runSql(page, 'SET warehouse = citus');
  assert.equal(await menu.inputValue(), 'citus');

  await page.goto(link);
  await page.getByText('This script came with the link').waitFor();
  await settle(page);
  assert.equal(await menu.inputValue(), 'redshift');
});

test('nothing overflows at 380 px', async (page) => {
  await openPlayground(page, site);
  await page.setViewportSize({ width: 380, height: 800 });
  await page.getByLabel('Lessons').selectOption('Shard pruning');
  await settle(page);
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 380);
  await assertAccessible(page);
});

// The Cluster view and its controls, in the playground and in a demo.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { assertAccessible } from './axe.mjs';
import {
  button,
  cells,
  findings,
  openPlayground,
  pageTests,
  ROOT,
  results,
  runSql,
  serve,
  serveSite,
  settle,
  showView,
} from './harness.mjs';

const site = await serveSite();
const test = pageTests();

const HEALTHY = /^Each of the 16 shards has a leader and 2 followers\. (?!Node)/;
const says = (page, text) =>
  findings(page).locator('.sentences').filter({ hasText: text }).waitFor();

test('each control does its harm and offers the cure, and the rows outlast them all', async (page) => {
  await page.goto(`${site.url}#lesson=write-majority`);
  await says(page, /The last write to shard 6 was on a majority, 2 of 3 copies/);
  await assertAccessible(page);

  await button(page, 'Kill node 1').click();
  await says(page, /Node 1 is down, but every shard has a leader.* to elect 4 new leaders/);
  await page.keyboard.press('Enter');
  await says(page, HEALTHY);

  await button(page, 'Wipe node 3').click();
  await says(page, /Node 3 is down, but/);
  await page.keyboard.press('Enter');
  await says(page, /node 3 has been sent \d+ snapshots/);
  await says(page, HEALTHY);

  await button(page, 'Slow node 2').click();
  await says(page, /Node 2 is 20× slower/);
  await button(page, 'Make node 2 fast again').click();
  await button(page, 'Isolate node 0').click();
  await runSql(page, 'UPDATE accounts SET balance = 1');
  await says(page, /Node 0 is cut off, but.*Node 0 is falling behind/);
  await button(page, 'Isolate node 1').click();
  await says(page, /Nodes 0 and 1 are cut off, so \d+ shards and the catalog have no majority/);
  await button(page, 'Heal the network').first().click();
  await says(page, HEALTHY);
  await runSql(page, 'SELECT count(*), sum(balance) FROM accounts');
  assert.deepEqual(await cells(page), ['1001', '1001']);
});

test('a failover can be replayed and its shards selected, on a phone too', async (page) => {
  await page.setViewportSize({ width: 380, height: 1600 });
  await page.goto(`${site.url}#lesson=killed-shard-leader/2`);
  await says(page, /to elect 4 new leaders/);
  await settle(page);
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 380);
  await button(page, 'Step forward').click();
  await findings(page).getByText('Node 1 is killed.').waitFor();
  await says(page, /4 shards have no leader until an election ends/);
  await page.getByLabel('Cluster view').press('p');
  await findings(page)
    .getByText(/^Shard 15, hashes F000 to FFFF: .*node 3 leads in term 1/)
    .waitFor();
  await showView(page, 'Load');
  await says(page, /Node 1 was absent, so its shards were served by the other 3/);
});

test("another number of replicas keeps the user's tables", async (page) => {
  await openPlayground(page, site, 'CREATE TABLE t AS SELECT i FROM generate_series(1, 100) g(i)');
  await showView(page, 'Cluster');
  await says(page, /Each of the 16 shards has one copy/);
  await page.getByLabel('replicas').selectOption('5');
  await says(page, /Each of the 20 shards has a leader and 4 followers/);
  await page.reload();
  await settle(page);
  const chosen = (label) => page.getByLabel(label).inputValue();
  assert.deepEqual([await chosen('nodes'), await chosen('replicas')], ['5', '5']);
  await runSql(page, 'CALL kill_node(0); CALL kill_node(1); SELECT sum(i) FROM t');
  assert.deepEqual(await cells(page), ['5050'], await results(page).innerText());
});

test("a demo has replicas, and runs again under the reader's faults until Reset", async (page) => {
  const html = `<!doctype html><html lang="en"><title>Demo</title>
    <script type="module" src="/embed.js"></script>
    <hotshard-demo replicas="3" view="cluster">
      CREATE TABLE t AS SELECT i FROM generate_series(1, 100) g(i);
      SELECT sum(i) AS total, (SELECT count(*) FROM sys.replicas WHERE role = 'down') > 0 AS hurt FROM t
    </hotshard-demo>
    <div style="height: 3000px"></div><hotshard-demo replicas="2">SELECT 1</hotshard-demo>`;
  await page.goto((await serve(join(ROOT, 'dist'), { pages: { '/index.html': html } })).url);
  const [demo, wrong] = await page.locator('hotshard-demo').all();
  const rowsOf = (each) => each.evaluate(async (element) => (await element.run()).rows);
  await says(page, /The last write/);
  await assertAccessible(page);
  await button(page, 'Kill node 2').click();
  await says(page, /Node 2 is down, but/);
  assert.deepEqual(await rowsOf(demo), [{ total: 5050, hurt: true }]);
  await button(page, 'Reset').click();
  await says(page, HEALTHY);
  const link = await page.getByRole('link', { name: 'Open in playground' }).getAttribute('href');
  await assert.rejects(rowsOf(wrong), /replicas is "2", but must be one of 1, 3, 5/);

  await page.goto(link);
  await says(page, HEALTHY);
  assert.equal(await page.getByLabel('replicas').inputValue(), '3');
});

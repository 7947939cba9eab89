// The four views: their controls, and how they behave when idle, large, or without WebGL.
import assert from 'node:assert/strict';
import { after } from 'node:test';
import {
  button,
  chooseFile,
  downloaded,
  findings,
  frames,
  inOrder,
  launch,
  openPage,
  runSql,
  serveSite,
  settle,
  showView,
} from './harness.mjs';
import { largeProfile } from './large_profile.mjs';

const SCRIPT = `SET work_mem = '64kB'; SET optimizer_join_order = 'query';
CREATE TABLE t AS SELECT i AS id, CASE WHEN i % 2 = 0 THEN 7 ELSE i END AS k FROM generate_series(1, 40000) g(i) DISTRIBUTED BY (k);
SELECT count(*), max(twice) FROM (
  SELECT abs(b.id) AS once, once + once AS twice
  FROM (SELECT * FROM t WHERE id < 20) a LEFT JOIN t b ON a.k = b.k AND b.id > a.id + 39980) s`;

const site = await serveSite();
const browser = await launch();
const page = await openPage(browser, {
  deviceScaleFactor: 2,
  hasTouch: true,
  viewport: { width: 1100, height: 700 },
});
after(() => browser.close());
const test = inOrder(page);

await page.addInitScript(() => {
  window.contexts = [];
  window.copies = 0;
  const { getContext } = HTMLCanvasElement.prototype;
  HTMLCanvasElement.prototype.getContext = function (type, options) {
    if (type !== 'webgl2') return getContext.call(this, type, options);
    if (location.search === '?no-webgl') return null;
    window.contexts.push(getContext.call(this, type, options));
    return window.contexts.at(-1);
  };
  const { drawImage } = CanvasRenderingContext2D.prototype;
  CanvasRenderingContext2D.prototype.drawImage = function (...values) {
    window.copies++;
    drawImage.apply(this, values);
  };
});

const canvas = page.locator('canvas');
const words = () => findings(page).innerText();

async function pixels() {
  await frames(page);
  return canvas.evaluate((element) => element.toDataURL());
}

async function press(...keys) {
  for (const key of keys) {
    await canvas.press(key);
    await frames(page);
  }
}

/** Walks the selection along until the words match. */
async function selectByKeyboard(pattern) {
  for (let count = 0; count < 40; count++) {
    await press('n');
    if (pattern.test(await words())) return;
  }
  assert.fail(`nothing to select matches ${pattern}`);
}

test('an empty view says why, and offers a lesson', async () => {
  await page.goto(`${site.url}#sql=`);
  await runSql(page, 'SELECT sum(i) FROM generate_series(1, 9) g(i)');
  await showView(page, 'Join');
  await findings(page).getByText('This plan has no hash join.').waitFor();
  await page.getByRole('button', { name: /The batch that will not split/ }).waitFor();
});

test('Join steps and plays through the fragments', async () => {
  await runSql(page, SCRIPT);
  assert.match(await words(), /the key '?7'? fills a batch that will not split/);
  const whole = await pixels();
  await button(page, 'Step forward').click();
  assert.notEqual(await pixels(), whole);
  assert.match(await words(), /outgrows work_mem/);
  await button(page, 'Play').click();
  await findings(page)
    .getByText(/^Fragments? \d/)
    .waitFor();
  await button(page, 'Play').waitFor();
  assert.equal(await pixels(), whole);
});

test('selecting an operator in Plan filters Load', async () => {
  await showView(page, 'Plan');
  await selectByKeyboard(/Showing only Hash Left Join/);
  await showView(page, 'Load');
  const filtered = await pixels();
  await press('Escape');
  assert.doesNotMatch(await words(), /Showing only/);
  assert.notEqual(await pixels(), filtered);
});

test('Load zooms only with Ctrl, pans by dragging, fits, and selects by a click', async () => {
  const whole = await pixels();
  const { x, y } = await canvas.boundingBox();
  const leave = () => page.mouse.move(0, 0);
  await page.mouse.move(x + 200, y + 95);
  await page.keyboard.down('Control');
  await page.mouse.wheel(0, -100);
  await page.keyboard.up('Control');
  await leave();
  const zoomed = await pixels();
  assert.notEqual(zoomed, whole);
  await page.mouse.move(x + 200, y + 95);
  await page.mouse.down();
  await page.mouse.move(x + 150, y + 95, { steps: 3 });
  await page.mouse.up();
  await leave();
  assert.notEqual(await pixels(), zoomed);
  await button(page, 'Fit').click();
  assert.equal(await pixels(), whole);
  await page.mouse.click(x + 200, y + 110);
  await findings(page)
    .getByText(/^Node \d: busy for/)
    .waitFor();
  await leave();
  await press('Escape');
});

test('a tap selects, and a pinch zooms', async () => {
  const whole = await pixels();
  const { x, y } = await canvas.boundingBox();
  await page.touchscreen.tap(x + 200, y + 110);
  await findings(page)
    .getByText(/^Node \d: busy for/)
    .waitFor();
  await press('Escape');
  const device = await page.context().newCDPSession(page);
  const touch = (type, ...offsets) =>
    device.send('Input.dispatchTouchEvent', {
      type,
      touchPoints: offsets.map((offset) => ({ x: x + offset, y: y + 110 })),
    });
  await touch('touchStart', 180, 220);
  await touch('touchMove', 150, 250);
  await touch('touchMove', 120, 280);
  await touch('touchEnd');
  assert.notEqual(await pixels(), whole);
  await press('0');
  assert.equal(await pixels(), whole);
});

test('selecting an expression marks its SQL, and Unfold redraws it as a tree', async () => {
  await showView(page, 'Expressions');
  await selectByKeyboard(/once = abs/);
  assert.equal(await page.locator('.sql-picked').innerText(), 'abs');
  const shared = await pixels();
  await page.getByLabel('Unfold').check();
  assert.notEqual(await pixels(), shared);
  await page.getByLabel('Unfold').uncheck();
});

test('a view is saved as a PNG, at the pixel ratio', async () => {
  const png = await downloaded(page, 'Save as PNG');
  assert.equal(png.readUInt32BE(16), 2 * (await canvas.evaluate((element) => element.clientWidth)));
});

test('no frame is drawn when idle', async () => {
  await frames(page);
  const before = await page.evaluate(() => window.copies);
  await frames(page);
  assert.equal(await page.evaluate(() => window.copies), before);
});

test('a lost context is restored', async () => {
  const before = await pixels();
  await page.evaluate(async () => {
    const [context] = window.contexts;
    const control = context.getExtension('WEBGL_lose_context');
    const next = (type) =>
      new Promise((resolve) => context.canvas.addEventListener(type, () => setTimeout(resolve)));
    control.loseContext();
    await next('webglcontextlost');
    document.querySelector('canvas').getContext('2d').reset();
    control.restoreContext();
    await next('webglcontextrestored');
  });
  assert.equal(await pixels(), before);
});

test('a saved profile opens again, a huge one is drawn, and a damaged one is refused', async () => {
  const saved = String(await downloaded(page, 'Save profile'));
  await chooseFile(page, 'Open profile', 'large.json', JSON.stringify(largeProfile()));
  await findings(page)
    .getByText(/5,001 nodes/)
    .waitFor();
  await showView(page, 'Join');
  await findings(page)
    .getByText(/2,000 fragments/)
    .waitFor();
  await chooseFile(page, 'Open profile', 'saved.json', saved);
  await findings(page)
    .getByText(/joined in \d+ fragments/)
    .waitFor();
  for (const [contents, reason] of [
    [saved.slice(0, 200), 'not complete JSON'],
    ['{"version":2}', 'format 2'],
    [saved.replace('"timing"', '"t"'), 'field timing'],
  ]) {
    await chooseFile(page, 'Open profile', 'bad.json', contents);
    await page.getByRole('alert').getByText(reason).waitFor();
  }
});

test('without WebGL2 the words and the results still work', async () => {
  await page.goto(`${site.url}?no-webgl#lesson=shard-pruning/2`);
  await settle(page);
  await page.getByText('no WebGL2').waitFor();
  assert.match(await words(), /Node \d alone took/);
  await page.getByRole('cell', { name: '800' }).waitFor();
});

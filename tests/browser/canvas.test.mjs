// The four views: their controls, and how they behave when idle, large, or without WebGL.
import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { eventually } from '../waiting.mjs';
import {
  button,
  chooseFile,
  downloaded,
  editor,
  findings,
  openPlayground,
  pageTests,
  serveSite,
  settle,
  showView,
} from './harness.mjs';
import { largeProfile } from './large_profile.mjs';

const SCRIPT = `SET work_mem = '64kB'; SET optimizer_join_order = 'query';
CREATE TABLE t AS SELECT i AS id, CASE WHEN i % 2 = 0 THEN 7 ELSE i END AS k FROM generate_series(1, 40000) g(i) DISTRIBUTED BY (k);
SELECT count(*), max(twice) FROM (
  SELECT abs(b.id) AS once, once + once AS twice
  FROM (SELECT * FROM t WHERE id < 20) a LEFT JOIN t b ON a.k = b.k AND b.id - a.id > 39980) s`;

const site = await serveSite();
const test = pageTests({
  deviceScaleFactor: 2,
  hasTouch: true,
  viewport: { width: 1100, height: 700 },
});

/** Runs in the page. It lists the WebGL contexts, and counts the pictures that are painted. */
function watchCanvases() {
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
}

const canvas = (page) => page.locator('canvas');
const words = (page) => findings(page).innerText();

async function openView(page, name) {
  await page.addInitScript(watchCanvases);
  await openPlayground(page, site, SCRIPT);
  await showView(page, name);
  await settle(page);
}

/** A digest, since a failure would print the whole picture. */
async function pixels(page) {
  await settle(page);
  const picture = await canvas(page).evaluate((element) => element.toDataURL());
  return createHash('sha256').update(picture).digest('hex');
}

/** Waits for a picture other than `before`, and gives it. */
const changedFrom = (page, before) =>
  eventually(async () => {
    const now = await pixels(page);
    assert.notEqual(now, before);
    return now;
  });

const returnsTo = (page, before) =>
  eventually(async () => assert.equal(await pixels(page), before));

async function press(page, key) {
  await canvas(page).press(key);
  await settle(page);
}

/** Walks the selection along until the words match. */
async function selectByKeyboard(page, pattern) {
  for (let count = 0; count < 40; count++) {
    await press(page, 'n');
    if (pattern.test(await words(page))) return;
  }
  assert.fail(`nothing to select matches ${pattern}`);
}

test('an empty view says why, and offers a lesson', async (page) => {
  await openPlayground(page, site, 'SELECT sum(i) FROM generate_series(1, 9) g(i)');
  await showView(page, 'Join');
  await findings(page).getByText('This plan has no hash join.').waitFor();
  await page.getByRole('button', { name: /The batch that will not split/ }).waitFor();
});

test('Join steps and plays through the fragments', async (page) => {
  await openView(page, 'Join');
  assert.match(await words(page), /the key '?7'? fills a batch that will not split/);
  const whole = await pixels(page);
  await button(page, 'Step forward').click();
  await changedFrom(page, whole);
  assert.match(await words(page), /outgrows work_mem/);
  const replay = page.getByRole('slider', { name: 'Replay' });
  const end = await replay.getAttribute('max');
  while (!/^Fragments? \d/.test(await replay.getAttribute('aria-valuetext'))) {
    assert.notEqual(await replay.inputValue(), end, 'no step shows a fragment');
    await button(page, 'Step forward').click();
    await settle(page);
  }
  await findings(page)
    .getByText(/^Fragments? \d/)
    .waitFor();
  await button(page, 'Play').click();
  await eventually(async () => assert.equal(await replay.inputValue(), end));
  await button(page, 'Play').waitFor();
  await returnsTo(page, whole);
});

test('selecting an operator in Plan filters Load', async (page) => {
  await openView(page, 'Plan');
  await selectByKeyboard(page, /Showing only Hash Left Join/);
  await showView(page, 'Load');
  const filtered = await pixels(page);
  await press(page, 'Escape');
  assert.doesNotMatch(await words(page), /Showing only/);
  await changedFrom(page, filtered);
});

test('Load zooms only with Ctrl, pans by dragging, fits, and selects by a click', async (page) => {
  await openView(page, 'Load');
  const whole = await pixels(page);
  const { x, y } = await canvas(page).boundingBox();
  const leave = () => page.mouse.move(0, 0);
  await page.mouse.move(x + 200, y + 95);
  await page.keyboard.down('Control');
  await page.mouse.wheel(0, -100);
  await page.keyboard.up('Control');
  await leave();
  const zoomed = await changedFrom(page, whole);
  await page.mouse.move(x + 200, y + 95);
  await page.mouse.down();
  await page.mouse.move(x + 150, y + 95, { steps: 3 });
  await page.mouse.up();
  await leave();
  await changedFrom(page, zoomed);
  await button(page, 'Fit').click();
  await returnsTo(page, whole);
  await page.mouse.click(x + 200, y + 110);
  await findings(page)
    .getByText(/^Node \d: busy for/)
    .waitFor();
});

test('a tap selects, and a pinch zooms', async (page) => {
  await openView(page, 'Load');
  const whole = await pixels(page);
  const { x, y } = await canvas(page).boundingBox();
  await page.touchscreen.tap(x + 200, y + 110);
  await findings(page)
    .getByText(/^Node \d: busy for/)
    .waitFor();
  await press(page, 'Escape');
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
  await changedFrom(page, whole);
  await press(page, '0');
  await returnsTo(page, whole);
});

test('selecting an expression marks its SQL, and Unfold redraws it as a tree', async (page) => {
  await openView(page, 'Expressions');
  await selectByKeyboard(page, /once = abs/);
  assert.equal(await page.locator('.sql-picked').innerText(), 'abs');
  const shared = await pixels(page);
  await page.getByLabel('Unfold').check();
  await changedFrom(page, shared);
});

test('a view is saved as a PNG, at the pixel ratio', async (page) => {
  await openView(page, 'Load');
  const png = await downloaded(page, 'Save as PNG');
  assert.equal(
    png.readUInt32BE(16),
    2 * (await canvas(page).evaluate((element) => element.clientWidth)),
  );
});

test('no frame is drawn when idle', async (page) => {
  await openView(page, 'Load');
  const before = await page.evaluate(() => window.copies);
  assert.ok(before > 0);
  // The editor takes frames of its own, in which the picture has nothing to do.
  await editor(page).pressSequentially('  ');
  await settle(page);
  assert.equal(await page.evaluate(() => window.copies), before);
});

test('a lost context is restored', async (page) => {
  await openView(page, 'Load');
  const before = await pixels(page);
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
  await returnsTo(page, before);
});

test('a saved profile opens again, a huge one is drawn, and a damaged one is refused', async (page) => {
  await openView(page, 'Expressions');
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

test('without WebGL2 the words and the results still work', async (page) => {
  await page.addInitScript(watchCanvases);
  await page.goto(`${site.url}?no-webgl#lesson=shard-pruning/2`);
  await settle(page);
  await page.getByText('no WebGL2').waitFor();
  assert.match(await words(page), /Node \d alone took/);
  await page.getByRole('cell', { name: '800' }).waitFor();
});

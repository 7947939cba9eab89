// <hotshard-demo>, by the recipes and under the policy that docs/embedding.md gives.
import assert from 'node:assert/strict';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { marked } from 'marked';
import { assertAccessible } from './axe.mjs';
import { button, pageTests, ROOT, serve, serveSite, typeSql } from './harness.mjs';

const blocks = marked.lexer(readFileSync(join(ROOT, 'docs/embedding.md'), 'utf8'));
const recipe = (language) => blocks.find(({ lang }) => lang === language).text;

const test = pageTests({ viewport: { width: 760, height: 900 } });

const SCRIPT_TAG = '<script type="module" src="/hotshard/embed.js"></script>';
const rowsOf = (demo) => demo.evaluate(async (element) => (await element.run()).rows);
const cell = (page, name) => page.getByRole('cell', { name, exact: true });

/** Opens `body` under the policy. It gives the other origin, which serves dist/ and `files`. */
async function open(page, body, files = {}) {
  const scripts = await serve(join(ROOT, 'dist'), { pages: files });
  const policy = recipe('http')
    .replace(/^.*?: /, '')
    .replaceAll('https://cdn.example', new URL(scripts.url).origin);
  const html = `<!doctype html><html lang="en"><title>Demo</title>${body.replaceAll('/hotshard/', scripts.url)}`;
  const host = await serve(ROOT, {
    pages: { '/index.html': html },
    headers: { 'content-security-policy': policy },
  });
  await page.goto(host.url);
  return scripts;
}

test('the HTML recipe runs by itself, and can be edited and reset', async (page) => {
  const demo = page.locator('hotshard-demo');
  await open(page, recipe('html'));
  await cell(page, '99').waitFor();
  await page.getByText('nothing is redistributed').waitFor();
  await assertAccessible(page);
  await typeSql(page, 'DELETE FROM t WHERE i > 5; SELECT count(*) AS n FROM t');
  assert.deepEqual(await rowsOf(demo), [{ n: 5 }]);
  await cell(page, '5').waitFor();
  await button(page, 'Reset').click();
  await cell(page, '99').waitFor();
  assert.equal((await demo.boundingBox()).height, 820);
});

test('the theme follows the page', async (page) => {
  await open(page, recipe('html'));
  await page.locator('[data-theme="light"]').waitFor();
  await page.evaluate(() => document.body.style.setProperty('color', 'oklch(0.95 0 0)'));
  await page.locator('[data-theme="dark"]').waitFor();
});

test('a demo opens in the playground, with its set-up', async (page) => {
  await open(page, recipe('html'));
  await page.goto(
    await page.getByRole('link', { name: 'Open in playground' }).getAttribute('href'),
  );
  await page.getByText('This script came with the link').waitFor();
  await button(page, 'Run').click();
  await cell(page, '99').waitFor();
});

test('the Markdown recipe runs', async (page) => {
  await open(page, marked.parse(recipe('markdown')));
  await cell(page, '99').waitFor();
});

test('demos load nothing until needed, and share files but not tables', async (page) => {
  const load = `<hotshard-demo nodes="2" files="/hotshard/data/few.csv">
    CREATE TABLE t (i int); COPY t FROM 'few.csv' (FORMAT csv); SELECT sum(i) AS s FROM t</hotshard-demo>`;
  const body = `${SCRIPT_TAG}${'<br>'.repeat(200)}${load}${load}<hotshard-demo>SELECT * FROM t</hotshard-demo>
    <hotshard-demo setup="missing">SELECT 1</hotshard-demo>`;
  const scripts = await open(page, body, { '/data/few.csv': '1\n2\n' });
  const demos = page.locator('hotshard-demo');
  assert.match(await demos.first().locator('pre').innerText(), /^CREATE TABLE/);
  assert.deepEqual(
    scripts.requests.filter((path) => !path.endsWith('.js')),
    [],
  );
  for (const index of [0, 1, 0]) assert.deepEqual(await rowsOf(demos.nth(index)), [{ s: 3 }]);
  assert.equal(scripts.requests.filter((path) => path.endsWith('.csv')).length, 1);
  await assert.rejects(rowsOf(demos.nth(2)), /"t" does not exist/);
  await assert.rejects(rowsOf(demos.nth(3)), /no element has that id/);
});

test('every demo in the example article runs', async (page) => {
  const repository = await serve(ROOT);
  await page.goto(`${repository.url}examples/article.html`);
  const answers = [];
  for (const demo of await page.locator('hotshard-demo').all()) answers.push(await rowsOf(demo));
  assert.deepEqual(
    answers[0].map(({ country }) => country),
    ['DE', 'JP', 'US'],
  );
  assert.deepEqual(answers, [answers[0], answers[0], answers[0]]);
});

test('the manual is in the site, with live demos and no broken link', async (page) => {
  const site = await serveSite();
  await page.goto(`${site.url}docs/embedding.html`);
  await cell(page, '100000').waitFor();
  await assertAccessible(page);
  for (const url of await page
    .locator('nav a')
    .evaluateAll((links) => links.map(({ href }) => href))) {
    const html = await (await fetch(url)).text();
    for (const [, target] of html.matchAll(/<(?:a|img) [^>]*?(?:href|src)="(?!\w+:)([^"#]+)/g)) {
      assert.equal(
        (await fetch(new URL(target, url), { method: 'HEAD' })).status,
        200,
        `${target} in ${url}`,
      );
    }
  }
});

test('the bundler recipe runs after a build with Vite', async (page, context) => {
  const root = mkdtempSync(join(tmpdir(), 'hotshard-vite-'));
  context.after(() => rmSync(root, { recursive: true }));
  mkdirSync(join(root, 'node_modules'));
  symlinkSync(ROOT, join(root, 'node_modules/hotshard'));
  writeFileSync(join(root, 'main.js'), recipe('js'));
  writeFileSync(
    join(root, 'index.html'),
    '<script type="module" src="/main.js"></script><hotshard-demo>SELECT 6 * 7</hotshard-demo>',
  );
  await (await import('vite')).build({ root, logLevel: 'error' });
  await page.goto((await serve(join(root, 'dist'))).url);
  await cell(page, '42').waitFor();
  await page.locator('.sentences span').first().waitFor();
});

test('a demo follows the warehouse that its attribute names', async (page) => {
  const demo = (name) =>
    `<hotshard-demo warehouse="${name}"><pre>SHOW warehouse</pre></hotshard-demo>`;
  await open(page, SCRIPT_TAG + demo('greenplum') + demo('oracle'));
  await page.evaluate(() => customElements.whenDefined('hotshard-demo'));
  const demos = page.locator('hotshard-demo');
  assert.deepEqual(await rowsOf(demos.first()), [{ warehouse: 'greenplum' }]);
  await assert.rejects(rowsOf(demos.last()), /warehouse is "oracle"/);
});

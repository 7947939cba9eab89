// A static host for dist/, headless Chromium, and the playground's controls by name.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { extname, join } from 'node:path';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { chromium } from 'playwright-core';

export const ROOT = fileURLToPath(new URL('../../', import.meta.url));

const TYPES = {
  '.html': 'text/html; charset=utf-8',
  '.js': 'text/javascript',
  '.css': 'text/css',
  '.wasm': 'application/wasm',
  '.svg': 'image/svg+xml',
};

/** Serves `folder`, and `pages` by their paths, on an origin of its own. */
export async function serve(folder, { pages = {}, headers = {} } = {}) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const path = new URL(request.url, 'http://localhost').pathname.replace(/\/$/, '/index.html');
    requests.push(path);
    const body = pages[path] ?? (await readFile(join(folder, path)).catch(() => undefined));
    const type = TYPES[extname(path)] ?? 'application/octet-stream';
    response.writeHead(body === undefined ? 404 : 200, {
      'content-type': type,
      'access-control-allow-origin': '*',
      ...headers,
    });
    response.end(body);
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  return { url: `http://127.0.0.1:${server.address().port}/`, requests, pages };
}

export const serveSite = () => serve(join(ROOT, 'dist/site'));

export function launch() {
  const executablePath =
    process.env.CHROMIUM ?? execFileSync('sh', ['-c', 'command -v chromium']).toString().trim();
  return chromium.launch({
    executablePath,
    args: [
      '--enable-unsafe-swiftshader',
      '--disable-background-networking',
      '--disable-component-update',
    ],
  });
}

/** `page.errors` collects uncaught errors and refusals under a Content-Security-Policy. */
export async function openPage(browser, options = {}) {
  const page = await browser.newPage({
    viewport: { width: 1440, height: 900 },
    reducedMotion: 'reduce',
    ...options,
  });
  page.setDefaultTimeout(Number(process.env.BROWSER_TIMEOUT_MS ?? 90_000));
  page.errors = [];
  page.on('pageerror', (error) => page.errors.push(error.message));
  page.on(
    'console',
    (line) =>
      /Content Security Policy|Too many active WebGL|GL_INVALID/.test(line.text()) &&
      page.errors.push(line.text()),
  );
  return page;
}

/** Tests that build on one page's state. Those after a failure are skipped, as they would only time out. */
export function inOrder(page) {
  let failed = false;
  return (name, body) =>
    test(name, async (context) => {
      if (failed) return context.skip('an earlier test failed');
      try {
        await body(context);
        assert.deepEqual(page.errors.splice(0), []);
      } catch (error) {
        failed = true;
        context.diagnostic(await page.locator('body').ariaSnapshot());
        throw error;
      }
    });
}

export const button = (page, name) => page.getByRole('button', { name, exact: true });
export const editor = (page) => page.getByRole('textbox', { name: 'SQL', exact: true });
export const findings = (page) => page.getByRole('region', { name: 'Findings' });
export const results = (page) => page.getByRole('region', { name: 'Results', exact: true });
export const showView = (page, name) => page.getByRole('tab', { name }).click();

/** Lets a change reach the DOM, then the canvas, then the words that come from the canvas. */
export const frames = (page) =>
  page.evaluate(async () => {
    for (let count = 0; count < 6; count++) await new Promise(requestAnimationFrame);
  });

/** Waits until the playground has nothing left to do. */
export async function settle(page) {
  await frames(page);
  await page.waitForFunction(
    () =>
      !document.querySelector('header > progress') &&
      document.querySelector('.sentences span, .pictures .hint, .pictures .error'),
  );
  await frames(page);
}

export async function runSql(page, sql) {
  await editor(page).fill(sql);
  await button(page, 'Run').click();
  await settle(page);
}

export async function chooseFile(page, buttonName, name, contents) {
  const [chooser] = await Promise.all([
    page.waitForEvent('filechooser'),
    button(page, buttonName).click(),
  ]);
  await chooser.setFiles({
    name,
    mimeType: 'application/octet-stream',
    buffer: Buffer.from(contents),
  });
}

export async function downloaded(page, buttonName) {
  const [download] = await Promise.all([
    page.waitForEvent('download'),
    button(page, buttonName).click(),
  ]);
  return readFile(await download.path());
}

// A static host for dist/, headless Chromium, and the playground's controls by name.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { extname, join } from 'node:path';
import { after, test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { chromium } from 'playwright-core';
import { TIMEOUT_MS } from '../waiting.mjs';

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

/**
 * Runs in the page. A change reaches the DOM, then the canvas, then the words that come from the
 * canvas, and each step asks for the next by a frame or by a timer without a delay. So the change is
 * on screen once `scheduledWork` is empty.
 */
function trackScheduledWork() {
  const work = new Set();
  window.scheduledWork = work;
  for (const [start, cancel] of [
    ['requestAnimationFrame', 'cancelAnimationFrame'],
    ['setTimeout', 'clearTimeout'],
  ]) {
    const [nativeStart, nativeCancel] = [window[start], window[cancel]];
    window[start] = (callback, delay, ...values) => {
      const run = (...given) => {
        work.delete(`${start} ${id}`);
        callback(...given);
      };
      const id = nativeStart(run, delay, ...values);
      if (!delay) work.add(`${start} ${id}`);
      return id;
    };
    window[cancel] = (id) => {
      work.delete(`${start} ${id}`);
      nativeCancel(id);
    };
  }
}

/** `page.errors` collects uncaught errors and refusals under a Content-Security-Policy. */
export async function openPage(browser, options = {}) {
  const context = await browser.newContext({
    viewport: { width: 1440, height: 900 },
    reducedMotion: 'reduce',
    ...options,
  });
  return openTab(context, []);
}

/** Another tab of the same user: it shares `page`'s storage, and reports its errors there. */
export const openSecondTab = (page) => openTab(page.context(), page.errors);

async function openTab(context, errors) {
  const page = await context.newPage();
  page.setDefaultTimeout(TIMEOUT_MS);
  await page.addInitScript(trackScheduledWork);
  page.errors = errors;
  page.on('pageerror', (error) => page.errors.push(error.message));
  page.on(
    'console',
    (line) =>
      /Content Security Policy|Too many active WebGL|GL_INVALID/.test(line.text()) &&
      page.errors.push(line.text()),
  );
  return page;
}

/** Gives a `test` whose body gets a page, with storage and workers, that no other test sees. */
export function pageTests(options) {
  let browser;
  after(() => browser?.close());
  return (name, body) =>
    test(name, async (context) => {
      if (!browser?.isConnected()) browser = await launch();
      const page = await openPage(browser, options);
      try {
        await body(page, context);
        assert.deepEqual(page.errors, []);
      } catch (error) {
        context.diagnostic(await page.locator('body').ariaSnapshot().catch(String));
        throw error;
      } finally {
        await page.context().close();
      }
    });
}

export const button = (page, name) => page.getByRole('button', { name, exact: true });
export const editor = (page) => page.getByRole('textbox', { name: 'SQL', exact: true });
export const findings = (page) => page.getByRole('region', { name: 'Findings' });
export const results = (page) => page.getByRole('region', { name: 'Results', exact: true });
export const cells = (page) => results(page).getByRole('cell').allTextContents();
export const dialog = (page) => page.getByRole('dialog');
export const sqlText = async (page) =>
  (await editor(page).locator('.cm-line').allTextContents()).join('\n');
export const showView = (page, name) => page.getByRole('tab', { name }).click();

/** Waits until the playground has no work under way, and all that it knows is on screen. */
export const settle = (page) =>
  page.waitForFunction(() => {
    // A canvas hears of a new size from an observer, which `scheduledWork` does not show.
    const isStale = (canvas) => {
      const { top, bottom } = canvas.getBoundingClientRect();
      const isPainted = bottom > 0 && top < innerHeight && !document.querySelector('.no-picture');
      const fits = (pixels, length) => pixels === Math.round(length * devicePixelRatio);
      return (
        isPainted &&
        !(fits(canvas.width, canvas.clientWidth) && fits(canvas.height, canvas.clientHeight))
      );
    };
    return (
      window.scheduledWork.size === 0 &&
      !document.querySelector('header > progress') &&
      document.querySelector('.sentences span, .pictures .hint, .pictures .error') !== null &&
      ![...document.querySelectorAll('canvas')].some(isStale)
    );
  });

/** Opens the playground on no tables. It runs `sql`, if there is any. */
export async function openPlayground(page, site, sql) {
  await page.goto(`${site.url}#sql=`);
  await (sql ? runSql(page, sql) : settle(page));
}

/**
 * Replaces the script as a user does. `fill` would set the browser's selection unknown to the editor,
 * which on a busy page puts its own cursor back before the text arrives.
 */
export async function typeSql(page, sql) {
  await editor(page).press('ControlOrMeta+a');
  await page.keyboard.insertText(sql);
}

export async function runSql(page, sql) {
  await typeSql(page, sql);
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

/** Each file is a name and its text. */
export async function dropFiles(page, ...files) {
  const dataTransfer = await page.evaluateHandle((dropped) => {
    const transfer = new DataTransfer();
    for (const [name, text] of dropped) transfer.items.add(new File([text], name));
    return transfer;
  }, files);
  await editor(page).dispatchEvent('drop', { dataTransfer });
}

export async function downloaded(page, buttonName) {
  const [download] = await Promise.all([
    page.waitForEvent('download'),
    button(page, buttonName).click(),
  ]);
  return readFile(await download.path());
}

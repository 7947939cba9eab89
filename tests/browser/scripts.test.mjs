// Scripts are kept apart by name, and nothing replaces one unasked.
import assert from 'node:assert/strict';
import { deflateSync } from 'node:zlib';
import { eventually } from '../waiting.mjs';
import { assertAccessible } from './axe.mjs';
import {
  button,
  chooseFile,
  dialog,
  downloaded,
  dropFiles,
  editor,
  openSecondTab,
  pageTests,
  runSql,
  serveSite,
  settle,
  sqlText,
  typeSql,
} from './harness.mjs';

const site = await serveSite();
site.pages['/blank.html'] = '<!doctype html><title>Blank</title>';
const test = pageTests();

const MINE = "SELECT 'mine'";
const picker = (page) => page.getByRole('combobox', { name: 'Script', exact: true });
const names = (page) => picker(page).locator('option').allTextContents();
const shows = (page, text) => eventually(async () => assert.equal(await sqlText(page), text));
const stored = (page) => page.evaluate(() => ({ ...localStorage }));

/** Every script in storage, as its text by its name. */
async function assertSaved(page, expected) {
  await eventually(async () => {
    const scripts = Object.entries(await stored(page))
      .filter(([key]) => key.startsWith('hotshard.script.'))
      .map(([, json]) => JSON.parse(json));
    assert.equal(scripts.length, Object.keys(expected).length);
    assert.deepEqual(Object.fromEntries(scripts.map(({ name, text }) => [name, text])), expected);
  });
}

async function openWith(page, items, fragment = '') {
  await page.goto(`${site.url}blank.html`);
  await page.evaluate((all) => Object.assign(localStorage, all) && null, items);
  await page.goto(site.url + fragment);
  await settle(page);
}

async function openMine(page) {
  await openWith(page, {
    'hotshard.script.a': JSON.stringify({ version: 2, name: 'Mine', text: MINE }),
    'hotshard.place': JSON.stringify({ version: 2, own: 'a' }),
  });
  await shows(page, MINE);
}

async function typeAtEnd(page, text) {
  await editor(page).press('ControlOrMeta+End');
  await page.keyboard.insertText(text);
}

async function reload(page) {
  await page.reload();
  await settle(page);
}

test('a link opens as a script of its own, which is saved once it is edited', async (page) => {
  await openMine(page);
  await page.goto(`${site.url}#sql=SELECT%201`);
  await shows(page, 'SELECT 1');
  await reload(page);
  await shows(page, 'SELECT 1');
  await assertSaved(page, { Mine: MINE });
  await typeAtEnd(page, ' ');
  await page.goto(`${site.url}#sql=SELECT%202`);
  await shows(page, 'SELECT 2');
  await typeAtEnd(page, '0');
  await page.waitForURL(site.url);
  await reload(page);
  await shows(page, 'SELECT 20');
  await assertSaved(page, {
    Mine: MINE,
    'Shared script': 'SELECT 1 ',
    'Shared script (2)': 'SELECT 20',
  });
  await picker(page).selectOption('Mine');
  await shows(page, MINE);
});

test('each file is a script of its own, even under a name in use', async (page) => {
  await openMine(page);
  await dropFiles(page, ['a.sql', 'SELECT 1'], ['b.sql', 'SELECT 2']);
  await shows(page, 'SELECT 2');
  await chooseFile(page, 'Add file', 'a.sql', 'SELECT 3');
  await shows(page, 'SELECT 3');
  await dropFiles(page, ['a.sql', 'SELECT 1']);
  await shows(page, 'SELECT 1');
  await assertSaved(page, {
    Mine: MINE,
    'a.sql': 'SELECT 1',
    'a (2).sql': 'SELECT 3',
    'b.sql': 'SELECT 2',
  });
});

test('a script file is UTF-8, or UTF-16 with a mark, and any other is refused', async (page) => {
  await openMine(page);
  await chooseFile(page, 'Add file', 'old.sql', Buffer.from("SELECT 'é'", 'latin1'));
  await page.getByRole('alert').getByText('old.sql is not UTF-8 text').waitFor();
  await chooseFile(page, 'Add file', 'wide.sql', Buffer.from("\uFEFFSELECT 'é'", 'utf16le'));
  await shows(page, "SELECT 'é'");
  await assertSaved(page, { Mine: MINE, 'wide.sql': "SELECT 'é'" });
});

test('the query on a loaded file joins no statement of the script', async (page) => {
  await openMine(page);
  for (const [table, text, gap] of [
    ['a', MINE, ';\n\n'],
    ['b', `${MINE} -- open;`, '\n;\n\n'],
    ['c', `${MINE}; -- closed`, '\n\n'],
  ]) {
    await typeSql(page, text);
    await dropFiles(page, [`${table}.csv`, 'i\n1\n']);
    await button(page, 'Load').click();
    await dialog(page).waitFor({ state: 'detached' });
    await settle(page);
    await assertSaved(page, { Mine: `${text}${gap}SELECT * FROM "${table}" LIMIT 1000;\n` });
  }
});

test('undo stays within a script, and an edited lesson is kept beside the lesson', async (page) => {
  await openMine(page);
  await typeAtEnd(page, ', 1');
  await page.getByLabel('Lessons').selectOption('Shard pruning');
  await settle(page);
  const step = await sqlText(page);
  await editor(page).press('ControlOrMeta+z');
  await shows(page, step);
  await typeSql(page, 'SELECT 5');
  await reload(page);
  await shows(page, 'SELECT 5');
  await page.getByRole('region', { name: 'Lesson' }).getByRole('button', { pressed: true }).click();
  await shows(page, step);
  await settle(page);

  await page.getByLabel('Lessons').selectOption('Your own SQL');
  await shows(page, `${MINE}, 1`);
  await typeAtEnd(page, ', 2');
  await picker(page).selectOption('Shard pruning, step 1');
  await page.getByRole('heading', { name: 'Shard pruning' }).waitFor();
  await picker(page).selectOption('Mine');
  await shows(page, `${MINE}, 1, 2`);
  for (let press = 0; press < 4; press++) await editor(page).press('ControlOrMeta+z');
  await assertSaved(page, { Mine: `${MINE}, 1`, 'Shard pruning, step 1': 'SELECT 5' });
});

test('an opened profile leaves the script alone', async (page) => {
  await openMine(page);
  await runSql(page, 'SELECT 7');
  const profile = await downloaded(page, 'Save profile');
  await typeSql(page, MINE);
  await chooseFile(page, 'Open profile', 'run.json', profile);
  await page.locator('pre.hint').waitFor();
  await shows(page, MINE);
  await assertSaved(page, { Mine: MINE });
});

test('two tabs that edit one script both keep their text', async (page) => {
  await openMine(page);
  const second = await openSecondTab(page);
  await second.goto(site.url);
  await shows(second, MINE);
  await typeSql(page, 'SELECT 1');
  await second.getByText('Another tab has changed “Mine”').waitFor();
  await assertSaved(page, { Mine: 'SELECT 1' });
  await typeSql(second, 'SELECT 2');
  await assertSaved(page, { Mine: 'SELECT 1', 'Mine (2)': 'SELECT 2' });

  // This time the other tab has typed, and has yet to type again.
  await picker(second).selectOption('Mine');
  await shows(second, 'SELECT 1');
  await typeSql(second, 'SELECT 3');
  await assertSaved(page, { Mine: 'SELECT 3', 'Mine (2)': 'SELECT 2', 'Mine (3)': 'SELECT 1' });
  for (const [tab, text] of [
    [page, 'SELECT 1'],
    [second, 'SELECT 3'],
  ]) {
    await reload(tab);
    await shows(tab, text);
  }
});

test('a tab that has not heard of a change does not write over it', async (page) => {
  await openMine(page);
  await page.evaluate(() =>
    localStorage.setItem('hotshard.script.a', '{"version":2,"name":"Mine","text":"SELECT 1"}'),
  );
  await typeAtEnd(page, ';');
  await assertSaved(page, { Mine: 'SELECT 1', 'Mine (2)': `${MINE};` });
});

test('scripts are made, renamed and deleted by keyboard, at 380 px', async (page) => {
  await page.setViewportSize({ width: 380, height: 800 });
  await openMine(page);
  await button(page, 'New script').press('Enter');
  await page.keyboard.insertText('SELECT 1');
  await button(page, 'Rename script').press('Enter');
  await dialog(page).getByLabel('Name').waitFor();
  await page.keyboard.type('Mine\n');
  await dialog(page).getByText('There is already a script').waitFor();
  await assertAccessible(page);
  const name = `<b>${'long '.repeat(30)}`.trim();
  await dialog(page).getByLabel('Name').fill(name);
  await page.keyboard.press('Enter');
  await dialog(page).waitFor({ state: 'detached' });
  await assertSaved(page, { Mine: MINE, [name]: 'SELECT 1' });
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 380);
  assert.equal(String(await downloaded(page, 'Download script')), 'SELECT 1');

  await picker(page).press('ArrowDown');
  await shows(page, MINE);
  page.once('dialog', (question) => question.dismiss());
  await button(page, 'Delete script').press('Enter');
  await assertSaved(page, { Mine: MINE, [name]: 'SELECT 1' });
  page.once('dialog', (question) => question.accept());
  await button(page, 'Delete script').press('Enter');
  await shows(page, 'SELECT 1');
  await assertSaved(page, { [name]: 'SELECT 1' });
});

test('full storage is said until the script is stored, and the text stays meanwhile', async (page) => {
  await openMine(page);
  await page.evaluate(() => {
    for (let size = 2 ** 23; size >= 1; size /= 2) {
      try {
        localStorage.setItem(`filler ${size}`, 'x'.repeat(size));
      } catch {}
    }
  });
  const longer = `SELECT '${'y'.repeat(200)}'`;
  const warning = page.getByRole('alert').filter({ hasText: '“Mine” is not saved' });
  await runSql(page, longer);
  await warning.waitFor();
  await button(page, 'New script').click();
  await picker(page).selectOption('Mine');
  await shows(page, longer);
  assert.equal(String(await downloaded(warning.page(), 'Download script')), longer);
  await assertSaved(page, { Mine: MINE });
  await typeSql(page, 'SELECT 1');
  await warning.waitFor({ state: 'detached' });
});

test('with storage switched off, the page works and says so', async (page) => {
  await page.addInitScript(() => {
    for (const area of ['localStorage', 'sessionStorage']) {
      Object.defineProperty(window, area, {
        get() {
          throw new DOMException('Access is denied', 'SecurityError');
        },
      });
    }
  });
  await page.goto(`${site.url}#sql=`);
  await runSql(page, 'SELECT 6 * 7');
  await page.getByRole('cell', { name: '42' }).waitFor();
  await page.getByRole('alert').getByText('is not saved').waitFor();
});

const format1 = (rest) => ({
  'hotshard.playground': JSON.stringify({ version: 1, ownText: MINE, ...rest }),
});

test('format 1 opens whole: the own text, an edited lesson and the theme', async (page) => {
  const lesson = { id: 'shard-pruning', step: 1, text: 'SELECT 5' };
  await openWith(page, format1({ lesson, theme: 'dark' }));
  for (let visit = 0; visit < 2; visit++) {
    await shows(page, 'SELECT 5');
    await page.getByRole('heading', { name: 'Shard pruning' }).waitFor();
    assert.equal(await page.locator('html').getAttribute('data-theme'), 'dark');
    await assertSaved(page, { 'My script': MINE, 'Shard pruning, step 2': 'SELECT 5' });
    await reload(page);
  }
  assert.equal((await stored(page))['hotshard.playground'], undefined);
});

test('a link of format 1, as the first visit after an upgrade, loses no text', async (page) => {
  const shared = deflateSync(JSON.stringify({ sql: 'SELECT 1', nodes: 3 })).toString('base64url');
  await openWith(page, format1(), `#share=1.${shared}`);
  await typeAtEnd(page, ' ');
  await assertSaved(page, { 'My script': MINE, 'Shared script': 'SELECT 1 ' });
  assert.equal(await page.getByLabel('nodes').inputValue(), '3');
});

test('format 1 keeps the edit of a lesson that no longer exists', async (page) => {
  await openWith(page, format1({ lesson: { id: 'gone', step: 0, text: 'SELECT 5' } }));
  await shows(page, 'SELECT 5');
  assert.deepEqual(await names(page), ['gone', 'My script']);
});

test('format 1 stays where there is no room to store it anew', async (page) => {
  const items = format1({ ownText: `${MINE}\n${'-- a long script\n'.repeat(200_000)}` });
  await openWith(page, items);
  await editor(page).getByText('mine').waitFor();
  await page.getByRole('alert').getByText('is not saved').waitFor();
  assert.ok((await stored(page))['hotshard.playground'] === items['hotshard.playground']);
});

test('what a newer release stored, or what is damaged, is left as it is', async (page) => {
  const items = {
    'hotshard.playground': '{"version":1,"ownText":"cut of',
    'hotshard.script.a': '{"version":3,"name":"Mine","text":"SELECT 1"}',
    'hotshard.place': '{"version":3}',
    'hotshard.theme': '{"version":3}',
  };
  await openWith(page, items);
  await page.getByRole('alert').getByText('It has been left as it is').waitFor();
  await page.getByLabel('Lessons').selectOption('Your own SQL');
  await typeSql(page, MINE);
  await button(page, 'Switch theme').click();
  await reload(page);
  await shows(page, MINE);
  const now = await stored(page);
  for (const [key, json] of Object.entries(items)) assert.equal(now[key], json);
});

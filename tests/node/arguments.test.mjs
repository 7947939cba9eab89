// What a program passes to the API takes effect, or is refused by name; and no value changes on its way.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { connect } from '../../dist/node.js';

const db = await connect({ nodes: 1 });
after(() => db.close());

const file = new Blob(['n\n1\n']);
const CALLS = {
  connect,
  query: (options) => db.query('CREATE TABLE never (n int)', [], options),
  exec: (options) => db.exec('CREATE TABLE never (n int)', options),
  stream: (options) => db.stream('CREATE TABLE never (n int)', [], options).next(),
  importFile: (options) => db.importFile('never', file, options),
  previewFile: (options) => db.previewFile(file, options),
  exportFile: (options) => db.exportFile('SELECT 1', 'csv', options),
  adviseKeys: (options) => db.adviseKeys('never', options),
  exportDdl: (options) => db.exportDdl('citus', options),
  addFile: (options) => db.addFile('name', file, options),
  session: (options) => db.session(options),
  database: (options) => db.database(options),
  clone: (options) => db.clone(options),
  resize: (options) => db.resize(2, options),
  reset: (options) => db.reset(options),
};

test('every call names an option that it does not know, and does nothing', async () => {
  for (const [name, call] of Object.entries({ ...CALLS, close: (given) => db.close(given) })) {
    const message = new RegExp(`"nodez" is not an option of ${name}\\b`);
    await assert.rejects(call({ nodez: 2 }), { name: 'SqlError', code: '22023', message });
  }
  await assert.rejects(CALLS.exportFile({ rowMode: 'array' }), /"rowMode"/);
  await assert.rejects(CALLS.importFile({ columns: [{ typ: 'text' }] }), /"typ"/);
  await assert.rejects(CALLS.query({ constructor: 1 }), /"constructor"/);
  await assert.rejects(db.query('TABLE never'), { code: '42P01' });
  assert.equal(db.nodes, 1);
});

test('options that are not an object are refused', async () => {
  for (const call of Object.values(CALLS)) {
    for (const given of [4, ['x'], () => {}, new AbortController().signal]) {
      await assert.rejects(call(given), { code: '22023', message: /must be an object/ });
    }
  }
});

test('options in the wrong place are refused, and what map adds is not', async () => {
  const late = { rowMode: 'array' };
  for (const call of [
    () => db.exec('SELECT 1', undefined, late),
    () => db.query('SELECT 1', late),
    () => db.query('SELECT 1', [], {}, late),
    () => db.stream('SELECT 1', [], undefined, late).next(),
    () => db.importFile('never', file, undefined, { header: false }),
    () => db.exportFile('SELECT 1', 'csv', undefined, { formulaSafe: true }),
    () => db.database(undefined, { dataDir: 'folder' }),
    () => connect(undefined, { dataDir: 'folder' }),
    () => db.removeFile('name', { force: true }),
  ]) {
    await assert.rejects(call, { code: '22023' }, String(call));
  }
  const [, [second]] = await Promise.all(['SELECT 1', 'SELECT 2 AS n'].map(db.exec, db));
  assert.deepEqual(second.rows, [{ n: 2 }]);
  await db.addFile('name', file);
  await Promise.all(['name'].map(db.removeFile, db));
  await assert.rejects(db.query("COPY never FROM 'name'"), /no such file/i);
});

test('an entry of columns with no position cannot take another column’s name', async () => {
  const zips = new Blob(['a,b,Zip Code\n1,2,345\n']);
  for (const name of ['zip_code', 'Zip Code']) {
    const options = { columns: [{ name, type: 'text' }] };
    const refusal = { code: '22023', message: /is column 3 of the file.*give it a position/ };
    await assert.rejects(db.importFile('zips', zips, options), refusal);
    await assert.rejects(db.previewFile(zips, options), refusal);
  }
  const columns = [{ name: 'id' }, { name: 'b' }, { name: 'zip', type: 'text' }];
  await db.importFile('zips', zips, { columns, key: 'id' });
  assert.deepEqual((await db.query('TABLE zips')).rows, [{ id: 1, b: 2, zip: '345' }]);
});

test('an option of the wrong type is refused by name', async () => {
  for (const [call, name, value] of [
    ['query', 'rowMode', 'arrays'],
    ['exec', 'onProgress', true],
    ['stream', 'signal', new AbortController()],
    ['importFile', 'header', 'false'],
    ['importFile', 'null', ['NA', '-']],
    ['importFile', 'columns', ['a', 'b']],
    ['importFile', 'key', 1],
    ['exportFile', 'formulaSafe', 'no'],
    ['adviseKeys', 'queries', 'SELECT 1'],
    ['database', 'nodes', '2'],
  ]) {
    const message = new RegExp(`option ${name} of ${call} must be`);
    await assert.rejects(CALLS[call]({ [name]: value }), { code: '22023', message });
  }
});

test('an option may be undefined, or inherited', async () => {
  const options = Object.assign(Object.create({ rowMode: 'array' }), { signal: undefined });
  assert.deepEqual((await db.query('SELECT 1', [], options)).rows, [[1]]);
});

test('database() refuses storage on disk, however it is asked for', async () => {
  for (const given of ['folder', { dataDir: 'folder' }, new URL('file:///folder')]) {
    await assert.rejects(db.database(given), { code: '0A000', message: /dataDir/ });
  }
});

test('columns of one name each keep their value, and take no other column’s name', async () => {
  const sql = 'SELECT 1 AS a, 2 AS a, 3 AS a_2, 4 AS a';
  assert.deepEqual((await db.query(sql)).rows, [{ a_4: 1, a_3: 2, a_2: 3, a: 4 }]);
  const exported = JSON.parse(await (await db.exportFile(sql, 'json')).text());
  assert.deepEqual(exported, [{ a: 1, a_3: 2, a_2: 3, a_4: 4 }]);
});

test('a parameter arrives as it was, or is refused', async () => {
  const back = async (type, value) => (await db.query(`SELECT $1::${type} v`, [value])).rows[0].v;
  assert.equal(await back('float8', -0), -0);
  assert.equal(await back('int', -0), 0);
  const late = new Date('+012345-06-07T08:09:10Z');
  assert.equal(await back('timestamp', late), '12345-06-07 08:09:10');
  assert.equal(await back('timestamptz', new Date('-000043-03-15')), '0044-03-15 00:00:00+00 BC');
  assert.equal(await back('date', new Date('0000-01-01')), '0001-01-01 BC');
  await assert.rejects(back('text', '😀'.slice(0, 1)), { code: '22021' });
  await assert.rejects(db.query("SELECT '\ud83d'"), { code: '22021' });
});

test('an exported file keeps the sign of a zero, and quotes the end-of-data mark', async () => {
  const text = async (sql, format) => (await db.exportFile(sql, format)).text();
  assert.equal(await text("SELECT '-0'::float8 AS z", 'csv'), 'z\n-0\n');
  assert.deepEqual(JSON.parse(await text("SELECT '-0'::float8 AS z", 'json')), [{ z: -0 }]);
  assert.equal(await text("SELECT '\\.' AS s", 'csv'), 's\n"\\."\n');
});

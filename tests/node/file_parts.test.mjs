// COPY from a folder or a pattern: the parts of an unload load as one file would.
import assert from 'node:assert/strict';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { connect } from '../../dist/node.js';
import { folderWith, hotshard } from './run_command.mjs';

const db = await connect({ nodes: 3 });
after(() => db.close());
let tables = 0;

async function contents(table) {
  const { rows, fields } = await db.query(`TABLE ${table}`, [], {
    rowMode: 'array',
    textValues: true,
  });
  return {
    columns: fields.map(({ name, type }) => `${name} ${type}`).join(', '),
    rows: rows.map((row) => row.map((text) => text ?? 'NULL').join('|')).sort(),
  };
}

async function load(files, { pattern = '', columns, options = '' } = {}) {
  const [table, folder] = [`t${tables++}`, folderWith(files)];
  if (columns) await db.query(`CREATE TABLE ${table} (${columns})`);
  const { notices, affectedRows } = await db.query(
    `COPY ${table} FROM '${folder}/${pattern}' ${options}`,
  );
  const loaded = await contents(table);
  assert.equal(affectedRows, loaded.rows.length);
  return {
    ...loaded,
    notices: notices.map(({ message }) => message.replaceAll(`${folder}/`, '')).join('\n'),
  };
}

const parquet = async (sql) =>
  Buffer.from(await (await db.exportFile(sql, 'parquet')).arrayBuffer());

const UNLOAD = {
  'part-0.csv': 'id,colour\n',
  'part-1.csv': 'id,colour\n1,red\n',
  'part-2.csv': '',
  'part-3.csv.gz': gzipSync('id,colour\n2,blue\n3,\n'),
  'part-4.csv.gz': gzipSync(''),
  _SUCCESS: '',
  '.part-1.csv.crc': 'crc\0\0',
  'part-manifest': '{"entries": []}',
  '_temporary/0/part-9.csv': 'id,colour\n9,black\n',
};
const COLOURS = ['1|red', '2|blue', '3|NULL'];

test('a folder loads its parts, with their headers, and nothing else', async () => {
  const { columns, rows, notices } = await load(UNLOAD);
  assert.deepEqual([columns, rows], ['id integer, colour text', COLOURS]);
  assert.match(notices, /^skipped ".part-1.csv.crc", "_SUCCESS", "_temporary" and 1 more/);
  for (const options of ['', '(FORMAT csv, HEADER match)'])
    assert.deepEqual(
      (await load(UNLOAD, { columns: 'id int, colour text', options })).rows,
      COLOURS,
    );
});

test('a pattern picks among files and folders', async () => {
  const files = Object.fromEntries(
    ['a1.csv', 'a2.csv', 'b1.csv', 'x/a3.csv', 'x/y/a4.csv', '_a5.csv'].map((name, at) => [
      name,
      `n\n${at}\n`,
    ]),
  );
  const picks = {
    'a*': '0,1',
    '?1.csv': '0,2',
    '[!a]1*': '2',
    'a[2-9].csv': '1',
    '*/a*.csv': '3',
    '**/a*.csv': '0,1,3,4',
    'x*': '3,4',
    '_*': '5',
    '[!_]*': '0,1,2,3,4',
    '[_a-z]*': '0,1,2,3,4,5',
  };
  for (const [pattern, rows] of Object.entries(picks))
    assert.equal((await load(files, { pattern })).rows.join(), rows, pattern);
  for (const pattern of ['', '**', '*.csv'])
    await assert.rejects(load(files, { pattern }), { code: '22023', message: /_a5\.csv/ });
  await assert.rejects(load(files, { pattern: 'c*' }), {
    code: '58P01',
    message: /no file matches/,
  });
  await assert.rejects(load({ _SUCCESS: '' }), { code: '58P01', message: /has no file to load/ });
  assert.deepEqual(
    (await load({ 'a[1].csv': 'n\n1\n', 'a1.csv': 'n\n2\n' }, { pattern: 'a[1].csv' })).rows,
    ['1'],
  );
});

test('every part counts for types and spellings', async () => {
  const { columns, rows } = await load({
    'a.csv': 'n,day,sure,late\n1,01/02/2024,f,\n',
    'b.csv': 'n,day,sure,late\n2.5,13/02/2024,t,7\n',
  });
  assert.equal(columns, 'n numeric(18,1), day date, sure boolean, late integer');
  assert.deepEqual(rows, ['1.0|2024-02-01|f|NULL', '2.5|2024-02-13|t|7']);
  const { notices } = await load({ 'a.csv': 'id,n\n1,1\n', 'b.csv': 'id,n\n2,2\n3,many\n' });
  assert.equal(notices, 'column n is text, because line 3 of "b.csv" has "many"');
});

test('parts have a header each, or only the first has, or none', async () => {
  assert.deepEqual((await load({ xaa: 'id,colour\n1,red\n', xab: '2,blue\n3,\n' })).rows, COLOURS);
  assert.deepEqual(
    (
      await load(
        { xaa: 'colour,id\nred,1\n', xab: 'blue,2\n,3\n' },
        { columns: 'id int, colour text' },
      )
    ).rows,
    COLOURS,
  );
  assert.deepEqual(
    (await load({ '0000_part_00': '1|red\n', '0001_part_00': '2|blue\n3|\n' })).rows,
    COLOURS,
  );
  assert.deepEqual(
    (await load({ a: '1\tred\n', b: '2\tblue\n3\t\\N\n' }, { columns: 'id int, colour text' }))
      .rows,
    COLOURS,
  );
  await assert.rejects(load({ a: '1,red\n2,tan\n', b: 'id,colour\n2,blue\n' }), {
    code: '22P04',
    message: /seems to have a header/,
  });
});

test('columns go by name, and one that a part lacks is NULL', async () => {
  const files = { 'a.csv': 'id,colour\n1,red\n', 'b.csv': 'Colour;size;ID\nblue;9;2\n' };
  const rows = ['1|red|NULL', '2|blue|9'];
  const notices = '"a.csv": the file has no column size, so it is NULL';
  const columns = 'id integer, colour text, size integer';
  assert.deepEqual(await load(files), { columns, rows, notices });
  assert.deepEqual(await load(files, { columns }), { columns, rows, notices });
  await assert.rejects(load(files, { columns: `${columns} NOT NULL` }), { code: '23502' });
  await assert.rejects(load(files, { columns: 'id int, colour text' }), {
    code: '42703',
    message: /b\.csv": .*"size"/,
  });
  assert.deepEqual(
    (await load({ 'a.json': '{"a": 1}', 'b.json': '[]', 'c.json': '{"b": [2], "a": 3}' })).rows,
    ['1|NULL', '3|[2]'],
  );
});

test("Parquet parts' types are widened", async () => {
  const { columns, rows } = await load({
    'a.parquet': await parquet(
      "SELECT 1 AS n, 1.5::numeric(3,1) AS d, ARRAY[1] AS l, date '2024-01-02' AS at",
    ),
    'b.parquet': await parquet(
      "SELECT 100 AS d, 4294967296 AS n, ARRAY[2::bigint] AS l, timestamp '2024-01-02 03:00' AS at",
    ),
    'c.parquet': await parquet('SELECT 1 AS n WHERE false'),
  });
  assert.equal(columns, 'n bigint, d numeric(11,1), l bigint[], at timestamp without time zone');
  assert.deepEqual(rows, [
    '1|1.5|{1}|2024-01-02 00:00:00',
    '4294967296|100.0|{2}|2024-01-02 03:00:00',
  ]);
});

test('files that are not of one table are refused', async () => {
  await assert.rejects(load({ 'a.csv': 'id\n1\n', 'b.json': '{"id": 2}' }), {
    code: '22P04',
    message: /b\.json": the file is JSON, but/,
  });
  await assert.rejects(load({ 'a.json': '{"a": 1}', 'b.json': '{"b": 2}' }), {
    code: '22P04',
    message: /no column in common/,
  });
  await assert.rejects(load({ 'a.csv': 'id\n1\n', '_delta_log/0.json': '{}' }), {
    code: '0A000',
    message: /Delta Lake/,
  });
  const folder = folderWith({ 'a.csv': 'id\n1\n' });
  symlinkSync(folder, join(folder, 'again'));
  await assert.rejects(db.importFile('circle', folder), { code: '54000' });
});

const HIVE = {
  'day=2024-01-02/city=S%C3%A3o%2FPaulo/0.csv': 'id\n1\n',
  'day=2024-01-03/city=__HIVE_DEFAULT_PARTITION__/0.csv': 'id\n2\n',
};

test('folders named key=value give columns', async () => {
  const rows = ['1|2024-01-02|São/Paulo', '2|2024-01-03|NULL'];
  const columns = 'id integer, day date, city text';
  assert.deepEqual(await load(HIVE), { columns, rows, notices: '' });
  for (const options of ['', '(FORMAT csv, HEADER)'])
    assert.deepEqual((await load(HIVE, { columns, options })).rows, rows);
  assert.deepEqual((await load(HIVE, { pattern: 'day=2024-01-02' })).rows, rows.slice(0, 1));
  assert.deepEqual((await load({ 'k=1/0': '5,a\n' }, { columns: 'k int, n int, w text' })).rows, [
    '1|5|a',
  ]);
  assert.deepEqual((await load({ 'k=1/0.csv': 'k,n\n2,3\n', 'k=4/0.csv': 'n\n5\n' })).rows, [
    '2|3',
    '4|5',
  ]);
  assert.match((await load(HIVE, { columns: 'id int, day date' })).notices, /city has no column/);
  await assert.rejects(load(HIVE, { columns: 'id int, day int' }), {
    code: '22P02',
    message: /column day, from the folder's name/,
  });
  const preview = await db.previewFile(folderWith(HIVE));
  assert.deepEqual(preview.rows[0], ['1', '2024-01-02', 'São/Paulo']);
});

test('an error names its part, and nothing is loaded', async () => {
  const good = { 'a.csv': 'id,day\n1,2024-01-02\n' };
  const failures = [
    [
      'id,day\n2,2024-01-02\nx,2024-01-02\n',
      /^COPY kept, file ".*\/b", line 3, column id: invalid input/,
    ],
    ['id,day\n2,01/02/2024\n', /^COPY kept, file ".*\/b", line 2, column day: cannot tell the day/],
    [gzipSync('id,day\n').subarray(0, 12), /^COPY kept, file ".*\/b": the gzip file is damaged/],
  ];
  await db.query('CREATE TABLE kept (id int, day date)');
  for (const [b, message] of failures)
    await assert.rejects(db.importFile('kept', folderWith({ ...good, b })), { message });
  assert.deepEqual((await contents('kept')).rows, []);
});

test('the nodes share large parts at any line, and read each once', async () => {
  const lines = (from, count) =>
    Array.from({ length: count }, (_, at) => `${from + at},"${'x\n'.repeat(50)}"\n`).join('');
  const folder = folderWith({
    a: `n,w\n${lines(0, 14_000)}`,
    b: `n,w\n${lines(14_000, 10)}`,
    c: `n,w\n${lines(14_010, 17_990)}`,
  });
  for (const distribution of ['BY (n)', 'REPLICATED']) {
    const table = `t${tables++}`;
    await db.exec(
      `CREATE TABLE ${table} (n int, w text) DISTRIBUTED ${distribution}; COPY ${table} FROM '${folder}' (FORMAT csv, HEADER)`,
    );
    const { rows } = await db.query(
      `SELECT count(*) AS every, count(DISTINCT n) AS apart FROM ${table}`,
    );
    assert.deepEqual(rows, [{ every: 32_000, apart: 32_000 }]);
  }
});

test('added files make folders, and importFile takes a list', async () => {
  const files = Object.entries(UNLOAD).map(([name, bytes]) => new File([bytes], name));
  for (const file of files) await db.addFile(`added/${file.name}`, file);
  await db.exec("COPY by_folder FROM 'added'; COPY by_pattern FROM 'added/*.csv*'");
  await db.importFile('by_list', files);
  await db.importFile(
    'by_blobs',
    files.slice(0, 5).map((file) => new Blob([file])),
  );
  for (const table of ['by_folder', 'by_pattern', 'by_list', 'by_blobs'])
    assert.deepEqual((await contents(table)).rows, COLOURS);
});

test('\\copy takes a pattern', async () => {
  const script = ['-c', '\\copy t FROM part-*', '-c', 'SELECT sum(id) FROM t'];
  const { out } = await hotshard(['--nodes', '1', '--format', 'csv', ...script], {
    cwd: folderWith(UNLOAD),
  });
  assert.equal(out, 'sum\n6\n');
});

// A run has one diagnosis, and the profile has one schema, whoever writes or reads it.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';
import * as v from 'valibot';
import { connect } from '../../dist/node.js';
import { execToEnd } from '../waiting.mjs';
import { importSource } from './import_source.mjs';
import { root } from './run_command.mjs';

const pool = await connect({ nodes: 4 });
after(() => pool.close());

const read = (path) => readFileSync(join(root, path), 'utf8');
const namesIn = (text, pattern) => [...text.matchAll(pattern)].map(([, name]) => name);

// tsc holds this schema to the client's type, so it stands for both.
const { ProfileSchema, SavedProfileSchema } = await importSource(
  'web/playground/profile_schema.ts',
);

/** An operator's counters, and a worker, have the same fields on a node as on the leader. */
const pathTo = (path, name) => `${path}.${name === 'leader' ? 'perNode' : name}`;

function declaredFields(schema, path = '') {
  const inner = schema.wrapped ?? schema.item;
  if (inner) return declaredFields(inner, path);
  return Object.entries(schema.entries ?? {}).flatMap(([name, field]) => [
    pathTo(path, name),
    ...declaredFields(field, pathTo(path, name)),
  ]);
}

function writtenFields(value, path = '') {
  if (Array.isArray(value)) return value.flatMap((item) => writtenFields(item, path));
  return Object.entries(typeof value === 'object' ? (value ?? {}) : {}).flatMap(([name, field]) => [
    pathTo(path, name),
    ...writtenFields(field, pathTo(path, name)),
  ]);
}

const table = (name, key, rows, columns) =>
  `CREATE TABLE ${name} AS SELECT i AS id, ${columns} FROM generate_series(1, ${rows}) g(i) DISTRIBUTED BY (${key});`;
const HOT = table('hot', 'k', 30000, '7 AS k, md5(i::text) AS s');
const EVEN = table('even', 'id', 60000, 'i / 2 AS k');

/** Between them, their last statements fill every field. */
const SCRIPTS = [
  `${EVEN} SET auto_analyze = off; SELECT sum(k) FROM even`,
  `${EVEN} INSERT INTO even SELECT * FROM even LIMIT 5`,
  `${EVEN} DELETE FROM even WHERE id < 5 RETURNING id`,
  `${EVEN} SELECT k + 1 AS next, next * next FROM even WHERE id = 5`,
  `${EVEN} SELECT count(*) FROM even WHERE k::text LIKE '%12345'`,
  `${EVEN} ${table('other', 'id', 60000, 'i AS k')} SELECT count(*) FROM even JOIN other USING (k)`,
  `${table('few', 'k', 3000, 'i % 3 AS k')} SELECT sum(id) FROM few`,
  `${HOT} ${table('two', 'k', 2, '7 AS k')} SET work_mem = '64kB'; SET optimizer_join_order = query;
   SELECT max(s) FROM two LEFT JOIN hot USING (k)`,
  `${HOT} SET node_memory_limit = '10MB'; CALL create_resource_group('small', 5);
   SET resource_group = small; SET enable_spill = off; SELECT max(r) FROM (SELECT rank() OVER (PARTITION BY k ORDER BY s) r FROM hot) w`,
  `${HOT} SET statement_timeout = 100; SET propagate_deadline = off;
   SELECT count(*) FROM hot a JOIN hot b USING (k) WHERE a.s || b.s LIKE '%x%'`,
  `${EVEN} CALL kill_node(1); SELECT sum(k) FROM even`,
];

async function lastProfile(script) {
  const db = await pool.database({ replicas: script.includes('kill_node') ? 3 : 1 });
  try {
    const { error, profile } = await execToEnd(db, script);
    if (error) assert.match(error.code, /53200|57014/, error.message);
    return profile;
  } finally {
    await db.close();
  }
}

test('the engine writes the fields that the schema declares, and no others', async () => {
  const written = new Set();
  for (const script of SCRIPTS) {
    const profile = await lastProfile(script);
    assert.deepEqual(v.safeParse(ProfileSchema, profile).issues?.map(v.getDotPath), undefined);
    for (const field of writtenFields(profile)) written.add(field);
  }

  assert.deepEqual([...written].sort(), [...new Set(declaredFields(ProfileSchema))].sort());
});

test('a saved profile may lack the fields that were added within version 1', async () => {
  const profile = await lastProfile(SCRIPTS[0]);
  const spans = [profile.leader, ...profile.perNode].flatMap(({ timeline }) => timeline);
  assert.ok(spans.length > 0 && profile.tables.length > 0);
  delete profile.findings;
  for (const each of profile.tables) delete each.hotKeys;
  for (const span of spans) delete span.memoryBytes;
  assert.deepEqual(v.safeParse(SavedProfileSchema, profile).issues?.map(v.getDotPath), undefined);
});

test('the canvas reads only fields that the schema declares', () => {
  const declared = new Set(declaredFields(ProfileSchema).map((path) => path.split('.').at(-1))).add(
    'leader',
  );
  const wanted = [
    ...namesIn(read('web/canvas/model/profile.cpp'), /\["(\w+)"\]/g),
    ...namesIn(read('engine/profile/finding.h'), /\{&Evidence::\w+, "(\w+)"\}/g),
  ];
  assert.ok(wanted.length > 60);
  assert.deepEqual(
    wanted.filter((name) => !declared.has(name)),
    [],
  );
});

test('each kind and cause of a finding is documented', () => {
  const names = namesIn(
    read('engine/profile/finding.h'),
    /\{(?:FindingKind|Cause)::\w+, "(\w+)"\}/g,
  );
  assert.ok(names.length > 20);
  const page = read('docs/profile.md');
  assert.deepEqual(
    names.filter((name) => !page.includes(`\`${name}\``)),
    [],
  );
});

for (const [rows, isSkewed] of [
  [199, false],
  [200, true],
  [900, true],
  [50000, true],
]) {
  test(`every report agrees that ${rows} rows on one node are ${isSkewed ? '' : 'not '}skewed`, async (context) => {
    const db = await pool.database();
    context.after(() => db.close());
    await db.exec(table('t', 'k', rows, '7 AS k'));
    const { profile } = await db.query('SELECT sum(id) FROM t');
    const column = async (sql) => (await db.query(sql)).rows.map((row) => Object.values(row)[0]);
    const [node] = await column('SELECT hot_node FROM sys.table_skew');
    const scan = profile.operators.find(({ kind }) => kind === 'scan');
    const straggler = profile.findings.find(
      ({ kind, operator }) => kind === 'straggler' && operator === scan.id,
    );
    const explained = await column('EXPLAIN ANALYZE SELECT sum(id) FROM t');
    assert.deepEqual(
      {
        finding: straggler && [
          straggler.cause,
          straggler.node,
          straggler.evidence.rows,
          straggler.evidence.key,
        ],
        advice: profile.advice.map(({ kind, sql }) => [kind, sql]),
        explained: explained.some((line) => line.includes(`Straggler: node ${node}`)),
        listed: await column('SELECT cause FROM sys.skewed_tables'),
      },
      isSkewed
        ? {
            finding: ['heavy_key', node, rows, 7],
            advice: [['heavy_key', straggler?.remedy]],
            explained: true,
            listed: ['heavy_key'],
          }
        : { finding: undefined, advice: [], explained: false, listed: [] },
    );
  });
}

const HALF_HOT = `${table('t', 'k', 6000, 'CASE WHEN i % 2 = 0 THEN 1 ELSE i END AS k, 0 AS j')} ANALYZE;`;

for (const sql of ['UPDATE t SET k = id', 'DELETE FROM t']) {
  test(`the scan of ${sql} is judged by what it read, and advised on by what is left`, async () => {
    const { findings, advice } = await lastProfile(HALF_HOT + sql);
    const scan = findings.find(({ kind, table }) => kind === 'straggler' && table);
    assert.deepEqual([scan.cause, scan.evidence.key], ['heavy_key', 1]);
    assert.ok(!advice.some(({ kind }) => kind === 'heavy_key'));
  });
}

test('a heavy key of two columns is named', async () => {
  const { findings } = await lastProfile(
    `${HALF_HOT} ALTER TABLE t SET DISTRIBUTED BY (k, j); SELECT sum(id) FROM t`,
  );
  const { cause, evidence } = findings.find(({ kind }) => kind === 'skewed_table');
  assert.deepEqual([cause, evidence.key], ['heavy_key', '(1, 0)']);
  assert.ok(Math.abs(evidence.share - 0.5) < 0.1);
});

// The scripts of tests/compare give PostgreSQL's outcomes, on one node and on several.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { PGlite } from '@electric-sql/pglite';
import { connect } from '../../dist/node.js';
import { differences, expectedOutcomes } from '../compare/run.mjs';

const postgres = new PGlite();
const pool = await connect({ nodes: 4 });
after(() => Promise.all([postgres.close(), pool.close()]));

const RUNS = [
  [1, ''],
  [4, ''],
  [3, "SET work_mem = '64kB'; SET enable_skew_join = on; SET debug_rewrites = off"],
];

for (const script of [
  'reports',
  'values',
  'errors',
  'writes',
  'traps',
  'recursion',
  'columns',
  'frames',
  'containers',
  'partitions',
  'keys',
  'references',
  'upserts',
  'sequences',
  'domains',
  'functions',
  'materialized',
  'json',
  'cursors',
  'catalog',
]) {
  test(`${script}.sql runs as in PostgreSQL`, async () => {
    const steps = await expectedOutcomes(postgres, `${script}.sql`);
    for (const [nodes, settings] of RUNS) {
      const db = await pool.database({ nodes });
      await db.exec(settings);
      assert.deepEqual(await differences(db, steps), [], `on ${nodes} nodes`);
      await db.close();
    }
  });
}

// The life and death of worker threads.
import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { test } from 'node:test';
import { connect } from '../../dist/node.js';
import { folderWith, run } from './run_command.mjs';

const ENTRY = new URL('../../dist/node.js', import.meta.url);
const RUNAWAY = 'SELECT count(*) FROM t a, t b, t c WHERE a.i + b.i + c.i < 0';
const FILL = 'CREATE TABLE t AS SELECT i FROM generate_series(1, 100000) g(i)';

/** A database with a query that never ends. The leader is the first of `workers`. */
async function busyDatabase(t) {
  const workers = [];
  const note = (worker) => workers.push(worker);
  process.on('worker', note);
  const db = await connect({ nodes: 3 });
  process.off('worker', note);
  t.after(() => db.close());
  await db.exec(FILL);
  let failure;
  await new Promise((onProgress) => {
    failure = db.query(RUNAWAY, [], { onProgress }).catch((error) => error);
  });
  return { db, workers, failure };
}

for (const [victim, index] of [
  ['the leader', 0],
  ['a node', 2],
]) {
  test(`when ${victim} dies, queries fail until reset() replaces it`, async (t) => {
    const { db, workers, failure } = await busyDatabase(t);
    const other = await db.session();
    await workers[index].terminate();
    assert.match((await failure).message, /died|lost/);
    await assert.rejects(db.query('SELECT count(*) FROM t'), /died|lost/);
    await db.reset();
    await other.reset();
    await db.exec(FILL);
    assert.deepEqual((await other.query('SELECT count(*) FROM t')).rows, [{ count: 100000 }]);
  });
}

test('close() fails the running call and those that wait', async (t) => {
  const { db, failure } = await busyDatabase(t);
  const waiting = db.query('SELECT 1').catch((error) => error);
  await Promise.all([db.close(), db.close()]);
  assert.deepEqual([(await failure).code, (await waiting).code], ['08003', '08003']);
});

for (const ending of ['await db.close();', '']) {
  test(`the process exits ${ending ? 'after' : 'without'} close(), and leaves no spill file`, async () => {
    const script = `
      const db = await (await import('${ENTRY}')).connect({ nodes: 2 });
      await db.exec("${FILL}; SET work_mem = '64kB'");
      const { profile } = await db.query('SELECT count(*) FROM t a JOIN t b USING (i)');
      ${ending}
      console.log(profile.spillMedium);`;
    const folder = folderWith();
    const args = ['--input-type=module', '-e', script];
    const result = await run(process.execPath, args, { env: { TMPDIR: folder } });
    assert.deepEqual(result, { out: 'file\n', err: '', status: 0 });
    assert.deepEqual(readdirSync(folder), []);
  });
}

// Connections while the leader's worker dies.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { connectWatched } from '../watched.mjs';
import { bind, execute, FLUSH, parse, query, RawClient, SYNC } from './raw_client.mjs';

test('with replicas, a connection keeps what it holds, and loses only its transaction', async (t) => {
  const { db, workers } = await connectWatched(t, { nodes: 3, replicas: 3 });
  const { url } = await db.listen({ port: 0, database: 'shop' });
  const [holder, writer] = await Promise.all([url, url].map(RawClient.logIn));
  await holder.send(
    query('CREATE TABLE t (id int); INSERT INTO t VALUES (1); SELECT pg_advisory_lock(1)'),
  );
  await holder.send(parse('SELECT id, current_database() FROM t', 'read'), SYNC);
  await writer.until('C', parse('INSERT INTO t VALUES (2)'), bind(), execute(), FLUSH);
  await workers[0].terminate();
  assert.match(await writer.send(SYNC), /^E 4000[13] \| Z I$/);
  assert.match(await writer.send(query('SELECT pg_try_advisory_lock(1)')), /\| D f \|/);
  assert.match(
    await holder.send(bind([], { statement: 'read' }), execute(), SYNC),
    /^2 \| D 1,shop \| C SELECT 1/,
  );
  assert.match(await holder.send(query('COPY t FROM $$rows.csv$$')), /^E 42501/);
});

test('with none, connections end, and new ones find the database once it is reset', async (t) => {
  const { db, workers } = await connectWatched(t, { nodes: 1 });
  const { url } = await db.listen({ port: 0 });
  const old = await RawClient.logIn(url);
  await workers[0].terminate();
  await db.reset();
  assert.equal(await old.send(query('SELECT 1')), 'E FATAL 57P02 | closed');
  assert.match(await (await RawClient.logIn(url)).send(query('SELECT 1')), /D 1 /);
});

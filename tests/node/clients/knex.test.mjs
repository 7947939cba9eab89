// Knex, over node-postgres.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import knex from 'knex';
import { ENDLESS, freshDatabase } from './server.mjs';

const MIGRATIONS = {
  people: {
    up: ({ schema }) =>
      schema.createTable('people', (table) => {
        table.increments();
        table.string('email', 80).notNullable().unique().comment('Where to write');
        table.enu('role', ['reader', 'editor']).defaultTo('reader');
        table.smallint('hits');
        table.jsonb('profile');
        table.timestamps(true, true);
      }),
    down: ({ schema }) => schema.dropTable('people'),
  },
  pets: {
    up: ({ schema }) =>
      schema
        .alterTable('people', (table) => table.renameColumn('hits', 'visits'))
        .alterTable('people', (table) => table.integer('visits').notNullable().defaultTo(0).alter())
        .createTable('pets', (table) => {
          table.integer('owner').references('people.id').onDelete('CASCADE').index();
          table.text('name');
        }),
    down: ({ schema }) =>
      schema
        .dropTable('pets')
        .alterTable('people', (table) => table.renameColumn('visits', 'hits')),
  },
};

const migrationSource = {
  getMigrations: async () => Object.keys(MIGRATIONS),
  getMigrationName: (name) => name,
  getMigration: async (name) => MIGRATIONS[name],
};

const { client: db } = await freshDatabase(
  (connection) => knex({ client: 'pg', connection, migrations: { migrationSource } }),
  (opened) => opened.destroy(),
);

test('the migrator goes up, rolls back, and goes up again', async () => {
  assert.deepEqual(await db.migrate.latest(), [1, ['people', 'pets']]);
  assert.deepEqual(await db.migrate.rollback(), [1, ['pets', 'people']]);
  assert.equal(await db.schema.hasTable('people'), false);
  await db.migrate.latest();
  assert.deepEqual((await db.migrate.latest())[1], []);
});

test('introspection finds tables and columns', async () => {
  assert.equal(await db.schema.hasTable('pets'), true);
  assert.equal(await db.schema.hasColumn('people', 'visits'), true);
  assert.equal(await db.schema.hasColumn('people', 'hits'), false);
  const columns = await db('people').columnInfo();
  assert.deepEqual(
    ['id', 'email', 'role', 'visits', 'created_at'].map((name) => {
      const { type, maxLength, nullable, defaultValue } = columns[name];
      return [type, maxLength, nullable, defaultValue];
    }),
    [
      ['integer', null, false, "nextval('people_id_seq'::regclass)"],
      ['character varying', 80, false, null],
      ['text', null, true, "'reader'::text"],
      ['integer', null, false, '0'],
      ['timestamp with time zone', null, false, 'CURRENT_TIMESTAMP'],
    ],
  );
});

test('an upsert, the count of an update, and a unique violation', async () => {
  const visit = () =>
    db('people')
      .insert({ email: 'twice', visits: 1, profile: { plan: 'free' } })
      .onConflict('email')
      .merge({ visits: db.raw('people.visits + ?', 1) })
      .returning(['visits', 'profile']);
  for (const visits of [1, 2])
    assert.deepEqual(await visit(), [{ visits, profile: { plan: 'free' } }]);
  const free = db('people').whereJsonSupersetOf('profile', { plan: 'free' });
  assert.equal(await free.increment('visits', 5), 1);
  const violation = { code: '23505', table: 'people', constraint: 'people_email_unique' };
  await assert.rejects(db('people').insert({ email: 'twice' }), violation);
  await assert.rejects(db('people').insert({ email: 'x', role: 'king' }), { code: '23514' });
});

test('a batch insert, a join, and a delete that cascades', async () => {
  const [{ id }] = await db('people').insert({ email: 'owner' }, 'id');
  const pets = Array.from({ length: 250 }, (_, at) => ({ owner: id, name: `pet ${at}` }));
  await db.batchInsert('pets', pets, 100);
  const counts = db('people').join('pets', 'owner', 'id').select('email').count().groupBy('email');
  assert.deepEqual(await counts.limit(5), [{ email: 'owner', count: '250' }]);
  assert.equal(await db('people').whereIn('id', [id]).delete(), 1);
  assert.deepEqual(await db('pets'), []);
});

test('transactions nest, lock rows, and have the level that they ask for', async () => {
  async function body(tx) {
    const { rows } = await tx.raw('SHOW transaction_isolation');
    assert.deepEqual(rows, [{ transaction_isolation: 'serializable' }]);
    await tx('people').insert({ email: 'tx kept' });
    const failing = tx.transaction(async (inner) => {
      await inner('people').insert({ email: 'tx undone' });
      await inner('people').insert({ email: 'tx kept' });
    });
    await assert.rejects(failing, { code: '23505' });
    assert.equal((await tx('people').where({ email: 'tx kept' }).forUpdate().first()).visits, 0);
  }
  await db.transaction(body, { isolationLevel: 'serializable' });
  assert.deepEqual(await db('people').whereLike('email', 'tx %').pluck('email'), ['tx kept']);
});

test('a query that times out is cancelled on the server', async () => {
  // Knex says this only once its pg_cancel_backend has succeeded.
  await assert.rejects(db.raw(ENDLESS).timeout(200, { cancel: true }), /Defined query timeout/);
  assert.deepEqual((await db.raw('SELECT 1 AS n')).rows, [{ n: 1 }]);
});

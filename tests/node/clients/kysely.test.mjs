// Kysely, over node-postgres.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Kysely, Migrator, PostgresDialect, sql } from 'kysely';
import { jsonArrayFrom } from 'kysely/helpers/postgres';
import Cursor from 'pg-cursor';
import { freshDatabase, poolOf } from './server.mjs';

const open = (url) =>
  new Kysely({ dialect: new PostgresDialect({ pool: poolOf(url), cursor: Cursor }) });
const { client: db } = await freshDatabase(open, (opened) => opened.destroy());

const MIGRATIONS = {
  '1_people': {
    up: ({ schema }) =>
      schema
        .createTable('people')
        .addColumn('id', 'serial', (column) => column.primaryKey())
        .addColumn('email', 'varchar(80)', (column) => column.notNull().unique())
        .addColumn('visits', 'integer', (column) => column.notNull().defaultTo(0))
        .addColumn('tags', sql`text[]`)
        .execute(),
  },
  '2_pets': {
    async up({ schema }) {
      await schema
        .createTable('pets')
        .addColumn('owner', 'integer', (column) => column.references('people.id'))
        .addColumn('name', 'text')
        .execute();
      await schema.createIndex('pets_by_owner').on('pets').column('owner').execute();
    },
    down: ({ schema }) => schema.dropTable('pets').execute(),
  },
};

const add = (on, email) =>
  on.insertInto('people').values({ email }).returningAll().executeTakeFirstOrThrow();

test('the migrator goes up and down, and two at once apply each migration once', async () => {
  const migrator = new Migrator({ db, provider: { getMigrations: async () => MIGRATIONS } });
  async function steps(migrating) {
    const { error, results } = await migrating;
    assert.ifError(error);
    return results.map(({ direction, migrationName }) => `${direction} ${migrationName}`);
  }
  assert.deepEqual(await steps(migrator.migrateToLatest()), ['Up 1_people', 'Up 2_pets']);
  assert.deepEqual(await steps(migrator.migrateDown()), ['Down 2_pets']);
  const racing = [migrator.migrateToLatest(), migrator.migrateToLatest()].map(steps);
  assert.deepEqual((await Promise.all(racing)).flat(), ['Up 2_pets']);
});

test('introspection finds schemas, tables, views and columns', async () => {
  await db.schema.createView('emails').as(db.selectFrom('people').select('email')).execute();
  await sql`COMMENT ON COLUMN people.email IS 'Where to write'`.execute(db);
  assert.ok((await db.introspection.getSchemas()).some(({ name }) => name === 'public'));
  const tables = await db.introspection.getTables();
  assert.deepEqual(
    tables.map(({ schema, name, isView }) => [schema, name, isView]),
    [
      ['public', 'emails', true],
      ['public', 'people', false],
      ['public', 'pets', false],
    ],
  );
  const facts = ['name', 'dataType', 'isNullable', 'hasDefaultValue', 'isAutoIncrementing'];
  assert.deepEqual(
    tables[1].columns.map((column) => facts.map((fact) => column[fact])),
    [
      ['id', 'int4', false, true, true],
      ['email', 'varchar', false, false, false],
      ['visits', 'int4', false, true, false],
      ['tags', '_text', true, false, false],
    ],
  );
  assert.equal(tables[1].columns[1].comment, 'Where to write');
});

test('an upsert, the count of an update, and a unique violation', async () => {
  const visit = db
    .insertInto('people')
    .values({ email: 'twice', visits: 1, tags: ['a b'] })
    .onConflict((on) =>
      on.column('email').doUpdateSet((is) => ({ visits: is('people.visits', '+', 1) })),
    )
    .returning(['visits', 'tags']);
  for (const visits of [1, 2]) assert.deepEqual(await visit.execute(), [{ visits, tags: ['a b'] }]);
  const update = db.updateTable('people').set({ tags: null }).where('email', '=', 'twice');
  assert.equal((await update.executeTakeFirst()).numUpdatedRows, 1n);
  const violation = { code: '23505', table: 'people', constraint: 'people_email_key' };
  await assert.rejects(add(db, 'twice'), violation);
});

test('nested rows as JSON, and a stream', async () => {
  const { id } = await add(db, 'owner');
  const pets = ['Ada', 'Bo', 'Cy'].map((name) => ({ name }));
  await db
    .insertInto('pets')
    .values(pets.map((pet) => ({ ...pet, owner: id })))
    .execute();
  const names = (from) => from.selectFrom('pets').select('name').orderBy('name');
  const nested = db
    .selectFrom('people')
    .select((from) => jsonArrayFrom(names(from).whereRef('owner', '=', 'people.id')).as('pets'));
  assert.deepEqual(await nested.where('id', '=', id).execute(), [{ pets }]);
  const streamed = [];
  for await (const pet of names(db).stream(2)) streamed.push(pet);
  assert.deepEqual(streamed, pets);
});

test('transactions, with savepoints and modes', async () => {
  const tx = await db.startTransaction().setIsolationLevel('serializable').execute();
  try {
    const { rows } = await sql`SHOW transaction_isolation`.execute(tx);
    assert.deepEqual(rows, [{ transaction_isolation: 'serializable' }]);
    await add(tx, 'tx kept');
    const saved = await tx.savepoint('before').execute();
    await add(saved, 'tx undone');
    await assert.rejects(add(saved, 'tx kept'), { code: '23505' });
    await saved.rollbackToSavepoint('before').execute();
  } finally {
    await tx.commit().execute();
  }
  const readOnly = db.transaction().setAccessMode('read only');
  await assert.rejects(
    readOnly.execute((on) => add(on, 'tx never')),
    { code: '25006' },
  );
  const kept = db.selectFrom('people').select('email').where('email', 'like', 'tx %');
  assert.deepEqual(await kept.execute(), [{ email: 'tx kept' }]);
});

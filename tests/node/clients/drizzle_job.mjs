// What a service does with Drizzle, which is the same through each of its drivers.
import assert from 'node:assert/strict';
import { createRequire } from 'node:module';
import { test } from 'node:test';
import { count, eq, inArray, like, sql, TransactionRollbackError } from 'drizzle-orm';
import { folderWith } from '../run_command.mjs';
import * as schema from './drizzle_schema.mjs';

const { posts, samples, users } = schema;
const { generateDrizzleJson, generateMigration } = createRequire(import.meta.url)(
  'drizzle-kit/api',
);

const statements = await generateMigration(generateDrizzleJson({}), generateDrizzleJson(schema));
const migrationsFolder = folderWith({
  'meta/_journal.json': JSON.stringify({ entries: [{ tag: 'first', when: 1.7e12 }] }),
  'first.sql': statements.join('\n--> statement-breakpoint\n'),
});

const instant = new Date('2030-05-06T07:08:09.123Z');
const SAMPLE = {
  small: -7,
  count: 2 ** 40,
  huge: 2n ** 62n + 1n,
  price: '12345678901234567890.1250',
  single: 1.5,
  double: 1e-20,
  flag: true,
  code: 'ab ',
  token: '0b5f8c1e-3a52-4c57-9d1e-6f2a7b8c9d0e',
  day: '2030-05-06',
  midnight: new Date('2030-05-06'),
  clock: '07:08:09.5',
  local: instant,
  printed: '2030-05-06 07:08:09.123456',
  instant,
  span: '1 year 2 mons 3 days 04:05:06',
  plain: { a: [1, null] },
  document: { nested: { quote: '"\\' } },
  list: [1, 'two'],
  bytes: Buffer.of(0, 92, 255),
  words: ['a b', 'c,"d"', ''],
  grid: [
    [1, 2],
    [3, 4],
  ],
  prices: ['1.10', '2'],
  instants: [instant],
  days: ['2030-05-06'],
  roles: ['editor', 'reader'],
};

/** `constraintField` is where the driver's error names a constraint. */
export function testDrizzle(driver, db, migrate, constraintField = 'constraint') {
  const add = (on, email) => on.insert(users).values({ email }).returning();
  const emails = async (pattern) =>
    (await db.select().from(users).where(like(users.email, pattern)).orderBy(users.email)).map(
      ({ email }) => email,
    );

  test(`${driver}: the migrator applies a migration once`, async () => {
    await migrate(db, { migrationsFolder });
    await migrate(db, { migrationsFolder });
    assert.equal(await db.$count(sql`drizzle.__drizzle_migrations`), 1);
    assert.deepEqual(await add(db, 'first'), [
      { id: 1, email: 'first', role: 'reader', visits: 0 },
    ]);
  });

  test(`${driver}: each type of column comes back as it went in`, async () => {
    const nulls = Object.fromEntries(Object.keys(SAMPLE).map((name) => [name, null]));
    await db.insert(samples).values([SAMPLE, nulls]);
    assert.deepEqual(await db.select().from(samples).orderBy(samples.small), [SAMPLE, nulls]);
    const found = db.query.samples.findFirst({ where: eq(samples.instant, instant) });
    assert.deepEqual(await found, SAMPLE);
  });

  test(`${driver}: a prepared upsert, and a unique violation`, async () => {
    const visit = db
      .insert(users)
      .values({ email: sql.placeholder('email'), visits: 1 })
      .onConflictDoUpdate({ target: users.email, set: { visits: sql`${users.visits} + 1` } })
      .returning({ visits: users.visits })
      .prepare('visit');
    for (const visits of [1, 2])
      assert.deepEqual(await visit.execute({ email: 'twice' }), [{ visits }]);
    const { cause } = await add(db, 'twice').catch((error) => error);
    assert.deepEqual(
      [cause.code, cause[constraintField], cause.detail],
      ['23505', 'users_email_unique', 'Key (email)=(twice) already exists.'],
    );
  });

  test(`${driver}: relational queries, a join, and a delete that cascades`, async () => {
    const [[ann], [bob]] = [await add(db, 'ann'), await add(db, 'bob')];
    const written = ['a', 'b', 'c'].map((title) => ({ title, authorId: ann.id, written: instant }));
    await db.insert(posts).values(written);
    const both = inArray(users.id, [ann.id, bob.id]);
    const latest = { columns: { title: true, written: true }, limit: 2 };
    assert.deepEqual(
      await db.query.users.findMany({
        columns: { email: true },
        where: both,
        orderBy: users.email,
        with: { posts: { ...latest, orderBy: ({ title }, { desc }) => desc(title) } },
      }),
      [
        { email: 'ann', posts: ['c', 'b'].map((title) => ({ title, written: instant })) },
        { email: 'bob', posts: [] },
      ],
    );
    assert.deepEqual((await db.query.posts.findFirst({ with: { author: true } })).author, ann);
    const counts = db
      .select({ n: count(posts.id) })
      .from(users)
      .leftJoin(posts, eq(posts.authorId, users.id));
    assert.deepEqual(await counts.where(both).groupBy(users.id).orderBy(users.id), [
      { n: 3 },
      { n: 0 },
    ]);
    await db.delete(users).where(both);
    assert.equal(await db.$count(posts), 0);
  });

  test(`${driver}: transactions commit, nest and roll back`, async () => {
    await db.transaction(async (tx) => {
      await add(tx, 'tx outer');
      const failing = tx.transaction(async (inner) => {
        await add(inner, 'tx undone');
        await add(inner, 'tx outer');
      });
      await assert.rejects(failing, ({ cause }) => cause.code === '23505');
      await tx.transaction((inner) => add(inner, 'tx inner'));
    });
    const abandoned = db.transaction(async (tx) => {
      await add(tx, 'tx abandoned');
      tx.rollback();
    });
    await assert.rejects(abandoned, TransactionRollbackError);
    assert.deepEqual(await emails('tx %'), ['tx inner', 'tx outer']);
  });

  test(`${driver}: a transaction has the modes that it asks for`, async () => {
    const level = sql`current_setting('transaction_isolation')`;
    for (const isolationLevel of ['read committed', 'repeatable read', 'serializable']) {
      const read = (tx) => tx.select({ level }).from(users).limit(1);
      assert.deepEqual(await db.transaction(read, { isolationLevel }), [{ level: isolationLevel }]);
    }
    const write = db.transaction((tx) => add(tx, 'never'), { accessMode: 'read only' });
    await assert.rejects(write, ({ cause }) => cause.code === '25006');
  });
}

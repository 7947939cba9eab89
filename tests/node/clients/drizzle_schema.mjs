// The tables of the Drizzle tests, and of drizzle-kit's.
import { relations, sql } from 'drizzle-orm';
import * as pg from 'drizzle-orm/pg-core';

const bytea = pg.customType({ dataType: () => 'bytea', fromDriver: (bytes) => Buffer.from(bytes) });

export const role = pg.pgEnum('role', ['reader', 'editor']);

export const users = pg.pgTable(
  'users',
  {
    id: pg.serial().primaryKey(),
    email: pg.varchar({ length: 80 }).notNull().unique(),
    role: role().notNull().default('reader'),
    visits: pg.integer().notNull().default(0),
  },
  ({ visits }) => [pg.check('visits_counted', sql`${visits} >= 0`)],
);

export const posts = pg.pgTable(
  'posts',
  {
    id: pg.integer().primaryKey().generatedAlwaysAsIdentity(),
    authorId: pg
      .integer('author_id')
      .notNull()
      .references(() => users.id, { onDelete: 'cascade' }),
    title: pg.text().notNull(),
    written: pg.timestamp({ withTimezone: true }).notNull().defaultNow(),
  },
  ({ authorId }) => [pg.index('posts_by_author').on(authorId)],
);

export const samples = pg.pgTable('samples', {
  small: pg.smallint(),
  count: pg.bigint({ mode: 'number' }),
  huge: pg.bigint({ mode: 'bigint' }),
  price: pg.numeric({ precision: 30, scale: 4 }),
  single: pg.real(),
  double: pg.doublePrecision(),
  flag: pg.boolean(),
  code: pg.char({ length: 3 }),
  token: pg.uuid(),
  day: pg.date(),
  midnight: pg.date({ mode: 'date' }),
  clock: pg.time(),
  local: pg.timestamp(),
  printed: pg.timestamp({ mode: 'string' }),
  instant: pg.timestamp({ withTimezone: true, precision: 3 }),
  span: pg.interval(),
  plain: pg.json(),
  document: pg.jsonb(),
  list: pg.jsonb(),
  bytes: bytea(),
  words: pg.text().array(),
  grid: pg.integer().array().array(),
  prices: pg.numeric().array(),
  instants: pg.timestamp({ withTimezone: true }).array(),
  days: pg.date().array(),
  roles: role().array(),
});

export const usersRelations = relations(users, ({ many }) => ({ posts: many(posts) }));
export const postsRelations = relations(posts, ({ one }) => ({
  author: one(users, { fields: [posts.authorId], references: [users.id] }),
}));

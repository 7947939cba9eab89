// Drizzle over a socket, through node-postgres and postgres.js; and drizzle-kit's push and pull.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { drizzle as overPg } from 'drizzle-orm/node-postgres';
import { migrate as migrateOverPg } from 'drizzle-orm/node-postgres/migrator';
import { drizzle as overPostgresJs } from 'drizzle-orm/postgres-js';
import { migrate as migrateOverPostgresJs } from 'drizzle-orm/postgres-js/migrator';
import { folderWith, root, run } from '../run_command.mjs';
import { testDrizzle } from './drizzle_job.mjs';
import * as schema from './drizzle_schema.mjs';
import { freshDatabase, poolOf } from './server.mjs';

const end = (db) => db.$client.end();
const viaPg = await freshDatabase((url) => overPg(poolOf(url), { schema }), end);
const viaPostgresJs = await freshDatabase(
  (url) => overPostgresJs({ connection: { url, onnotice() {} }, schema }),
  end,
);
const { url } = await freshDatabase();

testDrizzle('node-postgres', viaPg.client, migrateOverPg);
testDrizzle('postgres.js', viaPostgresJs.client, migrateOverPostgresJs, 'constraint_name');

async function kit(...args) {
  const command = [join(root, 'node_modules/drizzle-kit/bin.cjs'), ...args];
  const flags = ['--dialect', 'postgresql', '--url', url];
  const { out, err, status } = await run(process.execPath, [...command, ...flags], { cwd: root });
  assert.equal(status, 0, out + err);
  return out + err;
}

test('drizzle-kit pushes a schema, finds nothing left to push, and pulls it back', async () => {
  const push = () => kit('push', '--verbose', '--schema', 'tests/node/clients/drizzle_schema.mjs');
  assert.match(await push(), /Changes applied/);
  assert.match(await push(), /No changes detected/);
  const folder = folderWith();
  await kit('pull', '--out', folder);
  const pulled = readFileSync(join(folder, 'schema.ts'), 'utf8');
  for (const part of [
    `pgEnum("role", ['reader', 'editor'])`,
    'id: serial().primaryKey().notNull()',
    'email: varchar({ length: 80 }).notNull()',
    `role: role().default('reader').notNull()`,
    'unique("users_email_unique").on(table.email)',
    'check("visits_counted", sql`visits >= 0`)',
    'generatedAlwaysAsIdentity(',
    'index("posts_by_author").using("btree", table.authorId',
    'foreignColumns: [users.id]',
    '.onDelete("cascade")',
    'price: numeric({ precision: 30, scale:  4 })',
    'words: text().array()',
  ]) {
    assert.ok(pulled.includes(part), `${part} is not in:\n${pulled}`);
  }
});

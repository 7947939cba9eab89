// For tests of what one session sees of another.
import assert from 'node:assert/strict';
import { after } from 'node:test';
import { connect } from '../../dist/node.js';

/** Starts the workers. `sessions` gives two of a new database, in which the script has run. */
export async function startPool(nodes, usualScript) {
  const pool = await connect({ nodes });
  after(() => pool.close());
  async function sessions(t, script = usualScript) {
    const a = await pool.database({ nodes });
    const b = await a.session();
    t.after(() => Promise.all([b.close(), a.close()]));
    await a.exec(script);
    return [a, b];
  }
  return { pool, sessions };
}

export const column = async (db, sql) =>
  (await db.query(sql, [], { rowMode: 'array' })).rows.map(([value]) => Number(value));
export const fails = (db, script, code) => assert.rejects(db.exec(script), { code }, script);

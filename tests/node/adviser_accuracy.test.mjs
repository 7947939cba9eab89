// The adviser's figures against real runs, and its choice against every other, on generated schemas.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { connect } from '../../dist/node.js';
import { generatedSchema, measured, sampling } from './generated_schemas.mjs';
import { withScript } from './with_database.mjs';

const pool = await connect({ nodes: 2 });
after(() => pool.close());

const withTables = (script, nodes, work) => withScript(pool, script, work, { nodes });

const isNear = (actual, expected, share) => Math.abs(actual - expected) <= share * expected;
const keysOf = ({ tables }) =>
  tables.map(({ table, recommended }) => `${table} ${recommended.distribution}`);

/** Whether it moves groups of which the sample saw only a part. */
const movesGroups = ({ operators }) =>
  operators.some(
    ({ kind, rowsOut, rowsOutRange: [low] }) =>
      kind === 'aggregate' && rowsOut > 10_000 && rowsOut > 1.5 * low,
  );

/**
 * Of the first 50 seeds, those where a sample picks other keys, and how much more those may cost. In 21, a
 * join's filter thins a replicated table, which a sample cannot show.
 */
const NEAR_TIES = { 10: 1.05, 21: 1.12, 31: 1.05, 42: 1.05, 46: 1.05, 48: 1.05 };
const seedsOr = (usual) => process.env.ADVISER_SEEDS?.split(',').map(Number) ?? usual;

for (const seed of seedsOr([1, 2, 7, 9, 11, 15, 21, 26, 42, 56])) {
  test(`two nodes predict sixteen, from whole tables and from a hundredth (seed ${seed})`, async () => {
    const { script, queries, rowCounts } = generatedSchema(seed, 800_000);
    const truths = await withTables(script, 16, async (real) => {
      const runs = [];
      for (const sql of queries) runs.push(measured((await real.query(sql)).profile));
      return runs;
    });
    await withTables(script, 2, async (db) => {
      const whole = await db.advise({ slices: 16, queries });
      await db.exec(
        ['lines', 'orders', 'users'].map((table) => sampling(table, 0.01, seed)).join(';'),
      );
      const sampled = await db.advise({ slices: 16, queries, rowCounts });
      if (seed in NEAR_TIES) {
        const { cost } = await withTables(`${script}; ${sampled.migration}`, 2, (migrated) =>
          migrated.advise({ slices: 16, queries }),
        );
        assert.ok(cost.current <= NEAR_TIES[seed] * whole.cost.recommended, `${cost.current}`);
      } else assert.deepEqual(keysOf(sampled), keysOf(whole));
      for (const [i, { rowsMoved, skews }] of truths.entries()) {
        const [counted, projected] = [whole, sampled].map((report) => report.queries[i].current);
        const about = `${queries[i]}: ${rowsMoved} rows moved, skew ${skews}`;
        assert.deepEqual([counted.basis, projected.basis], ['counted', 'projected']);
        assert.ok(isNear(counted.rowsMoved, rowsMoved, 0.05), `${about}, not ${counted.rowsMoved}`);
        assert.ok(
          skews.some((skew) => isNear(counted.skew, skew, 0.1)),
          `${about}, not ${counted.skew}`,
        );
        const [low, high] = projected.rowsMovedRange;
        assert.ok(
          low <= 1.01 * rowsMoved && rowsMoved <= 1.01 * high,
          `${about}, not ${low} to ${high}`,
        );
        if (!movesGroups(projected))
          assert.ok(
            isNear(projected.rowsMoved, rowsMoved, 0.25),
            `${about}, not ${projected.rowsMoved}`,
          );
        assert.ok(
          skews.some((skew) => isNear(projected.skew, skew, 0.25)),
          `${about}, not ${projected.skew}`,
        );
      }
    });
  });
}

function* assignments([first, ...rest]) {
  if (!first) return yield [];
  for (const others of assignments(rest)) for (const each of first) yield [each, ...others];
}

for (const seed of seedsOr([3, 5])) {
  test(`no assignment costs 5% less than the recommended one (seed ${seed})`, async (context) => {
    const { script, queries, columns } = generatedSchema(seed, 40_000);
    await withTables(script, 2, async (db) => {
      const { cost } = await db.advise({ slices: 16, queries });
      const choices = Object.entries(columns).map(([table, names]) =>
        [
          ...names.filter((name) => name.endsWith('id')).map((name) => `BY (${name})`),
          'RANDOMLY',
          'REPLICATED',
        ].map((how) => [table, how]),
      );
      // The cost is a sum over tables and queries, so each query is rehearsed once for its own tables.
      const lying = {};
      const known = new Map();
      const costOf = async (assignment, sql) => {
        const own = assignment.filter(([table]) => new RegExp(`\\b${table}\\b`).test(sql));
        const key = `${sql} ${own}`;
        if (!known.has(key)) {
          for (const [table, how] of own) {
            if (lying[table] !== how) await db.query(`ALTER TABLE ${table} SET DISTRIBUTED ${how}`);
            lying[table] = how;
          }
          known.set(key, (await db.advise({ slices: 16, queries: [sql] })).queries[0].current.cost);
        }
        return known.get(key);
      };
      const ranked = [];
      for (const assignment of assignments(choices)) {
        let total = 0;
        for (const sql of queries) total += await costOf(assignment, sql);
        ranked.push({ assignment, total });
      }
      // Storage only adds to that, so those that are too dear already need no second look.
      let best = cost.recommended;
      for (const { assignment, total } of ranked.sort((a, b) => a.total - b.total)) {
        if (total >= best) break;
        for (const [table, how] of assignment)
          await db.query(`ALTER TABLE ${table} SET DISTRIBUTED ${how}`);
        best = Math.min(best, (await db.advise({ slices: 16, queries })).cost.current);
      }
      context.diagnostic(
        `${(cost.recommended / best).toFixed(3)} times the best of ${ranked.length}`,
      );
      assert.ok(cost.recommended <= 1.05 * best, `${cost.recommended} against ${best}`);
    });
  });
}

test("one query's advice names no key that the adviser would not, for that query", async () => {
  let compared = 0;
  for (const seed of [4, 6, 8, 9]) {
    const { script, queries } = generatedSchema(seed, 120_000);
    await withTables(script, 4, async (db) => {
      for (const sql of queries) {
        const scripts = (await db.query(sql)).profile.advice.map((item) => item.sql ?? '');
        const said = [...scripts.join().matchAll(/ALTER TABLE (\w+) SET (DISTRIBUTED [^;]*)/g)];
        const { tables } = await db.advise({ queries: [sql] });
        for (const [, name, distribution] of said) {
          const { recommended } = tables.find(({ table }) => table === name);
          assert.equal(distribution, recommended.distribution, `seed ${seed}: ${sql}`);
          compared++;
        }
      }
    });
  }
  assert.ok(compared >= 5, `${compared}`);
});

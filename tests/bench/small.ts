// Statements whose cost is their overhead: a small query, one row by its key, a round of a recursion.
import type { Bench } from './engines.ts';
import { geometricMean, inTurns, type Line, race } from './measure.ts';

const SMALL = 'SELECT i % 3, count(*) FROM small WHERE i > 5 GROUP BY 1 ORDER BY 1';
const ACCOUNTS = 10_000;
const STATEMENTS = 2000;
/** A prime, so that the keys are visited out of order. */
export const KEY_STRIDE = 7919;
const ROUNDS = 9000;

export async function* startup({ ours, others, all }: Bench): AsyncGenerator<Line> {
  for (const engine of all) {
    await engine.prepare('CREATE TABLE small AS SELECT i FROM generate_series(1, 1000) g(i)');
  }
  const figures = Object.fromEntries([ours, ...others].map(({ name, startMs }) => [name, startMs]));
  yield { name: 'start to first row', unit: 'ms', figures };
  yield (await race('small query, repeated', SMALL, all, { warmRuns: 51 })).warm;
  // Each has a shape of its own, so no compiled module can be reused.
  const firsts: Line[] = [];
  for (let shape = 0; shape < 64; shape++) {
    const terms = [...shape.toString(2).padStart(6, '0')].map((bit) =>
      bit === '0' ? '+ i' : '- i',
    );
    const sql = SMALL.replace('i > 5', `i ${terms.join(' ')} <> 5`);
    firsts.push((await race('small query', sql, all, { warmRuns: 0 })).first);
  }
  yield geometricMean('small query, new each time', firsts);
}

export async function* points({ all }: Bench): AsyncGenerator<Line> {
  const engines = all.filter(({ name }) => name !== 'DuckDB-Wasm');
  for (const engine of engines) {
    await engine.prepare('CREATE TABLE accounts (id int PRIMARY KEY, balance int, name text)');
    await engine.prepare(
      `INSERT INTO accounts SELECT i, i, 'account ' || i FROM generate_series(1, ${ACCOUNTS}) g(i)`,
    );
    await engine.prepare('ANALYZE accounts');
  }
  const statements = {
    'read by key': 'SELECT * FROM accounts WHERE id = $1',
    'one-row insert': `INSERT INTO accounts VALUES (-$1::int, 0, 'new')`,
    'one-row update': 'UPDATE accounts SET balance = balance + 1 WHERE id = $1',
    'one-row delete': 'DELETE FROM accounts WHERE id = $1',
  };
  for (const [name, sql] of Object.entries(statements)) {
    const callers = engines.map((engine) => ({ engine, calls: 0 }));
    yield await inTurns(
      name,
      Object.fromEntries(callers.map((each) => [each.engine.name, each])),
      STATEMENTS,
      async (caller) => {
        const id = ((caller.calls++ * KEY_STRIDE) % ACCOUNTS) + 1;
        return (await caller.engine.run(sql, { params: [id] })).ms;
      },
    );
  }
  yield (await race('all rows afterwards', 'SELECT count(*), sum(balance) FROM accounts', engines))
    .warm;
}

export async function* recursion({ ours, all }: Bench): AsyncGenerator<Line> {
  for (const engine of all) {
    await engine.prepare(
      `CREATE TABLE links AS SELECT i AS id, i + 1 AS next FROM generate_series(1, ${ROUNDS}) g(i)`,
    );
    await engine.prepare('ANALYZE links');
  }
  const steps = {
    counting: `SELECT n + 1 FROM r WHERE n < ${ROUNDS}`,
    'along a chain': 'SELECT next FROM r JOIN links ON id = n',
  };
  for (const [kind, step] of Object.entries(steps)) {
    const sql = `WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL ${step}) SELECT count(*), max(n) FROM r`;
    const { warm } = await race(`${ROUNDS} rounds, ${kind}`, sql, all);
    await ours.db.exec('SET debug_rewrites = off');
    const { first } = await race(kind, sql, [ours], { warmRuns: 0 });
    await ours.db.exec('RESET debug_rewrites');
    yield {
      ...warm,
      figures: { ...warm.figures, 'a query a round': first.figures.Hotshard ?? '' },
    };
  }
}

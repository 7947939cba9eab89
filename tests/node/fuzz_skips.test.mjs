// What the generated comparison skips and what it reports, shown on engines with planted faults.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { closeEngines, loadBoth, startEngines } from '../fuzz/engines.mjs';
import { sql } from '../fuzz/fragment.mjs';
import { fuzz, makeRound, runBoth } from '../fuzz/fuzz.mjs';
import { MAX_SKIPPED_SHARE } from '../fuzz/skips.mjs';
import { expression, guarded } from '../fuzz/witnesses.mjs';

const engines = await startEngines();
const [hotshard, postgres] = engines;
after(() => closeEngines(engines));

const rewriting = (engine, pattern, replacement) => ({
  ...engine,
  run: (testCase) =>
    engine.run({ ...testCase, sql: String(testCase.sql).replaceAll(pattern, replacement) }),
});

const failing = (code, message) => ({ run: async () => ({ error: { code, message } }) });

// Each rewrite keeps the value, but divides on the rows that the guard should hold back.
const EAGER_GUARDS = {
  CASE: [/CASE WHEN (r\d+\.\w+) <> 0 THEN/g, 'CASE WHEN abs(1 / $1) >= 0 THEN'],
  COALESCE: [/coalesce(\(nullif\(r\d+\.\w+, 1\), 7 \/)/g, 'greatest$1'],
  FILTER: [/FILTER \(WHERE (r\d+\.\w+) <> 0\)/g, 'FILTER (WHERE abs(1 / $1) >= 0)'],
};

for (const [guard, [pattern, replacement]] of Object.entries(EAGER_GUARDS)) {
  test(`generated queries expose a ${guard} that does not guard`, async () => {
    const eager = rewriting(hotshard, pattern, replacement);
    const verdicts = [];
    for (let seed = 1; seed <= 50 && verdicts.length < 5; seed++) {
      const round = makeRound(seed, { only: 'queries' });
      await loadBoth(engines, round);
      for (const testCase of round.cases.filter((each) => String(each.sql).match(pattern))) {
        if ((await hotshard.run(testCase)).error || (await postgres.run(testCase)).error) continue;
        if (!(await eager.run(testCase)).error) continue;
        const { kind, skipReason } = await runBoth([eager, postgres], testCase);
        verdicts.push(kind ?? skipReason);
      }
    }
    assert.deepEqual(verdicts.slice(0, 5), Array(5).fill('22012 for undefined'));
  });
}

const TABLE = {
  name: 't',
  columns: ['a', 'b'].map((name) => ({ name, type: 'integer' })),
  distribution: '',
  rows: [
    [1, 0],
    [2, 3],
  ],
};

async function verdictOn(pair, statement, options = {}) {
  await loadBoth(engines, { tables: [TABLE], nodes: 2, settings: [] });
  return runBoth(pair, { sql: statement, relations: new Map([['r0', 't r0']]), ...options });
}

const QUOTIENT = expression('6 / r0.b');
const CONJUNCTION = sql`SELECT r0.a FROM t r0 WHERE r0.b <> 0 AND ${QUOTIENT} > 1`;
const dividingFirst = (engine) => rewriting(engine, 'r0.b <> 0 AND ', '');

test('the order of the terms of an AND is free, in either engine', async () => {
  assert.deepEqual(await verdictOn(engines, CONJUNCTION), {});
  assert.deepEqual(await verdictOn([dividingFirst(hotshard), postgres], CONJUNCTION), {
    skipReason: 'an unguarded failure that only Hotshard reached',
  });
  assert.deepEqual(await verdictOn([hotshard, dividingFirst(postgres)], CONJUNCTION), {
    skipReason: 'an unguarded failure that only PostgreSQL reached',
  });
});

test('the same division under a CASE is not free', async () => {
  const branch = expression(sql`CASE WHEN r0.b <> 0 THEN ${guarded(QUOTIENT)} END`);
  const eager = rewriting(hotshard, ...EAGER_GUARDS.CASE);
  const { difference } = await verdictOn([eager, postgres], sql`SELECT ${branch} FROM t r0`);
  assert.match(difference, /^Hotshard gives error 22012 .*; PostgreSQL gives rows$/);
});

test('a failure that is free excuses no other error', async () => {
  for (const code of ['22003', '21000', '0A000', '53200', '57014', 'XX000']) {
    const { kind } = await verdictOn([failing(code, 'planted'), postgres], CONJUNCTION);
    assert.equal(kind, `${code} for undefined`);
  }
});

test('an error that Hotshard never raises is a difference', async () => {
  const lenient = rewriting(hotshard, '/ r0.b', '/ nullif(r0.b, 0)');
  const { kind } = await verdictOn([lenient, postgres], sql`SELECT ${QUOTIENT} FROM t r0`);
  assert.equal(kind, 'undefined for 22012');
});

test('PostgreSQL may fail on a constant that no row reaches', async () => {
  assert.deepEqual(await verdictOn(engines, 'SELECT CASE WHEN a > 9 THEN 1 / 0 END FROM t'), {
    skipReason: 'a constant that fails while PostgreSQL plans',
  });
});

test("a documented refusal is not taken on Hotshard's word", async () => {
  const pair = [failing('22003', 'value overflows numeric format'), postgres];
  const probe = (digits) => verdictOn(pair, `SELECT ${'9'.repeat(digits)}`, { isExact: true });
  assert.deepEqual(await probe(39), { skipReason: 'a numeric of over 38 digits' });
  assert.equal((await probe(38)).kind, '22003 for undefined');
});

test('a run fails once it skips more than the ceiling, though nothing differs', async () => {
  const count = 200;
  const agreeing = { load() {}, run: async () => ({ types: [], rows: [] }) };
  const refusing = failing('0A000', 'FULL JOIN is only supported with hash-joinable conditions');
  const runSkipping = (skips) => {
    let left = skips;
    const peer = { ...agreeing, run: () => (left-- > 0 ? refusing : agreeing).run() };
    return fuzz([agreeing, peer], { seed: 1, count, only: 'queries', report: assert.fail });
  };
  const allowed = Math.floor(MAX_SKIPPED_SHARE * count);
  const atCeiling = await runSkipping(allowed);
  assert.deepEqual([atCeiling.skipped, atCeiling.failures], [allowed, []]);
  const over = await runSkipping(allowed + 1);
  assert.match(over.failures.join(), /^more than [\d.]+% of the statements were skipped$/);
});

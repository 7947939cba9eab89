// Runs generated cases on Hotshard and on PGlite, and reduces each difference to a short script.
// A round has one seed, which decides its tables, nodes, settings and cases.
import { judge } from './compare.mjs';
import { loadBoth, MAX_NODES } from './engines.mjs';
import { reduceFragment } from './fragment.mjs';
import { makeEdgeTable, makeProbe } from './probes.mjs';
import { makeStatement } from './queries.mjs';
import { Random } from './random.mjs';
import { makeSettings, makeTables, setUpStatements } from './schema.mjs';
import { reasonToSkip } from './skips.mjs';
import { Tally } from './tally.mjs';

const CASES_PER_ROUND = 100;
const ROUNDS_PER_PROBE_ROUND = 4;

export function makeRound(seed, { only, settings }) {
  const random = new Random(seed);
  const isProbing = only ? only === 'functions' : seed % ROUNDS_PER_PROBE_ROUND === 0;
  const tables = isProbing ? [makeEdgeTable(random)] : makeTables(random);
  const makeCase = () => (isProbing ? makeProbe(random, tables[0]) : makeStatement(random, tables));
  return {
    tables,
    nodes: isProbing ? 1 : random.integer(1, MAX_NODES),
    settings: isProbing ? [] : makeSettings(random, settings),
    cases: Array.from({ length: CASES_PER_ROUND }, makeCase),
  };
}

/** Gives {} for agreement, { skipReason } where there is nothing to compare, or a difference. */
export async function runBoth(engines, testCase) {
  const outcomes = await Promise.all(engines.map((engine) => engine.run(testCase)));
  const verdict = judge(...outcomes, testCase);
  if (!verdict.difference || !outcomes.some(({ error }) => error)) return verdict;
  const skipReason = await reasonToSkip(engines, outcomes, testCase);
  return skipReason ? { skipReason } : verdict;
}

/** Drops the settings and the rows that the difference does not need. */
async function reduceRound(engines, original, stillFails) {
  let round = original;
  const attempt = async (change) => {
    await loadBoth(engines, { ...round, ...change });
    const fails = await stillFails();
    if (fails) round = { ...round, ...change };
    return fails;
  };
  for (const setting of original.settings) {
    await attempt({ settings: round.settings.filter((other) => other !== setting) });
  }
  await attempt({ nodes: 1 });
  for (const index of round.tables.keys()) {
    const keep = (start, end) => {
      const table = round.tables[index];
      return attempt({
        tables: round.tables.with(index, { ...table, rows: table.rows.slice(start, end) }),
      });
    };
    for (
      let size = round.tables[index].rows.length;
      size > 1;
      size = round.tables[index].rows.length
    ) {
      const [half, quarter] = [size >> 1, Math.max(size >> 2, 1)];
      const isSmaller =
        (await keep(0, half)) ||
        (await keep(half)) ||
        (await keep(quarter)) ||
        (await keep(0, -quarter));
      if (!isSmaller) break;
    }
  }
  await loadBoth(engines, round);
  return round;
}

async function reducedScript(engines, original, testCase, kind) {
  const stillFails = async () => (await runBoth(engines, testCase)).kind === kind;
  const usedIn = ({ tables }) => tables.filter(({ name }) => String(testCase.sql).includes(name));
  await reduceFragment(testCase.sql, stillFails);
  const round = await reduceRound(engines, { ...original, tables: usedIn(original) }, stillFails);
  await reduceFragment(testCase.sql, stillFails);
  const { difference } = await runBoth(engines, testCase);
  await loadBoth(engines, original);
  const statements = [...round.settings, ...setUpStatements(usedIn(round), true), testCase.sql];
  return `-- On ${round.nodes} nodes: ${difference}\n${statements.join(';\n')};`;
}

/** A probe with its row's values in a comment. */
function probeScript({ tables: [table] }, { sql }, difference) {
  const row = table.rows[sql.match(/\d+$/)[0]];
  const values = table.columns.flatMap(({ name }, at) =>
    sql.includes(name) ? `${name} = ${row[at]}` : [],
  );
  return `-- ${difference}\n${sql}; -- ${values.join(', ')}`;
}

/** Runs rounds from `seed` on, on [Hotshard, PostgreSQL], until `count` cases have been run. */
export async function fuzz(
  engines,
  { seed, count, only, settings, maxDifferences = 10, reduces = true, seconds = Infinity, report },
) {
  const tally = new Tally(seed);
  const deadline = Date.now() + seconds * 1000;
  while (tally.total < count && tally.differences < maxDifferences && Date.now() < deadline) {
    const roundSeed = tally.nextSeed++;
    const round = makeRound(roundSeed, { only, settings });
    await loadBoth(engines, round);
    for (const testCase of round.cases) {
      const verdict = await runBoth(engines, testCase);
      tally.add(verdict);
      const { kind, difference } = verdict;
      if (!difference) continue;
      let script = `-- ${difference}\n${testCase.sql};`;
      if (testCase.isExact) script = probeScript(round, testCase, difference);
      else if (reduces) script = await reducedScript(engines, round, testCase, kind);
      report(`-- Seed ${roundSeed}\n${script}\n`);
      if (tally.differences === maxDifferences) break;
    }
  }
  return tally;
}

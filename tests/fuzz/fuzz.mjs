// Runs generated cases on Hotshard and on PGlite, and reduces each difference to a short script.
// A round has one seed, which decides its tables, nodes, settings and cases.
import { judge } from './compare.mjs';
import { loadBoth, MAX_NODES } from './engines.mjs';
import { reduceFragment } from './fragment.mjs';
import { makeEdgeTable, makeProbe, PLAIN_PROBES } from './probes.mjs';
import { makeStatement } from './queries.mjs';
import { Random } from './random.mjs';
import { TYPE_DEFINITIONS, ZONES } from './rich_kinds.mjs';
import { RICH_PROBES } from './rich_probes.mjs';
import { makeSettings, makeTables, setUpStatements } from './schema.mjs';
import { makeScript } from './scripts.mjs';
import { reasonToSkip } from './skips.mjs';
import { Tally } from './tally.mjs';

const CASES_PER_ROUND = 100;

function queryRound(random, settings) {
  const tables = makeTables(random);
  return {
    tables,
    nodes: random.integer(1, MAX_NODES),
    settings: makeSettings(random, settings, tables),
    cases: Array.from({ length: CASES_PER_ROUND }, () => makeStatement(random, tables)),
  };
}

function probeRound(random, probes) {
  const table = makeEdgeTable(random, probes);
  const cases = Array.from({ length: CASES_PER_ROUND }, () => makeProbe(random, table, probes));
  return { tables: [table], nodes: 1, settings: [], cases };
}

function richRound(random, make) {
  random.isRich = true;
  return {
    definitions: [...TYPE_DEFINITIONS, `SET TimeZone = '${random.pick(ZONES)}'`],
    ...make(),
  };
}

export const ROUNDS = {
  queries: queryRound,
  functions: (random) => probeRound(random, PLAIN_PROBES),
  'rich-queries': (random, settings) => richRound(random, () => queryRound(random, settings)),
  'rich-functions': (random) => richRound(random, () => probeRound(random, RICH_PROBES)),
  scripts: (random, settings) => ({
    tables: [],
    nodes: random.integer(1, MAX_NODES),
    settings: makeSettings(random, settings),
    ...makeScript(random, CASES_PER_ROUND),
  }),
};

/** By the seed. */
const TURNS = [
  'functions',
  'queries',
  'rich-queries',
  'scripts',
  'rich-functions',
  'queries',
  'rich-queries',
  'scripts',
];

export const makeRound = (seed, { only, settings }) =>
  ROUNDS[only ?? TURNS[seed % TURNS.length]](new Random(seed), settings);

/** Gives {} for agreement, { skipReason } where there is nothing to compare, or a difference. */
export async function runBoth(engines, testCase) {
  const outcomes = await Promise.all(engines.map((engine) => engine.run(testCase)));
  const verdict = judge(...outcomes, testCase);
  const skipReason =
    verdict.difference &&
    outcomes.some(({ error }) => error) &&
    (await reasonToSkip(engines, outcomes, testCase));
  if (verdict.difference && !skipReason) return verdict;
  if (testCase.state) {
    const read = { sql: testCase.state };
    const { kind, difference } = judge(
      ...(await Promise.all(engines.map((engine) => engine.run(read)))),
      {},
    );
    if (difference) return { kind: `${kind} afterwards`, difference: `Afterwards ${difference}` };
  }
  return skipReason ? { skipReason } : {};
}

/** Drops the earlier steps of a script that the difference in its last one does not need. */
async function reduceSteps(engines, round, steps, kind) {
  const stillFails = async (earlier) => {
    await loadBoth(engines, round);
    for (const step of earlier) await Promise.all(engines.map((engine) => engine.run(step)));
    return (await runBoth(engines, steps.at(-1))).kind === kind;
  };
  let kept = steps.slice(0, -1);
  for (let size = kept.length; size >= 1; size >>= 1) {
    for (let start = 0; start < kept.length; ) {
      const fewer = kept.toSpliced(start, size);
      if (await stillFails(fewer)) kept = fewer;
      else start += size;
    }
  }
  return [...kept, steps.at(-1)];
}

function stepsScript(round, steps, difference) {
  const statements = [...round.settings, ...round.definitions, ...steps.map(({ sql }) => sql)];
  return `-- On ${round.nodes} nodes: ${difference}\n${statements.join(';\n')};`;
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
  const statements = [
    ...round.settings,
    ...setUpStatements({ ...round, tables: usedIn(round) }, true),
    testCase.sql,
  ];
  return `-- On ${round.nodes} nodes: ${difference}\n${statements.join(';\n')};`;
}

/** A probe with its row's values in a comment. */
function probeScript({ tables: [table], definitions = [] }, { sql }, difference) {
  const row = table.rows[sql.match(/\d+$/)[0]];
  const values = table.columns.flatMap(({ name }, at) =>
    sql.includes(name) ? `${name} = ${row[at]}` : [],
  );
  return `-- ${difference}\n${sql}; -- ${[...values, ...definitions.slice(-1)].join(', ')}`;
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
    for (const [index, testCase] of round.cases.entries()) {
      const verdict = await runBoth(engines, testCase);
      tally.add(verdict);
      const { kind, difference } = verdict;
      if (!difference) continue;
      let script = `-- ${difference}\n${testCase.sql};`;
      if (testCase.state) {
        const steps = round.cases.slice(0, index + 1);
        script = stepsScript(
          round,
          reduces ? await reduceSteps(engines, round, steps, kind) : steps,
          difference,
        );
      } else if (testCase.isExact) script = probeScript(round, testCase, difference);
      else if (reduces) script = await reducedScript(engines, round, testCase, kind);
      report(`-- Seed ${roundSeed}\n${script}\n`);
      // The tables of a script may now differ for good.
      if (testCase.state || tally.differences === maxDifferences) break;
    }
  }
  return tally;
}

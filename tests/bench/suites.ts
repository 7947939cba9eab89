// The measurements. They run unchanged under Node and in a page.
import type { Profile } from '../../wasm/node.ts';
import { adviser } from './adviser.ts';
import { clicks } from './clicks.ts';
import { csv, Random, scaled } from './data.ts';
import { type Bench, Hotshard, load, type Options, Peer, type Runtime } from './engines.ts';
import { files } from './files.ts';
import { folder } from './folder.ts';
import { frames } from './frames.ts';
import { assertSameAnswer, geometricMean, type Line, median, race, reason } from './measure.ts';
import { retail } from './retail.ts';
import { points, recursion, startup } from './small.ts';
import { star } from './star.ts';
import { loadAll, storedMegabytes, workload } from './workload.ts';

type Suite = (bench: Bench) => AsyncGenerator<Line>;

/** Times a query on Hotshard alone under each group of settings, with the same answer from all. */
async function variants({ ours }: Bench, name: string, sql: string, sets: Record<string, string>) {
  const line: Line = { name, unit: 'ms', figures: {} };
  let expected: unknown[][] | undefined;
  for (const [label, statements] of Object.entries(sets)) {
    await ours.db.exec(statements);
    const { warm, answer } = await race(name, sql, [ours]);
    expected ??= answer;
    assertSameAnswer(`${name}, ${label}`, answer, expected);
    line.figures[label] = warm.figures[ours.name] ?? '';
  }
  return line;
}

/** Two tables that are not stored by their join key `k`. */
function joinTables(
  rows: [number, number],
  keys: [(id: number) => unknown, (id: number) => unknown],
) {
  return ['facts', 'details'].map((name, side) => ({
    name,
    columns: 'id integer, k integer, pad text',
    distributed: 'BY (id)',
    csv: csv(rows[side] ?? 0, (id) => [id, keys[side]?.(id), String(id).padStart(40, '.')]),
  }));
}

const JOIN =
  'SELECT count(*), max(f.pad), max(d.pad) FROM facts f LEFT JOIN details d ON f.k = d.k';

async function* scaling(bench: Bench): AsyncGenerator<Line> {
  const measure = async (scale: number, nodes: number) => {
    const { tables, queries } = retail(scale);
    const engine = await Hotshard.start(bench.runtime, nodes);
    await load(engine, tables);
    const lines: Line[] = [];
    for (const [name, sql] of Object.entries(queries))
      lines.push((await race(name, sql, [engine])).warm);
    lines.push(geometricMean('geometric mean', lines));
    const megabytes = await storedMegabytes(engine);
    await engine.close();
    return {
      megabytes,
      ms: new Map(lines.map(({ name, figures }) => [name, Number(figures.Hotshard)])),
    };
  };
  const full = await measure(bench.scale, bench.nodes);
  const one = await measure(bench.scale, 1);
  const tenth = await measure(bench.scale / 10, bench.nodes);
  for (const name of [
    'scan and aggregate',
    'selective scan',
    'co-located join',
    'geometric mean',
  ]) {
    const figures = {
      [`${bench.nodes} nodes`]: full.ms.get(name) ?? '',
      'one node': one.ms.get(name) ?? '',
    };
    yield { name, unit: 'ms', figures };
  }
  const time = Number(full.ms.get('geometric mean')) / Number(tenth.ms.get('geometric mean'));
  yield { name: 'ten times the data: time', unit: 'times', figures: { Hotshard: time } };
  const memory = full.megabytes / tenth.megabytes;
  yield { name: 'ten times the data: memory', unit: 'times', figures: { Hotshard: memory } };
}

async function* skew(bench: Bench): AsyncGenerator<Line> {
  const [random, keys] = [new Random(), scaled(1_000_000, bench.scale)];
  const skewed = () => (random.fraction() < 0.8 ? 1 : random.between(1, keys));
  await loadAll(bench, joinTables([4 * keys, keys], [skewed, (id) => keys + 1 - id]));
  await bench.ours.db.exec('SET optimizer_enable_motion_broadcast = off');
  const name = '80% of the rows on one key';
  yield await variants(bench, name, JOIN, {
    'skew join on': 'SET enable_skew_join = on',
    'skew join off': 'SET enable_skew_join = off',
  });
  yield (await race(`${name}, skew join off`, JOIN, bench.all)).warm;
}

async function* spill(bench: Bench): AsyncGenerator<Line> {
  const rows = scaled(2_000_000, bench.scale);
  await loadAll(bench, joinTables([rows, rows], [(id) => rows + 1 - id, (id) => id]));
  await bench.ours.db.exec("SET work_mem = '1GB'");
  const { profile } = await bench.ours.db.query(JOIN);
  const joins = profile.operators.filter(({ kind }) => kind === 'hash_join');
  const bytes = Math.max(
    ...joins.flatMap(({ perNode }) => perNode.map((node) => node.memoryBytes)),
  );
  yield await variants(bench, 'join of ten times work_mem', JOIN, {
    'in memory': "SET work_mem = '1GB'",
    spilling: `SET work_mem = '${Math.max(64, Math.round(bytes / 10 / 1024))}kB'`,
  });
  yield (await race('the same, beside peers with no limit', JOIN, bench.all)).warm;
}

/** One key fills the build side, so no number of batches can split it. */
async function* hotKey(bench: Bench): AsyncGenerator<Line> {
  const rows = scaled(2_000_000, bench.scale);
  await loadAll(bench, joinTables([rows, rows], [(id) => id, () => 1]));
  const limits: Record<string, string[]> = {
    Hotshard: ["SET work_mem = '32MB'", "SET optimizer_join_order = 'query'"],
    PGlite: ["SET work_mem = '32MB'", 'SET hash_mem_multiplier = 1', 'SET enable_mergejoin = off'],
  };
  for (const engine of bench.all) {
    // DuckDB's one limit covers its tables too, so it gets the 32 MB on top of what they take.
    const forDuckDb = async () => [
      `SET memory_limit = '${Math.ceil(await storedMegabytes(engine)) + 32}MiB'`,
      "SET disabled_optimizers = 'join_order,build_side_probe_side'",
    ];
    for (const sql of limits[engine.name] ?? (await forDuckDb()))
      await engine.prepare(sql).catch(reason);
  }
  yield (await race('hot-key join in 32 MB', JOIN, bench.all)).warm;
}

async function* aliases({ ours, others }: Bench): AsyncGenerator<Line> {
  const chain = (length: number) => {
    const links = Array.from({ length }, (_, i) => `coalesce(a${i}, a${i} + 1) AS a${i + 1}`);
    return `SELECT sum(a${length}) FROM (SELECT i AS a0, ${links.join(', ')} FROM generate_series(1, 1000) g(i)) t`;
  };
  // PostgreSQL has no lateral aliases.
  const engines = [ours, ...others.filter(({ name }) => name !== 'PGlite')];
  for (const length of [10, 15])
    yield (await race(`chain of ${length}, first run`, chain(length), engines, { warmRuns: 0 }))
      .first;
  yield (await race('chain of 1000, first run', chain(1000), [ours], { warmRuns: 0 })).first;
}

async function* deadline({ ours }: Bench): AsyncGenerator<Line> {
  await ours.db.exec(`
    CREATE TABLE hot AS SELECT i % 4 AS k, i AS v FROM generate_series(1, 400000) g(i) DISTRIBUTED BY (k);
    SET statement_timeout = '200ms'`);
  const runaway =
    'SELECT count(*) FROM hot a JOIN hot b ON a.k = b.k WHERE (a.v + b.v) % 999983 = 5';
  const delays = [];
  for (let run = 0; run < 9; run++) {
    const { deadlineMs, perNode }: Profile = await ours.db.query(runaway).then(
      () => Promise.reject(new Error('the runaway query finished')),
      (error) => error.profile,
    );
    delays.push(
      Math.max(...perNode.map(({ stoppedMs }) => Number(stoppedMs))) - Number(deadlineMs),
    );
  }
  yield { name: 'deadline to idle, median', unit: 'ms', figures: { Hotshard: median(delays) } };
  yield {
    name: 'deadline to idle, worst of 9',
    unit: 'ms',
    figures: { Hotshard: Math.max(...delays) },
  };
}

/** `startup` comes first, while the engine has not been compiled in this process. */
export const SUITES: Record<string, Suite> = {
  startup,
  retail: (bench) => workload(bench, retail(bench.scale)),
  clicks: (bench) => workload(bench, clicks(bench.scale)),
  star: (bench) => workload(bench, star(bench.scale)),
  frames: (bench) => workload(bench, frames(bench.scale)),
  folder,
  points,
  recursion,
  files,
  scaling,
  skew,
  spill,
  hotkey: hotKey,
  aliases,
  deadline,
  adviser: ({ ours, scale }) => adviser(ours.db, scale),
};

/** Each suite gets new engines. A peer's worker starts when the suite first uses it. */
export async function runSuite(
  name: string,
  options: Options,
  runtime: Runtime,
  report: (line: Line) => unknown,
) {
  const ours = await Hotshard.start(runtime, options.nodes);
  const others = options.peers.map((peer) => new Peer(runtime, peer));
  const all = [ours, ...others];
  try {
    for await (const line of SUITES[name]?.({ ...options, runtime, ours, others, all }) ?? [])
      await report(line);
  } finally {
    await Promise.all(all.map((engine) => engine.close()));
  }
}

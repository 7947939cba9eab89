// Loads a suite's tables into every engine, and races its queries.
import type { Table, Workload } from './data.ts';
import { type Bench, type Engine, load } from './engines.ts';
import { geometricMean, type Line, race, reason, total } from './measure.ts';

const MEGABYTE = 2 ** 20;

export async function raceLoads(
  { ours, others }: Bench,
  loadInto: (engine: Engine) => Promise<number>,
): Promise<Line> {
  const figures: Line['figures'] = { [ours.name]: await loadInto(ours) };
  for (const peer of others) figures[peer.name] = await loadInto(peer).catch(reason);
  return { name: 'CSV load', unit: 'ms', figures };
}

export const loadAll = (bench: Bench, tables: Table[]) =>
  raceLoads(bench, (engine) => load(engine, tables));

export async function storedMegabytes(engine: Engine): Promise<number> {
  const sql = {
    Hotshard: 'SELECT sum(bytes) FROM sys.shards',
    PGlite: 'SELECT sum(pg_table_size(relid)) FROM pg_stat_user_tables',
  }[engine.name];
  const { rows } = await engine.run(
    sql ?? 'SELECT sum(memory_usage_bytes)::double FROM duckdb_memory()',
  );
  return Number(rows[0]?.[0]) / MEGABYTE;
}

export async function* raceQueries(
  { all }: Bench,
  queries: Workload['queries'],
  options?: { mayDiffer: boolean },
): AsyncGenerator<Line> {
  const [first, warm]: [Line[], Line[]] = [[], []];
  for (const [name, sql] of Object.entries(queries)) {
    const result = await race(name, sql, all, options);
    first.push(result.first);
    warm.push(result.warm);
    yield result.warm;
  }
  yield geometricMean('geometric mean, warm', warm);
  yield total('total, warm', warm);
  yield geometricMean('geometric mean, first run', first);
}

export async function* workload(bench: Bench, { tables, queries }: Workload): AsyncGenerator<Line> {
  yield await loadAll(bench, tables);
  const figures: Line['figures'] = {};
  for (const engine of bench.all)
    figures[engine.name] = await storedMegabytes(engine).catch(reason);
  yield { name: 'stored tables', unit: 'MB', figures };
  yield* raceQueries(bench, queries);
}

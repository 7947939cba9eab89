// A user's own workload: `schema.sql`, a delimited file named after each table, and queries in the other
// SQL files.
import { type Bench, type Engine, Hotshard } from './engines.ts';
import type { Line } from './measure.ts';
import { raceLoads, raceQueries } from './workload.ts';

const DISTRIBUTED = /\bDISTRIBUTED\s+(BY\s*\([^)]*\)|REPLICATED|RANDOMLY)/gi;
const DATA = /([^/]+)\.(csv|tsv|psv|tbl|dat)$/i;

export async function* folder(bench: Bench): AsyncGenerator<Line> {
  const { folder: paths = [], runtime, ours } = bench;
  const schemaPath = paths.find((path) => /(^|\/)schema\.sql$/.test(path));
  if (!schemaPath) throw new Error('the folder has no schema.sql');
  const statementsOf = async (path: string) =>
    runtime.splitStatements(await (await runtime.openFile(path)).text()).map(({ sql }) => sql);
  const schema = await statementsOf(schemaPath);
  const copies: { sql: string; file: Blob }[] = [];
  for (const path of paths.filter((each) => DATA.test(each))) {
    const file = await runtime.openFile(path);
    const { header, delimiter = ',' } = await ours.db.previewFile(file);
    const options = `FORMAT csv, DELIMITER '${delimiter}', HEADER ${header}`;
    copies.push({ sql: `COPY ${DATA.exec(path)?.[1]} FROM 'input.csv' (${options})`, file });
  }

  async function load(engine: Engine): Promise<number> {
    for (const sql of schema)
      await engine.prepare(engine instanceof Hotshard ? sql : sql.replace(DISTRIBUTED, ''));
    let ms = 0;
    for (const { sql, file } of copies) ms += (await engine.prepare(sql, file)).ms;
    if (engine.name === 'PGlite') await engine.prepare('ANALYZE');
    return ms;
  }
  yield await raceLoads(bench, load);

  const queries: Record<string, string> = {};
  for (const path of paths.filter((each) => each.endsWith('.sql') && each !== schemaPath)) {
    const statements = await statementsOf(path);
    for (const [at, sql] of statements.entries())
      queries[path.slice(0, -4) + (statements.length > 1 ? ` ${at + 1}` : '')] = sql;
  }
  yield* raceQueries(bench, queries, { mayDiffer: true });
}

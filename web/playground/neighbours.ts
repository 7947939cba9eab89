// Other clients of a lesson's database, which show what a script has left behind for them. They take
// turns, so that whatever else the machine does falls on all alike.
import type { Database } from '../../wasm/browser.ts';

const WARM_UP_MS = 200;
const SAMPLE_MS = 1000;

export interface Neighbour {
  sql: string;
  reads: number;
  medianMs: number;
}

async function repeat(database: Database, queries: string[], ms: number, signal: AbortSignal) {
  const session = await database.session();
  const samples = queries.map((sql) => ({ sql, times: [] as number[] }));
  const end = performance.now() + ms;
  try {
    do {
      for (const { sql, times } of samples)
        times.push((await session.query(sql, [], { signal })).profile.durationMs);
    } while (performance.now() < end);
  } finally {
    await session.close();
  }
  return samples;
}

/** Times the queries straight after `run`. They run before it too, so that they are compiled. */
export async function timeNeighbours(
  database: Database,
  queries: string[],
  signal: AbortSignal,
  run: () => Promise<void>,
): Promise<Neighbour[]> {
  await repeat(database, queries, WARM_UP_MS, signal);
  await run();
  return (await repeat(database, queries, SAMPLE_MS, signal)).map(({ sql, times }) => ({
    sql,
    reads: times.length,
    medianMs: times.sort((a, b) => a - b)[Math.floor(times.length / 2)] ?? 0,
  }));
}

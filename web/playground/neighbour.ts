// Another client of a lesson's database. It repeats one query just before a script and just after
// it, to show what the script leaves behind for others.
import type { Database } from '../../wasm/browser.ts';

const SAMPLE_MS = 700;

export interface Sample {
  reads: number;
  medianMs: number;
}

export class Neighbour {
  readonly sql: string;
  before?: Sample;
  after?: Sample;

  constructor(sql: string) {
    this.sql = sql;
  }

  async surround<T>(database: Database, signal: AbortSignal, run: () => Promise<T>): Promise<T> {
    const session = await database.session();
    try {
      // The first reads compile the query, and warm the code that it runs.
      await this.#sample(session, signal);
      this.before = await this.#sample(session, signal);
      const result = await run();
      this.after = await this.#sample(session, signal);
      return result;
    } finally {
      await session.close();
    }
  }

  async #sample(session: Database, signal: AbortSignal): Promise<Sample> {
    const times: number[] = [];
    const end = performance.now() + SAMPLE_MS;
    do times.push((await session.query(this.sql, [], { signal })).profile.durationMs);
    while (performance.now() < end);
    times.sort((a, b) => a - b);
    return { reads: times.length, medianMs: times[Math.floor(times.length / 2)] ?? 0 };
  }
}

// Times work on several engines in turns, and checks that their answers agree.
import type { Engine } from './engines.ts';

/** A number, or why there is none. */
export type Figure = number | string;

/** One line of the report: a figure per engine or per variant. The first is the one compared. */
export interface Line {
  name: string;
  unit: 'ms' | 'MB' | 'times' | 'a second';
  figures: Record<string, Figure>;
}

const WARM_RUNS = 5;
/** A run this slow is not repeated. */
const SLOW_MS = 3000;

export const median = (values: number[]) =>
  values.toSorted((a, b) => a - b)[values.length >> 1] ?? 0;

export async function timed(work: () => unknown): Promise<number> {
  const before = performance.now();
  await work();
  return performance.now() - before;
}

/** The variants take turns, so that a change in the machine's speed meets them all. */
export async function inTurns<T>(
  name: string,
  variants: Record<string, T>,
  runs: number,
  measure: (variant: T) => Promise<number>,
): Promise<Line> {
  const entries = Object.entries(variants).map(([label, variant]) => ({
    label,
    variant,
    times: [] as number[],
  }));
  for (let run = 0; run < runs; run++) {
    for (const { variant, times } of run % 2 ? entries.toReversed() : entries)
      times.push(await measure(variant));
  }
  return {
    name,
    unit: 'ms',
    figures: Object.fromEntries(entries.map(({ label, times }) => [label, median(times)])),
  };
}

export const reason = (error: unknown) =>
  /out of memory/i.test(String(error))
    ? 'out of memory'
    : String((error as Error).message).slice(0, 40);

function sameValue(a: unknown, b: unknown): boolean {
  if (a === null || b === null) return a === b;
  return String(a) === String(b) || Math.abs(Number(a) - Number(b)) <= 1e-9 * Math.abs(Number(b));
}

/** Every query has a total order. */
export function assertSameAnswer(what: string, ours: unknown[][], theirs: unknown[][]): void {
  const wrong = ours.findIndex(
    (row, i) => !row.every((value, j) => sameValue(value, theirs[i]?.[j])),
  );
  if (wrong >= 0)
    throw new Error(`${what}: row ${wrong + 1} is ${ours[wrong]}, not ${theirs[wrong]}`);
  if (ours.length !== theirs.length)
    throw new Error(`${what}: ${ours.length} rows, not ${theirs.length}`);
}

/** With ties under a LIMIT, or no order, two right answers need not be the same. */
function haveSameRows(ours: unknown[][], theirs: unknown[][]): boolean {
  const keyOf = (row: unknown[]) =>
    row.map((value) => (Number(value) ? Number(value).toPrecision(6) : String(value))).join();
  return ours.map(keyOf).sort().join('\n') === theirs.map(keyOf).sort().join('\n');
}

/**
 * A peer's failure becomes its figure. Hotshard comes first, and its failure ends the benchmark. So does
 * another answer, unless it `mayDiffer`: the line then says so.
 */
export async function race(
  name: string,
  sql: string,
  engines: Engine[],
  { warmRuns = WARM_RUNS, mayDiffer = false } = {},
) {
  const first: Line = { name, unit: 'ms', figures: {} };
  const times = new Map<Engine, number[]>();
  let answer: unknown[][] | undefined;
  for (const engine of engines) {
    const result = await engine.run(sql).catch((error) => {
      if (engine === engines[0]) throw new Error(`${name}: ${error.message}`);
      return reason(error);
    });
    first.figures[engine.name] = typeof result === 'string' ? result : result.ms;
    if (typeof result === 'string') continue;
    answer ??= result.rows;
    if (!mayDiffer) assertSameAnswer(`${name}, beside ${engine.name}`, answer, result.rows);
    else if (!haveSameRows(answer, result.rows)) first.name += ` (${engine.name} differs)`;
    if (result.ms < SLOW_MS) times.set(engine, []);
  }
  for (let run = 0; run < warmRuns; run++) {
    for (const [engine, list] of times) list.push((await engine.run(sql)).ms);
  }
  const warm: Line = { ...first, figures: { ...first.figures } };
  for (const [engine, list] of times) warm.figures[engine.name] = median(list);
  return { first, warm, answer: answer ?? [] };
}

/** An engine that missed a line gets no figure. */
function summary(name: string, lines: Line[], reduce: (times: number[]) => number): Line {
  const figures: Line['figures'] = {};
  for (const engine of Object.keys(lines[0]?.figures ?? {})) {
    const figure = reduce(lines.map((line) => Number(line.figures[engine])));
    figures[engine] = Number.isNaN(figure) ? 'incomplete' : figure;
  }
  return { name, unit: 'ms', figures };
}

const sum = (values: number[]) => values.reduce((all, value) => all + value, 0);

export const total = (name: string, lines: Line[]) => summary(name, lines, sum);

export const geometricMean = (name: string, lines: Line[]) =>
  summary(name, lines, (times) => Math.exp(sum(times.map(Math.log)) / times.length));

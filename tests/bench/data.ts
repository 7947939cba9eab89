// Seeded tables as CSV, so that every engine loads the same bytes.

export interface Table {
  name: string;
  columns: string;
  /** Hotshard's DISTRIBUTED clause, which the peers do not get. */
  distributed: string;
  csv: Blob;
}

export interface Workload {
  tables: Table[];
  queries: Record<string, string>;
}

const ROWS_PER_PART = 50_000;
const DAY_MS = 86_400_000;

export class Random {
  #state = 0x9e3779b9;

  /** From 0 up to 1, by xorshift. */
  fraction(): number {
    this.#state ^= this.#state << 13;
    this.#state ^= this.#state >>> 17;
    this.#state ^= this.#state << 5;
    return (this.#state >>> 0) / 2 ** 32;
  }

  /** Both ends included. */
  between(least: number, most: number): number {
    return least + Math.floor(this.fraction() * (most - least + 1));
  }

  /** From 1 to `most`, with each power of ten equally likely, as for words or web pages. */
  popular(most: number): number {
    return Math.floor((most + 1) ** this.fraction());
  }

  pick(choices: string[]): string {
    return choices[this.between(0, choices.length - 1)] ?? '';
  }

  money(least: number, most: number): string {
    return (this.between(least * 100, most * 100) / 100).toFixed(2);
  }
}

/** The dates from 2018-01-01 on, by day. */
export const DATES = Array.from({ length: 2800 }, (_, day) =>
  new Date(Date.UTC(2018, 0, 1) + day * DAY_MS).toISOString().slice(0, 10),
);

/** `row` gets the numbers from 1, and returns values that need no quotes. */
export function csv(count: number, row: (id: number) => unknown[]): Blob {
  const parts = [];
  for (let first = 1; first <= count; first += ROWS_PER_PART) {
    const length = Math.min(ROWS_PER_PART, count - first + 1);
    parts.push(new Blob([Array.from({ length }, (_, i) => `${row(first + i).join()}\n`).join('')]));
  }
  return new Blob(parts);
}

export const scaled = (rows: number, scale: number) => Math.max(10, Math.round(rows * scale));

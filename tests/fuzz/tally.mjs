// The counts of a run, and whether it passed.
import { MAX_SKIPPED_SHARE } from './skips.mjs';

const percent = (share) => `${(100 * share).toFixed(2)}%`;

export class Tally {
  compared = 0;
  differences = 0;
  /** By reason. */
  skips = new Map();

  constructor(seed) {
    this.nextSeed = seed;
  }

  add({ skipReason, difference }) {
    if (skipReason) this.skips.set(skipReason, (this.skips.get(skipReason) ?? 0) + 1);
    else this.compared++;
    if (difference) this.differences++;
  }

  get skipped() {
    return [...this.skips.values()].reduce((sum, count) => sum + count, 0);
  }

  get total() {
    return this.compared + this.skipped;
  }

  /** Why the run failed. It is empty if the run passed. */
  get failures() {
    return [
      this.total === 0 && 'nothing was compared',
      this.differences > 0 && 'the engines differ',
      this.skipped > MAX_SKIPPED_SHARE * this.total &&
        `more than ${percent(MAX_SKIPPED_SHARE)} of the statements were skipped`,
    ].filter(Boolean);
  }

  get lines() {
    const { compared, differences, skipped, total, nextSeed } = this;
    const share = percent(skipped / Math.max(total, 1));
    return [
      `${compared} compared, ${differences} different, ${skipped} skipped (${share}); next seed ${nextSeed}`,
      ...[...this.skips]
        .sort(([, a], [, b]) => b - a)
        .map(([reason, count]) => `${count} skipped for ${reason}`),
      ...this.failures.map((failure) => `Failed: ${failure}`),
    ];
  }
}

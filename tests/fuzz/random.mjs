// A seeded source of choices.

export class Random {
  constructor(seed) {
    this.state = Math.imul(seed, 0x9e3779b1) >>> 0;
  }

  /** From 0 up to 1 (mulberry32). */
  fraction() {
    this.state = (this.state + 0x6d2b79f5) | 0;
    let word = Math.imul(this.state ^ (this.state >>> 15), this.state | 1);
    word ^= word + Math.imul(word ^ (word >>> 7), word | 61);
    return ((word ^ (word >>> 14)) >>> 0) / 2 ** 32;
  }

  /** Both ends included. */
  integer(least, most) {
    return least + Math.floor(this.fraction() * (most - least + 1));
  }

  chance(probability) {
    return this.fraction() < probability;
  }

  pick(items) {
    return items[this.integer(0, items.length - 1)];
  }

  /** Calls one of the [weight, function] choices. */
  choose(choices) {
    let left = this.fraction() * choices.reduce((sum, [weight]) => sum + weight, 0);
    for (const [weight, make] of choices) {
      left -= weight;
      if (left < 0) return make();
    }
    throw new Error('no choice has a weight');
  }

  list(least, most, make) {
    return Array.from({ length: this.integer(least, most) }, (_, index) => make(index));
  }

  shuffled(items) {
    const keyed = items.map((item) => [this.fraction(), item]);
    return keyed.sort(([a], [b]) => a - b).map(([, item]) => item);
  }
}

/** Generates seeded random numbers (mulberry32), so that every run and every server gets the same input. */
export class Random {
  #state;

  constructor(seed) {
    this.#state = seed;
  }

  fraction() {
    this.#state = (this.#state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(this.#state ^ (this.#state >>> 15), this.#state | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  }

  chance(probability) {
    return this.fraction() < probability;
  }

  /** Returns an integer from `low` to `high`, inclusive. */
  between(low, high) {
    return low + Math.floor(this.fraction() * (high - low + 1));
  }

  pick(items) {
    return items[this.between(0, items.length - 1)];
  }

  /** Picks the item at rank n with a probability approximately proportional to 1/n. */
  pickZipf(items) {
    return items[Math.floor((items.length + 1) ** this.fraction()) - 1];
  }

  logNormal(sigma) {
    const radius = Math.sqrt(-2 * Math.log(1 - this.fraction()));
    return Math.exp(sigma * radius * Math.cos(2 * Math.PI * this.fraction()));
  }

  several(low, high, createItem) {
    return Array.from({ length: this.between(low, high) }, createItem);
  }

  shuffled(items) {
    const result = [...items];
    for (let lastIndex = result.length - 1; lastIndex > 0; lastIndex--) {
      const swapIndex = this.between(0, lastIndex);
      [result[lastIndex], result[swapIndex]] = [result[swapIndex], result[lastIndex]];
    }
    return result;
  }
}

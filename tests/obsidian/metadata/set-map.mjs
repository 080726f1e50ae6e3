const NONE = new Set();

/** Maps each key to a set of values. */
export class SetMap {
  #sets = new Map();

  get(key) {
    return this.#sets.get(key) ?? NONE;
  }

  add(key, value) {
    if (!this.#sets.has(key)) this.#sets.set(key, new Set());
    this.#sets.get(key).add(value);
  }

  delete(key, value) {
    const set = this.#sets.get(key);
    if (set?.delete(value) && set.size === 0) this.#sets.delete(key);
  }
}

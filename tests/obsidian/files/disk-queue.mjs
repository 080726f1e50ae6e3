/** Serializes the adapter's reads, writes and editor saves in call order. */
export class DiskQueue {
  #tail = Promise.resolve();

  run(operation) {
    const result = this.#tail.then(operation);
    this.#tail = result.catch(() => {});
    return result;
  }
}

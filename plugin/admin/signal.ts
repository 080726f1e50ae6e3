/** Notifies listeners of a state change. */
export class Signal {
  private readonly listeners = new Set<() => void>();

  /** Calls `listener` immediately and on each `emit`. Returns a function that unsubscribes. */
  watch(listener: () => void): () => void {
    listener();
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  emit(): void {
    for (const listener of [...this.listeners]) listener();
  }
}

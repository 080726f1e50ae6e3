/**
 * Calls a plugin's `callback`. An exception is reported to the window as an uncaught error and does not propagate to
 * the app.
 */
export function callGuarded(callback) {
  try {
    callback();
  } catch (error) {
    setTimeout(() => {
      throw error;
    });
  }
}

export class Events {
  /** The listener arrays are copied on write, so a listener may unsubscribe during dispatch. */
  #listeners = new Map();

  on(name, callback, context) {
    const ref = { events: this, name, callback, context };
    this.#listeners.set(name, [...this.#of(name), ref]);
    return ref;
  }

  off(name, callback) {
    for (const ref of this.#of(name)) if (ref.callback === callback) this.offref(ref);
  }

  offref(ref) {
    const remainingListeners = this.#of(ref.name).filter((candidate) => candidate !== ref);
    this.#listeners.set(ref.name, remainingListeners);
  }

  trigger(name, ...data) {
    for (const ref of this.#of(name)) callGuarded(() => ref.callback.apply(ref.context, data));
  }

  #of(name) {
    return this.#listeners.get(name) ?? [];
  }
}

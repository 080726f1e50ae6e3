import * as node from "node:timers";

/** Creates browser-style timers. They return numbers, so a call to `unref()` throws, as it does in the app. */
export function createTimers() {
  const pending = new Map();
  const clear = (id) => {
    node.clearTimeout(pending.get(id));
    pending.delete(id);
  };
  const track = (timer) => {
    pending.set(Number(timer), timer);
    return Number(timer);
  };
  const timers = {
    setTimeout(callback, delay, ...args) {
      const fire = () => {
        pending.delete(id);
        callback(...args);
      };
      const id = track(node.setTimeout(fire, delay));
      return id;
    },
    setInterval: (callback, delay, ...args) => track(node.setInterval(callback, delay, ...args)),
    clearTimeout: clear,
    clearInterval: clear,
  };
  return { timers, clearTimers: () => [...pending.keys()].forEach(clear) };
}

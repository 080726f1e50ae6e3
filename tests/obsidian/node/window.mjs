import * as linkedom from "linkedom";
import { Request } from "./request.mjs";
import { createTimers } from "./timers.mjs";
import { WebWorker } from "./worker.mjs";

const DOM_CLASSES = /^(Node|Element|DocumentFragment|HTML\w*Element)$/;

/** Creates a separate window that falls back to Node's globals, because the renderer exposes both. */
export function createWindow(clipboard) {
  const { document } = linkedom.parseHTML("<!doctype html><html><body></body></html>");
  const { timers, clearTimers } = createTimers();
  const workers = new Set();
  const events = new linkedom.EventTarget();

  const window = Object.create(nodeGlobals());
  Object.assign(
    window,
    Object.fromEntries(Object.entries(linkedom).filter(([name]) => DOM_CLASSES.test(name))),
    timers,
    {
      window,
      self: window,
      global: window,
      globalThis: window,
      document,
      Request,
      Worker: class Worker extends WebWorker {
        constructor(url) {
          super(url);
          workers.add(this);
          void this.exited.then(() => workers.delete(this));
        }
      },
      navigator: {
        userAgent: "Simulated Obsidian",
        clipboard: {
          readText: async () => clipboard.text,
          writeText: async (text) => void (clipboard.text = String(text)),
        },
      },
      addEventListener: events.addEventListener.bind(events),
      removeEventListener: events.removeEventListener.bind(events),
      dispatchEvent: events.dispatchEvent.bind(events),
    },
  );
  // The property is not enumerable, so that the global `Event` remains the class that Node's EventTarget accepts.
  Object.defineProperty(window, "Event", { value: linkedom.Event });
  Object.defineProperty(document, "defaultView", { value: window });

  return {
    window,
    ownGlobals: () => ({ ...window }),
    async closeWindow() {
      for (const type of ["beforeunload", "pagehide"]) window.dispatchEvent(new linkedom.Event(type));
      clearTimers();
      for (const worker of workers) worker.terminate();
      await Promise.all([...workers].map((worker) => worker.exited));
    },
  };
}

/** Reads fall back to the globals of this process; writes affect only the window. */
function nodeGlobals() {
  const globals = {};
  for (const name of Object.getOwnPropertyNames(globalThis)) {
    Object.defineProperty(globals, name, {
      get: () => globalThis[name],
      set(value) {
        Object.defineProperty(this, name, { value, writable: true, enumerable: true, configurable: true });
      },
    });
  }
  return globals;
}

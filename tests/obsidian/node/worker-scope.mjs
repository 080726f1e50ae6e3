// Emulates a Web Worker of the app's renderer in this thread, with both web globals and Node's globals.
import { runInThisContext } from "node:vm";
import { parentPort, workerData as script } from "node:worker_threads";
import { createImageBitmap, OffscreenCanvas } from "./canvas.mjs";
import { requireBuiltin } from "./modules.mjs";
import { createTimers } from "./timers.mjs";
import { WebEventTarget } from "./web-events.mjs";

const events = new WebEventTarget();

/** The worker keeps running after an uncaught error, and its parent receives only the message. */
function reportError(error) {
  const message = `Uncaught ${String(error)}`;
  if (events.emit("error", { message, error }, globalThis)) parentPort.postMessage({ type: "error", message });
}

Object.assign(globalThis, createTimers().timers, {
  self: globalThis,
  require: requireBuiltin,
  createImageBitmap,
  OffscreenCanvas,
  onmessage: null,
  reportError,
  postMessage: (data, transfer) => parentPort.postMessage({ type: "message", data }, transfer?.transfer ?? transfer),
  addEventListener: events.addEventListener.bind(events),
  removeEventListener: events.removeEventListener.bind(events),
  close: () => process.exit(),
});

process.on("uncaughtException", reportError);
// The parent is not notified of these events unless the worker forwards them.
process.on("unhandledRejection", (reason, promise) => {
  if (events.emit("unhandledrejection", { reason, promise }, globalThis))
    console.error("Uncaught (in promise)", reason);
});

const source = await script.text();
parentPort.on("message", (data) => events.emit("message", { data }, globalThis));
try {
  runInThisContext(source, { filename: "blob:worker" });
} catch (error) {
  reportError(error);
}

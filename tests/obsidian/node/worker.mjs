import { resolveObjectURL } from "node:buffer";
import { Worker as Thread } from "node:worker_threads";
import { WebEventTarget } from "./web-events.mjs";

/** Emulates a classic Web Worker from a Blob URL. `worker-scope.mjs` implements its global scope. */
export class WebWorker extends WebEventTarget {
  #thread;
  #terminated = false;

  constructor(url) {
    super();
    const script = resolveObjectURL(String(url));
    if (!script) throw new Error(`A worker needs a live Blob URL, not ${url}`);
    this.#thread = new Thread(new URL("worker-scope.mjs", import.meta.url), { workerData: script, execArgv: [] });
    this.#thread.on("message", ({ type, ...fields }) => this.#terminated || this.emit(type, fields));
    this.#thread.on("error", (error) => this.#terminated || this.emit("error", { message: error.message }));
    this.exited = new Promise((resolve) => this.#thread.once("exit", resolve));
  }

  postMessage(message, transfer) {
    this.#thread.postMessage(message, transfer?.transfer ?? transfer);
  }

  terminate() {
    this.#terminated = true;
    void this.#thread.terminate();
  }
}

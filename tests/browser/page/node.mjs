// Stand-ins for the parts of Node that the plugin uses and a plain browser lacks.
import { Buffer } from "buffer/";
import events from "events/";
import path from "path-browserify";
import { createServer } from "./http.mjs";
import { createFs, HOME } from "./fs.mjs";
import { createSystemError } from "./memory-disk.mjs";

// Node's `Buffer.equals` also accepts a `Uint8Array`, which the `buffer` package rejects.
Buffer.prototype.equals = function (other) {
  return Buffer.compare(this, other) === 0;
};

export const nodeGlobals = { Buffer, global: globalThis, process: { platform: "linux", env: {}, versions: {} } };

export function createNodeModules(disk) {
  return {
    events,
    path,
    fs: createFs(disk),
    os: { homedir: () => HOME },
    net: { createServer: () => new LockServer() },
    http: { createServer },
    // The SDK's Node package loads these two for a transport that the plugin does not use.
    http2: {},
    stream: {},
    buffer: { Buffer, isUtf8: (bytes) => Buffer.from(bytes.toString()).equals(bytes) },
    crypto: {
      createHash,
      randomBytes: (count) => Buffer.from(crypto.getRandomValues(new Uint8Array(count))),
      timingSafeEqual: (left, right) => left.equals(right),
    },
    timers: {
      setInterval: setInterval.bind(window),
      clearInterval: clearInterval.bind(window),
      setTimeout: (callback, delayMs) => new Timeout(setTimeout(callback, delayMs)),
      clearTimeout: (timeout) => clearTimeout(timeout?.id),
    },
    "timers/promises": { setTimeout: (ms) => new Promise((resolve) => setTimeout(resolve, ms)) },
    util: { promisify },
    child_process: {
      execFile: (program, ...rest) => queueMicrotask(() => rest.at(-1)(createSystemError("ENOENT", program))),
    },
  };
}

class Timeout {
  constructor(id) {
    this.id = id;
  }

  unref() {
    return this;
  }
}

function promisify(callbackFunction) {
  return (...args) =>
    new Promise((resolve, reject) =>
      callbackFunction(...args, (error, value) => (error ? reject(error) : resolve(value))),
    );
}

/** For the lock, which nobody else in a page can hold. */
class LockServer extends events {
  listen() {
    queueMicrotask(() => this.emit("listening"));
    return this;
  }

  close() {}
}

/** No hash at all: the plugin only makes names of it, and a page has one vault. */
const createHash = () => ({ update: () => ({ digest: () => "0".repeat(64) }) });

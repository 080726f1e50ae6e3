import { createRequire, isBuiltin } from "node:module";
import { isAbsolute, join, relative, sep } from "node:path";

const nodeRequire = createRequire(import.meta.url);

const workerThreads = {
  ...nodeRequire("node:worker_threads"),
  isMainThread: true,
  parentPort: null,
  workerData: null,
  Worker: function Worker() {
    throw new Error("The V8 platform used by this instance of Node does not support creating Workers");
  },
};

/** Loads only Node's built-in modules, because an installed plugin has no `node_modules`. */
export function requireBuiltin(name) {
  if (!isBuiltin(name)) throw new Error(`Cannot find module '${name}'`);
  return name.replace(/^node:/, "") === "worker_threads" ? workerThreads : nodeRequire(name);
}

/** Provides the modules that a plugin can `require`, except `obsidian`. */
export class NodeModules {
  #servers = new Set();
  #replaced;

  constructor(disk, clipboard) {
    const http = requireBuiltin("http");
    const createServer = (...args) => {
      const server = http.createServer(...args);
      return server.on("listening", () => this.#servers.add(server)).on("close", () => this.#servers.delete(server));
    };
    this.#replaced = {
      http: { ...http, createServer },
      electron: { clipboard: { readText: () => clipboard.text, writeText: (text) => void (clipboard.text = text) } },
      ...(disk.caseInsensitive && createCaseInsensitiveFs(disk)),
    };
  }

  require(name) {
    return this.#replaced[name.replace(/^node:/, "")] ?? requireBuiltin(name);
  }

  ports() {
    return [...this.#servers].filter((server) => server.listening).map((server) => server.address().port);
  }
}

const TAKES_A_PATH = /^(access|exists|lstat|open|opendir|readdir|readFile|readlink|realpath|stat|native)(Sync)?$/;

/** Wraps `fs` so that the plugin's direct file access is consistent with that of the app. */
function createCaseInsensitiveFs(disk) {
  const toStoredCase = (path) => {
    for (const root of typeof path === "string" ? [disk.root, disk.realRoot] : []) {
      const names = relative(root, path).split(sep);
      if (isAbsolute(path) && names[0] && names[0] !== "..") return join(root, disk.spelling(names.join("/")));
    }
    return path;
  };
  const wrap = (name, member) => {
    if (!TAKES_A_PATH.test(name)) return member;
    return Object.assign((path, ...rest) => member(toStoredCase(path), ...rest), wrapAll(member));
  };
  const wrapAll = (module) =>
    Object.fromEntries(Object.entries(module).map(([name, member]) => [name, wrap(name, member)]));
  const promises = wrapAll(requireBuiltin("fs/promises"));
  const fs = { ...wrapAll(requireBuiltin("fs")), promises };
  const resolveToStoredCase = fs.realpathSync.native;
  const resolveToGivenCase = (path) => {
    const realPath = resolveToStoredCase(path);
    return realPath.toLowerCase() === path.toLowerCase() ? path : realPath;
  };
  const throwUnknownError = (path) => {
    throw Object.assign(new Error(`UNKNOWN: unknown error, realpath '${path}'`), { code: "UNKNOWN" });
  };
  const variants = {
    "stored-case": resolveToStoredCase,
    "given-case": resolveToGivenCase,
    unsupported: throwUnknownError,
  };
  // Node's JavaScript implementation never corrects letter case.
  fs.realpathSync = Object.assign((path) => resolveToGivenCase(path), { native: variants[disk.nativeRealpath] });
  return { fs, "fs/promises": promises };
}

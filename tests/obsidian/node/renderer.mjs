import { createRequire } from "node:module";
import { compileFunction } from "node:vm";
import { NodeModules } from "./modules.mjs";
import { createWindow } from "./window.mjs";

/** Emulates Electron's renderer: a window, Node's modules, and a scope in which to evaluate a plugin. */
export function createRenderer(disk) {
  const clipboard = { text: "" };
  const { window, ownGlobals, closeWindow } = createWindow(clipboard);
  const modules = new NodeModules(disk, clipboard);
  return {
    window,
    clipboard,
    moment: (window.moment = loadOwnMoment()),
    loadPdfJs: () => import("pdfjs-dist/legacy/build/pdf.mjs"),
    ports: () => modules.ports(),
    close: closeWindow,

    /** The window's globals are passed as parameters, which isolates them from other apps and from Node's globals. */
    evaluate(source, obsidian) {
      const module = { exports: {} };
      const require = (name) => (name === "obsidian" ? obsidian : modules.require(name));
      const scope = { ...ownGlobals(), module, exports: module.exports, require };
      const run = compileFunction(`(function () {${source}\n})()`, Object.keys(scope), { filename: "plugin:main.js" });
      run(...Object.values(scope));
      return module.exports;
    },
  };
}

/** Loads a separate instance of moment, because its locale is global and each app has its own language. */
function loadOwnMoment() {
  const require = createRequire(import.meta.url);
  const path = require.resolve("moment/min/moment-with-locales.min.js");
  delete require.cache[path];
  return require(path);
}

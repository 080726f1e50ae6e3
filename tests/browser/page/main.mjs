// Runs the simulated app in the page, with the browser as its renderer.
import moment from "moment/min/moment-with-locales.js";
import { Buffer } from "buffer/";
import { Simulation } from "../../obsidian/simulation.mjs";
import { getListeningPorts, sendRequest } from "./http.mjs";
import { MemoryDisk } from "./memory-disk.mjs";
import { nodeGlobals, createNodeModules } from "./node.mjs";

function createRenderer(disk) {
  const modules = createNodeModules(disk);
  return {
    window,
    moment,
    ports: getListeningPorts,
    close() {},
    evaluate(source, obsidian) {
      const module = { exports: {} };
      const require = (name) => {
        const resolvedModule = name === "obsidian" ? obsidian : modules[name.replace(/^node:/, "")];
        if (!resolvedModule) throw new Error(`The page has no stand-in for the module ${name}`);
        return resolvedModule;
      };
      new Function("module", "exports", "require", source)(module, module.exports, require);
      return module.exports;
    },
  };
}

async function startApp({ files, theme, ...options }) {
  document.body.className = `theme-${theme}`;
  const disk = new MemoryDisk();
  for (const [path, base64] of Object.entries(files)) disk.seed(path, Buffer.from(base64, "base64"));
  window.sim = await Simulation.start({ ...options, disk, renderer: createRenderer(disk) });
}

Object.assign(window, nodeGlobals, { startApp, sendRequest });

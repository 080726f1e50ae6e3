// Checks that each top-level module of src/ refers only to modules in later layers.
import { readdirSync, readFileSync } from "node:fs";
import { join, sep } from "node:path";
import { fail, root } from "../setup.mjs";

/** The modules of one layer do not refer to each other. */
const LAYERS = [
  ["wasm"],
  ["engine"],
  ["api"],
  ["commands"],
  ["framework"],
  ["retrieval", "study"],
  ["integrations"],
  ["access"],
  ["change"],
  ["query"],
  ["search"],
  ["scan"],
  ["vault"],
  ["note"],
  ["text"],
  ["protocol"],
  ["host", "summary", "warning"],
  ["error"],
  ["limits"],
];

const getLayerIndex = (module) => LAYERS.findIndex((layer) => layer.includes(module));

function findViolations(path) {
  const module = path.split(sep)[0].replace(/\.rs$/, "");
  if (getLayerIndex(module) < 0) return [`src/${path}: the module ${module} is in no layer`];
  const source = readFileSync(join(root, "src", path), "utf8");
  // A re-export of lib.rs, a group or a `super` that leaves the module would hide the layer of its target.
  const depth = path.split(sep).length - (path.endsWith("mod.rs") ? 1 : 0);
  const reference = new RegExp(String.raw`(?:\bcrate::|^use (?:super::){${depth}})(\w+|\{)`, "gm");
  const targets = new Set([...source.matchAll(reference)].map(([, target]) => target));
  const isAllowed = (target) => target === module || getLayerIndex(target) > getLayerIndex(module);
  return [...targets].filter((target) => !isAllowed(target)).map((target) => `src/${path} refers to crate::${target}`);
}

const paths = readdirSync(join(root, "src"), { recursive: true }).filter(
  (path) => path.endsWith(".rs") && path !== "lib.rs",
);
const violations = paths.flatMap(findViolations);
if (violations.length > 0) fail(`The import order in docs/architecture.md is violated:\n${violations.join("\n")}`);
console.log(`${paths.length} files follow the import order.`);

// Rust → pkg/ → one module and one worker script → main.js and dist/vaultwright.cjs. The bridge → dist/vaultwright.mcpb.
// PDF.js → dist/pdfjs.mjs and the image codecs → dist/image-worker.mjs, for the CLI only.
//   --quick       leave out link-time optimisation and wasm-opt
//   --shell-only  bundle the TypeScript around the module that pkg/ already holds
import { createHash } from "node:crypto";
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { parseArgs } from "node:util";
import { gzipSync } from "node:zlib";
import { formatNotices, listCrateNotices, listPackageNotices } from "./licenses.mjs";
import { cargoHome, fail, output, root, run, setUpPackages, setUpRust, wasmTarget } from "./setup.mjs";

/** Obsidian Sync's standard plan skips larger files. */
const MAX_PLUGIN_BYTES = 5_000_000;
const WASM_FEATURES = ["simd", "bulk-memory", "multivalue", "nontrapping-float-to-int", "reference-types", "sign-ext"];
const MODULE = "vaultwright_bg.wasm";
const PDF_LIBRARY = "pdfjs.mjs";
const IMAGE_WORKER = "image-worker.mjs";
const pkg = join(root, "pkg");

const { values: flags } = parseArgs({ options: { quick: { type: "boolean" }, "shell-only": { type: "boolean" } } });

setUpPackages();
if (!flags["shell-only"]) {
  setUpRust();
  bindCore(compileCore());
}
await bundleShell();

/** Returns the path of cargo's output. */
function compileCore() {
  const profile = flags.quick ? "quick" : "release";
  const metadata = JSON.parse(output("cargo", ["metadata", "--no-deps", "--format-version", "1"]));
  const targetDirectory = metadata.target_directory;
  // Panic messages contain source paths, and a release must not reveal its build directory.
  run("cargo", ["fetch", "--target", wasmTarget]);
  const registries = join(cargoHome, "registry", "src");
  const remaps = [
    // Cargo uses relative paths for the crate's sources, so only generated sources need this. Remapping the checkout
    // would make two checkouts that share a target directory recompile every dependency.
    `${dirname(targetDirectory)}=.`,
    `${output("rustc", ["--print", "sysroot"])}=rust`,
    ...(existsSync(registries) ? readdirSync(registries) : []).map((name) => `${join(registries, name)}=crates`),
  ].map((remap) => `--remap-path-prefix=${remap}`);
  // `--config` adds to the flags in .cargo/config.toml, where RUSTFLAGS would replace them.
  const config = `target.${wasmTarget}.rustflags=${JSON.stringify(remaps)}`;
  run("cargo", ["build", "--profile", profile, "--lib", "--target", wasmTarget, "--config", config]);
  return join(targetDirectory, wasmTarget, profile, "vaultwright.wasm");
}

function bindCore(wasmPath) {
  const hash = createHash("sha256").update(readFileSync(wasmPath)).digest("hex");
  const fingerprintFile = join(pkg, "built-from");
  const fingerprint = flags.quick ? `${hash} quick` : hash;
  if (existsSync(fingerprintFile) && [hash, fingerprint].includes(readFileSync(fingerprintFile, "utf8"))) return;

  const stagingDirectory = mkdtempSync(join(dirname(wasmPath), "bindings-"));
  const outputArguments = ["--out-name", "vaultwright", "--out-dir", stagingDirectory];
  run("wasm-bindgen", ["--target", "web", "--omit-default-module-path", ...outputArguments, wasmPath]);
  if (!flags.quick) {
    console.error("Optimising the module. `npm run build -- --quick` leaves this out.");
    const module = join(stagingDirectory, MODULE);
    const features = WASM_FEATURES.map((feature) => `--enable-${feature}`);
    run(process.execPath, ["node_modules/binaryen/bin/wasm-opt", "-O2", ...features, module, "-o", module]);
  }
  for (const name of readdirSync(stagingDirectory))
    writeAtomically(join(pkg, name), readFileSync(join(stagingDirectory, name)));
  writeAtomically(fingerprintFile, fingerprint);
  rmSync(stagingDirectory, { recursive: true });
}

async function bundleShell() {
  if (!existsSync(join(pkg, MODULE))) fail("pkg/ holds no module yet. Build once without --shell-only.");
  const gzipped = gzipSync(readFileSync(join(pkg, MODULE)), { level: 9 });
  const worker = await bundle("plugin/core/worker.ts", { format: "iife" });
  const canvasWorker = await bundle("plugin/images/canvas-worker.ts", { format: "iife" });
  const crateNotices = listCrateNotices(join(pkg, "crate-notices.json"));

  // The bridge is not minified, so that users can audit the code that receives their key.
  const bridgeSource = await bundle("plugin/bridge/main.ts", { platform: "node", format: "cjs", minify: false });
  const bridge = createInlinePlugin("inline:bridge", bridgeSource, "text");

  const shellOptions = {
    platform: "node",
    format: "cjs",
    // The SDK's Node shims bring Ajv, which generates code at run time.
    alias: {
      "@modelcontextprotocol/server/_shims": "./node_modules/@modelcontextprotocol/server/dist/shimsBrowser.mjs",
    },
    // zod also generates code, but falls back if `Function` is unavailable. The SDK's `instanceof` needs the prototype.
    define: { Function: "undefined", "Function.prototype": "globalThis.Function.prototype" },
    plugins: [
      createInlinePlugin("inline:module", gzipped, "base64"),
      createInlinePlugin("inline:worker", worker, "text"),
      createInlinePlugin("inline:image-worker", canvasWorker, "text"),
      bridge,
    ],
    notices: crateNotices,
  };
  const [plugin, command, pdfLibrary, imageWorker] = await Promise.all([
    bundle("plugin/main.ts", { ...shellOptions, external: ["obsidian"] }),
    bundle("plugin/cli/main.ts", {
      ...shellOptions,
      banner: { js: "#!/usr/bin/env node" },
      plugins: [...shellOptions.plugins, createExternalPlugin("./pdf-library", PDF_LIBRARY)],
    }),
    // PDF.js prints warnings to stdout, which carries MCP messages under --stdio.
    bundle("plugin/hosts/filesystem/pdf-library.ts", { platform: "node", format: "esm", drop: ["console"] }),
    // The "neutral" platform selects the codecs' entry points that do not read their modules from files.
    bundle("plugin/images/wasm-worker.ts", {
      platform: "neutral",
      mainFields: ["main"],
      external: ["node:*"],
      loader: { ".wasm": "binary" },
    }),
  ]);

  const size = Buffer.byteLength(plugin);
  if (size > MAX_PLUGIN_BYTES)
    fail(`main.js has ${size} bytes, and the limit of Obsidian Sync is ${MAX_PLUGIN_BYTES}.`);
  writeAtomically(join(root, "main.js"), plugin);
  writeAtomically(join(root, "dist", PDF_LIBRARY), pdfLibrary);
  writeAtomically(join(root, "dist", IMAGE_WORKER), imageWorker);
  writeAtomically(join(root, "dist", "vaultwright.cjs"), command, 0o755);
  writeAtomically(join(root, "dist", "vaultwright.mcpb"), await packBridge(bridge));
  console.error(`Built main.js (${(size / 1e6).toFixed(2)} MB), dist/vaultwright.cjs and dist/vaultwright.mcpb.`);
}

/** Builds the `.mcpb` archive with the plugin's `createBundle`, so that both produce the same format. */
async function packBridge(bridge) {
  const [{ createBundle }, { DEFAULT_PORT, formatMcpUrl }] = await Promise.all(
    ["plugin/clients/bundle.ts", "plugin/server/http/listen.ts"].map(async (entry) => {
      const code = await bundle(entry, { platform: "node", format: "esm", plugins: [bridge] });
      return import(`data:text/javascript,${encodeURIComponent(code)}`);
    }),
  );
  return createBundle(formatMcpUrl(DEFAULT_PORT), "");
}

/** Returns the bundle, followed by the license notices of its npm packages and by `notices`. */
async function bundle(entry, { notices = [], ...options }) {
  // The import is dynamic, because `setUpPackages` may have just installed esbuild.
  const { build } = await import("esbuild");
  const commonOptions = { absWorkingDir: root, bundle: true, minify: true, target: "es2022", write: false };
  const { outputFiles, metafile } = await build({ ...commonOptions, metafile: true, entryPoints: [entry], ...options });
  const inputPaths = Object.values(metafile.outputs).flatMap(({ inputs }) => Object.keys(inputs));
  const allNotices = [...notices, ...listPackageNotices(inputPaths)];
  return outputFiles[0].text + (allNotices.length > 0 ? formatNotices(allNotices) : "");
}

/** Returns an esbuild plugin that resolves the import `name` to `contents`. */
function createInlinePlugin(name, contents, loader) {
  return {
    name,
    setup(build) {
      build.onResolve({ filter: new RegExp(`^${name}$`) }, () => ({ path: name, namespace: "inline" }));
      build.onLoad({ filter: new RegExp(`^${name}$`), namespace: "inline" }, () => ({ contents, loader }));
    },
  };
}

/** Returns an esbuild plugin that resolves the import `name` to the external `file` in the bundle's directory. */
function createExternalPlugin(name, file) {
  return {
    name,
    setup: (build) =>
      build.onResolve({ filter: new RegExp(`^${name}$`) }, () => ({ path: `./${file}`, external: true })),
  };
}

/** Writes `file` through a rename, since a server or test may load it during the build. */
function writeAtomically(file, contents, mode) {
  mkdirSync(dirname(file), { recursive: true });
  const temporaryPath = `${file}.${process.pid}.tmp`;
  writeFileSync(temporaryPath, contents, { mode });
  renameSync(temporaryPath, file);
}

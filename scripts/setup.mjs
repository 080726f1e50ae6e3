// Installs missing build dependencies on a machine that has only Rust and Node. It imports no package, because none may
// be installed.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("..", import.meta.url));
export const cargoHome = process.env.CARGO_HOME ?? join(homedir(), ".cargo");
export const wasmTarget = "wasm32-unknown-unknown";

// `cargo install` writes to this directory, which is not in PATH if Rust was installed by a package manager.
process.env.PATH = [join(cargoHome, "bin"), process.env.PATH].join(delimiter);

/** Runs a program or exits. Its output goes to stderr, since `npm start -- --stdio` needs stdout for MCP. */
export function run(program, args, options) {
  const { status, error } = spawnSync(program, args, { cwd: root, stdio: ["ignore", 2, 2], ...options });
  if (status !== 0) fail(`\`${program} ${args.join(" ")}\` failed${error ? `: ${error.message}` : "."}`);
}

/** Returns the output of a program, or undefined if the program is missing or fails. */
export function output(program, args) {
  const { status, stdout } = spawnSync(program, args, { cwd: root, encoding: "utf8", maxBuffer: Infinity });
  return status === 0 ? stdout.trim() : undefined;
}

export function fail(message) {
  console.error(message);
  process.exit(1);
}

function readPackage(directory) {
  const file = join(root, directory, "package.json");
  return existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : undefined;
}

export function setUpPackages() {
  const pinned = Object.entries(readPackage(".").devDependencies);
  if (pinned.every(([name, version]) => readPackage(`node_modules/${name}`)?.version === version)) return;
  // On Windows npm is a batch file, which only a shell can start.
  run("npm", ["ci", "--include=dev"], { shell: process.platform === "win32" });
}

export function setUpRust() {
  const targetLibraries = output("rustc", ["--print", "target-libdir", "--target", wasmTarget]);
  if (!targetLibraries) fail("Vaultwright's core is written in Rust. Install it from https://rustup.rs and try again.");
  if (!existsSync(targetLibraries)) run("rustup", ["target", "add", wasmTarget]);

  const [, version] = /name = "wasm-bindgen"\s+version = "(.+)"/.exec(readFileSync(join(root, "Cargo.lock"), "utf8"));
  if (output("wasm-bindgen", ["--version"])?.split(" ")[1] === version) return;
  console.error(`Installing wasm-bindgen ${version}. This takes a few minutes, once.`);
  run("cargo", ["install", "wasm-bindgen-cli", "--locked", "--version", version]);
}

// `npm start [-- <folder> flags]` builds and then serves the given directory, or a temporary copy of the sample vault.
import { cpSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { root, run } from "./setup.mjs";

function copySampleVault() {
  const tempDirectory = mkdtempSync(join(tmpdir(), "vaultwright-"));
  process.on("exit", () => rmSync(tempDirectory, { recursive: true, force: true }));
  // The key of the temporary copy is deleted with the copy.
  process.env.VAULTWRIGHT_HOME ??= join(tempDirectory, "state");
  const vault = join(tempDirectory, "Sample vault");
  cpSync(join(root, "tests", "sample-vault"), vault, { recursive: true });
  return vault;
}

run(process.execPath, ["scripts/build.mjs"]);

// npm runs scripts in the project directory, but a relative path refers to the user's working directory.
process.chdir(process.env.INIT_CWD ?? ".");
const args = process.argv.slice(2);
if (args.length === 0 || args[0].startsWith("-")) args.unshift(copySampleVault());
process.argv.splice(2, Infinity, "serve", ...args);
await import("../dist/vaultwright.cjs");

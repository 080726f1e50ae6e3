// Installs the command outside the checkout, from `npm pack` and from a git URL, and smoke-tests each installation.
import assert from "node:assert/strict";
import { cpSync, existsSync, lstatSync, mkdirSync, mkdtempSync, readdirSync, readFileSync } from "node:fs";
import { rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { output, root, run } from "../setup.mjs";

const tempDirectory = mkdtempSync(join(tmpdir(), "vaultwright-package-"));
process.on("exit", () => rmSync(tempDirectory, { recursive: true, force: true }));

const withoutRust = { ...process.env, PATH: linkPrograms(["node", "npm", "sh"]) };
// Sharing the checkout's target directory avoids recompiling dependencies.
const { target_directory } = JSON.parse(output("cargo", ["metadata", "--no-deps", "--format-version", "1"]));
const withRust = { ...process.env, CARGO_TARGET_DIR: target_directory };

const repository = commitWorkingTree();
run("npm", ["ci", "--omit=dev", "--no-audit", "--no-fund"], { cwd: repository, env: withoutRust });
assert(!existsSync(join(repository, "main.js")), "`npm ci` in a checkout must not build.");

await check("tarball", pack(), withoutRust);
await check("git", `git+${pathToFileURL(repository)}`, withRust);

function directory(...names) {
  const path = join(tempDirectory, ...names);
  mkdirSync(path, { recursive: true });
  return path;
}

/**
 * Returns a directory that contains only the programs in `names`, because their original directories may also contain
 * Rust.
 */
function linkPrograms(names) {
  const bin = directory("bin");
  for (const name of names) symlinkSync(output("sh", ["-c", `command -v ${name}`]), join(bin, name));
  return bin;
}

/**
 * Commits the working tree. With a clone of HEAD, cargo would leave a core without the uncommitted edits in the shared
 * target directory.
 */
function commitWorkingTree() {
  const copy = directory("repository");
  for (const name of output("git", ["ls-files", "-z", "--cached", "--others", "--exclude-standard"]).split("\0")) {
    if (lstatSync(join(root, name), { throwIfNoEntry: false })?.isFile()) cpSync(join(root, name), join(copy, name));
  }
  const settings = ["user.name=check-package", "user.email=", "commit.gpgsign=false"].flatMap((setting) => [
    "-c",
    setting,
  ]);
  for (const args of ["init -q -b main", "add .", "commit -q -m Snapshot"]) {
    run("git", [...settings, ...args.split(" ")], { cwd: copy });
  }
  return copy;
}

function pack() {
  const destination = directory("packed");
  run("npm", ["pack", "--loglevel=warn", "--pack-destination", destination]);
  return join(destination, readdirSync(destination)[0]);
}

async function check(name, spec, env) {
  const project = directory(name, "project");
  writeFileSync(join(project, "package.json"), "{}");
  run("npm", ["install", "--prefer-offline", "--no-audit", "--no-fund", spec], { cwd: project, env });
  const command = join(project, "node_modules", ".bin", "vaultwright");
  const vault = directory(name, "vault");
  const options = { cwd: vault, env: { PATH: withoutRust.PATH, VAULTWRIGHT_HOME: directory(name, "state") } };
  await checkServe(command, vault, options);
  checkInstall(command, vault, options);
  console.log(`Installed from ${name}, the command searches, writes, reads a PDF and installs the plugin.`);
}

async function checkServe(command, vault, options) {
  writeFileSync(join(vault, "Herons.md"), "Herons wade in shallow water.\n");
  cpSync(join(root, "tests", "smoke", "page.pdf"), join(vault, "page.pdf"));
  const client = new Client({ name: "check-package", version: "1.0.0" });
  await client.connect(new StdioClientTransport({ command, args: ["serve", vault, "--stdio"], ...options }));
  async function call(name, args) {
    const { content, isError } = await client.callTool({ name, arguments: args });
    const text = content.map((part) => part.text).join("\n");
    assert(!isError, text);
    return text;
  }
  try {
    assert.match(await call("search_notes", { query: "shallow water" }), /"path":"Herons\.md"/);
    const params = { path: "Herons.md", content: "They eat fish." };
    await call("run_command", { command: "append", params, confirm: true });
    assert.match(readFileSync(join(vault, "Herons.md"), "utf8"), /water\.\s+They eat fish\./);
    assert.match(await call("read_note", { path: "page.pdf" }), /Kingfishers dive/);
  } finally {
    await client.close();
  }
}

function checkInstall(command, vault, options) {
  run(command, ["install", vault], { ...options, stdio: ["ignore", "ignore", 2] });
  const readInstalledFile = (name) => readFileSync(join(vault, ".obsidian", "plugins", "vaultwright", name), "utf8");
  for (const name of ["manifest.json", "styles.css"]) {
    assert.equal(readInstalledFile(name), readFileSync(join(root, name), "utf8"));
  }
  assert(readInstalledFile("main.js").includes('require("obsidian")'), "main.js is not the plugin.");
}

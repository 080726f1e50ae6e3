// Checks durability on a real file system: serves a vault on a loop-mounted ext4 image, copies the image directly after
// each acknowledged change, as a power cut would leave it, and compares the copy with the live vault. It needs root.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { root } from "../setup.mjs";

const IMAGE_BYTES = 16 << 20;
const NOTES = { "A.md": "# One\nfirst\n\n# Two\nsecond [[B]]\n", "B.md": "[[A#One]]\n" };
const CALLS = [
  ["extract_section", { path: "A", section: "One", to: "New/One" }],
  ["append_note", { path: "B", content: "line\n".repeat(2000) }],
  ["move_note", { path: "B", to: "Moved/C" }],
  ["delete_note", { path: "A" }],
  ["undo", {}],
];

const { values: flags } = parseArgs({
  options: { command: { type: "string", default: join(root, "dist", "vaultwright.cjs") } },
});
const directory = fs.mkdtempSync(join(tmpdir(), "vaultwright-power-cut-"));
const [image, imageCopy, mountPoint] = ["disk.img", "copy.img", "mount"].map((name) => join(directory, name));
const vault = join(mountPoint, "vault");

/** Runs `task` while `imagePath` is mounted. The long commit interval leaves all flushing to the server. */
async function withMount(imagePath, task) {
  execFileSync("mount", ["-o", "loop,commit=600", imagePath, mountPoint]);
  try {
    return await task();
  } finally {
    execFileSync("umount", [mountPoint]);
  }
}

/** Runs `task` with a function that calls a command on a new server. */
async function withServer(task) {
  const client = new Client({ name: "check-power-cut", version: "1.0.0" });
  const env = { ...process.env, VAULTWRIGHT_HOME: join(mountPoint, "home") };
  const args = [flags.command, "serve", vault, "--stdio"];
  await client.connect(new StdioClientTransport({ command: process.execPath, args, env }));
  try {
    return await task(async (command, params) => {
      const { isError, content } = await client.callTool({
        name: "run_command",
        arguments: { command, params, confirm: true },
      });
      assert.ok(!isError, content[0].text);
      return content[0].text;
    });
  } finally {
    await client.close();
  }
}

async function readVaultAndJournal(call) {
  const changes = await call("list_changes", {});
  const paths = fs.readdirSync(vault, { recursive: true }).filter((path) => path.endsWith(".md"));
  return {
    changes,
    files: Object.fromEntries(paths.map((path) => [path, fs.readFileSync(join(vault, path), "utf8")])),
  };
}

/** Returns false if this machine cannot mount an image. */
async function createImage() {
  fs.mkdirSync(mountPoint);
  fs.writeFileSync(image, Buffer.alloc(IMAGE_BYTES));
  try {
    execFileSync("mkfs.ext4", ["-q", image]);
    await withMount(image, () => fs.mkdirSync(vault));
  } catch {
    return false;
  }
  await withMount(image, () =>
    Object.entries(NOTES).forEach(([path, text]) => fs.writeFileSync(join(vault, path), text)),
  );
  return true;
}

try {
  const isSupported = await createImage();
  if (!isSupported) console.log("Skipped: this machine cannot mount an ext4 image.");
  for (const [command, params] of isSupported ? CALLS : []) {
    const expected = await withMount(image, () =>
      withServer(async (call) => {
        await call(command, params);
        fs.copyFileSync(image, imageCopy);
        return readVaultAndJournal(call);
      }),
    );
    assert.deepEqual(await withMount(imageCopy, () => withServer(readVaultAndJournal)), expected);
    console.log(`${command} survived a power cut.`);
  }
} finally {
  fs.rmSync(directory, { recursive: true, force: true });
}

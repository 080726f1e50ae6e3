// Tests the shell's modules against emulated macOS and Windows file systems.
import { chmodSync } from "node:fs";
import { delimiter } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { VaultFileSystem } from "../../plugin/hosts/shared/vault-file-system";
import { downloadFile } from "../../plugin/hosts/shared/icloud";
import { TempDirectory } from "./harness/index.mjs";

// As libuv does on Windows, `readdirSync` reports a reparse point as a link, while `lstatSync` reports a directory.
vi.mock("node:fs", async (importOriginal) => {
  const fs = await importOriginal();
  const toReparsePoint = ({ name }) => ({ name, isDirectory: () => false, isFile: () => false });
  const readdirSync = (path, options) =>
    fs.readdirSync(path, options).map((entry) => (entry.name === "OneDrive" ? toReparsePoint(entry) : entry));
  return { ...fs, readdirSync };
});

test("a directory that is a reparse point is listed, and a symbolic link is not", () => {
  const vault = new TempDirectory({ "OneDrive/A.md": "", "Plain/B.md": "" });
  vault.link("Link", vault.path("Plain"));
  const kinds = Object.fromEntries(
    [...new VaultFileSystem(vault.root).listEntries("")].map(({ path, kind }) => [path, kind]),
  );
  expect(kinds).toEqual({ OneDrive: "folder", Plain: "folder", Link: "link" });
});

test("a dataless file that brctl refuses is downloaded by reading it", async () => {
  const programs = new TempDirectory({ brctl: "#!/bin/sh\nexit 1", head: '#!/bin/sh\nprintf downloaded > "$3"' });
  for (const name of ["brctl", "head"]) chmodSync(programs.path(name), 0o755);
  vi.stubEnv("PATH", programs.root + delimiter + process.env.PATH);
  onTestFinished(() => void vi.unstubAllEnvs());
  const vault = new TempDirectory({ "A.md": "" });
  expect(await downloadFile(vault.path("A.md"), () => vault.read("A.md") === "downloaded")).toBe(true);
});

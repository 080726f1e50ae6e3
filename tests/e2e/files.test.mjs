import { execFileSync } from "node:child_process";
import { delimiter } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { appHost, TempDirectory, folderHost, hosts } from "./harness/index.mjs";

const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
const onWindows = process.platform === "win32";

async function expectRefused(client, path) {
  const reply = await client.read(path);
  expect(reply, path).toMatchObject({ isError: true, error: expect.stringMatching(/^(forbidden|invalid_path)$/) });
  expect(JSON.stringify(reply)).not.toContain("classified");
}

describe.each(hosts)("$name", (host) => {
  test("every listed path can be read", async () => {
    const files = {
      "Cafe\u0301/Re\u0301sume\u0301.md": "decomposed",
      "图书馆/学习.md": "学习",
      "a b/c.d.md": "\r\nCRLF\r\n",
    };
    const { client } = await host.serve(files);
    const texts = await Promise.all((await client.list()).map(async (path) => (await client.read(path)).text));
    expect(texts.sort()).toEqual(Object.values(files).sort());
  });

  test("a directory with thousands of files is listed completely", async () => {
    const { client } = await host.serve(Object.fromEntries(Array.from({ length: 2001 }, (_, n) => [`${n}.png`, ""])));
    expect(await client.call("run_command", { command: "list_files" })).toMatchObject({ total: 2001 });
  });

  test("the core receives file bytes unchanged", async () => {
    const { client } = await host.serve({
      "Latin.md": Buffer.from("fine\ncaf\xe9\n", "latin1"),
      "Marked.md": "\ufeff---\nstatus: open\n---\n",
      "pixel.png": Buffer.from(PIXEL, "base64"),
    });
    expect(await client.read("Latin.md")).toMatchObject({ isError: true, error: "not_utf8" });
    expect(await client.find("[status:open]")).toEqual(["Marked.md"]);
    expect((await client.read("pixel.png")).content).toContainEqual({
      type: "image",
      mimeType: "image/png",
      data: PIXEL,
    });
  });

  test("dot directories, node_modules and external paths are not listed, searched or read", async () => {
    const externalDirectory = new TempDirectory({ "x.md": "classified" });
    const hidden = [".obsidian/notes.md", ".git/x.md", "Code/node_modules/x.md"];
    const { client } = await host.serve({
      "A.md": "",
      ...Object.fromEntries(hidden.map((path) => [path, "classified"])),
    });
    expect(await client.list()).toEqual(["A.md"]);
    expect(await client.find("classified")).toEqual([]);
    for (const path of [...hidden, "../x", ".OBSIDIAN\\notes.md"]) await expectRefused(client, path);
    expect(await client.read(externalDirectory.path("x.md"))).toMatchObject({ isError: true, text: undefined });
  });

  test.skipIf(onWindows)("a link that leaves the vault, or leads into a dot folder, is refused", async () => {
    const externalDirectory = new TempDirectory({ "Secret.md": "classified" });
    const vault = new TempDirectory({ "A.md": "", ".private/Diary.md": "classified" });
    vault.link("File.md", externalDirectory.path("Secret.md"));
    vault.link("Away", externalDirectory.root);
    vault.link("Inward", ".private");
    vault.link("Loop", ".");
    const { client } = await host.serve(vault);
    expect(await client.list()).toEqual(["A.md"]);
    expect(await client.find("classified")).toEqual([]);
    for (const path of ["File.md", "Away/Secret.md", "Away/Absent.md", "Inward/Diary.md"])
      await expectRefused(client, path);
  });

  test.skipIf(onWindows)("a note whose folder becomes a link to elsewhere is no longer read", async () => {
    const externalDirectory = new TempDirectory({ "A.md": "classified" });
    const { client, vault } = await host.serve({ "Notes/A.md": "mine" });
    vault.remove("Notes");
    vault.link("Notes", externalDirectory.root);
    expect(await client.read("Notes/A.md")).toMatchObject({ isError: true, text: undefined });
    await expect.poll(() => client.list()).toEqual([]);
  });

  test.skipIf(onWindows)("a pipe is never opened", async () => {
    const vault = new TempDirectory({ "A.md": "" });
    execFileSync("mkfifo", [vault.path("Pipe.md")]);
    const { client } = await host.serve(vault);
    expect(await client.list()).toEqual(["A.md"]);
    expect(await client.read("Pipe.md")).toMatchObject({ error: "not_found" });
  });

  test("an evicted note is listed under its own name, and is not treated as empty", async () => {
    const { client } = await host.serve({ ".Lecture.md.icloud": "placeholder" });
    expect((await client.call("list_notes")).notes).toMatchObject([
      { path: "Lecture.md", unreadable: expect.anything() },
    ]);
    expect(await client.read("Lecture.md")).toMatchObject({ isError: true, error: "not_downloaded" });
  });

  test.skipIf(onWindows)("reading an evicted note asks the system to download it", async () => {
    const tools = new TempDirectory();
    tools.write("brctl", '#!/bin/sh\n[ "$1" = download ] && sleep 0.2 && mv "${2%/*}/.${2##*/}.icloud" "$2"\n', {
      mode: 0o755,
    });
    vi.stubEnv("PATH", tools.root + delimiter + process.env.PATH);
    onTestFinished(() => void vi.unstubAllEnvs());
    const { client } = await host.serve({ "Term/.Lecture.md.icloud": "from the cloud" });
    expect(await client.read("Term/Lecture.md")).toMatchObject({ path: "Term/Lecture.md", text: "from the cloud" });
  });

  test("the daily note is named in the vault's own format and language", async () => {
    const now = Date.UTC(2027, 2, 15, 12);
    const files = {
      ".obsidian/daily-notes.json": '{"folder":"Days","format":"YYYY MMMM"}',
      "Days/2027 März.md": "heute",
    };
    const { client } = await host.serve(files, { language: "de", workerPreamble: `Date.now = () => ${now}` });
    expect(await client.call("run_command", { command: "read_daily" })).toMatchObject({
      path: "Days/2027 März.md",
      text: "heute",
    });
  });
});

test("--language accepts Obsidian's language code where moment's code differs", async () => {
  const files = { ".obsidian/daily-notes.json": '{"format":"MMMM"}', "三月.md": "今天" };
  const workerPreamble = `Date.now = () => ${Date.UTC(2027, 2, 15, 12)}`;
  const { client } = await folderHost.serve(files, { language: "zh", workerPreamble });
  expect(await client.call("run_command", { command: "read_daily" })).toMatchObject({ text: "今天" });
});

test("on a case-insensitive disk, a case variant resolves to the real path and exposes no hidden directory", async () => {
  const files = { "Projects/Plan.md": "plan", "node_modules/x.md": "classified" };
  const { client, vault } = await appHost.serve(files, { caseInsensitive: true });
  expect(await client.read("projects/plan.md")).toMatchObject({ path: "Projects/Plan.md", text: "plan" });
  await expectRefused(client, "NODE_MODULES/x.md");
  vault.rename("Projects/Plan.md", "Projects/PLAN.md");
  await expect.poll(() => client.list()).toEqual(["Projects/PLAN.md"]);
});

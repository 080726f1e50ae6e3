import { describe, expect, test } from "vitest";
import { appHost, TempDirectory, folderHost, hosts } from "./harness/index.mjs";

const NEVER = 3_600_000;
const createNumberedLines = (word, count) => Array.from({ length: count }, (_, index) => `${word} ${index}`);
const getLines = (text) => text.trimEnd().split("\n").sort();
const appendAll = (client, lines) =>
  Promise.all(lines.map((content) => client.write("append_note", { path: "Log.md", content })));

describe.each(hosts)("$name", (host) => {
  test("edits keep a byte-order mark, CRLF and YAML comments", async () => {
    const before = "\uFEFF---\r\n# why\r\nb: 'x'\r\na: 1\r\n---\r\none\r\ntwo\r\n";
    const { client, vault } = await host.serve({ "A.md": before });
    await client.write("append_note", { path: "A.md", content: "\\theta\nend" });
    await client.write("edit_note", { path: "A.md", old_text: "one\ntwo", new_text: "1\n2" });
    await client.write("set_property", { path: "A.md", name: "a", value: 2 });
    expect(vault.read("A.md")).toBe("\uFEFF---\r\n# why\r\nb: 'x'\r\na: 2\r\n---\r\n1\r\n2\r\n\\theta\r\nend\r\n");
    for (let count = 0; count < 3; count++) await client.write("undo");
    expect(vault.read("A.md")).toBe(before);
  });

  test("a name that two notes have changes neither", async () => {
    const { client, vault } = await host.serve({ "A/Intro.md": "a\n", "B/Intro.md": "b\n" });
    const before = vault.snapshot();
    const reply = await client.call("append_note", { path: "Intro", content: "x" });
    expect(reply.content[0].text).toMatch(/"ambiguous".*A\/Intro\.md.*B\/Intro\.md/s);
    expect(vault.snapshot()).toEqual(before);
  });

  test("20 appends at once all land", async () => {
    const { client, vault } = await host.serve({ "Log.md": "" });
    await appendAll(client, createNumberedLines("line", 20));
    expect(getLines(vault.read("Log.md"))).toEqual(createNumberedLines("line", 20).sort());
  });

  test("two processes append at once and lose nothing", async () => {
    const { client, vault } = await host.serve({ "Log.md": "" });
    const otherServer = await folderHost.serve(vault);
    const [localLines, externalLines] = [createNumberedLines("ours", 40), createNumberedLines("theirs", 40)];
    await Promise.all([appendAll(client, localLines), appendAll(otherServer.client, externalLines)]);
    expect(getLines(vault.read("Log.md"))).toEqual([...localLines, ...externalLines].sort());
  });

  test("a stale version gives a conflict", async () => {
    const { client, vault } = await host.serve({ "A.md": "one" });
    const { version } = await client.read("A.md");
    vault.write("A.md", "one two");
    const reply = await client.call("append_note", { path: "A.md", content: "three", version });
    expect(reply.content[0].text).toContain('"conflict"');
    expect(vault.read("A.md")).toBe("one two");
  });

  test("what another program wrote a moment ago is kept", async () => {
    const { client, vault } = await host.serve({ "A.md": "one\n" }, { delays: { watch: 1000 } });
    vault.write("A.md", "two\n");
    await client.write("append_note", { path: "A.md", content: "three" });
    expect(vault.read("A.md")).toBe("two\nthree\n");
  });

  test("a write shows at once in reads, searches and backlinks", async () => {
    const { client } = await host.serve({ "B.md": "" });
    await client.write("create_note", { path: "New/A.md", content: "#fresh [[B]]\n" });
    expect(await client.find("tag:#fresh")).toEqual(["New/A.md"]);
    expect((await client.call("get_links", { path: "B.md" })).backlinks).toMatchObject([{ path: "New/A.md" }]);
    expect(await client.read("New/A.md")).toMatchObject({ text: "#fresh [[B]]\n" });
  });

  test.each(["system", "none"])("a deleted note goes to .trash when the app's setting is %s", async (trashOption) => {
    const { client, vault } = await host.serve({
      "A.md": "one",
      ".obsidian/app.json": JSON.stringify({ trashOption }),
    });
    await client.write("delete_note", { path: "A.md" });
    expect([vault.has("A.md"), vault.read(".trash/A.md")]).toEqual([false, "one"]);
    expect(await client.list()).toEqual([]);
  });

  test("changes are undone after a restart", async () => {
    const { client, vault, stop } = await host.serve({ "A.md": "\uFEFFa\r\n", "B.md": "[[A]]", "C.md": "c" });
    const before = vault.snapshot();
    await client.write("append_note", { path: "A.md", content: "more" });
    await client.write("move_note", { path: "A.md", to: "Deep/Down/Z.md" });
    await client.write("delete_note", { path: "C.md" });
    await client.write("create_note", { path: "New/D.md", content: "d" });
    await stop();
    const restarted = await host.serve(vault);
    for (let count = 0; count < 4; count++) await restarted.client.write("undo");
    expect(vault.snapshot()).toEqual(before);
    expect(await restarted.client.list()).toEqual(["A.md", "B.md", "C.md"]);
  });

  test("no write passes a symbolic link to the outside or to the config folder", async () => {
    const externalDirectory = new TempDirectory({ "Kept.md": "kept" });
    const vault = new TempDirectory({ "A.md": "a", ".obsidian/app.json": "{}" });
    vault.link("Out", externalDirectory.root);
    vault.link("Config", vault.path(".obsidian"));
    vault.link("Kept.md", externalDirectory.path("Kept.md"));
    vault.link("Dangling.md", externalDirectory.path("New.md"));
    const { client } = await host.serve(vault);
    const before = vault.snapshot();
    for (const path of ["Out/New.md", "Out/Deep/New.md", "Config/New.md", "Kept.md", "Dangling.md"]) {
      const calls = { create_note: { path, content: "x", overwrite: true }, move_note: { path: "A.md", to: path } };
      for (const [name, params] of Object.entries(calls)) {
        await expect(client.write(name, params), `${name} ${path}`).rejects.toThrow(/"(invalid_path|forbidden)"/);
      }
    }
    expect([vault.snapshot(), externalDirectory.snapshot()]).toEqual([before, { "Kept.md": "kept" }]);
  });

  test("a read-only client sees no writing tool and can run none", async () => {
    const { client, vault } = await host.serve({ "A.md": "one" }, { access: "read" });
    const names = (await client.sdk.listTools()).tools.map(({ name }) => name);
    expect(names).toContain("read_note");
    expect(names.filter((name) => /^(create|append|edit|set|update|move|delete|apply|undo)/.test(name))).toEqual([]);
    const params = { path: "A.md", content: "two" };
    expect((await client.call("append_note", params)).content[0].text).toContain('"forbidden"');
    await expect(client.write("append_note", params)).rejects.toThrow('"forbidden"');
    expect(vault.snapshot()).toEqual({ "A.md": "one" });
  });
});

describe("while the user types", () => {
  test("unsaved text is kept", async () => {
    const { client, sim, vault } = await appHost.serve({ "A.md": "one\n" }, { delays: { save: NEVER } });
    await sim.open("A.md");
    sim.type("typed\n");
    await client.write("append_note", { path: "A.md", content: "appended" });
    expect(vault.read("A.md")).toBe("one\ntyped\nappended\n");
    await expect.poll(() => sim.editor.getValue()).toBe("one\ntyped\nappended\n");
  });

  test("unsaved text and another program's write are both kept", async () => {
    const { client, sim, vault } = await appHost.serve(
      { "A.md": "one\ntwo\n" },
      { delays: { save: NEVER, watch: 500 } },
    );
    await sim.open("A.md");
    sim.type("typed ", { line: 1, ch: 0 });
    vault.write("A.md", "synced\none\ntwo\n");
    await client.write("append_note", { path: "A.md", content: "appended" });
    await expect.poll(() => client.read("A.md")).toMatchObject({ text: "synced\none\ntyped two\nappended\n" });
  });
});

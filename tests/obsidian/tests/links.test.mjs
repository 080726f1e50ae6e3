import { expect, test } from "vitest";
import { parseNote } from "../metadata/parse.mjs";
import { startTempApp } from "./scratch.mjs";

const AUTOMATIC = { config: { alwaysUpdateLinks: true } };

test.each([
  ["[[a#h|label]] [b](b%20c.md) [d](<d e.md>)", ["a#h", "b c.md", "d e.md"]],
  ["[a](b c.md) [web](https://example.com) \\[[x]]", []],
  ["`[[a]]` <!-- [[b]] --> %% [[c]] %%\n\n- ```\n  [[d]]\n  ```\n\ntext\n\n    [[e]]", ["c"]],
  ["[[a [[b]] c]] [[d]e]] [[f\ng]] [[|x]] [[t\\|label]]", ["b", "d]e", "|x", "t"]],
  ["[[[Shed]]", ["[Shed"]],
  ["$$\n[[a]]\n\n[[b]]\n$$\nSee [[c]], $[[d]]$, $5 [[e]] US$6.\n$$\nx\n$$\n", ["c", "e"]],
])("%j links to %j", (text, links) => {
  expect((parseNote(text).links ?? []).map(({ link }) => link)).toEqual(links);
});

test("a tag follows whitespace or another token, and math contains no heading", () => {
  const { tags, headings } = parseNote("# A\n$$\nx\n=\n$$\n---\none<br>#a [[T]]#b ![shelf #c](x.png) d#e\n");
  expect(tags.map(({ tag }) => tag)).toEqual(["#a", "#b"]);
  expect(headings.map(({ heading }) => heading)).toEqual(["A"]);
});

test.each([
  ["note", "A/from.md", ["A/Note.md", "Note.md"], "Note.md"],
  ["Note", "Long/from.md", ["B/Note.md", "Long/Sub/Note.md"], "Long/Sub/Note.md"],
  ["Note", "Long/Sub/from.md", ["Long/Note.md", "B/C/Note.md"], "B/C/Note.md"],
  ["../Note", "A/B/from.md", ["Note.md", "A/Note.md"], "A/Note.md"],
  ["B/Note", "from.md", ["AB/Note.md"], undefined],
  ["photo", "from.md", ["photo.png"], undefined],
  ["v1.2", "from.md", ["v1.2.md"], "v1.2.md"],
])("[[%s]] in %s, among %j, is %s", async (link, source, paths, expected) => {
  const { cache } = await startTempApp(Object.fromEntries(paths.map((path) => [path, ""])));
  expect(cache.getFirstLinkpathDest(link, source)?.path).toBe(expected);
});

test("the cache is stale after a write, then resolves the links to a new note", async () => {
  const { sim, vault, cache } = await startTempApp({ "a.md": "[[b]]" });
  const created = await vault.create("b.md", "[[a]] [[a]]");
  expect([cache.getFileCache(created), cache.unresolvedLinks["a.md"]]).toEqual([null, { b: 1 }]);
  await sim.idle();
  expect(cache.resolvedLinks).toEqual({ "a.md": { "b.md": 1 }, "b.md": { "a.md": 2 } });
});

test("renameFile moves the file, then blocks itself and later renames on a dialog", async () => {
  const {
    sim,
    fileManager,
    file,
    onDisk: diskState,
  } = await startTempApp({ "a.md": "[[b#h|x]]", "b.md": "", "other.md": "" });
  const renames = [fileManager.renameFile(file("b.md"), "c.md"), fileManager.renameFile(file("other.md"), "later.md")];
  await expect.poll(() => sim.dialogs).toEqual(["Update links"]);
  await sim.idle();
  expect([file("c.md").name, file("later.md"), diskState("a.md")]).toEqual(["c.md", null, "[[b#h|x]]"]);
  sim.click("Just once");
  await Promise.all(renames);
  expect([diskState("a.md"), sim.dialogs]).toEqual(["[[c#h|x]]", []]);
});

test("renameFile updates properties and canvases, and strips YAML comments", async () => {
  const note = '---\n# mine\nup: "[[Ox]]"\n---\n![[Ox]] [o](Ox.md)';
  const canvas = JSON.stringify({
    nodes: [
      { id: "1", type: "file", file: "Ox.md" },
      { id: "2", type: "text", text: "[[Ox]]" },
    ],
  });
  const {
    fileManager,
    file,
    onDisk: diskState,
  } = await startTempApp({ "a.md": note, "b.canvas": canvas, "Ox.md": "" }, AUTOMATIC);
  await fileManager.renameFile(file("Ox.md"), "Big Ox.md");
  expect(diskState("a.md")).toBe('---\nup: "[[Big Ox]]"\n---\n![[Big Ox]] [o](Big%20Ox.md)');
  expect(JSON.parse(diskState("b.canvas")).nodes).toMatchObject([{ file: "Big Ox.md" }, { text: "[[Big Ox]]" }]);
});

test("renameFile does not update a link that is not indexed yet", async () => {
  const { vault, fileManager, file, onDisk: diskState } = await startTempApp({ "b.md": "" }, AUTOMATIC);
  await vault.create("a.md", "[[b]]");
  await fileManager.renameFile(file("b.md"), "c.md");
  expect(diskState("a.md")).toBe("[[b]]");
});

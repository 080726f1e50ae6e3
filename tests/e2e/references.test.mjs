import { describe, expect, test } from "vitest";
import { hosts } from "./harness/index.mjs";

const moveNote = (path, to) => ["move_note", { path, to }];

const REWRITES = [
  {
    name: "a link between math blocks follows a move",
    files: { "Lemma.md": "", "N.md": "$$\na\n\nb\n$$\nSee [[Lemma]].\n$$\nc\n$$\n" },
    call: moveNote("Lemma.md", "Proof.md"),
    expected: "$$\na\n\nb\n$$\nSee [[Proof]].\n$$\nc\n$$\n",
  },
  {
    name: "a line of math is not a heading underline",
    files: { "N.md": "## A\n$$\nx\n=\ny\n$$\ntail\n## B\n" },
    call: ["edit_note", { path: "N.md", section: "A", new_text: "new" }],
    expected: "## A\nnew\n## B\n",
  },
  {
    name: "a rule after math is not a heading underline",
    files: { "N.md": "## A\n$$\nf(n) = n\n$$\n---\ntail\n## B\n" },
    call: ["edit_note", { path: "N.md", section: "A", new_text: "new" }],
    expected: "## A\nnew\n## B\n",
  },
  {
    name: "a tag is renamed after HTML and links, but not in image text",
    files: { "N.md": "one<br>#old [[T]]#old ![shelf #old](x.png)\n" },
    call: ["rename_tag", { tag: "old", name: "new" }],
    expected: "one<br>#new [[T]]#new ![shelf #old](x.png)\n",
  },
  {
    name: "a third bracket belongs to the link target",
    files: { "Shed.md": "", "N.md": "[[[Shed]]\n" },
    call: ["retarget_links", { from: "[Shed", to: "Shed.md" }],
    expected: "[[Shed]]\n",
  },
  {
    name: "a reference definition follows a move",
    files: { "Note.md": "", "N.md": "[text][r]\n\n[r]: Note.md\n" },
    call: moveNote("Note.md", "Other.md"),
    expected: "[text][r]\n\n[r]: Other.md\n",
  },
  {
    name: "a relative link is retargeted",
    files: { "People/Ida.md": "", "N.md": "[Ida](../Ida.md)\n" },
    call: ["retarget_links", { from: "../Ida.md", to: "People/Ida.md" }],
    expected: "[Ida](People/Ida.md)\n",
  },
];

const WARNINGS = [
  ["N.md", '<img src="img/p.png">\n', "broken_reference"],
  ["N.md", "---\ncover: img/p.png\n---\n", "broken_reference"],
  ["Utf16.md", Buffer.from("\uFEFF![[p.png]]", "utf16le"), "unchecked_file"],
  ["Latin.md", Buffer.from("café ![[p.png]]", "latin1"), "unchecked_file"],
  ["C.canvas", '{"nodes":[{"id":"1","type":"file","file":"img/p.png"},]}', "unchecked_file"],
];

describe.each(hosts)("$name", (host) => {
  test.each(REWRITES)("$name", async ({ files, call, expected }) => {
    const { client, vault } = await host.serve(files);
    await client.write(...call);
    expect(vault.snapshot()["N.md"]).toBe(expected);
  });

  test.each(WARNINGS)("a delete preview and a move warn of %s (%#)", async (path, contents, code) => {
    const { client } = await host.serve({ "img/p.png": "", [path]: contents });
    const preview = await client.write("delete_note", { path: "img/p.png", dry_run: true });
    const reply = await client.write(...moveNote("img/p.png", "img/q.png"));
    expect([preview.warnings, reply.warnings]).toMatchObject([[{ code, path }], [{ code, path }]]);
  });
});

import { describe, expect, test } from "vitest";
import { hosts } from "./harness/index.mjs";

const FOOTNOTED = "## A\nclaim[^1]\n\n## B\nold\n\n[^1]: source\n";
const TABLE = "| a |\n|---|\n| 1 |\n";
const createBoard = (cards) =>
  `---\nkanban-plugin: board\n---\n\n## Done\n\n${cards}\n\n%% kanban:settings\n\`\`\`\n{}\n\`\`\`\n%%`;

/**
 * Each row has the text of a note, a command, its arguments, the expected text, and the expected text of the note `to`.
 */
// prettier-ignore
const EDITS = [
  ["## Plan\nold\n", "edit_note", { section: "Plan", new_text: "## Plan\nnew\n" }, "## Plan\nnew\n"],
  [FOOTNOTED, "edit_note", { section: "B", new_text: "new" }, FOOTNOTED.replace("old", "new")],
  ["cafe\u0301 open\n", "edit_note", { old_text: "caf\u00e9 open", new_text: "closed" }, "closed\n"],
  ["First.\n", "append_note", { content: "---\nSecond." }, "First.\n\n---\nSecond.\n"],
  ["text\n", "append_note", { content: TABLE }, `text\n\n${TABLE}`],
  ["> [!note]\n> a\n", "append_note", { content: "text" }, "> [!note]\n> a\n\ntext\n"],
  [FOOTNOTED, "append_note", { content: "text" }, `${FOOTNOTED}\ntext\n`],
  ["## Log\n- a\n\n---\n## Next\n", "append_note", { section: "Log", content: "- b" }, "## Log\n- a\n- b\n\n---\n## Next\n"],
  [`${TABLE}\n^t\n`, "append_note", { section: "^t", content: "| 2 |" }, `${TABLE}| 2 |\n\n^t\n`],
  [createBoard("- a\n"), "append_note", { section: "Done", content: "- b" }, createBoard("- a\n- b\n")],
  [createBoard("- a\n"), "append_note", { content: "- b" }, createBoard("- a\n- b\n")],
  [createBoard("- a\n"), "edit_note", { section: "Done", new_text: "- b" }, createBoard("- b\n")],
  ["", "set_property", { name: "tags", value: "garden, tools" }, "---\ntags:\n  - garden\n  - tools\n---\n"],
  ["", "set_property", { name: "up", value: '"[[Home]]"' }, '---\nup: "[[Home]]"\n---\n'],
  ["---\nk:\n  -\n---\n", "set_property", { name: "k", value: "a", mode: "add" }, "---\nk:\n  -\n  - a\n---\n"],
  ["---\nk: v\n---\nbody\n", "remove_property", { name: "k" }, "body\n"],
  [FOOTNOTED, "extract_section", { section: "A", to: "X.md" }, "[X](X.md)\n\n## B\nold\n\n", "## A\nclaim[^1]\n\n[^1]: source\n"],
  [FOOTNOTED, "extract_section", { section: "B", to: "Y.md" }, "## A\nclaim[^1]\n\n[Y](Y.md)\n\n[^1]: source\n", "## B\nold\n"],
];

describe.each(hosts)("$name", (host) => {
  test("edits preserve the Markdown structure", async () => {
    const notes = Object.fromEntries(EDITS.map(([text], index) => [`N${index}.md`, text]));
    const { client, vault } = await host.serve({ ...notes, ".obsidian/app.json": '{"useMarkdownLinks":true}' });
    for (const [index, [, command, parameters, expected, expectedDestination]] of EDITS.entries()) {
      const path = `N${index}.md`;
      await client.write(command, { path, ...parameters, confirm: true });
      expect(vault.read(path), path).toBe(expected);
      if (parameters.to) expect(vault.read(parameters.to), path).toBe(expectedDestination);
    }
  });

  test("merged footnotes get distinct labels", async () => {
    const { client, vault } = await host.serve({ "A.md": "a[^1]\n\n[^1]: x\n", "B.md": "b[^1]\n\n[^1]: y\n" });
    await client.write("merge_notes", { path: "A.md", into: "B.md", confirm: true });
    expect(vault.read("B.md")).toBe("b[^1]\n\n[^1]: y\n\na[^2]\n\n[^2]: x\n");
  });

  test("a title is quoted in a template's frontmatter", async () => {
    const { client, vault } = await host.serve({ "T.md": "---\ntitle: {{title}}\n---\n" });
    await client.write("create_note", { path: "'Tis done", template: "T" });
    expect(vault.read("'Tis done.md")).toBe('---\ntitle: "\'Tis done"\n---\n');
  });

  test("invalid YAML and unclosed blocks are refused with the line", async () => {
    const { client, vault } = await host.serve({ "N.md": "---\ntitle: Spring Plan\n---\nold\n# B\n" });
    const before = vault.snapshot();
    for (const [command, parameters, expected] of [
      ["edit_note", { path: "N", old_text: "Spring Plan", new_text: "Spring: Plan" }, /YAML at line 2/],
      ["create_note", { path: "R", content: "---\ntitle: Roof: repairs\n---\n" }, /YAML at line 2/],
      ["edit_note", { path: "N", old_text: "old", new_text: "```" }, /line 5.*code fence/],
    ]) {
      expect((await client.call(command, parameters)).content[0].text).toMatch(expected);
    }
    expect(vault.snapshot()).toEqual(before);
  });
});

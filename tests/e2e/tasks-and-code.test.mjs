import { describe, expect, test } from "vitest";
import { hosts } from "./harness/index.mjs";

const PLUGIN_FILES = {
  ".obsidian/community-plugins.json": '["dataview", "obsidian-tasks-plugin", "obsidian-excalidraw-plugin"]',
  ".obsidian/plugins/dataview/data.json": '{"dataviewJsKeyword": "run", "inlineJsQueryPrefix": "js:"}',
};
const DUE_TASKS = "- [ ] a due: 9.2.2027\n- [ ] b 📅 2027-2-9\n- [ ] c 📅 Feb 9, 2027\n- [ ] d Feb 9, 2027\n";
const FORBIDDEN = { error: "forbidden" };

/** Each case has the text of `N.md`, a command, its parameters, and the expected part of the reply. */
const CASES = [
  ["", "append_note", { path: "N", content: "```tasks\nfilter by function true\n```" }, FORBIDDEN],
  ["", "append_note", { path: "N", content: "```tasks\nnot done\n```" }, { isError: false }],
  ["", "set_property", { path: "N", name: "excalidraw-onload-script", value: "run()" }, FORBIDDEN],
  ["", "append_note", { path: "N", content: "```run\n1\n```" }, FORBIDDEN],
  ["", "append_note", { path: "N", content: "`js: 1`" }, FORBIDDEN],
  [DUE_TASKS, "list_tasks", { due_before: "2027-03-01" }, { total: 3, warnings: [{ path: "N.md", line: 4 }] }],
  [
    "- [x] Buy milk\n- [ ] Buy bread\nBuy nothing.",
    "search:context",
    { query: "task-todo:Buy" },
    { text: "N.md:2: - [ ] Buy bread" },
  ],
  ["- [x] Old\n- [x] Older ✅ 2024-01-05\n", "get_digest", {}, { total_notes: 1, total_tasks_done: 0 }],
];

function listSchemaNodes(schema) {
  const children = [...Object.values(schema.properties ?? {}), ...(schema.items ? [schema.items] : [])];
  return [schema, ...children.flatMap(listSchemaNodes)];
}

describe.each(hosts)("$name", (host) => {
  test.each(CASES)("case %#: %j, %s", async (text, command, params, expected) => {
    const { client } = await host.serve({ ...PLUGIN_FILES, "N.md": text });
    expect(await client.call("run_command", { command, params })).toMatchObject(expected);
  });

  test("every schema node has a type, and every object has properties", async () => {
    const { client } = await host.serve({ "N.md": "" });
    const nodes = (await client.sdk.listTools()).tools.flatMap((tool) => listSchemaNodes(tool.inputSchema));
    expect(nodes.length).toBeGreaterThan(50);
    expect(nodes.filter((node) => !node.type || (node.type === "object" && !node.properties))).toEqual([]);
  });
});

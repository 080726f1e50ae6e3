// Exceeds the limits of docs/limits.md on the built folder host. Each input must be rejected as documented, the next
// call must succeed, and the server must stay below a memory limit. `withServer` enforces a timeout.
import assert from "node:assert/strict";
import { mkdtempSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { UnexpectedReplyError } from "../../tests/support/mcp-client.mjs";
import { measureMemory } from "../bench/figures/memory.mjs";
import { withServer } from "../../tests/support/launcher.mjs";
import { SERVERS } from "../bench/servers.mjs";
import { checkGrowth } from "./growth.mjs";

const MAX_MEGABYTES = 600;
const RATE_LIMIT = 600;
const MB = 1 << 20;

const times = (count, createItem) => Array.from({ length: count }, (_, n) => createItem(n));
const nested = (depth, open, middle, close) => open.repeat(depth) + middle + close.repeat(depth);
const repeatTenTimes = (n) => `a${n + 1}: &a${n + 1} [${times(10, () => `*a${n}`)}]\n`;

const NOTES = {
  "Plain.md": "A healthy note.\n",
  "Long.md": "Some words on a line.\n".repeat(10_000),
  "Line.md": `shortline\n${"longline ".repeat(MB / 8)}\n`,
  "Deep.md": `---\nkey: ${nested(65, "[", "1", "]")}\n---\ndeepbody\n`,
  "Aliases.md": `---\na0: &a0 text\n${times(12, repeatTenTimes).join("")}---\naliasbody\n`,
  "Exam.md": "---\nexam: 9999-01-01\n---\n- [ ] Learn\n",
  "Wide.md": "![[Long]]\n".repeat(1_000),
  ...Object.fromEntries(times(8, (n) => [`Embed ${n}.md`, `level${n}\n\n![[Embed ${n + 1}]]\n`])),
  ...Object.fromEntries(times(1_001, (n) => [`${n}.md`, "many\n"])),
};
const SIZES = { "Huge.md": 32 * MB + 1, "Huge.png": 50_000_001, "Huge.pdf": 100 * MB + 1 };

const base = (formulas) => ({ yaml: JSON.stringify({ formulas, views: [{ type: "table", order: ["formula.f0"] }] }) });
const formula = (f0) => base({ f0 });
const step = { command: "append_note", params: { path: "Plain.md", content: "x" } };
const card = (n) => ({ front: `Question ${n}`, back: "Answer" });

/** Each entry has a command, its arguments, and the expected error code and message fragment. */
const REFUSED = [
  ["read_note", { paths: times(51, (n) => `${n}.md`) }, "too_large", /50/],
  ["read_note", { path: "a".repeat(4_097) }, "invalid_path", /4096/],
  ["read_note", { path: "Huge.md" }, "too_large", /Huge.md/],
  ["read_note", { path: "Huge.png" }, "too_large", /Huge.png/],
  ["read_note", { path: "Huge.pdf" }, "too_large", /Huge.pdf/],
  ["edit_note", { path: "Long.md", old_text: "words", new_text: "x".repeat(3_400), all: true }, "too_large", /32 MB/],
  ["edit_note", { path: "Long.md", old_text: "o", new_text: "x".repeat(MB), all: true }, "too_large", /32 MB/],
  ["rename_tag", { tag: "a", name: "b".repeat(1_025) }, "too_large", /1024/],
  ["set_property", { paths: times(1_001, (n) => `${n}.md`), name: "a", value: 1 }, "too_large", /1000/],
  ["create_canvas", { path: "A.canvas", cards: times(1_001, () => ({ text: "x" })) }, "too_large", /1000/],
  ["apply_changes", { steps: times(1_001, () => step) }, "invalid_argument", /1000/],
  ["create_flashcards", { note_path: "Plain.md", cards: times(2_001, card) }, "invalid_argument", /2000/],
  ["search_notes", { query: "a".repeat(8_193) }, "too_large", /8192/],
  ["search_notes", { query: nested(33, "(", "tag:a", ")") }, "invalid_query", /32|deep/],
  ["search_notes", { query: "/((a{100}){100}){100}/" }, "invalid_query", /large|size/],
  ["query_base", formula(`"${"a".repeat(32_768)}"`), "invalid_query", /32768/],
  ["query_base", formula(nested(101, "(", "1", ")")), "invalid_query", /100 deep/],
  ["query_base", base(Object.fromEntries(times(201, (n) => [`f${n}`, "1"]))), "invalid_query", /200/],
];

const directory = mkdtempSync(join(tmpdir(), "vaultwright-limits-"));
try {
  for (const [path, text] of Object.entries(NOTES)) writeFileSync(join(directory, path), text);
  for (const [path, size] of Object.entries(SIZES)) {
    writeFileSync(join(directory, path), "");
    truncateSync(join(directory, path), size);
  }
  await withServer(SERVERS.http, { folder: directory, probe: "healthy" }, checkSizes);
  const args = (served, port) => [...SERVERS.http.args(served, port), "--rate-limit", String(RATE_LIMIT)];
  await withServer({ ...SERVERS.http, args }, { folder: directory, probe: "healthy" }, checkRate);
} finally {
  rmSync(directory, { recursive: true });
}
await checkGrowth(MAX_MEGABYTES);

async function checkSizes(runningServer) {
  const run = async (command, params) => {
    const [json, text] = (await runningServer.client.callTool("run_command", { command, params })).texts;
    return { ...JSON.parse(json), text };
  };
  const check = async (description, attempt) => {
    await attempt().catch((error) => assert.fail(`${description}: ${error.message.slice(0, 1_000)}`));
    assert.equal((await run("read_note", { path: "Plain.md" })).text, NOTES["Plain.md"], `after ${description}`);
    for (const { value } of measureMemory(runningServer))
      assert(value < MAX_MEGABYTES, `${description} took ${value} MB`);
  };

  for (const [command, params, code, words] of REFUSED) {
    await check(`${command} ${JSON.stringify(params).slice(0, 80)}`, () =>
      assert.rejects(run(command, params), (error) => {
        assert(error instanceof UnexpectedReplyError, error.message);
        assert.equal(JSON.parse(error.message).error, code, error.message);
        assert.match(JSON.parse(error.message).message, words);
        return true;
      }),
    );
  }
  const searchPaths = async (query) =>
    (await run("search_notes", { query, limit: 5_000 })).hits.map(({ path }) => path);
  const readWithEmbeds = async (path) => (await run("read_note", { path, embeds: true })).text;
  const deepJson = JSON.parse(nested(65, "[", "", "]"));

  await check("a large request", () => assert.rejects(run("capture", { content: "x".repeat(16 * MB) }), /HTTP 413/));
  await check("a deep request", () => assert.rejects(run("capture", { content: deepJson }), /HTTP 400.*64 levels/));
  await check("a long reply", async () => {
    const { text } = await run("read_note", { path: "Long.md", max_chars: 1e6 });
    assert(text.length > 50_000 && text.length <= 60_000, `${text.length} characters`);
  });
  await check("a long list", async () => {
    assert((await run("list_files", { limit: 5_000 })).files.length <= 1_000);
    assert.equal((await searchPaths("many")).length, 200);
  });
  await check("a long line", async () => {
    assert.deepEqual([await searchPaths('"shortline"'), await searchPaths('"longline"')], [["Line.md"], []]);
  });
  for (const [path, word] of Object.entries({ "Deep.md": "deepbody", "Aliases.md": "aliasbody" })) {
    await check(`the YAML of ${path}`, async () => {
      assert.deepEqual(await searchPaths(`"${word}"`), [path]);
      assert.deepEqual(await searchPaths(`"${word}" ([key] OR [a0])`), []);
    });
  }
  await check("deep embeds", async () => assert.match(await readWithEmbeds("Embed 0.md"), /level5(?![^]*level6)/));
  await check("wide embeds", async () => assert.match(await readWithEmbeds("Wide.md"), /Some words/));
  await check("a large value", async () => {
    const reply = await run("query_base", formula('"abcd".repeat(1000000000)')).then(JSON.stringify, String);
    assert.match(reply, /would pass 4 MB/);
  });
  await check("a far exam", async () => {
    assert.match(await run("generate_study_plan", {}).then(JSON.stringify, String), /over ten years away/);
  });
  console.log(
    "Each limit of size held.",
    ...measureMemory(runningServer).map(({ value }) => `Peak: ${Math.round(value)} MB.`),
  );
}

async function checkRate({ client, call }) {
  const flood = async () => {
    for (let n = 0; n <= 2 * RATE_LIMIT; n++) await call("read", "Plain.md");
  };
  await assert.rejects(flood, /rate_limited|HTTP 429/);
  await client.request("ping", {});
  console.log("The limit on calls held.");
}

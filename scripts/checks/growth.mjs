// Checks large inputs within the limits, whose time or memory would grow quadratically in a naive implementation. Each
// case runs on a separate server and verifies the replies and the peak memory, not the duration.
import assert from "node:assert/strict";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { measureMemory } from "../bench/figures/memory.mjs";
import { withServer } from "../../tests/support/launcher.mjs";
import { SERVERS } from "../bench/servers.mjs";

const JOURNAL_MEGABYTES = 256;
const LARGE_NOTE_MEGABYTES = 4;

const buildArray = (count, build) => Array.from({ length: count }, (_, index) => build(index));
const buildText = (count, build) => buildArray(count, build).join("");
const buildIndexNote = (prefix) => buildText(1_000, (n) => `- [[${prefix}${n}]] ${"A summary. ".repeat(10)}\n`);
const buildTasks = (mark) => buildText(10_000, (n) => `- [${n % 10 === 0 ? mark : " "}] Task ${n}\n`);

/** Each case has `files`, as pairs of path and text, and a `check` that gets the server's `run`, `read` and `exists`. */
const CASES = {
  "1,000 files of one name": createSameNameCase(1_000),
  "5,000 files of one name": createSameNameCase(5_000),
  "1,000 moves under one index note": {
    files: [["Index.md", buildIndexNote("Old")], ...buildArray(1_000, (n) => [`Old${n}.md`, "text\n"])],
    async check({ run, read, exists }) {
      const steps = buildArray(1_000, (n) => ({ command: "move_note", params: { path: `Old${n}`, to: `New${n}` } }));
      assert.match((await run("apply_changes", { steps, dry_run: true })).text, /^move Old0\.md -> New0\.md/);
      await run("apply_changes", { steps });
      assert(read("Index.md") === buildIndexNote("New") && exists("New999.md"), "the moves are incomplete");
      await run("undo");
      assert(read("Index.md") === buildIndexNote("Old") && exists("Old999.md"), "the undo is incomplete");
    },
  },
  "1,000 updates among 10,000 tasks": {
    files: [["Tasks.md", buildTasks(" ")]],
    async check({ run, read }) {
      const buildParams = (n) => ({ path: "Tasks", line: n * 10 + 1, status: "done" });
      await run("apply_changes", {
        steps: buildArray(1_000, (n) => ({ command: "update_task", params: buildParams(n) })),
      });
      assert(read("Tasks.md") === buildTasks("x"), "the task statuses differ");
    },
  },
  "10,000 linked headings": {
    files: [
      ["Long.md", buildText(10_000, (n) => `# Part ${n}\nbody${n}\n\n`)],
      ["Links.md", buildText(10_000, (n) => `![[Long#Part ${n}]]\n`)],
      ["Merged.md", "Introduction\n"],
    ],
    async check({ run, read }) {
      const buildLinks = (note) => buildText(10_000, (n) => `![[${note}#${n === 9_999 ? "End" : `Part ${n}`}]]\n`);
      assert.match(
        (await run("read_note", { path: "Links", embeds: true, max_chars: 60_000 })).text,
        /body0\b[^]*body100\b/,
      );
      await run("rename_heading", { path: "Long.md", section: "Part 9999", name: "End" });
      assert(read("Links.md") === buildLinks("Long"), "the links differ after rename_heading");
      await run("merge_notes", { path: "Long.md", into: "Merged.md" });
      assert(read("Links.md") === buildLinks("Merged"), "the links differ after merge_notes");
    },
  },
  "a permanent delete over a full journal": {
    files: [
      ["Large.md", `${"text ".repeat(204)}end\n`.repeat(LARGE_NOTE_MEGABYTES * 1_024)],
      ["Secret.md", "secret\n"],
    ],
    async check({ run, exists }) {
      const appendCount = JOURNAL_MEGABYTES / LARGE_NOTE_MEGABYTES;
      for (let n = 0; n < appendCount; n++) await run("append_note", { path: "Large.md", content: `line ${n}` });
      await run("append_note", { path: "Secret.md", content: "more" });
      await run("delete_note", { path: "Secret.md", permanent: true });
      const paths = (await run("list_changes", { limit: 3 })).changes.flatMap((change) => change.paths);
      assert.deepEqual([exists("Secret.md"), [...new Set(paths)]], [false, ["Large.md"]]);
    },
  },
};

function createSameNameCase(count) {
  const buildFiles = (n) => [
    [`D${n}/index.md`, "overview\n"],
    [`D${n}/Page ${n}.md`, "[[index]]\n"],
  ];
  return {
    files: buildArray(count, buildFiles).flat(),
    async check({ run, read }) {
      // The pages and the probe note have no backlinks.
      assert.equal((await run("list_orphans")).total, count + 1);
      assert.equal((await run("check_vault")).total_orphans, count + 1);
      assert.deepEqual((await run("get_links", { path: "D7/index.md" })).backlinks, [
        { path: "D7/Page 7.md", line: 1 },
      ]);
      assert.match((await run("search_notes", { query: "index" })).hits[0].path, /\/index\.md$/);
      await run("rename_note", { path: "D7/index.md", name: "Home" });
      assert.deepEqual([read("D7/Page 7.md"), read("D8/Page 8.md")], ["[[Home]]\n", "[[index]]\n"]);
    },
  };
}

/** Runs every case, and throws if one fails or a server's peak memory reaches `maxMegabytes`. */
export async function checkGrowth(maxMegabytes) {
  const server = { ...SERVERS.http, args: (...args) => [...SERVERS.http.args(...args), "--allow-dangerous"] };
  for (const [label, { files, check }] of Object.entries(CASES)) {
    const directory = mkdtempSync(join(tmpdir(), "vaultwright-growth-"));
    try {
      for (const [path, text] of [...files, ["Probe.md", "healthy\n"]]) {
        mkdirSync(dirname(join(directory, path)), { recursive: true });
        writeFileSync(join(directory, path), text);
      }
      await withServer({ ...server, label }, { folder: directory, probe: "healthy" }, async (runningServer) => {
        await check(createOperations(runningServer));
        const peaks = measureMemory(runningServer).map(({ value }) => Math.round(value));
        for (const peak of peaks) assert(peak < maxMegabytes, `peak memory is ${peak} MB; the cap is ${maxMegabytes}`);
        console.log(`Passed: ${label}.`, ...peaks.map((peak) => `Peak: ${peak} MB.`));
      });
    } finally {
      rmSync(directory, { recursive: true });
    }
  }
}

function createOperations({ client, folder: directory }) {
  return {
    async run(command, params = {}) {
      const [json, text] = (await client.callTool("run_command", { command, params, confirm: true })).texts;
      return { ...JSON.parse(json), text };
    },
    read: (path) => readFileSync(join(directory, path), "utf8"),
    exists: (path) => existsSync(join(directory, path)),
  };
}

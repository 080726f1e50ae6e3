import { describe, expect, test } from "vitest";
import {
  createClientSettings,
  connect,
  TempDirectory,
  folderHost,
  hosts,
  KEY,
  startCommand,
} from "./harness/index.mjs";

/** Serves `files` on `host` to a client that is denied `Private`. */
async function serveRestricted(host, files) {
  if (host !== folderHost) {
    return host.serve(files, { settings: { clients: [createClientSettings("default", { deny: ["Private"] })] } });
  }
  const vault = new TempDirectory(files);
  const env = { VAULTWRIGHT_KEY: KEY, VAULTWRIGHT_HOME: vault.home.root };
  const { printed, output } = startCommand(["serve", vault.root, "--port", "0", "--deny", "Private"], { env });
  const [, url] = await printed(/URL: (.+)\n/);
  return { vault, client: await (await connect({ url, key: KEY })).indexed(), getNotices: () => output.stderr };
}

const CREATE_AND_MOVE = [
  { command: "create_note", params: { path: "Dr Meyer", content: "x" } },
  { command: "move_note", params: { path: "Dr Meyer", to: "Other" } },
];

describe.each(hosts)("$name", (host) => {
  test.each([
    {
      subject: "German word forms",
      files: { "A.md": "schei", "B.md": "Scheidung" },
      hiddenTexts: ["x", "Die Scheidung ist nicht mit der Ehe und dem Vertrag zu verwechseln."],
      call: ["search_notes", { query: "schei" }],
    },
    {
      subject: "length",
      files: { "A.md": "fox", "B.md": `fox fox ${"word ".repeat(30)}` },
      hiddenTexts: ["word", "word ".repeat(3000)],
      call: ["search_notes", { query: "fox" }],
    },
    {
      subject: "links",
      files: { "A.md": "a" },
      hiddenTexts: ["x", "[[Dr Meyer]]"],
      call: ["run_command", { command: "apply_changes", params: { steps: CREATE_AND_MOVE, dry_run: true } }],
    },
  ])("a reply does not depend on a hidden note's $subject", async ({ files, hiddenTexts, call }) => {
    const replies = [];
    for (const text of hiddenTexts) {
      const { client, stop } = await serveRestricted(host, { ...files, "Private/Diary.md": text });
      replies.push(await client.call(...call));
      await stop?.();
    }
    expect(replies[0]).toMatchObject({ isError: false });
    expect(replies[1]).toEqual(replies[0]);
  });

  test("a rename maintains a link in a hidden note and notifies the owner", async () => {
    const { client, vault, getNotices } = await serveRestricted(host, { "A.md": "a", "Private/Diary.md": "[[A]]" });
    expect(await client.write("rename_note", { path: "A", name: "B" })).toMatchObject({ links_updated: 0 });
    expect(vault.read("Private/Diary.md")).toBe("[[B]]");
    await expect.poll(getNotices).toContain("Private/Diary.md");
    await client.write("undo");
    expect(vault.read("Private/Diary.md")).toBe("[[A]]");
  });
});

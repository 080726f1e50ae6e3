import { describe, expect, test } from "vitest";
import { appHost, connect, TempDirectory, findFreePort, hosts, KEY, startCommand } from "./harness/index.mjs";

const DATA = ".obsidian/plugins/lerntracker/data.json";
const NESTED = `Uni/${DATA}`;
const CARD = { note_path: "Bio/Cells.md", front: "Q", back: "A" };

const addDays = (days) => new Date(Date.now() + days * 86_400_000).toISOString().slice(0, 10);
// The start date is in the future, so that the plan does not depend on the time zone or the time of day.
const [START, EXAM] = [addDays(10), addDays(30)];

function data(dates) {
  const settings = { weeklyHours: { 0: 2, 1: 2, 2: 2, 3: 2, 4: 2, 5: 2, 6: 2 }, startDate: START };
  const topics = [{ name: "Bio", examDate: EXAM, subtopics: [{ id: "a", name: "Zellwände", dates }] }];
  return `${JSON.stringify({ unknown: "canary", settings, topics }, null, 2)}\n`;
}

async function serveWith(vault, ...flags) {
  const env = { VAULTWRIGHT_KEY: KEY, VAULTWRIGHT_HOME: vault.home.root };
  const [, url] = await startCommand(["serve", vault.root, "--port", "0", ...flags], { env }).printed(/URL: (.+)\n/);
  return (await connect({ url, key: KEY })).indexed();
}

async function expectOutOfReach(client, vault, path) {
  const before = vault.snapshot();
  const attempts = {
    read_note: { path },
    append_note: { path, content: "x" },
    edit_note: { path, old_text: "Bio", new_text: "x" },
    create_note: { path, content: "x", overwrite: true },
    move_note: { path, to: "Taken.json" },
    delete_note: { path },
    generate_summary: { note_path: path },
  };
  for (const [command, params] of Object.entries(attempts)) {
    const { error } = await client.call("run_command", { command, params, confirm: true });
    expect(error, command).toMatch(/^(denied|forbidden|invalid_path|not_found)$/);
  }
  expect(await client.find("canary")).toEqual([]);
  expect(vault.snapshot()).toEqual(before);
}

describe.each(hosts)("$name", (host) => {
  test("creates a first card in German", async () => {
    const { client, vault } = await host.serve({ "Bio/Cells.md": "text" }, { language: "de" });
    const { path } = await client.call("create_flashcard", CARD);
    expect(path).toBe("Bio/Flashcards/Cells Flashcards.md");
    expect(vault.read(path)).toBe("---\ntags: [decks]\n---\n\n## Q\n\nA\n\nQuelle: [[Cells]]\n");
  });

  test("only one of two concurrent calls with the same front creates the card", async () => {
    const { client, vault } = await host.serve({ "Bio/Cells.md": "text" });
    const replies = await Promise.all(["One", "Two"].map((deck) => client.call("create_flashcard", { ...CARD, deck })));
    expect(replies.map(({ created }) => created).sort()).toEqual([false, true]);
    expect(replies[0].path).toBe(replies[1].path);
    expect(Object.values(vault.snapshot()).join().match(/## Q/g)).toHaveLength(1);
  });

  test("plans in Lerntracker with a backup, once, and undoes it", async () => {
    const { client, vault } = await host.serve({ [DATA]: data([]) });
    const { planned, backup } = await client.call("generate_study_plan");
    expect(planned).toEqual([{ course: "Bio", subtopic: "Zellwände", dates: [START] }]);
    expect(backup).toMatch(/^\.obsidian\/plugins\/lerntracker\/data\.backup-\d{8}-\d{6}\.json$/);
    expect([vault.read(DATA), vault.read(backup)]).toEqual([data([START]), data([])]);
    const after = vault.snapshot();
    expect((await client.call("generate_study_plan")).planned).toEqual([]);
    expect(vault.snapshot()).toEqual(after);
    await client.write("undo");
    expect(vault.read(DATA)).toBe(data([]));
  });

  test("no other command can access Lerntracker's data", async () => {
    const { client, vault } = await host.serve({ [DATA]: data([]) });
    await expectOutOfReach(client, vault, DATA);
  });
});

test("the app offers a reload after a plan, and not after a dry run", async () => {
  const { client, sim } = await appHost.serve({ [DATA]: data([]) });
  const getButtonLabels = () => [...sim.app.noticesEl.querySelectorAll("button")].map((button) => button.textContent);
  await client.call("generate_study_plan", { dry_run: true });
  expect(getButtonLabels()).toEqual([]);
  await client.call("generate_study_plan");
  await expect.poll(getButtonLabels).toEqual(["Reload now"]);
  expect(sim.notices.join()).toContain("Lerntracker may save over it");
});

test("the app's setting selects a nested vault's data", async () => {
  const pluginData = { version: 1, port: await findFreePort(), autoStart: true, lerntracker: NESTED };
  const { client, vault } = await appHost.serve({ [NESTED]: data([]) }, { pluginData });
  await client.call("generate_study_plan");
  expect(vault.read(NESTED)).toBe(data([START]));
});

describe("--lerntracker", () => {
  test.each([
    ["a relative path", () => NESTED],
    ["an absolute path", (vault) => vault.path(NESTED)],
  ])("takes %s", async (_, getDataPath) => {
    const vault = new TempDirectory({ [DATA]: data([]), [NESTED]: data([]) });
    const client = await serveWith(vault, "--lerntracker", getDataPath(vault));
    const { backup } = await client.call("generate_study_plan");
    expect([NESTED, backup, DATA].map((path) => vault.read(path))).toEqual([data([START]), data([]), data([])]);
    await expectOutOfReach(client, vault, NESTED);
  });

  test("hides a data file inside the vault, and its backup", async () => {
    const vault = new TempDirectory({ "Uni/data.json": data([]) });
    const client = await serveWith(vault, "--lerntracker", "Uni/data.json");
    const { backup } = await client.call("generate_study_plan");
    for (const path of ["Uni/data.json", backup]) await expectOutOfReach(client, vault, path);
  });

  test("rejects a path that escapes the vault", async () => {
    const externalDirectory = new TempDirectory({ "data.json": data([]) });
    const client = await serveWith(new TempDirectory(), "--lerntracker", externalDirectory.path("data.json"));
    expect((await client.call("generate_study_plan")).error).toBe("invalid_path");
    expect(externalDirectory.snapshot()).toEqual({ "data.json": data([]) });
  });

  test("reports a missing absolute path", async () => {
    const vault = new TempDirectory();
    const client = await serveWith(vault, "--lerntracker", vault.path(NESTED));
    const { error, message } = await client.call("generate_study_plan");
    expect([error, message]).toEqual(["not_found", expect.stringContaining(NESTED)]);
  });
});

import { expect, test } from "vitest";
import { connect, TempDirectory, KEY, post, runCommand, startCommand, createToolCall } from "./harness/index.mjs";

const NOTES = { "Work/A.md": "walrus\n", "Work/Private/Secret.md": "walrus\n", "Src/Paper.md": "walrus\n" };
const OPEN = ["Src/Paper.md", "Work/A.md"];
const READ = createToolCall("read_note", { path: "Work/A.md" });

async function start(vault, ...flags) {
  const env = { VAULTWRIGHT_KEY: KEY, VAULTWRIGHT_HOME: vault.home.root };
  const { printed, stop } = startCommand(["serve", vault.root, "--port", "0", ...flags], { env });
  const [, url] = await printed(/URL: (.+)\n/);
  return { url, key: KEY, stop };
}

async function serve(vault, ...flags) {
  const server = await start(vault, ...flags);
  return { ...server, client: await (await connect(server)).indexed() };
}

const append = (client, path) => client.call("append_note", { path, content: "x" });

test("--block accepts a list, and rejects a name that matches no command", async () => {
  const vault = new TempDirectory(NOTES);
  const { client } = await serve(vault, "--block", "Move, append");
  expect(await append(client, "Work/A.md")).toMatchObject({ error: "forbidden" });
  const rejection = await runCommand(["serve", vault.root, "--stdio", "--block", "move,delet"]);
  expect(rejection).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/"delet" does not exist.*Is delete meant/),
  });
});

test("the flags define a grant", async () => {
  const vault = new TempDirectory({ ...NOTES, "Other/B.md": "walrus\n" });
  vault.link("Work/Door", vault.path("Work/Private"));
  const before = vault.snapshot();
  const rules = ["--allow", "work", "--allow", "Src/", "--deny", vault.path("Work/Private"), "--read-only", "SRC"];
  const { client } = await serve(vault, ...rules, "--block", "list_tasks");
  expect(await client.find("walrus")).toEqual(OPEN);
  for (const path of ["Other/B.md", "Work/Private/Secret.md", "Work/Door/Secret.md"]) {
    expect(await client.read(path)).toMatchObject({ error: "not_found" });
    expect(await append(client, path)).toMatchObject({ error: "forbidden" });
  }
  expect(await append(client, "Src/Paper.md")).toMatchObject({ error: "forbidden" });
  expect(await client.call("run_command", { command: "list_tasks" })).toMatchObject({ error: "forbidden" });
  expect((await client.sdk.listTools()).tools.map(({ name }) => name)).not.toContain("list_tasks");
  expect(vault.snapshot()).toEqual(before);
  expect(await append(client, "Work/A.md")).toMatchObject({ isError: false });
});

test.each([
  ["--access", "propose"],
  ["--rate-limit", "many"],
])("%s %s is refused at the start", async (flag, value) => {
  const { status, stderr } = await runCommand(["serve", new TempDirectory().root, "--stdio", flag, value]);
  expect(status).not.toBe(0);
  expect(stderr).toContain(`${flag} takes`);
});

test.each(["work/private", "Work/Private/Secret.md", "Work/Private/*.md", "Work/*/Secret"])(
  "the rule %s follows renames while the server runs and while it is stopped",
  async (rule) => {
    const vault = new TempDirectory(NOTES);
    const { client, stop } = await serve(vault, "--deny", rule);
    vault.rename("Work/Private", "Work/Diary");
    vault.rename("Work", "Job");
    expect(await client.read("Job/Diary/Secret.md")).toMatchObject({ error: "not_found" });
    await expect.poll(() => client.list()).toEqual(["Job/A.md", "Src/Paper.md"]);
    await stop();

    vault.rename("Job", "Old/Job [2026]");
    const { client: restartedClient } = await serve(vault, "--deny", rule);
    expect(await restartedClient.find("walrus")).toEqual(["Old/Job [2026]/A.md", "Src/Paper.md"]);
    expect(await append(restartedClient, "Old/Job [2026]/Diary/Secret.md")).toMatchObject({ error: "forbidden" });
  },
);

test("a rule with a space tracks a directory with a no-break space", async () => {
  const vault = new TempDirectory({ "My\u00a0Diary/Secret.md": "walrus", "A.md": "walrus" });
  const { client } = await serve(vault, "--deny", "My Diary");
  vault.rename("My\u00a0Diary", "Journal");
  expect(await client.read("Journal/Secret.md")).toMatchObject({ error: "not_found" });
  expect(await client.find("walrus")).toEqual(["A.md"]);
});

test("a denied directory stays hidden while its renames are being indexed", async () => {
  const vault = new TempDirectory(NOTES);
  const { client } = await serve(vault, "--deny", "Work/Private");
  for (const [step, from] of ["Work/Private", "Moved 0", "Moved 1"].entries()) {
    vault.rename(from, `Moved ${step}`);
    expect(await client.find("walrus")).toEqual(OPEN);
    vault.write(`Seen ${step}.md`, "");
    await expect.poll(() => client.list()).toContain(`Seen ${step}.md`);
  }
});

test("allowed and read-only directories are also tracked", async () => {
  const vault = new TempDirectory(NOTES);
  const { client } = await serve(vault, "--allow", "Src", "--read-only", "Src");
  vault.rename("Src", "Sources");
  await expect.poll(() => client.list()).toEqual(["Sources/Paper.md"]);
  expect(await append(client, "Sources/Paper.md")).toMatchObject({ error: "forbidden" });
});

test("a client over its rate limit gets 429 and a hint, and nothing is written", async () => {
  const vault = new TempDirectory(NOTES);
  const server = await start(vault, "--rate-limit", "2");
  for (const call of [READ, READ]) expect((await post(server, call)).status).toBe(200);
  const { status, headers, json } = await post(server, createToolCall("create_note", { path: "New.md" }, 7));
  expect(status).toBe(429);
  expect(headers["retry-after"]).toMatch(/^[1-9]\d?$/);
  expect(json).toMatchObject({ id: 7, error: { data: { error: "rate_limited" } } });
  expect(json.error.message).toContain(`Wait ${headers["retry-after"]} s`);
  expect(json.error.message).toMatch(/one wide search.*stop guessing/);
  expect(vault.has("New.md")).toBe(false);
  expect((await post(server, { jsonrpc: "2.0", id: 1, method: "tools/list" })).status).toBe(200);
});

test.each([
  { flags: [], refused: 3 },
  { flags: ["--rate-limit", "0"], refused: 0 },
])("over stdio with $flags, $refused of 603 calls are rate_limited", async ({ flags, refused }) => {
  const input = Array.from({ length: 603 }, (_, id) => JSON.stringify({ ...READ, id })).join("\n");
  const { stdout } = await runCommand(["serve", new TempDirectory(NOTES).root, "--stdio", ...flags], { input });
  const results = stdout.match(/.+/g).map((line) => JSON.parse(line).result);
  const failures = results.filter(({ isError }) => isError).map(({ content }) => JSON.parse(content[0].text));
  expect(results).toHaveLength(603);
  expect(failures).toEqual(
    Array(refused).fill({ error: "rate_limited", message: expect.stringContaining("one wide search") }),
  );
});

test("--public-host allows only that host name, and requires the key", async () => {
  const server = await start(new TempDirectory(NOTES), "--public-host", "https://Notes.example:8443/");
  const getStatus = async (headers) => (await post(server, READ, { headers })).status;
  expect(await getStatus({ Host: "notes.example:8443" })).toBe(200);
  expect(await getStatus({ Host: "notes.example", Authorization: undefined })).toBe(401);
  expect(await getStatus({ Host: "other.notes.example" })).toBe(403);
  expect(await getStatus({ Host: "notes.example", Origin: "https://other.example" })).toBe(403);
  expect(new URL(server.url).hostname).toBe("127.0.0.1");
});

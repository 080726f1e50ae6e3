import { basename } from "node:path";
import { afterEach, describe, expect, test, vi } from "vitest";
import { connect, TempDirectory, folderHost, hosts, KEY, startCommand } from "./harness/index.mjs";
import { StubBinary } from "./harness/stub-binary.mjs";

afterEach(() => vi.unstubAllEnvs());

function stub() {
  const binary = new StubBinary(new TempDirectory().root);
  vi.stubEnv("OBSIDIAN_BIN", binary.path);
  return binary;
}

async function serveWithFlags(...flags) {
  const { printed } = startCommand(["serve", "--port", "0", ...flags], { env: { VAULTWRIGHT_KEY: KEY } });
  const [, url] = await printed(/URL: (.+)\n/);
  return (await connect({ url, key: KEY })).indexed();
}

const run = (client, command, params, confirm) => client.call("run_command", { command, params, confirm });

describe.skipIf(process.platform === "win32").each(hosts)("$name", (host) => {
  async function serve() {
    const binary = stub();
    return { binary, ...(await host.serve({ "Über uns.md": "text" })) };
  }

  test("passes the vault as the first argument, and other arguments unchanged", async () => {
    vi.stubEnv("ELECTRON_RUN_AS_NODE", "1");
    const { binary, client, vault } = await serve();
    const name = `a b; $(echo x) "q" \\theta\nvault=Other`;
    expect(await run(client, "theme", { name })).toMatchObject({ isError: false, text: "done" });
    await run(client, "obsidian_cli", { args: ["sync:history", "file=über uns", "--total"] });
    expect(binary.runs).toEqual([
      { args: [`vault=${basename(vault.root)}`, "theme", `name=${name}`], pid: expect.any(Number) },
      { args: [`vault=${basename(vault.root)}`, "sync:history", "path=Über uns.md", "total"], pid: expect.any(Number) },
    ]);
  });

  test("spawns no process before the permission check", async () => {
    const { binary, client } = await serve();
    expect(await run(client, "eval", { code: "1" }, true)).toMatchObject({ error: "forbidden" });
    expect(await run(client, "reload")).toMatchObject({ error: "confirmation_required" });
    expect(await run(client, "themes", { vault: "Other" })).toMatchObject({ error: "wrong_vault" });
    await run(client, "reload", {}, true);
    expect(binary.runs.map(({ args }) => args[1])).toEqual(["reload"]);
  });

  test("runs commands sequentially", async () => {
    const { binary, client } = await serve();
    binary.tell({ lingerMs: 100 });
    await Promise.all(["a", "b", "c"].map((id) => run(client, "plugin", { id })));
    expect(binary.events.map(({ ended }) => (ended ? "end" : "start")).join()).toBe("start,end,start,end,start,end");
  });

  test("kills a process that times out, and accepts the next call", async () => {
    const [binary, vault] = [stub(), new TempDirectory()];
    const client =
      host === folderHost
        ? await serveWithFlags(vault.root, "--cli-timeout", "3")
        : (await host.serve(vault, { settings: { cliTimeoutSeconds: 3 } })).client;
    binary.tell({ hang: true });
    const reply = await run(client, "themes");
    expect(reply).toMatchObject({ error: "unavailable", message: expect.stringContaining("within 3 s") });
    const [{ pid }] = binary.runs;
    await vi.waitFor(() => expect(() => process.kill(pid, 0)).toThrow("ESRCH"), 10_000);
    binary.tell({});
    expect(await run(client, "themes")).toMatchObject({ text: "done" });
  });

  test("four slow calls block a client's fifth call", async () => {
    const { binary, client } = await serve();
    binary.tell({ lingerMs: 1000 });
    const slowCalls = Array.from({ length: 4 }, () => run(client, "themes"));
    await expect.poll(() => binary.runs).not.toEqual([]);
    await client.read("Über uns.md");
    expect(binary.events).toContainEqual({ ended: true });
    await Promise.all(slowCalls);
  });

  test("truncates unbounded output at a character boundary", async () => {
    const { binary, client } = await serve();
    binary.tell({ flood: true });
    const { text } = await run(client, "themes");
    expect(text).toMatch(/^[flüt ]+\n\[TRUNCATED: [^\n]+$/);
    expect(text.length).toBeLessThan(60_000);
  });

  test("reports a distinct error and hint for each failure", async () => {
    const { binary, client } = await serve();
    async function expectFailure(error, words) {
      expect(await run(client, "themes")).toMatchObject({ error, message: expect.stringContaining(words) });
    }
    binary.tell({ stdout: "Error: It broke.\n" });
    await expectFailure("invalid_argument", "It broke.");
    binary.tell({ stdout: "Command line interface is not enabled. Please turn it on.\n" });
    await expectFailure("unavailable", "switch on Settings");
    binary.tell({ stdout: "", stderr: "The CLI is unable to find Obsidian.\n", exitCode: 1 });
    await expectFailure("unavailable", "not running");
    binary.tell({ stdout: "Vault not found.\n" });
    await expectFailure("unavailable", "does not know this folder");
    binary.remove();
    await expectFailure("unavailable", "OBSIDIAN_BIN");
  });
});

describe.skipIf(process.platform === "win32")("the variables of obsidian-cli-mcp", () => {
  test("OBSIDIAN_VAULT_PATH is used when no directory is given", async () => {
    vi.stubEnv("OBSIDIAN_VAULT_PATH", new TempDirectory({ "Variable.md": "" }).root);
    expect(await (await serveWithFlags()).list()).toEqual(["Variable.md"]);
    expect(await (await serveWithFlags(new TempDirectory({ "Given.md": "" }).root)).list()).toEqual(["Given.md"]);
  });

  test("OBSIDIAN_MCP_READONLY overrides --access", async () => {
    vi.stubEnv("OBSIDIAN_MCP_READONLY", "1");
    const client = await serveWithFlags(new TempDirectory().root, "--access", "write");
    expect(await run(client, "create", { name: "N" })).toMatchObject({ error: "forbidden" });
  });

  test.each([
    ["1", 1],
    ["0", 0],
  ])("OBSIDIAN_MCP_ALLOW_DANGEROUS=%s lets eval run %i times", async (value, count) => {
    const binary = stub();
    vi.stubEnv("OBSIDIAN_MCP_ALLOW_DANGEROUS", value);
    await run(await serveWithFlags(new TempDirectory().root), "eval", { code: "1" }, true);
    expect(binary.runs).toHaveLength(count);
  });
});

// Waits for the probe's report, then calls Vaultwright as an external client.
import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { assertEqual, sleep, waitUntilEqual } from "./probe/expect.mjs";
import { createResultRow } from "./results.mjs";
import { NOTE, PROBE_DIRECTORY } from "./vault.mjs";

export async function collect(directory, port) {
  const report = join(directory, PROBE_DIRECTORY, "report.json");
  while (!existsSync(report)) await sleep(100);
  const { apiVersion, key, rows } = JSON.parse(readFileSync(report, "utf8"));
  // The file contains the key.
  rmSync(report);

  const client = new Client({ name: "smoke", version: "1.0.0" });
  const requestInit = { headers: { Authorization: `Bearer ${key}` } };
  const transport = new StreamableHTTPClientTransport(new URL(`http://127.0.0.1:${port}/mcp`), { requestInit });
  async function call(name, args) {
    const { content, isError } = await client.callTool({ name, arguments: args });
    if (isError) throw new Error(content[0].text);
    return JSON.parse(content[0].text);
  }
  const run = (command, params) => call("run_command", { command, params, confirm: true });
  const readFromDisk = () => readFileSync(join(directory, NOTE.path), "utf8");

  const checks = {
    "/mcp: a client connects with the key from secret storage": () => client.connect(transport),
    async "/mcp: a search finds a note"() {
      await waitUntilEqual(
        async () => (await call("search_notes", { query: "shallow water" })).hits[0]?.path,
        NOTE.path,
      );
    },
    async "/mcp: a write reaches the disk"() {
      await run("append", { path: NOTE.path, content: "They eat fish." });
      assertEqual(readFromDisk().trimEnd(), `${NOTE.text}They eat fish.`);
    },
    async "/mcp: an undo restores every byte"() {
      await run("undo", {});
      assertEqual(readFromDisk(), NOTE.text);
    },
  };
  for (const [name, check] of Object.entries(checks)) rows.push(await createResultRow(name, check));
  await client.close();
  return { apiVersion, rows };
}

// Checks that each third-party client can list tools, write a note and find it, against the built plugin in the
// simulated app.
import assert from "node:assert/strict";
import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { withServer } from "../../../tests/support/launcher.mjs";
import { resolveFromRoot } from "../../bench/root.mjs";
import { SERVERS } from "../../bench/servers.mjs";
import { openRealVault } from "../../bench/vaults/open.mjs";
import { CLIENTS, PYTHON } from "./clients.mjs";

if (
  Number.parseInt(process.versions.node) < 22 ||
  !existsSync(resolveFromRoot(".ci/node_modules")) ||
  !existsSync(PYTHON)
) {
  console.error("This needs Node 22 or later, and the clients that .ci/run installs.");
  process.exit(2);
}

/** `word` is unique to `client`, so that the note of another client cannot match. */
async function check(client, { url, key, folder: directory }, word, home) {
  const note = { path: `Clients/${word}.md`, content: `Grüße vom ${word}` };
  const calls = [
    { name: "create_note", arguments: note },
    { name: "search_notes", arguments: { query: word } },
  ];
  const { tools, results, revision } = await client.run({ url, key, home }, calls);

  if (client.revision) assert.equal(revision, client.revision);
  const listed = tools.map(({ name }) => name);
  for (const { name } of calls) assert.ok(listed.includes(name), `${name} is not among ${listed}`);
  for (const { isError, content } of results) assert.ok(!isError, content[0].text);
  assert.equal(readFileSync(join(directory, note.path), "utf8").trimEnd(), note.content);
  assert.equal(JSON.parse(results[1].content[0].text).hits[0]?.path, note.path);
  return `listed ${tools.length} tools, wrote and searched`;
}

let failed = 0;
await withServer(SERVERS.plugin, openRealVault("sample", resolveFromRoot("tests/sample-vault")), async (server) => {
  for (const [index, client] of CLIENTS.entries()) {
    const home = mkdtempSync(join(tmpdir(), "vaultwright-client-"));
    try {
      console.log(`ok      ${client.name}: ${await check(client, server, `walross${index}`, home)}`);
    } catch (error) {
      failed++;
      console.log(`FAILED  ${client.name}\n${error.message}\n${error.stdout ?? ""}`);
    } finally {
      rmSync(home, { recursive: true, force: true });
    }
  }
});
console.log(`clients: ${CLIENTS.length - failed} passed, ${failed} failed`);
process.exitCode = failed === 0 ? 0 : 1;

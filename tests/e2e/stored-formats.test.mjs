// Tests the settings and keys that release 0.2.0 stored. `tests/core/engine/stored_formats.rs` covers the journal and the
// proposals.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { connect, TempDirectory, folderHost, findFreePort, openApp, repository } from "./harness/index.mjs";

const readFixture = (name) => JSON.parse(readFileSync(join(repository, "tests/fixtures/release-0.2.0", name), "utf8"));

test("the plugin opens every setting and key", async () => {
  const { data, secrets } = readFixture("plugin.json");
  const pluginData = { ...data, port: await findFreePort() };
  const { sim, endpoint } = await openApp(new TempDirectory({ "P.md": "", "A.md": "", "Private/Diary.md": "" }), {
    pluginData,
    secrets,
  });
  const { url } = await endpoint();
  await sim.plugin.changeSettings({});
  expect(sim.pluginData).toEqual(pluginData);
  const listNotes = async (key) => (await (await connect({ url, key })).indexed()).list();
  expect(await listNotes(secrets["vaultwright-key"])).toEqual(["A.md", "P.md", "Private/Diary.md"]);
  expect(await listNotes(secrets["vaultwright-key-0123456789ab"])).toEqual(["P.md"]);
});

/** Starts `serve` on a vault whose key file has the text `json`. */
async function serveWithKeyFile(json) {
  const [vault, options] = [new TempDirectory(), { env: { VAULTWRIGHT_KEY: "" } }];
  await (await folderHost.start(vault, options)).stop();
  const path = readdirSync(vault.home.root, { recursive: true }).find((path) => path.endsWith("key.json"));
  writeFileSync(vault.home.path(path), json);
  return folderHost.serve(vault, options);
}

test("serve keeps its key", async () => {
  expect((await serveWithKeyFile(readFixture("serve.json").state["key.json"])).key).toBe("stored-key-for-tests");
});

test("serve quarantines a corrupt key file", async () => {
  expect((await serveWithKeyFile("")).getNotices()).toMatch(/corrupt and was moved to .*quarantined-\d+-key\.json/);
});

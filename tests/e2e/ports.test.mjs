// Tests two vaults on one device whose settings specify the same port.
import { expect, test } from "vitest";
import { connect, TempDirectory, findFreePort, KEY, openApp } from "./harness/index.mjs";

const WITH_KEY = { "vaultwright-key": KEY };

async function createVaultPair() {
  const port = await findFreePort();
  const original = new TempDirectory({ "Original.md": "" });
  const copy = { root: new TempDirectory({ "Copy.md": "" }).root, home: original.home };
  const openVault = async (vault, secrets = {}) => {
    const app = await openApp(vault, { pluginData: { version: 1, port, autoStart: true }, secrets });
    return { ...app, ...(await app.endpoint()) };
  };
  return { port, original, copy, openVault };
}

test("the second vault gets its own port, keeps it, and leaves data.json unchanged", async () => {
  const { port, original, copy, openVault } = await createVaultPair();
  const firstVault = await openVault(original, WITH_KEY);
  const secondVault = await openVault(copy, WITH_KEY);
  expect(secondVault.port).not.toBe(port);
  expect(await (await connect(secondVault)).list()).toEqual(["Copy.md"]);
  expect(secondVault.sim.notices).toEqual([expect.stringContaining(`uses port ${secondVault.port} for this vault`)]);
  expect(secondVault.sim.pluginData.port).toBe(port);
  await secondVault.sim.runCommand("copy-url");
  await expect.poll(() => secondVault.sim.clipboard).toBe(secondVault.url);

  await Promise.all([firstVault.close(), secondVault.close()]);
  const reopened = await openVault(copy, WITH_KEY);
  expect([reopened.port, reopened.sim.notices]).toEqual([secondVault.port, []]);
});

test("a new copy does not take the port of its closed original", async () => {
  const { port, original, copy, openVault } = await createVaultPair();
  await (await openVault(original)).close();
  expect((await openVault(copy)).port).not.toBe(port);
  expect((await openVault(original, WITH_KEY)).port).toBe(port);
});

test("vaults with clients that are opened sequentially keep their shared port", async () => {
  const { port, original, copy, openVault } = await createVaultPair();
  for (const vault of [original, copy, original]) {
    const app = await openVault(vault, WITH_KEY);
    expect(app.port).toBe(port);
    await app.close();
  }
});

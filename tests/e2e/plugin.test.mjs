import { expect, test, vi } from "vitest";
import {
  appHost,
  connect,
  TempDirectory,
  findFreePort,
  isListening,
  occupyPort,
  openApp,
  post,
} from "./harness/index.mjs";

const PING = { jsonrpc: "2.0", id: 1, method: "ping" };
const getStatus = async (endpoint) => (await post(endpoint, PING)).status;

test("the first start creates a key, stores it outside data.json, and persists a free port", async () => {
  const { sim, endpoint } = await openApp(new TempDirectory());
  const server = await endpoint();
  expect(server.port).toBeGreaterThanOrEqual(27180);
  expect(server.key).toMatch(/^[\da-f]{64}$/);
  await expect.poll(() => sim.pluginData).toMatchObject({ version: 1, port: server.port, autoStart: true });
  expect(sim.pluginData.clients).toMatchObject([{ id: "default", access: "write", rateLimit: 600 }]);
  expect(JSON.stringify(sim.pluginData)).not.toContain(server.key);
  expect(sim.statusBar).toEqual([`MCP: ${server.port}`]);
  expect(await getStatus(server)).toBe(200);
});

test("two vaults with default settings get distinct ports and reject each other's key", async () => {
  const apps = await Promise.all([openApp(new TempDirectory()), openApp(new TempDirectory())]);
  const [firstEndpoint, secondEndpoint] = await Promise.all(apps.map((app) => app.endpoint()));
  expect(firstEndpoint.port).not.toBe(secondEndpoint.port);
  await expect
    .poll(() => apps.map(({ sim }) => sim.pluginData.port))
    .toEqual([firstEndpoint.port, secondEndpoint.port]);
  expect(await getStatus({ ...firstEndpoint, key: secondEndpoint.key })).toBe(401);
});

test("unloading releases the port with a client connected, and loading restores the port and key", async () => {
  const server = await appHost.serve({ "A.md": "walrus" });
  server.sim.unloadPlugin();
  expect(await isListening(server.port)).toBe(false);
  await server.sim.loadPlugin();
  await expect.poll(() => server.sim.ports).toEqual([server.port]);
  expect(await (await connect(server)).read("A.md")).toMatchObject({ text: "walrus" });
});

test("unloading during startup leaves no listener", async () => {
  const { sim, port } = await appHost.start(new TempDirectory());
  await sim.reloadPlugin();
  sim.unloadPlugin();
  await sim.idle();
  expect(await isListening(port)).toBe(false);
  expect(sim.notices).toEqual([]);
});

test("a window that closes without unloading its plugins releases the port", async () => {
  const { sim, port } = await appHost.start(new TempDirectory());
  sim.window.dispatchEvent(new sim.window.Event("pagehide"));
  expect(await isListening(port)).toBe(false);
});

test("a stored port that is in use shows an error, and the user can retry", async () => {
  const { port, release } = await occupyPort();
  const { sim, endpoint } = await openApp(new TempDirectory(), { pluginData: { version: 1, port, autoStart: true } });
  await expect.poll(() => sim.notices).toEqual([expect.stringMatching(`Port ${port} is in use.*choose another port`)]);
  expect(sim).toMatchObject({ ports: [], statusBar: ["MCP: failed"], pluginData: { port } });
  await release();
  await sim.runCommand("toggle-server");
  expect(await endpoint()).toMatchObject({ port });
});

test("without auto-start it reads no note and waits for the command", async () => {
  const pluginData = { version: 1, port: await findFreePort(), autoStart: false };
  const { sim, endpoint } = await openApp(new TempDirectory({ "A.md": "walrus" }), { pluginData });
  const readBinary = vi.spyOn(sim.app.vault, "readBinary");
  await sim.reloadPlugin();
  await sim.idle();
  expect(sim).toMatchObject({ ports: [], statusBar: ["MCP: stopped"] });
  expect(readBinary).not.toHaveBeenCalled();

  await sim.runCommand("toggle-server");
  await (await connect(await endpoint())).indexed();
  expect(readBinary).toHaveBeenCalled();
  await sim.runCommand("toggle-server");
  expect(sim).toMatchObject({ ports: [], statusBar: ["MCP: stopped"] });
});

test("corrupt settings fall back to the defaults, and unknown settings are preserved", async () => {
  const { sim, endpoint } = await openApp(new TempDirectory(), {
    pluginData: { port: "eighty", autoStart: 7, later: "kept" },
  });
  const { port } = await endpoint();
  await expect.poll(() => sim.pluginData).toMatchObject({ version: 1, port, autoStart: true, later: "kept" });
});

test("the URL, the key and a client command can be copied, and the key is never displayed", async () => {
  const { sim, url, key } = await appHost.start(new TempDirectory());
  await sim.runCommand("copy-url");
  expect(sim.clipboard).toBe(url);
  await sim.runCommand("copy-key");
  expect(sim.clipboard).toBe(key);
  expect(sim.openSettings().textContent).not.toContain(key);
  sim.click("Set up");
  expect(sim.window.document.body.innerHTML).not.toContain(key);
  sim.click("Copy");
  expect(sim.clipboard).toContain(`"${url}" --header "Authorization: Bearer ${key}"`);
});

test("a new key replaces the previous key immediately, but only after confirmation", async () => {
  const server = await appHost.start(new TempDirectory());
  const { sim } = server;
  sim.openSettings();
  sim.click("New key");
  sim.click("Cancel");
  expect(await getStatus(server)).toBe(200);
  sim.click("New key");
  sim.click("Replace key");
  expect(await getStatus(server)).toBe(401);
  expect(await getStatus({ ...server, key: sim.secrets["vaultwright-key"] })).toBe(200);
});

test("the settings change the port, toggle auto-start, and stop the server", async () => {
  const { sim, port: oldPort } = await appHost.start(new TempDirectory());
  sim.openSettings();
  sim.fillSetting("Port", "80");
  await expect.poll(() => sim.settingRow("Port").textContent).toMatch(/from 1024 to 65535/);
  expect(sim.ports).toEqual([oldPort]);

  const port = await findFreePort();
  sim.fillSetting("Port", String(port));
  await expect.poll(() => sim.settingRow("Server").textContent).toContain(`127.0.0.1:${port}`);
  expect(sim.ports).toEqual([port]);

  sim.settingRow("Start automatically").find(".checkbox-container").click();
  await expect.poll(() => sim.pluginData).toMatchObject({ version: 1, port, autoStart: false });
  sim.click("Stop");
  expect(sim.ports).toEqual([]);
});

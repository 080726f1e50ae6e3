import { readdirSync, readFileSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { TempDirectory, folderHost, occupyPort, repository, runCommand, startCommand } from "./harness/index.mjs";

const built = (name) => readFileSync(join(repository, name), "utf8");

test("--help lists the commands, and --version matches every manifest", async () => {
  expect(await runCommand(["--help"])).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/serve <folder>[^]*install <vault>/),
  });
  const { stdout } = await runCommand(["--version"]);
  for (const name of ["manifest.json", "package.json"]) expect(JSON.parse(built(name)).version).toBe(stdout.trim());
  expect(built("Cargo.toml")).toContain(`version = "${stdout.trim()}"`);
});

test.each([
  [[], /Name a command/],
  [["sevre"], /no command "sevre"/],
  [["serve"], /takes one folder/],
  [["serve", "no-such-folder"], /no folder at no-such-folder/],
  [["install", "no-such-folder"], /no folder at no-such-folder/],
  [["serve", "no-such-folder", "--port", "70000"], /--port takes a number/],
  [["serve", "no-such-folder", "--prot", "1"], /--prot/],
])("%j fails and says why", async (args, reason) => {
  expect(await runCommand(args)).toMatchObject({ status: 1, stdout: "", stderr: expect.stringMatching(reason) });
});

describe("serve", () => {
  const findKeyFile = (home) => readdirSync(home.root, { recursive: true }).find((path) => path.endsWith("key.json"));
  const withHome = (home) => ({ env: { VAULTWRIGHT_KEY: "", VAULTWRIGHT_HOME: home.root } });

  test("prints a client command, and two servers without --port select distinct ports", async () => {
    const line = /claude mcp add .* "http:\/\/127\.0\.0\.1:(\d+)\/mcp" --header "Authorization: Bearer \w{64}"/;
    const start = async () => Number((await startCommand(["serve", new TempDirectory().root]).printed(line))[1]);
    const ports = await Promise.all([start(), start()]);
    expect(ports[0]).not.toBe(ports[1]);
    for (const port of ports) expect(port).toSatisfy((number) => number >= 27180 && number < 27280);
  });

  test("fails on a port that is in use", async () => {
    const { port } = await occupyPort();
    const result = await runCommand(["serve", new TempDirectory().root, "--port", String(port)]);
    expect(result).toMatchObject({ status: 1, stderr: expect.stringContaining(`Port ${port} is in use`) });
  });

  test("creates one key per directory, and writes nothing into the directory", async () => {
    const [home, vault] = [new TempDirectory(), new TempDirectory()];
    const { key } = await folderHost.start(vault, withHome(home));
    expect(await folderHost.start(vault, withHome(home))).toMatchObject({ key });
    expect(await folderHost.start(new TempDirectory(), withHome(home))).not.toMatchObject({ key });
    expect(readdirSync(vault.root)).toEqual([]);
  });

  test.skipIf(process.platform === "win32")(
    "keeps the key by the folder's real path, for its owner alone",
    async () => {
      const [home, vault, otherDirectory] = [new TempDirectory(), new TempDirectory(), new TempDirectory()];
      otherDirectory.link("Alias", vault.root);
      const { key } = await folderHost.start(vault, withHome(home));
      expect(await folderHost.start({ root: otherDirectory.path("Alias") }, withHome(home))).toMatchObject({ key });
      expect(statSync(home.path(findKeyFile(home))).mode & 0o777).toBe(0o600);
      expect(statSync(home.path("vaults")).mode & 0o777).toBe(0o700);
    },
  );

  test("does not replace a key file that it cannot read", async () => {
    const [home, vault] = [new TempDirectory(), new TempDirectory()];
    await folderHost.start(vault, withHome(home));
    home.write(findKeyFile(home), '{"version":2}');
    await expect(folderHost.start(vault, withHome(home))).rejects.toThrow(/newer Vaultwright/);
    expect(home.read(findKeyFile(home))).toBe('{"version":2}');
  });
});

test("install copies the plugin, keeps its settings, and prints how to enable it", async () => {
  const plugin = ".obsidian/plugins/vaultwright";
  const vault = new TempDirectory({ [`${plugin}/main.js`]: "older", [`${plugin}/data.json`]: "mine" });
  expect(await runCommand(["install", vault.root])).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/Community plugins/),
  });
  for (const name of ["main.js", "manifest.json", "styles.css"])
    expect(vault.read(`${plugin}/${name}`) === built(name), name).toBe(true);
  expect(vault.read(`${plugin}/data.json`)).toBe("mine");

  expect((await runCommand(["install", vault.root, "--config-dir", ".laptop"])).stderr).toContain("no .laptop yet");
  expect(vault.has(".laptop/plugins/vaultwright/main.js")).toBe(true);
});

test("main.js generates no code, and does not contain the build path", () => {
  expect(built("main.js").match(/.{0,40}\b(eval\(|new Function\b|(?<!`)Function\(|=Function[,;]).{0,40}/g)).toBeNull();
  for (const name of ["main.js", "pkg/vaultwright_bg.wasm"]) {
    for (const location of [repository, join(homedir(), ".cargo")])
      expect(built(name).includes(location), `${location} in ${name}`).toBe(false);
  }
});

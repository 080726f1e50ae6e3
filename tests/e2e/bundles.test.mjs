import { readFileSync } from "node:fs";
import { join } from "node:path";
import { strFromU8, unzipSync } from "fflate";
import { expect, test, vi } from "vitest";
import { createBundle } from "../../plugin/clients/bundle";
import { connect, TempDirectory, folderHost, repository } from "./harness/index.mjs";

vi.mock("inline:bridge", () => ({ default: "" }));

const readBundle = (name) => readFileSync(join(repository, name), "utf8");

// It crashes the renderer of Electron 43.
test.each(["main.js", "dist/vaultwright.cjs"])("%s does not use AsyncLocalStorage", (name) => {
  expect(readBundle(name).match(/AsyncLocalStorage|async_hooks/)?.[0]).toBeUndefined();
});

test.each(["main.js", "dist/vaultwright.cjs"])("%s keeps Function.prototype for the SDK's instanceof", (name) => {
  const receivers = [...readBundle(name).matchAll(/([\w.]+|\(void 0\))\.prototype\[Symbol\.hasInstance\]/g)];
  expect(new Set(receivers.map(([, receiver]) => receiver))).toEqual(new Set(["globalThis.Function"]));
});

test.each([
  ["main.js", ["@modelcontextprotocol/server", "zod", "fflate", "image-dimensions", "pulldown-cmark", "serde_json"]],
  ["dist/vaultwright.cjs", ["moment", "pulldown-cmark"]],
  ["dist/image-worker.mjs", ["@jsquash/jpeg", "@jsquash/webp", "omggif"]],
])("%s carries the license notices of what it bundles", (name, packages) => {
  // An inlined worker has its own block of notices.
  const notices = readBundle(name).split("/*! Third-party licenses").slice(1).join("");
  expect(packages.filter((packageName) => !notices.includes(`${packageName} (`))).toEqual([]);
  expect(notices.includes("Permission is hereby granted")).toBe(true);
});

test("Claude Desktop's tool ids are ASCII and have at most 64 characters", async () => {
  const server = await folderHost.start(new TempDirectory());
  const { tools } = await (await connect({ ...server, url: `${server.url}?tools=full` })).sdk.listTools();
  for (const vaultName of ["", "Prüfungen", "日本語のノート", "A very long name ".repeat(5)]) {
    const manifest = JSON.parse(strFromU8(unzipSync(createBundle(server.url, vaultName))["manifest.json"]));
    for (const { name } of tools) expect(`mcp__${manifest.display_name}__${name}`).toMatch(/^[\w-]{1,64}$/);
  }
});

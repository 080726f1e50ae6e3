import { readFileSync } from "node:fs";
import { join } from "node:path";
import { strFromU8, unzipSync } from "fflate";
import { expect, test } from "vitest";
import { CONFIG_TEMPLATES } from "../../plugin/clients/config-templates.ts";
import { createServerName } from "../../plugin/clients/server-name.ts";
import { repository } from "./harness/index.mjs";

const CONNECTION = { url: "http://127.0.0.1:27180/mcp", key: "KEY", serverName: "NAME" };
const ENDPOINT = { url: CONNECTION.url, headers: { Authorization: "Bearer KEY" } };
const getLink = (client) => new URL(CONFIG_TEMPLATES.find(({ name }) => name === client).link(CONNECTION));
const withoutSpace = (text) => text.replace(/\s/g, "");

test("server names are simple, short and unique", () => {
  const longName = "A very long name of a vault";
  const vaults = [
    "Work",
    "work",
    "my notes",
    "my_notes",
    "日記",
    "笔记",
    `"$(x)'.[]`,
    "",
    `${longName} 1`,
    `${longName} 2`,
  ];
  const names = vaults.map(createServerName);
  expect(new Set(names).size).toBe(vaults.length);
  for (const name of names) expect(name).toMatch(/^[a-z][a-z\d-]{0,26}$/);
  expect(createServerName("Zoë".normalize("NFD"))).toBe(createServerName("Zoë"));
});

test.each(CONFIG_TEMPLATES.filter(({ name, usesBundle }) => !usesBundle && name !== "Other"))(
  "the docs give the recipe for $name",
  ({ text }) => {
    const docs = readFileSync(join(repository, "docs", "connecting.md"), "utf8");
    expect(withoutSpace(docs)).toContain(withoutSpace(text(CONNECTION)));
  },
);

test("install links decode to the endpoint", () => {
  for (const { searchParams } of ["Cursor", "LM Studio"].map(getLink)) {
    expect(searchParams.get("name")).toBe("NAME");
    expect(JSON.parse(atob(searchParams.get("config")))).toEqual(ENDPOINT);
  }
  const query = decodeURIComponent(getLink("VS Code").search.slice(1));
  expect(JSON.parse(query)).toEqual({ name: "NAME", type: "http", ...ENDPOINT });
});

test("the bundle declares the key as a secret", () => {
  const files = unzipSync(readFileSync(join(repository, "dist", "vaultwright.mcpb")));
  const { user_config, server } = JSON.parse(strFromU8(files["manifest.json"]));
  expect(Object.keys(files)).toEqual(["manifest.json", server.entry_point]);
  expect(user_config).toMatchObject({ key: { sensitive: true, required: true }, url: { default: CONNECTION.url } });
});

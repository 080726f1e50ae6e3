import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { expect, onTestFinished } from "vitest";
import { command, createIsolatedEnv } from "./command.mjs";

export const eras = ["legacy", "modern"];

/** Wraps the official SDK client and parses its replies. */
class TestClient {
  static async over(transport, era) {
    const options = era === "modern" ? { versionNegotiation: { mode: "auto" } } : {};
    const sdk = new Client({ name: "test", version: "1.0.0" }, options);
    await sdk.connect(transport);
    onTestFinished(() => sdk.close());
    return Object.assign(new TestClient(), { sdk });
  }

  /** Returns the JSON fields of the reply, with `isError`, the following `text` block, and all `content`. */
  async call(name, args = {}) {
    const { content, isError = false } = await this.sdk.callTool({ name, arguments: args });
    return { ...JSON.parse(content[0].text), isError, text: content[1]?.text, content };
  }

  /** Runs `command` with confirmation, and throws if it fails. */
  async write(command, params = {}) {
    const reply = await this.call("run_command", { command, params, confirm: true });
    if (reply.isError) throw new Error(reply.content[0].text);
    return reply;
  }

  read(path) {
    return this.call("read_note", { path });
  }

  /** Returns the sorted paths of the notes that contain every word of `query`. */
  async find(query) {
    return getPaths(await this.call("search_notes", { query, match: "all" }), "hits");
  }

  async list() {
    return getPaths(await this.call("list_notes"), "notes");
  }

  async indexed() {
    await expect.poll(() => this.call("vault_overview")).toSatisfy((reply) => !reply.isError && !reply.indexing);
    return this;
  }
}

function getPaths(reply, field) {
  if (reply.isError) throw new Error(reply.content[0].text);
  return reply[field].map(({ path }) => path).sort();
}

export function connect({ url, key }, era = "legacy") {
  const requestInit = { headers: { Authorization: `Bearer ${key}` } };
  return TestClient.over(new StreamableHTTPClientTransport(new URL(url), { requestInit }), era);
}

export function connectStdio(vault, era = "legacy") {
  const args = [command, "serve", vault.root, "--stdio"];
  return TestClient.over(
    new StdioClientTransport({
      command: process.execPath,
      args,
      env: createIsolatedEnv({ VAULTWRIGHT_HOME: vault.home.root }),
    }),
    era,
  );
}

// Defines a driver for each third-party client. `run({ url, key, home }, calls)` lists the tools, executes `calls`, and
// resolves with `{ tools, results, revision }`.
import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { resolveFromRoot } from "../../bench/root.mjs";

export const PYTHON = resolveFromRoot("target/python/bin/python");
const REVISIONS = { legacy: "2025-11-25", modern: "2026-07-28" };
const PROGRAM_LIMIT_MS = 120_000;

const runInBothEras = (name, run) =>
  Object.entries(REVISIONS).map(([era, revision]) => ({
    name: `${name}, ${era}`,
    revision,
    run: (server, calls) => run(server, calls, era),
  }));

export const CLIENTS = [
  ...runInBothEras("TypeScript SDK", typeScriptSdk),
  ...runInBothEras("Python SDK", pythonSdk),
  { name: "Inspector", run: inspector },
  { name: "mcp-remote", run: mcpRemote },
  ...runInBothEras("vaultwright connect", bridge),
  ...runInBothEras("The unzipped bundle", unzippedBundle),
];

function typeScriptSdk({ url, key }, calls, era) {
  const requestInit = { headers: { Authorization: `Bearer ${key}` } };
  return checkOverTransport(new StreamableHTTPClientTransport(new URL(url), { requestInit }), calls, era);
}

async function pythonSdk({ url, key, home }, calls, era) {
  const args = [resolveFromRoot("scripts/checks/clients/python_client.py"), url, era === "modern" ? "auto" : era];
  return JSON.parse(await output(PYTHON, [...args, JSON.stringify(calls)], { HOME: home, VAULTWRIGHT_KEY: key }));
}

async function inspector({ url, key, home }, calls) {
  const target = ["--cli", url, "--transport", "http", "--header", `Authorization: Bearer ${key}`];
  const runClient = async (...args) =>
    JSON.parse(await runTool("mcp-inspector", [...target, "--stored-auth-only", "--method", ...args], home));
  const { tools } = await runClient("tools/list");
  const results = [];
  for (const call of calls) {
    const args = Object.entries(call.arguments).flatMap(([name, value]) => ["--tool-arg", `${name}=${value}`]);
    results.push(await runClient("tools/call", "--tool-name", call.name, ...args));
  }
  return { tools, results };
}

function mcpRemote({ url, key, home }, calls) {
  const flags = ["--header", "Authorization:${AUTH_HEADER}", "--transport", "http-only", "--no-oauth"];
  return checkOverStdio([tool("mcp-remote"), url, ...flags], { HOME: home, AUTH_HEADER: `Bearer ${key}` }, calls);
}

function bridge({ url, key, home }, calls, era) {
  const env = { HOME: home, VAULTWRIGHT_URL: url, VAULTWRIGHT_KEY: key };
  return checkOverStdio([resolveFromRoot("dist/vaultwright.cjs"), "connect"], env, calls, era);
}

/** Starts the bundle from its manifest, and substitutes variables as the format's reference library does. */
async function unzippedBundle({ url, key, home }, calls, era) {
  const directory = join(home, "bundle");
  const manifestFile = join(directory, "manifest.json");
  await runTool("mcpb", ["unpack", resolveFromRoot("dist/vaultwright.mcpb"), directory], home);
  await runTool("mcpb", ["validate", manifestFile], home);
  const { getMcpConfigForManifest } = await import("../../../.ci/node_modules/@anthropic-ai/mcpb/dist/index.js");
  const { args, env } = await getMcpConfigForManifest({
    manifest: JSON.parse(readFileSync(manifestFile, "utf8")),
    extensionPath: directory,
    systemDirs: {},
    userConfig: { url, key },
    pathSeparator: "/",
  });
  return checkOverStdio(args, { HOME: home, ...env }, calls, era);
}

async function checkOverStdio(args, env, calls, era) {
  const transport = new StdioClientTransport({ command: process.execPath, args, env, stderr: "pipe" });
  let log = "";
  transport.stderr.on("data", (chunk) => (log += chunk));
  try {
    return await checkOverTransport(transport, calls, era);
  } catch (error) {
    throw new Error(`${error.message}\n${log}`, { cause: error });
  }
}

async function checkOverTransport(transport, calls, era) {
  const options = era === "modern" ? { versionNegotiation: { mode: "auto" } } : {};
  const client = new Client({ name: "client-check", version: "1.0.0" }, options);
  try {
    await client.connect(transport);
    const { tools } = await client.listTools();
    const results = [];
    for (const call of calls) results.push(await client.callTool(call));
    return { tools, results, revision: client.getNegotiatedProtocolVersion() };
  } finally {
    await client.close();
  }
}

function tool(name) {
  return resolveFromRoot(".ci/node_modules/.bin", name);
}

function runTool(name, args, home) {
  return output(process.execPath, [tool(name), ...args], { HOME: home });
}

async function output(program, args, env) {
  const options = { env: { PATH: process.env.PATH, ...env }, timeout: PROGRAM_LIMIT_MS };
  return (await promisify(execFile)(program, args, options)).stdout;
}

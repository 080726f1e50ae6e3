// Runs the official MCP conformance suite and Inspector, at the versions in .ci/package.json.
import { execFile } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { resolveFromRoot } from "../../bench/root.mjs";
import { startKeyProxy } from "./proxy.mjs";

// These scenarios require no fixture tools. They are grouped by protocol revision.
const IN_BOTH = ["tools-list", "resources-list", "prompts-list", "completion-complete", "dns-rebinding-protection"];
const SCENARIOS = {
  "2025-11-25": ["server-initialize", "ping", ...IN_BOTH],
  "2026-07-28": ["server-stateless", "caching", "http-header-validation", "sep-2164-resource-not-found", ...IN_BOTH],
};
const TOOL_VIEWS = ["", "?tools=code", "?tools=full"];
const BASELINE = resolveFromRoot("scripts/checks/conformance/baseline.yml");
const TOOL_LIMIT_MS = 120_000;

/** Each check resolves with a summary of its coverage, or throws. */
export const CHECKS = [
  ...Object.entries(SCENARIOS).flatMap(([revision, scenarios]) =>
    scenarios.map((scenario) => ({
      name: `${scenario} (${revision})`,
      run: (server) => runInTempDirectory((tempDirectory) => runScenario(server, tempDirectory, revision, scenario)),
    })),
  ),
  ...TOOL_VIEWS.map((view) => ({
    name: `Inspector --strict on /mcp${view}`,
    run: (server) => runInTempDirectory((tempDirectory) => inspectSchemas(server, tempDirectory, view)),
  })),
];

async function runScenario({ url, key }, tempDirectory, revision, scenario) {
  const proxy = await startKeyProxy(url, key);
  const target = ["--url", proxy.url, "--scenario", scenario, "--spec-version", revision];
  const results = ["--expected-failures", BASELINE, "--output-dir", tempDirectory];
  await runTool("conformance", ["server", ...target, ...results], tempDirectory).finally(proxy.close);

  // A scenario that skips all of its checks also exits with code 0.
  const passed = readdirSync(tempDirectory, { recursive: true })
    .filter((path) => path.endsWith("checks.json"))
    .flatMap((path) => JSON.parse(readFileSync(join(tempDirectory, path), "utf8")))
    .filter(({ status }) => status === "SUCCESS");
  if (passed.length === 0) throw new Error("The scenario checked nothing.");
  return `${passed.length} passed`;
}

async function inspectSchemas({ url, key }, tempDirectory, view) {
  const target = [url + view, "--transport", "http", "--header", `Authorization: Bearer ${key}`];
  const lint = ["--method", "tools/list", "--strict", "--stored-auth-only"];
  const { stdout, stderr } = await runTool("mcp-inspector", ["--cli", ...target, ...lint], tempDirectory);
  // Warnings do not change the exit code, so they are reported separately.
  process.stderr.write(stderr);
  const { tools } = JSON.parse(stdout);
  if (tools.length === 0) throw new Error("No tools were listed.");
  return `${tools.length} tools`;
}

function runTool(name, args, home) {
  const program = resolveFromRoot(".ci/node_modules/.bin", name);
  const options = { env: { PATH: process.env.PATH, HOME: home }, timeout: TOOL_LIMIT_MS };
  return promisify(execFile)(process.execPath, [program, ...args], options);
}

async function runInTempDirectory(callback) {
  const tempDirectory = mkdtempSync(join(tmpdir(), "vaultwright-conformance-"));
  try {
    return await callback(tempDirectory);
  } finally {
    rmSync(tempDirectory, { recursive: true, force: true });
  }
}

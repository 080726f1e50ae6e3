// Validates the OpenAPI document, then runs schemathesis to detect server errors.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { StubBinary } from "../../tests/e2e/harness/stub-binary.mjs";
import { withServer } from "../../tests/support/launcher.mjs";
import { resolveFromRoot } from "../bench/root.mjs";
import { SERVERS } from "../bench/servers.mjs";
import { openRealVault } from "../bench/vaults/open.mjs";

const [tools, examples = "3"] = process.argv.slice(2);
if (!tools) {
  console.error("Usage: check-rest.mjs <bin folder of a venv with .ci/requirements.txt> [examples per operation]");
  process.exit(2);
}

const tempDirectory = mkdtempSync(join(tmpdir(), "vaultwright-rest-"));

async function run(name, args) {
  // No other environment variable is inherited, so that no proxy is used.
  const options = { cwd: tempDirectory, env: { HOME: tempDirectory }, stdio: "inherit" };
  const [status] = await once(spawn(resolve(tools, name), args, options), "exit");
  if (status !== 0) throw new Error(`${name} failed.`);
}

async function check({ url, key }) {
  const { origin } = new URL(url);
  const response = await fetch(`${origin}/api/v1/openapi.json`, { headers: { Authorization: `Bearer ${key}` } });
  writeFileSync(join(tempDirectory, "openapi.json"), await response.text());
  await run("openapi-spec-validator", ["openapi.json"]);
  // 503 is the documented status of a command that requires the app.
  writeFileSync(
    join(tempDirectory, "schemathesis.toml"),
    '[checks.not_a_server_error]\nexpected-statuses = ["2xx", "4xx", "503"]\n',
  );
  await run("schemathesis", [
    ...["run", "openapi.json", "--url", origin, "--header", `Authorization: Bearer ${key}`],
    ...["--checks", "not_a_server_error,response_schema_conformance,content_type_conformance"],
    ...["--phases", "fuzzing", "--max-examples", examples, "--generation-deterministic", "--no-color"],
    ...["--suppress-health-check", "all", "--warnings", "off"],
  ]);
}

try {
  // Dangerous commands reach only the stub and a copy of the sample vault.
  const server = {
    ...SERVERS.http,
    args: (directory, port) => [...SERVERS.http.args(directory, port), "--allow-dangerous"],
    env: { OBSIDIAN_BIN: new StubBinary(tempDirectory).path },
  };
  await withServer(server, openRealVault("sample", resolveFromRoot("tests/sample-vault")), check);
} finally {
  rmSync(tempDirectory, { recursive: true, force: true });
}

// Runs the protocol checks against the built plugin in the simulated app.
import { existsSync } from "node:fs";
import { withServer } from "../../../tests/support/launcher.mjs";
import { resolveFromRoot } from "../../bench/root.mjs";
import { SERVERS } from "../../bench/servers.mjs";
import { openRealVault } from "../../bench/vaults/open.mjs";
import { CHECKS } from "./checks.mjs";

if (Number.parseInt(process.versions.node) < 22 || !existsSync(resolveFromRoot(".ci/node_modules"))) {
  console.error("This needs Node 22 or later, and `npm ci --prefix .ci` first.");
  process.exit(2);
}

const vault = openRealVault("sample", resolveFromRoot("tests/sample-vault"));
let failed = 0;
await withServer(SERVERS.plugin, vault, async (server) => {
  for (const { name, run } of CHECKS) {
    try {
      console.log(`ok      ${name}: ${await run(server)}`);
    } catch (error) {
      failed++;
      console.log(`FAILED  ${name}\n${error.message}\n${error.stdout ?? ""}`);
    }
  }
});
console.log(`conformance: ${CHECKS.length - failed} passed, ${failed} failed`);
process.exitCode = failed === 0 ? 0 : 1;

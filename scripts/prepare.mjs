// Implements npm's `prepare` step: builds when npm packs this directory, as it does for an install from git.
import { run } from "./setup.mjs";

// npm also runs this after `npm ci` in a checkout, but without this variable.
if (process.env.npm_package_resolved) {
  // The build may run `npm ci`, which must neither run this script recursively nor inherit `--global`.
  delete process.env.npm_package_resolved;
  delete process.env.npm_config_global;
  run(process.execPath, ["scripts/build.mjs"]);
}

import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";
import { TempDirectory } from "./temp-directory.mjs";

export const repository = fileURLToPath(new URL("../../..", import.meta.url));
export const command = join(repository, "dist", "vaultwright.cjs");

/** Returns an environment that is isolated from the user's key and state. */
export function createIsolatedEnv(env) {
  return { ...process.env, VAULTWRIGHT_KEY: "", VAULTWRIGHT_HOME: new TempDirectory().root, ...env };
}

/** Starts the built `vaultwright`, or another `script`. `preload` is code that runs first, in each of its threads. */
export function startCommand(args, { env, preload, script = command } = {}) {
  const nodeFlags = preload ? ["--require", new TempDirectory({ "preload.cjs": preload }).path("preload.cjs")] : [];
  const child = spawn(process.execPath, [...nodeFlags, script, ...args], { env: createIsolatedEnv(env) });
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"]) child[name].setEncoding("utf8").on("data", (text) => (output[name] += text));
  const finished = once(child, "close").then(([status, signal]) => ({ status, signal, ...output }));
  const stop = () => {
    child.kill();
    return finished;
  };
  onTestFinished(stop);

  /** Waits until the output matches `pattern`, and returns the first match. */
  async function printed(pattern) {
    while (!pattern.test(output.stdout)) {
      const { stderr } = await Promise.race([once(child.stdout, "data"), finished]);
      if (stderr !== undefined) throw new Error(`It exited without printing ${pattern}:\n${stderr}`);
    }
    return pattern.exec(output.stdout);
  }
  return { stdin: child.stdin, output, finished, printed, stop };
}

/** Runs the command until it exits, and returns `{ status, stdout, stderr }`. */
export function runCommand(args, { input, ...options } = {}) {
  const childProcess = startCommand(args, options);
  childProcess.stdin.end(input);
  return childProcess.finished;
}

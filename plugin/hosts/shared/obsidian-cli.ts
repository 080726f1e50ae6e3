// This module runs Obsidian's official CLI as a subprocess.
import { spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { clearTimeout, setTimeout } from "node:timers";
import type { ProcessResult } from "../../../pkg/vaultwright";

/** This limit exceeds the maximum size of a reply. */
const MAX_OUTPUT_CHARS = 256 * 1024;

/** Runs are serialized on this promise, because concurrent runs block the app. */
let lastRun: Promise<unknown> = Promise.resolve();

export function runObsidianCli(args: string[], timeoutSeconds: number): Promise<ProcessResult> {
  const currentRun = lastRun
    .then(() => runProcess(args, timeoutSeconds))
    .catch((): ProcessResult => ({ kind: "missing" }));
  lastRun = currentRun;
  return currentRun;
}

/** Returns the CLI's path. It does not search `PATH`, where `obsidian` is often the GUI executable. */
function findExecutable(): string | undefined {
  if (process.env.OBSIDIAN_BIN) return process.env.OBSIDIAN_BIN;
  const windowsDirectories = [dirname(process.execPath), join(process.env.LOCALAPPDATA ?? "", "Programs", "Obsidian")];
  const candidatePaths = {
    darwin: ["/usr/local/bin/obsidian", "/Applications/Obsidian.app/Contents/MacOS/obsidian-cli"],
    win32: windowsDirectories.map((directory) => join(directory, "Obsidian.com")),
  }[process.platform as string];
  return (candidatePaths ?? [join(homedir(), ".local", "bin", "obsidian")]).find((path) => existsSync(path));
}

function runProcess(args: string[], timeoutSeconds: number): Promise<ProcessResult> {
  const executable = findExecutable();
  if (executable === undefined) return Promise.resolve({ kind: "missing" });
  return new Promise((resolve) => {
    // If `ELECTRON_RUN_AS_NODE` were set, Electron would interpret the arguments as a Node script.
    const env = { ...process.env, ELECTRON_RUN_AS_NODE: undefined };
    const child = spawn(executable, args, { env, stdio: ["ignore", "pipe", "pipe"], windowsHide: true });
    const output = { stdout: "", stderr: "" };
    const finish = (result: ProcessResult): void => {
      clearTimeout(timer);
      child.kill("SIGKILL");
      child.stdout.destroy();
      child.stderr.destroy();
      resolve(result);
    };
    const timer = setTimeout(() => finish({ kind: "timedOut" }), timeoutSeconds * 1000);
    for (const stream of ["stdout", "stderr"] as const) {
      child[stream].setEncoding("utf8").on("data", (text: string) => {
        if (output[stream].length <= MAX_OUTPUT_CHARS) output[stream] += text;
        else if (stream === "stdout") finish({ kind: "ended", exitCode: 0, ...output });
      });
    }
    child.on("error", () => finish({ kind: "missing" }));
    child.on("close", (code) => finish({ kind: "ended", exitCode: code ?? 1, ...output }));
  });
}

// Stubs Obsidian's command-line binary. It requires an operating system that supports shebang lines.
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const SCRIPT = `#!${process.execPath}
const fs = require("node:fs");
const log = (event) => fs.appendFileSync(__dirname + "/log", JSON.stringify(event) + "\\n");
const { stdout = "done\\n", stderr = "", exitCode = 0, lingerMs = 0, hang, flood } = require("./orders.json");
log({ args: process.argv.slice(2), pid: process.pid, runAsNode: process.env.ELECTRON_RUN_AS_NODE });
const pour = () => process.stdout.write("flüt ".repeat(10_000), (error) => error || pour());
if (hang) setInterval(() => {}, 1000);
else if (flood) pour();
else setTimeout(() => {
  log({ ended: true });
  process.stdout.write(stdout);
  process.stderr.write(stderr);
  process.exitCode = exitCode;
}, lingerMs);
`;

export class StubBinary {
  constructor(directory) {
    this.folder = directory;
    this.path = join(directory, "obsidian.cjs");
    writeFileSync(this.path, SCRIPT, { mode: 0o755 });
    this.tell({});
  }

  /** Configures subsequent runs: `stdout`, `stderr`, `exitCode`, `lingerMs`, `hang` or `flood`. */
  tell(orders) {
    writeFileSync(join(this.folder, "orders.json"), JSON.stringify(orders));
  }

  remove() {
    rmSync(this.path);
  }

  /** Returns `{ args, pid, runAsNode }` for each start and `{ ended }` for each exit, in order. */
  get events() {
    const log = join(this.folder, "log");
    const lines = existsSync(log) ? readFileSync(log, "utf8").trimEnd().split("\n") : [];
    return lines.map((line) => JSON.parse(line));
  }

  get runs() {
    return this.events.filter(({ args }) => args);
  }
}

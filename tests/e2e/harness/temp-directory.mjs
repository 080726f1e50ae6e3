import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, sep } from "node:path";
import { onTestFinished } from "vitest";

/** Represents a temporary directory that tests modify as an external program would. */
export class TempDirectory {
  #home;

  /** `files` maps paths to text or bytes. */
  constructor(files = {}) {
    this.root = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "vaultwright-test-")));
    onTestFinished(() => fs.rmSync(this.root, { recursive: true, force: true }));
    for (const [path, contents] of Object.entries(files)) this.write(path, contents);
  }

  /** Returns the `VAULTWRIGHT_HOME` of all servers on this vault, which share one journal across restarts. */
  get home() {
    return (this.#home ??= new TempDirectory());
  }

  /** Returns the text of each file and null for each directory, keyed by path. Hidden entries are included. */
  snapshot() {
    const paths = fs.readdirSync(this.root, { recursive: true }).map((path) => path.replaceAll(sep, "/"));
    return Object.fromEntries(
      paths.map((path) => [path, fs.lstatSync(this.path(path)).isFile() ? this.read(path) : null]),
    );
  }

  path(path) {
    return join(this.root, path);
  }

  has(path) {
    return fs.existsSync(this.path(path));
  }

  read(path) {
    return fs.readFileSync(this.path(path), "utf8");
  }

  write(path, contents, options) {
    fs.writeFileSync(this.#withParents(path), contents, options);
  }

  link(path, target) {
    fs.symlinkSync(target, this.#withParents(path));
  }

  rename(from, to) {
    fs.renameSync(this.path(from), this.#withParents(to));
  }

  remove(path) {
    fs.rmSync(this.path(path), { recursive: true });
  }

  #withParents(path) {
    fs.mkdirSync(dirname(this.path(path)), { recursive: true });
    return this.path(path);
  }
}

// Samples seeded inputs from the notes of a vault in round-robin order.
import { posix } from "node:path";
import { parseDocument } from "yaml";
import { keywords, question } from "../queries.mjs";
import { Random } from "../random.mjs";

export class NoInputError extends Error {}

export class InputSampler {
  #vault;
  #random;
  #paths;
  #turn = 0;

  /** The seed includes `name`, so the inputs of a command do not depend on which other commands run. */
  constructor(vault, seed, name) {
    this.#vault = vault;
    this.#random = new Random([...name].reduce((hash, letter) => Math.imul(hash, 31) + letter.charCodeAt(0), seed));
    this.#paths = this.#random.shuffled(vault.paths);
  }

  path = () => this.#next("note", (path) => path);
  name = () => posix.basename(this.path(), ".md");
  folder = () => this.#next("folder", (path) => path.includes("/") && posix.dirname(path));
  project = () => this.#next("folder", (path) => /^Projects\/[^/]+(?=\/)/.exec(path)?.[0] ?? false, this.folder);
  words = (count = 2) => this.#next("prose", (path) => keywords(count)(this.#random, this.#vault, path));
  question = () => this.#next("prose", (path) => question(this.#random, this.#vault, path));
  newName = () => `Benchmark ${this.words(3)}`;
  newPath = () => `${this.folder()}/${this.newName()}.md`;

  /** Returns the `{path, name}` of a property. */
  property = () =>
    this.#next("property", (path) => {
      const name = this.#random.pick(Object.keys(this.#properties(path)));
      return name && { path, name };
    });

  tag = () =>
    this.#next("tag", (path) => [this.#properties(path).tags].flat().find((tag) => /^\p{L}+$/u.test(tag ?? "")));

  /** Returns the `{path, section}` of a heading. */
  section = () => this.#onlyOnce("heading", /(?<=^##+ )\w[\w ]+\w$/gm, (path, section) => ({ path, section }));

  /** Returns the `{path, old_text}` of a passage. */
  passage = () => this.#onlyOnce("prose", /\w+( \w+){3}/g, (path, old_text) => ({ path, old_text }));

  /** Returns the `{path, name}` of a note that has a backlink and a unique name. */
  linkTarget = () =>
    this.#onlyOnce("link", /(?<=\[\[)[^\]|#]+/g, (_, name) => {
      const paths = this.#vault.paths.filter((path) => `/${path}`.endsWith(`/${name}.md`));
      return paths.length === 1 && { path: paths[0], name };
    });

  /** Returns the `{path, line}` of an open task. */
  task = () =>
    this.#next("task", (path) => {
      const lines = this.#shown(path).split("\n");
      const line = lines.findIndex((text) => /^- \[ \] \S/.test(text)) + 1;
      return line > 0 && { path, line };
    });

  #next(description, extractInput, fallback) {
    for (let attemptCount = 0; attemptCount < this.#paths.length; attemptCount++) {
      const input = extractInput(this.#paths[this.#turn++ % this.#paths.length]);
      if (input) return input;
    }
    if (fallback) return fallback();
    throw new NoInputError(`the vault has no ${description}`);
  }

  #onlyOnce(description, pattern, createItem) {
    return this.#next(description, (path) => {
      const match = this.#random.pick(this.#shown(path).match(pattern) ?? []);
      return (
        match && this.#vault.text(path).toLowerCase().split(match.toLowerCase()).length === 2 && createItem(path, match)
      );
    });
  }

  /** Returns the text of `path` with code and comments blanked, which preserves line numbers. */
  #shown(path) {
    return this.#vault.text(path).replace(/```.*?```|%%.*?%%|<!--.*?-->/gs, (hidden) => hidden.replace(/.+/g, ""));
  }

  #properties(path) {
    const document = parseDocument(/^---\n(.*?)\n---/s.exec(this.#vault.text(path))?.[1] ?? "", { logLevel: "error" });
    const value = document.errors.length === 0 && document.toJS();
    return value?.constructor === Object ? value : {};
  }
}

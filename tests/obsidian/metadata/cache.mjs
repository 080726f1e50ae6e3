import { Events } from "../app/events.mjs";
import { TFile } from "../files/file.mjs";
import { getName } from "../files/paths.mjs";
import { getLinkpath } from "./links.mjs";
import { findCanvasReferences, parseNote, findReferences } from "./parse.mjs";
import { Resolver, fold } from "./resolver.mjs";
import { SetMap } from "./set-map.mjs";

const SLICE_MS = 1;
const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const isSource = (file) => file.extension === "md" || file.extension === "canvas";
const withoutMd = (path) => path.replace(/\.md$/i, "");

/** Returns the lookup key that a link shares with all of its candidate targets. */
const getNameKey = (path) => fold(getName(path)).replace(/(\.md)+$/, "");

/** Implements the link cache. File names are indexed immediately; content is indexed after a delay. */
export class MetadataCache extends Events {
  resolvedLinks = {};
  unresolvedLinks = {};
  #vault;
  #delay;
  #resolver = new Resolver();
  #entries = new Map();
  /** This index limits re-resolution after a create or move to the links that could resolve to that file. */
  #sourcesByName = new SetMap();
  #unparsed = new Set();
  #unresolved = new Set();
  #running = false;
  #indexing = null;

  constructor(vault, delay) {
    super();
    this.#vault = vault;
    this.#delay = delay;
    const onFile = (name, handle) => vault.on(name, (file, oldPath) => file instanceof TFile && handle(file, oldPath));
    onFile("create", (file) => this.#onCreate(file));
    onFile("modify", (file) => this.#queueParse(file));
    onFile("rename", (file, oldPath) => this.#onRename(file, oldPath));
    onFile("delete", (file) => this.#onDelete(file));
  }

  start() {
    this.#running = true;
    this.#wake();
  }

  stop() {
    this.#running = false;
  }

  async settled() {
    while (this.#indexing) await this.#indexing;
  }

  getFileCache(file) {
    return this.#entries.get(file)?.metadata ?? null;
  }

  getCache(path) {
    return this.getFileCache(this.#vault.getFileByPath(path));
  }

  getFirstLinkpathDest(linkpath, sourcePath) {
    return linkpath === "" ? this.#vault.getFileByPath(sourcePath) : this.#resolver.resolve(linkpath, sourcePath);
  }

  fileToLinktext(file, sourcePath, omitMdExtension = true) {
    const linkpath = this.#resolver.linkpathTo(file, sourcePath, this.#vault.getConfig("newLinkFormat"));
    return omitMdExtension ? withoutMd(linkpath) : linkpath;
  }

  /**
   * Returns the indexed links, embeds, property links and canvas cards of `file`. This method is not in the app's API.
   */
  referencesOf(file) {
    return this.#entries.get(file)?.references ?? [];
  }

  /** Returns the files with a link that could resolve to a file called `name`. This method is not in the app's API. */
  sourcesNaming(name) {
    return this.#sourcesByName.get(getNameKey(name));
  }

  #onCreate(file) {
    this.#resolver.add(file);
    this.#queueLinksTo(file.path);
    this.#queueParse(file);
  }

  /** A rename emits no `changed` event. */
  #onRename(file, oldPath) {
    this.#resolver.remove(file, oldPath);
    this.#resolver.add(file);
    for (const table of [this.resolvedLinks, this.unresolvedLinks]) {
      if (table[oldPath] && isSource(file)) table[file.path] = table[oldPath];
      delete table[oldPath];
    }
    if (!isSource(file)) this.#setEntry(file, null);
    else if (this.#entries.has(file)) this.#unresolved.add(file);
    else this.#queueParse(file);
    this.#queueLinksTo(oldPath);
    this.#queueLinksTo(file.path);
  }

  #onDelete(file) {
    const previous = this.getFileCache(file);
    this.#resolver.remove(file, file.path);
    this.#setEntry(file, null);
    this.#unparsed.delete(file);
    delete this.resolvedLinks[file.path];
    delete this.unresolvedLinks[file.path];
    this.#queueLinksTo(file.path);
    this.trigger("deleted", file, previous);
  }

  #queueParse(file) {
    if (!isSource(file)) return;
    this.#unparsed.add(file);
    this.#wake();
  }

  #queueLinksTo(path) {
    for (const source of this.sourcesNaming(path)) this.#unresolved.add(source);
    this.#wake();
  }

  #wake() {
    if (this.#running) this.#indexing ??= this.#index();
  }

  async #index() {
    do {
      await sleep(this.#delay);
      for (const file of [...this.#unparsed]) {
        // Each read yields to the event loop.
        if (this.#running && this.#unparsed.delete(file)) await this.#parse(file);
      }
      await this.#resolveQueued();
    } while (this.#running && this.#unparsed.size > 0);
    this.#indexing = null;
    if (this.#running) this.trigger("resolved");
  }

  async #parse(file) {
    const text = await this.#vault.read(file).catch(() => null);
    if (this.#vault.getFileByPath(file.path) !== file || !isSource(file)) return;
    if (text === null) return;
    const metadata = file.extension === "md" ? parseNote(text) : null;
    this.#setEntry(file, { metadata, references: metadata ? findReferences(metadata) : findCanvasReferences(text) });
    if (metadata) this.trigger("changed", file, text, metadata);
  }

  #setEntry(file, entry) {
    const getNameKeys = () => this.referencesOf(file).map(({ link }) => getNameKey(getLinkpath(link)));
    for (const key of getNameKeys()) this.#sourcesByName.delete(key, file);
    if (entry) {
      this.#entries.set(file, entry);
      this.#unresolved.add(file);
    } else {
      this.#entries.delete(file);
      this.#unresolved.delete(file);
    }
    for (const key of getNameKeys()) this.#sourcesByName.add(key, file);
  }

  async #resolveQueued() {
    let sliceEnd = performance.now() + SLICE_MS;
    for (const file of this.#unresolved) {
      if (!this.#running) return;
      this.#unresolved.delete(file);
      this.#resolveLinksOf(file);
      if (performance.now() < sliceEnd) continue;
      await sleep(0);
      sliceEnd = performance.now() + SLICE_MS;
    }
  }

  #resolveLinksOf(file) {
    const [resolved, unresolved] = [new Map(), new Map()];
    for (const { link } of this.referencesOf(file)) {
      const linkpath = getLinkpath(link);
      const target = this.getFirstLinkpathDest(linkpath, file.path);
      const [counts, key] = target ? [resolved, target.path] : [unresolved, withoutMd(linkpath)];
      counts.set(key, (counts.get(key) ?? 0) + 1);
    }
    this.resolvedLinks[file.path] = Object.fromEntries(resolved);
    this.unresolvedLinks[file.path] = Object.fromEntries(unresolved);
    this.trigger("resolve", file);
  }
}

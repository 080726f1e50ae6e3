import { parse, stringify } from "yaml";
import { getFrontMatterInfo } from "../metadata/frontmatter.mjs";
import { formatLink } from "../metadata/links.mjs";
import { ConfirmationModal } from "../ui/modal.mjs";
import { LinkUpdate } from "./link-update.mjs";
import { joinPath, findFreePath, normalizePath, getParent } from "./paths.mjs";
import { withoutBom } from "./text.mjs";

export class FileManager {
  #app;
  #lastRename = Promise.resolve();

  constructor(app) {
    this.#app = app;
  }

  /** If automatic link updates are disabled, this waits for a dialog, which blocks all subsequent renames. */
  renameFile(file, newPath) {
    const rename = this.#lastRename.then(async () => {
      const update = new LinkUpdate(this.#app, file);
      await this.#app.vault.rename(file, newPath);
      if (update.isNeeded() && (await this.#mayUpdateLinks())) await update.apply();
    });
    this.#lastRename = rename.catch(() => {});
    return rename;
  }

  /** The user's setting may make this a permanent delete. */
  trashFile(file) {
    const { vault } = this.#app;
    const option = vault.getConfig("trashOption");
    return option === "none" ? vault.delete(file, true) : vault.trash(file, option === "system");
  }

  /** Reserializes the YAML, which discards comments, quoting and inline lists. */
  async processFrontMatter(file, change, options) {
    if (file.extension !== "md") return;
    const rewrite = (stored) => {
      const text = withoutBom(stored);
      const { frontmatter, contentStart } = getFrontMatterInfo(text);
      const properties = parse(frontmatter, { logLevel: "error" }) ?? {};
      change(properties);
      const yaml = stringify(properties, { lineWidth: 0, nullStr: "" });
      return (Object.keys(properties).length > 0 ? `---\n${yaml}---\n` : "") + text.slice(contentStart);
    };
    await this.#app.vault.process(file, rewrite, options);
  }

  generateMarkdownLink(file, sourcePath, subpath = "", alias = "") {
    const markdown = Boolean(this.#app.vault.getConfig("useMarkdownLinks"));
    const target = this.#app.metadataCache.fileToLinktext(file, sourcePath, !markdown) + subpath;
    return formatLink({ markdown, target, label: alias || (markdown ? file.basename : undefined) });
  }

  getNewFileParent(sourcePath) {
    const { vault } = this.#app;
    const paths = { current: getParent(sourcePath), folder: vault.getConfig("newFileFolderPath") };
    return vault.getFolderByPath(paths[vault.getConfig("newFileLocation")]) ?? vault.getRoot();
  }

  async getAvailablePathForAttachment(name, sourcePath = "") {
    const { vault } = this.#app;
    const setting = vault.getConfig("attachmentFolderPath");
    const directory = normalizePath(
      setting.startsWith("./") ? joinPath(getParent(sourcePath), setting.slice(2)) : setting,
    );
    if (!(await vault.adapter.exists(directory))) await vault.createFolder(directory);
    return findFreePath(directory, name, (path) => vault.adapter.exists(path));
  }

  async #mayUpdateLinks() {
    const { vault } = this.#app;
    if (vault.getConfig("alwaysUpdateLinks")) return true;
    const choice = await new Promise((resolve) => {
      const dialog = new ConfirmationModal(this.#app).setTitle("Update links").setCloseCallback(resolve);
      for (const text of ["Always update", "Just once", "Do not update"]) {
        dialog.addButton((button) => button.setButtonText(text).onClick(() => resolve(text)));
      }
      dialog.open();
    });
    if (choice === "Always update") vault.setConfig("alwaysUpdateLinks", true);
    return choice === "Always update" || choice === "Just once";
  }
}

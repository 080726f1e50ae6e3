// Formats the license notices of bundled npm packages and Rust crates as a trailing comment for a bundle.
import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { output, root, wasmTarget } from "./setup.mjs";

const LICENSE_FILE = /^(licen[sc]e|copying|notice)/i;
const COPYRIGHT_LINE = /^\s*(the mit license.*)?copyright\s*(\(c\)|©|\d).*$/gim;

/** Returns the notices of the packages that contain `inputPaths`, which are relative to the repository. */
export function listPackageNotices(inputPaths) {
  const directories = new Set(inputPaths.flatMap((path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []));
  return [...directories].map((relativeDirectory) => {
    const directory = resolve(root, relativeDirectory);
    const { name, license, author, main } = JSON.parse(readFileSync(join(directory, "package.json"), "utf8"));
    return readNotice(
      name,
      license,
      [author?.name ?? author],
      [directory, join(directory, "codec")],
      main && join(directory, main),
    );
  });
}

/** Returns the notices of the crates in the WASM module. `cacheFile` keeps them until Cargo.lock changes. */
export function listCrateNotices(cacheFile) {
  const lockHash = createHash("sha256")
    .update(readFileSync(join(root, "Cargo.lock")))
    .digest("hex");
  const cached = existsSync(cacheFile) ? JSON.parse(readFileSync(cacheFile, "utf8")) : undefined;
  if (cached?.lockHash === lockHash) return cached.notices;

  const metadata = JSON.parse(output("cargo", ["metadata", "--format-version", "1", "--filter-platform", wasmTarget]));
  const crates = new Map(metadata.packages.map((crate) => [crate.id, crate]));
  const dependencies = new Map(metadata.resolve.nodes.map(({ id, deps }) => [id, deps]));
  const isMacro = (id) => crates.get(id).targets.some(({ kind }) => kind.includes("proc-macro"));
  // Iterating a Set also visits the entries that are added meanwhile.
  const linkedIds = new Set([metadata.resolve.root]);
  for (const id of linkedIds) {
    for (const { pkg, dep_kinds } of dependencies.get(id))
      if (dep_kinds.some(({ kind }) => kind === null) && !isMacro(pkg)) linkedIds.add(pkg);
  }
  const notices = [...linkedIds].slice(1).map((id) => {
    const { name, license, authors, manifest_path } = crates.get(id);
    return readNotice(name, license, authors, [dirname(manifest_path)]);
  });
  writeFileSync(cacheFile, JSON.stringify({ lockHash, notices }));
  return notices;
}

/** Formats `notices` as one comment. Each distinct license text appears once, after the packages that use it. */
export function formatNotices(notices) {
  const groups = new Map();
  for (const { title, texts } of notices.toSorted((a, b) => a.title.localeCompare(b.title, "en"))) {
    for (const text of texts) {
      const body = text
        .replace(COPYRIGHT_LINE, "")
        .replace(/\n\s*\n/g, "\n\n")
        .trim();
      const key = body.replace(/\W+/g, "");
      if (!groups.has(key)) groups.set(key, { body, headers: new Set() });
      const copyrightLines = (text.match(COPYRIGHT_LINE) ?? []).map((line) => line.trim());
      groups.get(key).headers.add([title, ...copyrightLines].join("\n  "));
    }
  }
  const sections = [...groups.values()].map(({ body, headers }) => `${[...headers].join("\n")}\n\n${body}`);
  return `\n/*! Third-party licenses\n\n${sections.join("\n\n---\n\n").replaceAll("*/", "* /")}\n*/\n`;
}

/** A package without a license file in `directories` may have the license as the header comment of `mainFile`. */
function readNotice(name, license, authors, directories, mainFile) {
  let files = directories
    .filter((directory) => existsSync(directory))
    .flatMap((directory) =>
      readdirSync(directory)
        .filter((file) => LICENSE_FILE.test(file))
        .map((file) => join(directory, file)),
    )
    .filter((file) => statSync(file).isFile());
  // Where the license is a choice, MIT is chosen.
  const mitFiles = files.filter((file) => /mit(\.\w+)?$/i.test(file));
  if (mitFiles.length > 0 && !/\bAND\b/.test(license)) files = mitFiles;
  const texts = files.map((file) => readFileSync(file, "utf8").replaceAll("\r", ""));
  if (texts.length > 0) return { title: `${name} (${license})`, texts };
  const header = mainFile && existsSync(mainFile) && /^(\/\/.*\n)+/.exec(readFileSync(mainFile, "utf8"))?.[0];
  if (header) return { title: `${name} (${license})`, texts: [header.replace(/^\/\/ ?/gm, "")] };
  const title = [`${name} (${license})`, ...authors.filter(Boolean)].join(", ");
  return { title, texts: ["These packages state their license by name and include no license file."] };
}

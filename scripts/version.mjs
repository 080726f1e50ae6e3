// Keeps the version the same in every file that states it.
//   version.mjs <x.y.z>          sets it
//   version.mjs --check [x.y.z]  fails if a file differs from this version, or else from the manifest's
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { fail, root } from "./setup.mjs";

/** Each pattern matches only the version, so the rest of the file is unchanged. */
const PLACES = [
  ["manifest.json", /(?<=^ {2}"version": ")[^"]*/m],
  ["package.json", /(?<=^ {2}"version": ")[^"]*/m],
  ["package-lock.json", /(?<=^ {2}"version": ")[^"]*/m],
  ["package-lock.json", /(?<="": \{\s+"name": "vaultwright",\s+"version": ")[^"]*/],
  ["Cargo.toml", /(?<=^name = "vaultwright"\s+version = ")[^"]*/m],
  ["Cargo.lock", /(?<=^name = "vaultwright"\s+version = ")[^"]*/m],
];

const read = (name) => readFileSync(join(root, name), "utf8");
const write = (name, text) => writeFileSync(join(root, name), text);

const { values: flags, positionals } = parseArgs({ allowPositionals: true, options: { check: { type: "boolean" } } });
const manifest = JSON.parse(read("manifest.json"));
const minimums = JSON.parse(read("versions.json"));
const [version = flags.check ? manifest.version : ""] = positionals;
if (!/^(0|[1-9]\d*)(\.(0|[1-9]\d*)){2}$/.test(version)) fail(`Give a version such as 1.2.3, not "${version}".`);

if (!flags.check) {
  for (const [name, pattern] of PLACES) write(name, read(name).replace(pattern, version));
  minimums[version] = manifest.minAppVersion;
  write("versions.json", `${JSON.stringify(minimums, null, 2)}\n`);
}

const faults = PLACES.flatMap(([name, pattern]) => {
  const [actualVersion = "no version"] = pattern.exec(read(name)) ?? [];
  return actualVersion === version ? [] : `${name} has ${actualVersion}, not ${version}.`;
});
if (minimums[version] !== manifest.minAppVersion) {
  faults.push(`versions.json does not give ${version} the manifest's minAppVersion, ${manifest.minAppVersion}.`);
}
if (faults.length > 0) fail(faults.join("\n"));
console.log(`Every file is at ${version}.`);

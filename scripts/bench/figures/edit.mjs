import { readFileSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { parseDocument } from "yaml";
import { UnexpectedReplyError } from "../../../tests/support/mcp-client.mjs";
import { Random } from "../random.mjs";
import { percentile, tally, timeCalls } from "../timing.mjs";

const LINE = "A line from the benchmark.";
const [NAME, VALUE] = ["benchmark", "checked"];

export async function measureAppend(runningServer, vault, options) {
  const isCorrect = (before, after) =>
    after.endsWith(`${LINE}\n`) && isSameNote(before, after.slice(0, -LINE.length - 1));
  const edit = (path) => runningServer.call("append", path, `${LINE}\n`);
  return rows("Append p50", "Appends", await timeEdits(runningServer, vault, options, edit, isCorrect));
}

export async function measureProperty(runningServer, vault, options) {
  const isCorrect = (before, after) => isSameNote(before, after, { [NAME]: VALUE });
  const edit = (path) => runningServer.call("setProperty", path, NAME, VALUE);
  return rows("Property edit p50", "Property edits", await timeEdits(runningServer, vault, options, edit, isCorrect));
}

/** Edits each note once and verifies the result on disk. Notes with invalid YAML are skipped. */
function timeEdits({ folder: directory }, vault, options, edit, isCorrect) {
  const readFromDisk = (path) => readFileSync(join(directory, path), "utf8");
  const sampleInputs = (count) => {
    const paths = [];
    for (const path of new Random(options.seed).shuffled(vault.paths)) {
      if (splitParts(readFromDisk(path)).properties && paths.push(path) === count) break;
    }
    return paths;
  };
  return timeCalls(options, sampleInputs, async (path) => {
    const before = readFromDisk(path);
    const reply = await edit(path);
    if (!isCorrect(before, readFromDisk(path).replaceAll("\r\n", "\n")))
      throw new UnexpectedReplyError("the note on the disk is wrong");
    return reply;
  });
}

function rows(label, countLabel, timed) {
  const times = timed.replies.map(({ ms }) => ms);
  return [{ label, value: percentile(times, 50), unit: "ms" }, tally(countLabel, timed)];
}

/** Compares parsed content instead of bytes, because the peer servers reserialize the YAML. */
function isSameNote(before, after, added) {
  const { properties, body } = splitParts(before);
  return isDeepStrictEqual(splitParts(after), { properties: { ...properties, ...added }, body });
}

function splitParts(text) {
  const [, yaml = "", body] = /^\uFEFF?(?:---\n(.*?)(?<=\n)---(?:\n|$))?(.*)$/s.exec(text.replaceAll("\r\n", "\n"));
  const document = parseDocument(yaml, { logLevel: "error" });
  const value = document.errors.length === 0 ? (document.toJS() ?? {}) : undefined;
  return { properties: value?.constructor === Object ? value : undefined, body: body.trim() };
}

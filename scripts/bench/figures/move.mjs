import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { UnexpectedReplyError } from "../../../tests/support/mcp-client.mjs";
import { percentile, tally, timeCalls } from "../timing.mjs";

const LABEL = "Move with 1,000 backlinks, p50";
const BACKLINKS = 1_000;
const MAX_MOVES = 5;
const DIRECTORY = "Benchmark moves";

const getNameAt = (step) => `Moving target ${step}`;
const getPathAt = (step) => `${DIRECTORY}/${getNameAt(step)}.md`;
const linking = (index, step) => `# Source ${index}\n\n${"Some words. ".repeat(80)}\n\nSee [[${getNameAt(step)}]].\n`;

/** Creates the linking notes through the server, so that they are indexed and identical in every vault. */
export async function measureMove({ call, can, folder: directory }, vault, options) {
  if (!can("move")) return [{ label: LABEL, text: "rewrites no link" }];
  const sources = Array.from({ length: BACKLINKS }, (_, index) => `${DIRECTORY}/Source ${index}.md`);
  await call("create", getPathAt(0), "Many notes link to this one.\n");
  for (const [index, path] of sources.entries()) await call("create", path, linking(index, 0));

  const sampleInputs = (count) => Array.from({ length: count }, (_, index) => index + 1);
  const timed = await timeCalls(
    { ...options, calls: Math.min(options.calls, MAX_MOVES) },
    sampleInputs,
    async (step) => {
      const reply = await call("move", getPathAt(step - 1), getPathAt(step));
      const exists = (path) => existsSync(join(directory, path));
      if (exists(getPathAt(step - 1)) || !exists(getPathAt(step)))
        throw new UnexpectedReplyError("the note has not moved");
      // A link may contain the note's name with or without its directory.
      const getText = (path) => readFileSync(join(directory, path), "utf8").replace(`[[${DIRECTORY}/`, "[[");
      const incorrectPaths = sources.filter((path, index) => getText(path) !== linking(index, step));
      if (incorrectPaths.length > 0)
        throw new UnexpectedReplyError(`${incorrectPaths.length} linking notes are wrong on the disk`);
      return reply;
    },
  );
  const times = timed.replies.map(({ ms }) => ms);
  return [{ label: LABEL, value: percentile(times, 50), unit: "ms" }, tally("Moves", timed)];
}

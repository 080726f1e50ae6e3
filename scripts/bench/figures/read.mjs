import { UnexpectedReplyError } from "../../../tests/support/mcp-client.mjs";
import { Random } from "../random.mjs";
import { WHOLE_NOTE_LIMIT } from "../servers.mjs";
import { percentile, tally, timeCalls } from "../timing.mjs";

export async function measureRead({ call }, vault, options) {
  const bodies = new Map();
  const sampleInputs = (count) => {
    for (const path of new Random(options.seed).shuffled(vault.paths)) {
      const text = vault.text(path);
      if (text.length <= WHOLE_NOTE_LIMIT) bodies.set(path, getBody(text));
      if (bodies.size === count) break;
    }
    return [...bodies.keys()];
  };
  const timed = await timeCalls(options, sampleInputs, async (path) => {
    const reply = await call("read", path);
    if (!(reply.text ?? "").includes(bodies.get(path))) throw new UnexpectedReplyError("not the note's text");
    return reply;
  });
  const times = timed.replies.map(({ ms }) => ms);
  return [{ label: "Read p50", value: percentile(times, 50), unit: "ms" }, tally("Reads", timed)];
}

// Some servers return the frontmatter separately from the body.
const getBody = (text) => text.replace(/^---.*?\n---/s, "").trim();

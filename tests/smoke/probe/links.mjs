// Checks the link cache and link resolution.
import { assertEqual, waitUntilEqual } from "./expect.mjs";
import { LINK_RULES } from "./link-rules.mjs";

const ruleChecks = LINK_RULES.map(({ rule, link, source, expected }) => [
  `Links: ${rule}`,
  ({ app }) => assertEqual(app.metadataCache.getFirstLinkpathDest(link, source)?.path ?? null, expected),
]);

export const linkChecks = {
  async "The link cache lags behind a write, then catches up"({ app, create }) {
    const target = await create("Cached.md", "");
    const source = await create("Source.md", "[[Cached]]");
    const getTargets = () => Object.keys(app.metadataCache.resolvedLinks[source.path] ?? {});
    assertEqual(getTargets(), []);
    await waitUntilEqual(getTargets, [target.path]);
  },
  ...Object.fromEntries(ruleChecks),
};

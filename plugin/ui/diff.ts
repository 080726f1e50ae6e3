type LineKind = "file" | "hunk" | "added" | "removed" | "same";

const KIND_BY_PREFIX: Record<string, LineKind> = {
  "+": "added",
  "-": "removed",
  " ": "same",
  "@": "hunk",
  "\\": "hunk",
};
const NO_FILE = "/dev/null";

/** Renders a unified diff as plain text, and returns the header of its first file. */
export function renderDiff(parent: HTMLElement, diff: string): string | undefined {
  // The element is scrollable, so it must be focusable.
  const diffEl = parent.createDiv({
    cls: "vaultwright-diff",
    attr: { tabindex: 0, role: "group", "aria-label": "Diff" },
  });
  const groups = groupLines(diff);
  for (const { kind, lines } of groups) diffEl.createDiv({ cls: `vaultwright-diff-${kind}`, text: lines.join("\n") });
  return groups[0]?.lines[0];
}

/** Groups consecutive lines of the same kind, so that a long diff needs few DOM elements. */
function groupLines(diff: string): { kind: LineKind; lines: string[] }[] {
  const groups: { kind: LineKind; lines: string[] }[] = [];
  const lines = diff.replace(/\n$/, "").split("\n");
  for (let index = 0; index < lines.length; index++) {
    const [line = "", secondLine = "", thirdLine = ""] = lines.slice(index, index + 3);
    // Note content can resemble a file header, but then no hunk header follows or the paths differ.
    const name =
      line.startsWith("--- ") &&
      secondLine.startsWith("+++ ") &&
      thirdLine.startsWith("@@") &&
      formatFileHeader(line, secondLine);
    const kind = name ? "file" : (KIND_BY_PREFIX[line.charAt(0)] ?? "file");
    if (name) index++;
    if (groups.at(-1)?.kind !== kind) groups.push({ kind, lines: [] });
    // The space separates the diff marker from a list marker.
    groups.at(-1)?.lines.push(name || line.replace(/^[-+ ]/, "$& "));
  }
  return groups;
}

function formatFileHeader(...header: [string, string]): string | undefined {
  const [oldPath, newPath] = header.map((line) => line.slice("--- ".length));
  if (oldPath === NO_FILE) return `${newPath} (new)`;
  if (newPath === NO_FILE) return `${oldPath} (deleted)`;
  return oldPath === newPath ? newPath : undefined;
}

/** Each rule uses unique file names, because all rules share one vault. */
export const LINK_RULES = [
  ["a whole path beats the source's folder, in any case", "ant", "A/From.md", "Ant.md", ["A/Ant.md"]],
  ["a file below the source's folder beats a shorter path", "Bee", "Long/From.md", "Long/Sub/Bee.md", ["B/Bee.md"]],
  ["otherwise the shortest path wins", "Cod", "Long/Sub/From.md", "B/C/Cod.md", ["Long/Cod.md"]],
  ["../ starts from the source's folder", "../Doe", "A/B/From.md", "A/Doe.md", ["Doe.md"]],
  ["a folder matches by its whole name", "B/Elk", "From.md", null, ["AB/Elk.md"]],
  ["an attachment needs its extension", "Fox", "From.md", null, ["Fox.png"]],
  ["a dot in a note's name is no extension", "v1.2", "From.md", "v1.2.md", []],
].map(([rule, link, source, expected, otherCandidates]) => {
  return { rule, link, source, expected, files: [source, expected ?? [], otherCandidates].flat() };
});

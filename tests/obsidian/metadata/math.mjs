// Implements display math as a markdown-it block rule.

const OPENING_LINE = /^\$\$+[^$]*\n$/;
const CLOSING_LINE = /^[^$]*\$\$+\s*$/;

/** A `$$` block interrupts a paragraph, spans blank lines, and ends at its closing line or with its container. */
export function addMathBlocks(parser) {
  parser.block.ruler.before("fence", "math", matchMathBlock, { alt: ["paragraph", "blockquote", "list"] });
}

function matchMathBlock(state, startLine, endLine, isLookahead) {
  const getLine = (line) => state.src.slice(state.bMarks[line] + state.tShift[line], state.eMarks[line] + 1);
  if (state.sCount[startLine] - state.blkIndent >= 4 || !OPENING_LINE.test(getLine(startLine))) return false;
  if (isLookahead) return true;
  let line = startLine + 1;
  while (line < endLine && (state.isEmpty(line) || state.sCount[line] >= state.blkIndent)) {
    if (CLOSING_LINE.test(getLine(line++))) break;
  }
  state.line = line;
  return true;
}

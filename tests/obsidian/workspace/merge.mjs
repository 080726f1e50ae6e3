/** Returns the single range of `base` that was replaced to produce `text`. */
function findDifference(base, text) {
  const shared = Math.min(base.length, text.length);
  let [start, tail] = [0, 0];
  while (start < shared && base[start] === text[start]) start++;
  while (tail < shared - start && base.at(-1 - tail) === text.at(-1 - tail)) tail++;
  return { start, end: base.length - tail, text: text.slice(start, text.length - tail) };
}

/** Merges unsaved edits with a change on disk. If they overlap, the unsaved edits are discarded. */
export function merge(base, typedText, diskState) {
  const [firstEdit, secondEdit] = [findDifference(base, diskState), findDifference(base, typedText)].sort(
    (a, b) => a.start - b.start,
  );
  if (firstEdit.end > secondEdit.start) return diskState;
  return (
    base.slice(0, firstEdit.start) +
    firstEdit.text +
    base.slice(firstEdit.end, secondEdit.start) +
    secondEdit.text +
    base.slice(secondEdit.end)
  );
}

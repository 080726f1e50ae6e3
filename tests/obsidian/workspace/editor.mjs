/** Holds a text buffer with one selection. As in the app's editor, line endings are always LF. */
export class Editor {
  #text = "";
  #anchor = 0;
  #head = 0;
  #onEdit;

  constructor(onEdit) {
    this.#onEdit = onEdit;
  }

  /** Sets the buffer to `text` without reporting an edit. */
  show(text) {
    this.#text = text.replace(/\r\n?/g, "\n");
    this.#anchor = Math.min(this.#anchor, this.#text.length);
    this.#head = Math.min(this.#head, this.#text.length);
  }

  getValue() {
    return this.#text;
  }

  setValue(text) {
    this.show(text);
    this.#onEdit();
  }

  getLine(line) {
    return this.#text.split("\n")[line] ?? "";
  }

  lineCount() {
    return this.#text.split("\n").length;
  }

  lastLine() {
    return this.lineCount() - 1;
  }

  getRange(from, to) {
    return this.#text.slice(this.posToOffset(from), this.posToOffset(to));
  }

  replaceRange(text, from, to = from) {
    const [start, end] = [this.posToOffset(from), this.posToOffset(to)];
    const shift = (offset) => (offset < start ? offset : Math.max(offset, end) - end + start + text.length);
    [this.#anchor, this.#head] = [shift(this.#anchor), shift(this.#head)];
    this.setValue(this.#text.slice(0, start) + text + this.#text.slice(end));
  }

  getCursor(side = "head") {
    const [anchor, head] = [this.#anchor, this.#head];
    return this.offsetToPos({ anchor, head, from: Math.min(anchor, head), to: Math.max(anchor, head) }[side]);
  }

  setCursor(position, ch = 0) {
    this.setSelection(typeof position === "number" ? { line: position, ch } : position);
  }

  setSelection(anchor, head = anchor) {
    [this.#anchor, this.#head] = [this.posToOffset(anchor), this.posToOffset(head)];
  }

  listSelections() {
    return [{ anchor: this.getCursor("anchor"), head: this.getCursor("head") }];
  }

  somethingSelected() {
    return this.#anchor !== this.#head;
  }

  getSelection() {
    return this.getRange(this.getCursor("from"), this.getCursor("to"));
  }

  replaceSelection(text) {
    this.replaceRange(text, this.getCursor("from"), this.getCursor("to"));
  }

  posToOffset({ line, ch }) {
    const lines = this.#text.split("\n");
    if (line >= lines.length) return this.#text.length;
    return lines.slice(0, line).reduce((offset, text) => offset + text.length + 1, Math.min(ch, lines[line].length));
  }

  offsetToPos(offset) {
    const lines = this.#text.slice(0, offset).split("\n");
    return { line: lines.length - 1, ch: lines.at(-1).length };
  }
}

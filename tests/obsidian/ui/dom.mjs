// Implements the helpers that the app adds to the DOM prototypes and to the window.

function createElement(document, tag, options, callback) {
  const { cls, text, attr, parent, prepend, value, ...attributes } =
    typeof options === "string" ? { cls: options } : (options ?? {});
  const element = document.createElement(tag);
  if (cls) element.className = [cls].flat().join(" ");
  if (text !== undefined) element.setText(text);
  element.setAttrs({ ...attributes, ...attr });
  if (value !== undefined) element.setAttr("value", value);
  parent?.insertBefore(element, prepend ? parent.firstChild : null);
  callback?.(element);
  return element;
}

const nodeHelpers = {
  get doc() {
    return this.ownerDocument ?? this;
  },
  get win() {
    return this.doc.defaultView;
  },
  createEl(tag, options, callback) {
    const input = typeof options === "string" ? { cls: options } : options;
    return createElement(this.doc, tag, { ...input, parent: this }, callback);
  },
  createDiv(options, callback) {
    return this.createEl("div", options, callback);
  },
  createSpan(options, callback) {
    return this.createEl("span", options, callback);
  },
  appendText(text) {
    this.appendChild(this.doc.createTextNode(text));
  },
  empty() {
    while (this.lastChild) this.removeChild(this.lastChild);
  },
  detach() {
    this.parentNode?.removeChild(this);
  },
  instanceOf(type) {
    return this instanceof type;
  },
  find(selector) {
    return this.querySelector(selector);
  },
  findAll(selector) {
    return [...this.querySelectorAll(selector)];
  },
};

const elementHelpers = {
  getText() {
    return this.textContent;
  },
  setText(text) {
    this.empty();
    if (text instanceof Object) this.appendChild(text);
    else this.appendText(String(text));
  },
  addClass(...classes) {
    this.classList.add(...classes);
  },
  addClasses(classes) {
    this.addClass(...classes);
  },
  removeClass(...classes) {
    this.classList.remove(...classes);
  },
  removeClasses(classes) {
    this.removeClass(...classes);
  },
  toggleClass(classes, isEnabled) {
    for (const name of [classes].flat()) this.classList.toggle(name, Boolean(isEnabled));
  },
  hasClass(name) {
    return this.classList.contains(name);
  },
  getAttr(name) {
    return this.getAttribute(name);
  },
  setAttr(name, value) {
    if (value === null || value === undefined) this.removeAttribute(name);
    else this.setAttribute(name, String(value));
  },
  setAttrs(attributes) {
    for (const [name, value] of Object.entries(attributes)) this.setAttr(name, value);
  },
  setCssProps(properties) {
    for (const [name, value] of Object.entries(properties)) this.style.setProperty(name, value);
  },
  setCssStyles(styles) {
    Object.assign(this.style, styles);
  },
  toggle(rendered) {
    this.setCssStyles({ display: rendered ? "" : "none" });
  },
  show() {
    this.toggle(true);
  },
  hide() {
    this.toggle(false);
  },
  onClickEvent(listener, options) {
    this.addEventListener("click", listener, options);
  },
  trigger(type) {
    this.dispatchEvent(new this.win.Event(type, { bubbles: true }));
  },
};

export function installDomHelpers(window) {
  const { document } = window;
  Object.defineProperties(window.Node.prototype, Object.getOwnPropertyDescriptors(nodeHelpers));
  Object.assign(window.Element.prototype, elementHelpers);
  Object.assign(window, {
    activeWindow: window,
    activeDocument: document,
    createEl: (tag, options, callback) => createElement(document, tag, options, callback),
    createDiv: (options, callback) => createElement(document, "div", options, callback),
    createSpan: (options, callback) => createElement(document, "span", options, callback),
    createFragment(callback) {
      const fragment = document.createDocumentFragment();
      callback?.(fragment);
      return fragment;
    },
    sleep: (ms) => new Promise((resolve) => window.setTimeout(resolve, ms)),
  });
}

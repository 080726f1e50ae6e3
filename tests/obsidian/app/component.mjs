/** The app's internal fields are private here, so they cannot collide with those of a subclass. */
export class Component {
  #loaded = false;
  #children = new Set();
  #cleanups = [];

  load() {
    if (this.#loaded) return undefined;
    this.#loaded = true;
    const loading = this.onload();
    for (const child of this.#children) child.load();
    return loading;
  }

  unload() {
    if (!this.#loaded) return;
    this.#loaded = false;
    for (const child of this.#children) this.removeChild(child);
    while (this.#cleanups.length > 0) this.#cleanups.pop()();
    this.onunload();
  }

  onload() {}

  onunload() {}

  addChild(child) {
    this.#children.add(child);
    if (this.#loaded) child.load();
    return child;
  }

  removeChild(child) {
    if (this.#children.delete(child)) child.unload();
    return child;
  }

  register(cleanup) {
    this.#cleanups.push(cleanup);
  }

  registerEvent(ref) {
    this.register(() => ref.events.offref(ref));
  }

  registerDomEvent(target, type, listener, options) {
    target.addEventListener(type, listener, options);
    this.register(() => target.removeEventListener(type, listener, options));
  }

  registerInterval(id) {
    this.register(() => clearInterval(id));
    return id;
  }
}

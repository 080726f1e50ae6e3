export class WebEventTarget extends EventTarget {
  /** Dispatches to the listeners and the `on…` handler of `handlers`. Returns false if one prevented the default. */
  emit(type, fields, handlers = this) {
    const event = Object.assign(new Event(type, { cancelable: true }), fields);
    handlers[`on${type}`]?.(event);
    return this.dispatchEvent(event);
  }
}

const FORBIDDEN_HEADER =
  /^(host|origin|content-length|cookie|connection|referer|transfer-encoding|accept-encoding|sec-.*|proxy-.*)$/;

/** Chromium's `Request` silently drops forbidden headers. Node's class keeps them, which would mask bugs. */
export class Request extends globalThis.Request {
  /** A clone is an instance of Node's class. */
  static [Symbol.hasInstance](value) {
    return this === Request
      ? value instanceof globalThis.Request
      : Object.prototype.isPrototypeOf.call(this.prototype, value);
  }

  constructor(input, init) {
    super(input, init);
    for (const name of [...this.headers.keys()]) if (FORBIDDEN_HEADER.test(name)) this.headers.delete(name);
  }
}

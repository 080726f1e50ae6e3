// Mocks `node:http` without sockets: a test passes requests directly to the handler of a server.
import { Buffer } from "buffer/";
import { EventEmitter } from "events/";

const servers = new Map();

export const getListeningPorts = () => [...servers.keys()];

export const createServer = (...args) => new Server().on("request", args.at(-1));

export function sendRequest(port, request) {
  const message = new IncomingMessage(request);
  return new Promise((resolve) => servers.get(port).emit("request", message, new ServerResponse(message, resolve)));
}

class Server extends EventEmitter {
  #port;

  listen(port) {
    servers.set((this.#port = port), this);
    queueMicrotask(() => this.emit("listening"));
    return this;
  }

  address() {
    return { port: this.#port };
  }

  close() {
    servers.delete(this.#port);
    return this;
  }

  closeAllConnections() {}
}

class IncomingMessage extends EventEmitter {
  #body;

  constructor({ method, url, headers, body }) {
    super();
    this.#body = Buffer.from(body);
    Object.assign(this, { method, url, headers: { ...headers, "content-length": String(this.#body.length) } });
    // As with a stream, data is emitted once a listener is attached.
    this.on("newListener", (event) => event === "data" && queueMicrotask(() => this.#flow()));
  }

  #flow() {
    this.emit("data", this.#body);
    this.emit("end");
  }

  async *[Symbol.asyncIterator]() {
    yield this.#body;
  }
}

class ServerResponse extends EventEmitter {
  headersSent = false;
  #head;
  #chunks = [];
  #deliver;

  constructor(request, deliver) {
    super();
    this.req = request;
    this.#deliver = deliver;
  }

  writeHead(status, headers = {}) {
    this.#head = { status, headers: Object.fromEntries(new Headers(headers)) };
    this.headersSent = true;
    return this;
  }

  write(chunk) {
    this.#chunks.push(Buffer.from(chunk));
    return true;
  }

  end(chunk = "") {
    this.write(chunk);
    this.#deliver({ ...this.#head, body: Buffer.concat(this.#chunks).toString() });
    this.emit("close");
  }

  destroy() {
    this.#deliver({ status: 0, headers: {}, body: "" });
  }
}

import { once } from "node:events";
import { request } from "node:http";
import { connect, createServer } from "node:net";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";

export { findFreePort } from "../../support/launcher.mjs";

/** Binds a port until the test ends or `release` is called. */
export async function occupyPort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close());
  return { port: server.address().port, release: () => once(server.close(), "close") };
}

export function isListening(port) {
  return new Promise((resolve) => {
    const socket = connect(port, "127.0.0.1", () => resolve(true));
    socket.on("connect", () => socket.destroy()).on("error", () => resolve(false));
  });
}

export function createToolCall(name, args = {}, id = 1) {
  return { jsonrpc: "2.0", id, method: "tools/call", params: { name, arguments: args } };
}

/** Sends a raw HTTP request, which may be malformed. A header whose value is undefined is omitted. */
export async function post({ url, key }, body, { headers, method = "POST", path = new URL(url).pathname } = {}) {
  const mergedHeaders = { "Content-Type": "application/json", Authorization: `Bearer ${key}`, ...headers };
  const definedHeaders = Object.fromEntries(Object.entries(mergedHeaders).filter(([, value]) => value !== undefined));
  const outgoing = request(new URL(path, url), { method, headers: definedHeaders });
  outgoing.end(typeof body === "string" || Buffer.isBuffer(body) ? body : JSON.stringify(body));
  const [[response]] = await Promise.all([once(outgoing, "response"), once(outgoing, "finish")]);
  const reply = await text(response);
  return { status: response.statusCode, headers: response.headers, json: reply ? JSON.parse(reply) : undefined };
}

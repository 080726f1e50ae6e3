// This MCP client measures every server, because the per-call overhead of an SDK client exceeds the fastest reply
// times. A transport's `send(text, id)` resolves with the reply to `id` and the arrival time of its last byte, so that
// the measurement excludes parsing.
import { Agent, request } from "node:http";
import { createInterface } from "node:readline";

// This is the newest protocol revision that every measured server supports.
const PROTOCOL_VERSION = "2025-11-25";

export function createStdioTransport({ stdin, stdout }) {
  const pendingRequests = new Map();
  createInterface({ input: stdout }).on("line", (line) => {
    const arrived = performance.now();
    for (const [id, { resolve, reject }] of pendingRequests) {
      try {
        const reply = JSON.parse(line);
        if (reply.id !== id) continue;
        resolve({ reply, arrived });
      } catch {
        reject(new Error(`not JSON-RPC on standard output: ${line.slice(0, 200)}`));
      }
      pendingRequests.delete(id);
    }
  });
  // A broken pipe means that the server has exited, which the exit handler reports.
  stdin.on("error", () => {});
  return {
    send: (text, id) =>
      new Promise((resolve, reject) => {
        if (id === undefined) resolve();
        else pendingRequests.set(id, { resolve, reject });
        stdin.write(`${text}\n`);
      }),
    close: () => stdin.end(),
  };
}

export function createHttpTransport(url, key) {
  const agent = new Agent({ keepAlive: true, maxSockets: 1 });
  const headers = {
    authorization: `Bearer ${key}`,
    accept: "application/json, text/event-stream",
    "content-type": "application/json",
    "mcp-protocol-version": PROTOCOL_VERSION,
  };
  const post = (text) =>
    new Promise((resolve, reject) => {
      const outgoing = request(url, { method: "POST", agent, headers }, (response) => {
        const chunks = [];
        response.on("data", (chunk) => chunks.push(chunk));
        response.on("error", reject);
        response.on("end", () => resolve({ arrived: performance.now(), response, chunks }));
      });
      outgoing.on("error", reject).end(text);
    });
  return {
    async send(text, id) {
      const { arrived, response, chunks } = await post(text);
      const body = Buffer.concat(chunks).toString();
      if (response.statusCode >= 300) throw new Error(`HTTP ${response.statusCode}: ${body}`);
      if (id === undefined) return undefined;
      const isStream = response.headers["content-type"]?.startsWith("text/event-stream");
      const messages = isStream ? body.match(/(?<=^data:).+/gm) : [body];
      const reply = messages.map((message) => JSON.parse(message)).find((candidate) => candidate.id === id);
      return { reply, arrived };
    },
    close: () => agent.destroy(),
  };
}

/** Indicates that the server returned an unexpected reply. The server can still accept further calls. */
export class UnexpectedReplyError extends Error {}

export class Client {
  #transport;
  #lastId = 0;

  constructor(transport) {
    this.#transport = transport;
  }

  async initialize() {
    const { result } = await this.request("initialize", {
      protocolVersion: PROTOCOL_VERSION,
      capabilities: {},
      clientInfo: { name: "vaultwright-bench", version: "1" },
    });
    await this.#transport.send('{"jsonrpc":"2.0","method":"notifications/initialized"}');
    return result.serverInfo;
  }

  async request(method, params) {
    const id = ++this.#lastId;
    const text = JSON.stringify({ jsonrpc: "2.0", id, method, params });
    const sent = performance.now();
    const { reply, arrived } = await this.#transport.send(text, id);
    if (reply.error) throw new UnexpectedReplyError(reply.error.message);
    return { result: reply.result, ms: arrived - sent };
  }

  /** `bytes` is the total size of the text blocks, which are the input to the model. */
  async callTool(name, input) {
    const { result, ms } = await this.request("tools/call", { name, arguments: input });
    const texts = result.content.filter(({ type }) => type === "text").map(({ text }) => text);
    if (result.isError) throw new UnexpectedReplyError(texts.join(" "));
    return { texts, ms, bytes: Buffer.byteLength(texts.join("")) };
  }
}

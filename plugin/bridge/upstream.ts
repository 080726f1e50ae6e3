import { type IncomingMessage, type OutgoingHttpHeaders, request } from "node:http";
import { text } from "node:stream/consumers";
import {
  UpstreamError,
  createInterruptedError,
  createErrorForStatus,
  createUnexpectedServerError,
  createMcpDisabledError,
  createUnreachableError,
} from "./upstream-error";
import { readLines } from "./lines";
import { type Message, getModernProtocolVersion, parseMessage } from "./messages";

/** The modern protocol returns this JSON-RPC error with HTTP status 404. */
const METHOD_NOT_FOUND = -32601;

/** Sends messages to the plugin's HTTP endpoint. It never retries a message. */
export class Upstream {
  /** This is the version that `initialize` negotiated. */
  legacyProtocolVersion: string | undefined;

  constructor(
    private readonly url: URL,
    private readonly key: string,
  ) {}

  /** Yields the response messages, or throws an `UpstreamError`. `body` is the original serialization of `message`. */
  async *send(message: Message, body: Buffer | string, signal: AbortSignal): AsyncGenerator<Message> {
    const response = await this.postMessage(this.buildHeaders(message), body, signal);
    try {
      if (response.headers["content-type"]?.startsWith("text/event-stream")) yield* readEventStream(response);
      else if (response.statusCode !== 202) yield this.parseResponse(response.statusCode ?? 0, await text(response));
    } catch (error) {
      throw error instanceof UpstreamError ? error : createInterruptedError();
    } finally {
      response.destroy();
    }
  }

  private postMessage(
    headers: OutgoingHttpHeaders,
    body: Buffer | string,
    signal: AbortSignal,
  ): Promise<IncomingMessage> {
    return new Promise((resolve, reject) => {
      let isConnected = false;
      // Each message uses a new connection. On a reused one, an error would not show whether the request was delivered.
      request(this.url, { method: "POST", headers, signal, agent: false }, resolve)
        .on("socket", (socket) => socket.once("connect", () => (isConnected = true)))
        .on("error", () => reject(isConnected ? createInterruptedError() : createUnreachableError(this.url)))
        .end(body);
    });
  }

  private parseResponse(status: number, json: string): Message {
    const response = parseMessage(json);
    if (!response) throw createUnexpectedServerError(this.url, status);
    if (status === 404 && response.error?.code !== METHOD_NOT_FOUND) throw createMcpDisabledError(this.url);
    const statusError = createErrorForStatus(this.url, status, response.error?.message ?? `HTTP ${status}`);
    if (statusError) throw statusError;
    return response;
  }

  private buildHeaders(message: Message): OutgoingHttpHeaders {
    const headers: OutgoingHttpHeaders = {
      Authorization: `Bearer ${this.key}`,
      Accept: "application/json, text/event-stream",
      "Content-Type": "application/json",
      // Without this the server closes the socket after an early rejection, and a large upload gets a reset instead of
      // the error.
      Connection: "keep-alive",
    };
    const modernVersion = getModernProtocolVersion(message);
    const name = message.params?.name ?? message.params?.uri;
    const protocolHeaders = modernVersion
      ? { "MCP-Protocol-Version": modernVersion, "Mcp-Method": message.method, "Mcp-Name": name }
      : { "MCP-Protocol-Version": this.legacyProtocolVersion };
    for (const [header, value] of Object.entries(protocolHeaders)) {
      if (typeof value === "string") headers[header] = encodeHeaderValue(value);
    }
    return headers;
  }
}

function encodeHeaderValue(value: string): string {
  const isHeaderSafe = /^[!-~]+$/.test(value) && !value.startsWith("=?");
  return isHeaderSafe ? value : `=?base64?${Buffer.from(value).toString("base64")}?=`;
}

async function* readEventStream(response: IncomingMessage): AsyncGenerator<Message> {
  let dataLines: string[] = [];
  for await (const bytes of readLines(response)) {
    const line = bytes.toString().trimEnd();
    if (line.startsWith("data:")) dataLines.push(line.slice("data:".length));
    if (line !== "") continue;
    const message = parseMessage(dataLines.join("\n"));
    dataLines = [];
    if (message) yield message;
  }
}

import type { Writable } from "node:stream";
import { UpstreamError, createInterruptedError } from "./upstream-error";
import { readLines } from "./lines";
import { ListChangedNotifier } from "./list-changed";
import { type RequestId, type Message, parseMessage } from "./messages";
import { ConnectionMonitor } from "./connection-monitor";
import { createFallbackResponse } from "./fallback";
import type { Upstream } from "./upstream";

const INVALID_REQUEST = -32600;

/** Forwards the messages of one stdio client to the plugin's HTTP endpoint and writes the responses to `output`. */
export class Bridge {
  private readonly pendingRequests = new Map<RequestId, AbortController>();
  private readonly listChangedNotifier = new ListChangedNotifier((message) => this.writeMessage(message));
  private readonly connectionMonitor: ConnectionMonitor;
  private lastTools: unknown;

  constructor(
    private readonly upstream: Upstream,
    private readonly output: Writable,
  ) {
    this.connectionMonitor = new ConnectionMonitor(upstream, () => this.listChangedNotifier.notifyListsChanged());
  }

  /** Resolves when `input` ends. Requests that are pending at that time still receive their responses. */
  async run(input: AsyncIterable<Buffer>): Promise<void> {
    for await (const line of readLines(input)) this.handleLine(line);
    this.connectionMonitor.stop();
  }

  private handleLine(line: Buffer): void {
    const json = line.toString();
    if (json.trim() === "") return;
    const message = parseMessage(json);
    if (!message) {
      return this.writeMessage({
        id: null,
        error: { code: INVALID_REQUEST, message: "The line is not a JSON-RPC message." },
      });
    }
    const { id, method, params } = message;
    if (method === "notifications/cancelled") return this.cancelRequest(params?.requestId as RequestId);
    // The server is stateless, so notifications and responses are not forwarded.
    if (id === undefined || id === null || method === undefined) return;
    if (method === "subscriptions/listen") return this.listChangedNotifier.subscribe(id, message);
    void this.forwardRequest(id, message, line);
  }

  private async forwardRequest(id: RequestId, request: Message, body: Buffer): Promise<void> {
    const abortController = new AbortController();
    this.pendingRequests.set(id, abortController);
    try {
      this.sendResponse(id, request, await this.sendRequest(request, body, abortController.signal));
      this.connectionMonitor.recordSuccess();
    } catch (error) {
      if (abortController.signal.aborted) return;
      const upstreamError = error instanceof UpstreamError ? error : createInterruptedError();
      this.sendResponse(id, request, createFallbackResponse(request, upstreamError, this.lastTools));
      // A rate-limit error does not invalidate the client's tool list, unless the request was for that list.
      if (upstreamError.code !== "rate_limited" || request.method === "tools/list")
        this.connectionMonitor.recordError(upstreamError);
    } finally {
      this.pendingRequests.delete(id);
    }
  }

  private async sendRequest(request: Message, body: Buffer, signal: AbortSignal): Promise<Message> {
    for await (const response of this.upstream.send(request, body, signal)) {
      if (response.method === undefined) return response;
      this.writeMessage(response);
    }
    throw createInterruptedError();
  }

  private sendResponse(id: RequestId, { method }: Message, response: Message): void {
    const { result } = response;
    if (result) {
      this.listChangedNotifier.addCapabilities(method, result);
      if (method === "initialize") this.upstream.legacyProtocolVersion = String(result.protocolVersion);
      if (method === "tools/list") this.lastTools = result.tools;
    }
    // The response to a request that was rejected before parsing has no id.
    this.writeMessage({ ...response, id });
  }

  private cancelRequest(id: RequestId): void {
    this.pendingRequests.get(id)?.abort();
    this.listChangedNotifier.unsubscribe(id);
  }

  private writeMessage(message: Message): void {
    this.output.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  }
}

import type { Readable, Writable } from "node:stream";
import {
  INVALID_REQUEST,
  type JSONRPCMessage,
  type JSONRPCRequest,
  parseJSONRPCMessage,
  type Transport,
} from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import type { Client, Gateway } from "../gateway";
import { MessageBuffer } from "../message-buffer";
import { executeToolCall, parseToolCall, type ToolCall } from "./fast-path";
import { isRateLimitedRequest, removeNullParams } from "./messages";
import { createServerWithInstructions } from "./server";
import { RequestError } from "../request-error";

const LINE_FEED = 0x0a;

/** Serves MCP on `input` and `output`. Resolves once `input` has ended and every request has a response. */
export async function serveMcpOverStdio(
  gateway: Gateway,
  client: Client,
  input: Readable,
  output: Writable,
): Promise<void> {
  await new Promise<void>((onFinished) => {
    const transport = new LineTransport(input, output, onFinished, gateway, client);
    serveStdio(() => createServerWithInstructions(gateway, client), { transport });
  });
}

/** Replaces the SDK's stdio transport, which closes on an oversized line and drops pending requests at end of input. */
class LineTransport implements Transport {
  onmessage?: Transport["onmessage"];
  onclose?: () => void;
  private lineBuffer = new MessageBuffer();
  private readonly pendingRequestIds = new Set<unknown>();
  private hasInputEnded = false;
  private isLegacy = false;
  private isClosed = false;

  constructor(
    private readonly input: Readable,
    private readonly output: Writable,
    private readonly onFinished: () => void,
    private readonly gateway: Gateway,
    private readonly client: Client,
  ) {}

  async start(): Promise<void> {
    this.input.on("data", (chunk: Buffer) => this.splitLines(chunk));
    this.input.on("end", () => this.endInput()).on("error", () => this.endInput());
    this.output.on("error", () => void this.close());
  }

  async send(message: JSONRPCMessage): Promise<void> {
    this.writeMessage(message);
    if (!("method" in message)) this.completeRequest(message.id);
  }

  async close(): Promise<void> {
    this.isClosed = true;
    this.input.destroy();
    this.onclose?.();
    this.onFinished();
  }

  private splitLines(chunk: Buffer): void {
    let start = 0;
    for (let end = chunk.indexOf(LINE_FEED); end !== -1; end = chunk.indexOf(LINE_FEED, start)) {
      this.lineBuffer.append(chunk.subarray(start, end));
      this.endLine();
      start = end + 1;
    }
    if (start < chunk.length) this.lineBuffer.append(chunk.subarray(start));
  }

  private endLine(): void {
    const lineBuffer = this.lineBuffer;
    this.lineBuffer = new MessageBuffer();
    try {
      if (!lineBuffer.isBlank) this.dispatchMessage(removeNullParams(lineBuffer.parseJson()));
    } catch (error) {
      const requestError =
        error instanceof RequestError
          ? error
          : new RequestError(400, "The line is not a JSON-RPC message.", { code: INVALID_REQUEST });
      this.writeMessage(requestError.toJsonRpc(lineBuffer.recoverRequestId()));
    }
  }

  /**
   * Counts a call and returns false if it exceeds the rate limit. Stdio has no HTTP status, so it sends a tool error.
   */
  private tryCountCall({ id, method }: JSONRPCRequest): boolean {
    try {
      this.gateway.checkRateLimit(this.client);
      return true;
    } catch (requestError) {
      if (!(requestError instanceof RequestError) || method !== "tools/call") throw requestError;
      const text = JSON.stringify({ error: requestError.details.error, message: requestError.message });
      this.writeMessage({
        jsonrpc: "2.0",
        id,
        result: { resultType: "complete", isError: true, content: [{ type: "text", text }] },
      });
      return false;
    }
  }

  private dispatchMessage(parsed: unknown): void {
    if (isRateLimitedRequest(parsed) && !this.tryCountCall(parsed)) return undefined;
    const toolCall = this.isLegacy ? parseToolCall(parsed) : undefined;
    if (toolCall?.era === "legacy") return void this.handleToolCall(toolCall);
    const message = parseJSONRPCMessage(parsed);
    if ("method" in message) {
      this.isLegacy ||= message.method === "notifications/initialized";
      if (message.method === "notifications/cancelled") this.completeRequest(message.params?.requestId);
      // A subscription lasts until the connection closes, so it is not a pending request.
      else if ("id" in message && message.method !== "subscriptions/listen") this.pendingRequestIds.add(message.id);
    }
    this.onmessage?.(message);
  }

  private async handleToolCall(toolCall: ToolCall): Promise<void> {
    this.pendingRequestIds.add(toolCall.id);
    const response = await executeToolCall(this.gateway, this.client, toolCall);
    // A cancelled request is no longer pending and gets no response.
    if (this.pendingRequestIds.has(toolCall.id)) await this.send(response);
  }

  private writeMessage(message: object): void {
    if (!this.isClosed) this.output.write(`${JSON.stringify(message)}\n`);
  }

  private endInput(): void {
    this.endLine();
    this.hasInputEnded = true;
    this.closeIfDone();
  }

  private completeRequest(id: unknown): void {
    this.pendingRequestIds.delete(id);
    this.closeIfDone();
  }

  private closeIfDone(): void {
    if (this.hasInputEnded && this.pendingRequestIds.size === 0) void this.close();
  }
}

import { INVALID_PARAMS, ProtocolError } from "@modelcontextprotocol/server";
import type { Caller, CallSummary, RestRequest, RestResponse, Tool, ToolResult, ToolSet } from "../../pkg/vaultwright";
import { ConcurrencyLimiter } from "../concurrency-limiter";
import type { Supervisor } from "../core/supervisor";
import { RequestError } from "./request-error";

export const DEFAULT_RATE_LIMIT = 600;
export const TOOL_SETS: readonly ToolSet[] = ["standard", "code", "full"];
const MINUTE_MS = 60_000;
/** Limits one client's concurrent calls to the core. Further calls queue here, where they block no other client. */
const MAX_CONCURRENT_CALLS = 4;

export interface Client extends Caller {
  /** The limit is in calls per minute. Zero disables it. */
  rateLimit: number;
}

/** Describes a completed call. It contains no note text, except for quotations in an error message. */
export interface Activity extends CallSummary {
  client: string;
  timestamp: number;
}

/** Stores the rate-limit and concurrency state of one client. */
class ClientLimiter {
  readonly callTimesMs: number[] = [];
  readonly concurrency = new ConcurrencyLimiter(MAX_CONCURRENT_CALLS);
}

/** Routes calls from every endpoint to the core, and enforces per-client rate and concurrency limits. */
export class Gateway {
  private readonly limiters = new Map<string, ClientLimiter>();

  constructor(
    readonly core: Supervisor,
    private readonly onActivity?: (activity: Activity) => void,
  ) {}

  /** Counts a call, or throws a `RequestError` if it would exceed `rateLimit`. */
  checkRateLimit({ client, rateLimit }: Client): void {
    if (rateLimit === 0) return;
    const { callTimesMs } = this.getLimiter(client);
    const nowMs = performance.now();
    while (callTimesMs[0] !== undefined && callTimesMs[0] <= nowMs - MINUTE_MS) callTimesMs.shift();
    if (callTimesMs.length < rateLimit) return void callTimesMs.push(nowMs);
    const retryAfterSeconds = Math.ceil(((callTimesMs.at(-rateLimit) ?? nowMs) + MINUTE_MS - nowMs) / 1000);
    const message =
      `More than ${rateLimit} calls in a minute. Nothing was read or changed. Wait ${retryAfterSeconds} s. ` +
      "Then run one wide search with search_notes, and stop guessing note names.";
    throw new RequestError(429, message, {
      headers: { "Retry-After": String(retryAfterSeconds) },
      error: "rate_limited",
    });
  }

  listTools(client: Client): Promise<Tool[]> {
    return this.core.call("listTools", client);
  }

  /** Throws a `ProtocolError` if no tool has the `name`. */
  async callTool(client: Client, name: string, args: object): Promise<Pick<ToolResult, "content" | "isError">> {
    const { summary, isUnknownTool, ...result } = await this.runLimited(client, (caller) =>
      this.core.callTool(caller, name, args),
    );
    this.recordActivity(client, summary);
    if (!isUnknownTool) return result;
    throw new ProtocolError(
      INVALID_PARAMS,
      `Unknown tool: ${name.slice(0, 80)}. tools/list names the available tools.`,
    );
  }

  async handleRestRequest(client: Client, request: RestRequest): Promise<Omit<RestResponse, "summary">> {
    const { summary, ...response } = await this.runLimited(client, (caller) => this.core.call("rest", caller, request));
    this.recordActivity(client, summary);
    return response;
  }

  /** Handles an MCP request for resources, prompts or completion. */
  async handleMcpRequest(
    client: Client,
    method: string,
    params: object,
  ): Promise<{ result?: unknown; failure?: { error: string; message: string } }> {
    const { summary, ...response } = await this.runLimited(client, (caller) =>
      this.core.call("serve", caller, method, JSON.stringify(params)),
    );
    this.recordActivity(client, summary);
    return response;
  }

  private recordActivity({ client }: Client, summary: CallSummary | undefined): void {
    if (summary) this.onActivity?.({ ...summary, client, timestamp: Date.now() });
  }

  private runLimited<Result>(client: Client, task: (caller: Caller) => Promise<Result>): Promise<Result> {
    return this.getLimiter(client.client).concurrency.run(() => task(client));
  }

  private getLimiter(client: string): ClientLimiter {
    const limiter = this.limiters.get(client) ?? new ClientLimiter();
    this.limiters.set(client, limiter);
    return limiter;
  }
}

import type { RequestId } from "@modelcontextprotocol/server";

const SERVER_ERROR = -32000;

/** Rejects a request before it reaches the SDK. `status` and `details.headers` apply only to HTTP. */
export class RequestError extends Error {
  constructor(
    readonly status: number,
    message: string,
    readonly details: { code?: number; error?: string; headers?: Record<string, string> } = {},
  ) {
    super(message);
  }

  toEnvelope(): object {
    const codeByStatus: Record<number, string> = {
      401: "unauthorized",
      403: "forbidden",
      404: "not_found",
      413: "too_large",
      500: "internal",
    };
    return {
      ok: false,
      error: this.details.error ?? codeByStatus[this.status] ?? "invalid_argument",
      message: this.message,
    };
  }

  toJsonRpc(id: RequestId | null = null): object {
    const { code = SERVER_ERROR, error } = this.details;
    return { jsonrpc: "2.0", id, error: { code, message: this.message, data: error && { error } } };
  }
}

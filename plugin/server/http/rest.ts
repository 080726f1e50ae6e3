import type { IncomingMessage, ServerResponse } from "node:http";
import type { Client, Gateway } from "../gateway";
import { readBody, sendJson, sendJsonText } from "./json";

export const HEALTH_PATH = "/api/v1/health";

/** Answers the health check. It is unauthenticated, so the response contains no vault data. */
export function serveHealth(response: ServerResponse): void {
  const stdout = JSON.stringify({ status: "ok" });
  sendJson(response, 200, { ok: true, command: "health", exitCode: 0, stdout, stderr: "", duration: 0 });
}

export async function serveRest(
  gateway: Gateway,
  client: Client,
  request: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  gateway.checkRateLimit(client);
  const [, path = "", query] = /^([^?]*)\??(.*)$/s.exec(request.url ?? "") ?? [];
  const body = (await readBody(request)).decodeText();
  const restResponse = await gateway.handleRestRequest(client, {
    method: request.method ?? "",
    path,
    query: [...new URLSearchParams(query)],
    body,
  });
  sendJsonText(response, restResponse.status, restResponse.body);
}

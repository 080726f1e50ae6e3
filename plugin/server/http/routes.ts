import type { IncomingMessage, RequestListener, ServerResponse } from "node:http";
import { INTERNAL_ERROR } from "@modelcontextprotocol/server";
import type { ToolSet } from "../../../pkg/vaultwright";
import { getErrorMessage } from "../../errors";
import { type AuthConfig, authenticate, validateRequestSource } from "../auth/authenticate";
import { type Gateway, TOOL_SETS } from "../gateway";
import { sendJson } from "./json";
import { serveMcp } from "../mcp/endpoint";
import { RequestError } from "../request-error";
import { HEALTH_PATH, serveHealth, serveRest } from "./rest";

export function createRequestListener(gateway: Gateway, authConfig: AuthConfig): RequestListener {
  async function routeRequest(request: IncomingMessage, response: ServerResponse): Promise<void> {
    validateRequestSource(request, authConfig);
    const [path, query] = (request.url ?? "").split("?", 2);
    const { mcp, rest, toolSet } = authConfig.getEndpoints();
    if (rest && path === HEALTH_PATH) return serveHealth(response);
    if (rest && isRestRequest(request)) return serveRest(gateway, authenticate(request, authConfig), request, response);
    // This check precedes authentication, so that an OAuth discovery request gets status 404 instead of 401.
    if (!mcp || (path !== "/mcp" && path !== "/mcp/")) {
      throw new RequestError(
        404,
        "Nothing is here, or the owner has switched it off. MCP is at /mcp, and REST under /api/v1/.",
      );
    }
    return serveMcp(
      gateway,
      { ...authenticate(request, authConfig), tools: parseToolSet(query) ?? toolSet },
      request,
      response,
    );
  }

  return (request, response) =>
    void routeRequest(request, response).catch((error: unknown) => sendError(response, error));
}

function isRestRequest({ url }: IncomingMessage): boolean {
  return url?.startsWith("/api/") ?? false;
}

function parseToolSet(query: string | undefined): ToolSet | undefined {
  const requestedName = new URLSearchParams(query).get("tools");
  const toolSet = TOOL_SETS.find((name) => name === requestedName);
  if (requestedName !== null && !toolSet)
    throw new RequestError(400, `The URL's "tools" must be one of: ${TOOL_SETS.join(", ")}.`);
  return toolSet;
}

function sendError(response: ServerResponse, error: unknown): void {
  if (response.headersSent || response.destroyed) return void response.destroy();
  if (error instanceof RequestError)
    return sendJson(
      response,
      error.status,
      isRestRequest(response.req) ? error.toEnvelope() : error.toJsonRpc(),
      error.details.headers,
    );
  console.error(`Vaultwright could not answer a request: ${getErrorMessage(error)}`);
  sendError(
    response,
    new RequestError(500, "Vaultwright failed to answer. Its log says why.", { code: INTERNAL_ERROR }),
  );
}

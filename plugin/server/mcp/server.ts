import {
  INVALID_PARAMS,
  McpServer,
  ProtocolError,
  ResourceNotFoundError,
  type ResultTypeMap,
  type ServerOptions,
} from "@modelcontextprotocol/server";
import { id, name, version } from "../../../manifest.json";
import type { Client, Gateway } from "../gateway";

export const SERVER_INFO = { name: id, title: name, version };

const CORE_METHODS = [
  "resources/list",
  "resources/templates/list",
  "resources/read",
  "prompts/list",
  "prompts/get",
  "completion/complete",
] as const;

export type Server = McpServer["server"];

/** Creates the SDK's low-level server for `client`. The core supplies the tools and validates their arguments. */
export function createServer(gateway: Gateway, client: Client, options?: ServerOptions): Server {
  const { server } = new McpServer(SERVER_INFO, options);
  server.registerCapabilities({ tools: {}, resources: {}, prompts: {}, completions: {} });
  for (const method of CORE_METHODS) {
    server.setRequestHandler(method, async ({ params }) => {
      const { result, failure } = await gateway.handleMcpRequest(client, method, params ?? {});
      if (!failure) return result as ResultTypeMap[typeof method];
      if (failure.error === "not_found" && params && "uri" in params)
        throw new ResourceNotFoundError(params.uri, failure.message);
      throw new ProtocolError(INVALID_PARAMS, failure.message, failure);
    });
  }
  server.setRequestHandler("tools/list", async () => ({ tools: await gateway.listTools(client) }));
  server.setRequestHandler("tools/call", async ({ params }) => ({
    ...(await gateway.callTool(client, params.name, params.arguments ?? {})),
  }));
  return server;
}

/** Creates a server that includes the handshake instructions, which costs one more call to the core. */
export async function createServerWithInstructions(gateway: Gateway, client: Client): Promise<Server> {
  return createServer(gateway, client, { instructions: await gateway.core.call("instructions") });
}

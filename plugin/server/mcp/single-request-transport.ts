import {
  type JSONRPCMessage,
  type JSONRPCRequest,
  type MessageClassification,
  PerRequestHTTPServerTransport,
} from "@modelcontextprotocol/server";
import type { Server } from "./server";

const classification: MessageClassification = { era: "legacy" };

/** Passes the response of one request to `onResponse`, where the SDK's transport would build a web `Response`. */
class SingleRequestTransport extends PerRequestHTTPServerTransport {
  constructor(private readonly onResponse: (response: JSONRPCMessage) => void) {
    super({ classification });
  }

  override async send(message: JSONRPCMessage): Promise<void> {
    if (!("method" in message)) this.onResponse(message);
  }
}

export function dispatchLegacyRequest(server: Server, request: JSONRPCRequest): Promise<JSONRPCMessage> {
  return new Promise((resolve, reject) => {
    const transport = new SingleRequestTransport(resolve);
    server
      .connect(transport)
      .then(() => transport.onmessage?.(request, { classification }))
      .catch(reject);
  });
}

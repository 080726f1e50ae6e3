import type { IncomingMessage, ServerResponse } from "node:http";
import { checkMessageSize, MessageBuffer } from "../message-buffer";

export async function readBody(request: IncomingMessage): Promise<MessageBuffer> {
  checkMessageSize(Number(request.headers["content-length"]));
  const buffer = new MessageBuffer();
  await new Promise((resolve, reject) => {
    request.on("data", (chunk: Buffer) => buffer.append(chunk));
    request.on("end", resolve).on("error", reject);
  });
  return buffer;
}

export function sendJson(
  response: ServerResponse,
  status: number,
  body: unknown,
  headers?: Record<string, string>,
): void {
  sendJsonText(response, status, JSON.stringify(body), headers);
}

export function sendJsonText(
  response: ServerResponse,
  status: number,
  text: string,
  headers?: Record<string, string>,
): void {
  response.writeHead(status, {
    "Content-Type": "application/json",
    "Content-Length": Buffer.byteLength(text),
    ...headers,
  });
  response.end(text);
}

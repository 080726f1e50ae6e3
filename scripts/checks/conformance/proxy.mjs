import { once } from "node:events";
import { createServer, request } from "node:http";

/**
 * Starts a proxy that adds `key`, which the conformance suite cannot send. All other headers are forwarded unchanged,
 * because the server's validation of Host and Origin is under test.
 */
export async function startKeyProxy(url, key) {
  const { hostname, port, pathname } = new URL(url);
  const proxy = createServer((incoming, outgoing) => {
    const headers = [...incoming.rawHeaders, "Authorization", `Bearer ${key}`];
    const options = { hostname, port, method: incoming.method, path: incoming.url, headers };
    const forwarded = request(options, (reply) => {
      outgoing.writeHead(reply.statusCode, reply.rawHeaders).flushHeaders();
      reply.on("error", () => outgoing.destroy()).pipe(outgoing);
    });
    forwarded.on("error", () => outgoing.destroy());
    outgoing.on("close", () => forwarded.destroy());
    incoming.pipe(forwarded);
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${proxy.address().port}${pathname}`,
    close() {
      proxy.close();
      proxy.closeAllConnections();
    },
  };
}

import { describe, expect, test } from "vitest";
import { TempDirectory, KEY, startCommand, createToolCall } from "./harness/index.mjs";
import { hasNginx, PUBLIC_HOST, startNginx } from "./harness/nginx.mjs";

const WITH_KEY = { Authorization: `Bearer ${KEY}` };
const READ = createToolCall("read_note", { path: "A.md" });

async function startBehindNginx(flags) {
  const vault = new TempDirectory({ "A.md": "walrus" });
  const server = startCommand(["serve", vault.root, "--port", "0", ...flags], { env: { VAULTWRIGHT_KEY: KEY } });
  const [, port] = await server.printed(/URL: http:\/\/127\.0\.0\.1:(\d+)\//);
  return { vault, ...(await startNginx(port)) };
}

describe.runIf(hasNginx || process.env.VAULTWRIGHT_REQUIRE_NGINX)("behind nginx, with TLS and another port", () => {
  const listed = ["--public-host", PUBLIC_HOST];

  test("a listed name reads and writes with a key", async () => {
    const { post, vault } = await startBehindNginx(listed);
    expect((await post(READ, WITH_KEY)).json.result.content[1].text).toBe("walrus");
    // The size exceeds the default request body limit of nginx.
    const content = "A long line of a long note.\n".repeat(40_000);
    const { json } = await post(createToolCall("create_note", { path: "B.md", content }), WITH_KEY);
    expect(json.result.isError, json.result.content[0].text).toBeFalsy();
    expect(vault.read("B.md")).toBe(content);
  });

  test("a listed name fails without the key", async () => {
    const { post } = await startBehindNginx(listed);
    expect((await post(READ)).status).toBe(401);
    expect((await post(READ, { Authorization: "Bearer another-key" })).status).toBe(401);
  });

  test("another host name or origin gets 403, with or without the key", async () => {
    const { post, port } = await startBehindNginx(listed);
    for (const name of ["other.example.com", `sub.${PUBLIC_HOST}`]) {
      expect((await post(READ, { ...WITH_KEY, Host: `${name}:${port}` })).status).toBe(403);
      expect((await post(READ, { ...WITH_KEY, Origin: `https://${name}` })).status).toBe(403);
    }
  });

  test("a host name is rejected until it is listed", async () => {
    const { post } = await startBehindNginx([]);
    const error = { message: expect.stringContaining(PUBLIC_HOST) };
    expect(await post(READ, WITH_KEY)).toMatchObject({ status: 403, json: { error } });
  });
});

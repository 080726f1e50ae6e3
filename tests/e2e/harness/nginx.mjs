import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { request } from "node:https";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { expect, onTestFinished } from "vitest";
import { repository } from "./command.mjs";
import { TempDirectory } from "./temp-directory.mjs";
import { findFreePort, isListening } from "./network.mjs";

/** This is the host name in the documented configuration. It is never resolved: every connection goes to 127.0.0.1. */
export const PUBLIC_HOST = "vault.example.com";
export const hasNginx = spawnSync("nginx", ["-v"]).status === 0;

/** Starts nginx with the `server` block of docs/connecting.md, as a reverse proxy for `innerPort`. */
export async function startNginx(innerPort) {
  const [directory, port] = [new TempDirectory(), await findFreePort()];
  const certificate = `req -x509 -newkey rsa:2048 -nodes -days 1 -keyout privkey.pem -out fullchain.pem
    -subj /CN=${PUBLIC_HOST} -addext subjectAltName=DNS:${PUBLIC_HOST}`;
  execFileSync("openssl", certificate.split(/\s+/), { cwd: directory.root, stdio: "pipe" });
  directory.write("nginx.conf", configuration(directory, port, innerPort));

  const args = ["-p", directory.root, "-c", "nginx.conf", "-e", "stderr"];
  const nginx = spawn("nginx", args, { stdio: ["ignore", "ignore", "inherit"] });
  const exited = once(nginx, "exit");
  onTestFinished(async () => {
    nginx.kill();
    await exited;
  });
  await expect.poll(() => isListening(port)).toBe(true);

  return {
    port,
    async post(body, headers) {
      const outgoing = request(`https://127.0.0.1:${port}/mcp`, {
        method: "POST",
        ca: directory.read("fullchain.pem"),
        servername: PUBLIC_HOST,
        headers: { Host: `${PUBLIC_HOST}:${port}`, "Content-Type": "application/json", ...headers },
      });
      const [response] = await once(outgoing.end(JSON.stringify(body)), "response");
      return { status: response.statusCode, json: await json(response) };
    },
  };
}

function configuration(directory, port, innerPort) {
  const [, recipe] = /```nginx\n(.+?)```/s.exec(readFileSync(join(repository, "docs", "connecting.md"), "utf8"));
  const server = recipe
    .replace(/listen \d+/, `listen 127.0.0.1:${port}`)
    .replace(/proxy_pass .+;/, `proxy_pass http://127.0.0.1:${innerPort};`)
    .replaceAll("/etc/ssl/vault", directory.root);
  const tempDirectory = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map(
    (moduleName) => `${moduleName}_temp_path ${moduleName};`,
  );
  return `daemon off; master_process off; pid nginx.pid; error_log stderr; events {}
    http { access_log off; ${tempDirectory.join(" ")} ${server} }`;
}

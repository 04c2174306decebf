// The files in deploy/, with only their names, ports and certificates changed.

import { readFileSync } from "node:fs";
import path from "node:path";
import { freePorts } from "../support/ports.ts";
import { Programs } from "../support/programs.ts";
import { Server } from "../support/server.ts";
import { expect, hydrated, row, test as base } from "../support/visitor.ts";

const test = base.extend({ baseURL: undefined });
test.use({ ignoreHTTPSErrors: true });

const shipped = (name: string, backend: string) =>
  readFileSync(path.join(import.meta.dirname, "../../deploy", name), "utf8").replaceAll("127.0.0.1:3000", new URL(backend).host);

const PROXIES = {
  nginx: (programs: Programs, port: string, backend: string) => {
    const site = shipped("nginx.conf", backend).replace("listen 443", `listen 127.0.0.1:${port}`).replaceAll("/etc/ssl/baton", programs.folder);
    const folders = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((kind) => `${kind}_temp_path ${kind};`).join(" ");
    const whole = `daemon off; pid pid; events {} http { access_log off; ${folders}\n${site} }`;
    return programs.start(port, "nginx", "-p", programs.folder, "-e", "stderr", "-c", programs.write("nginx.conf", whole));
  },
  Caddy: (programs: Programs, port: string, backend: string) => {
    const own = `localhost:${port} {\n bind 127.0.0.1\n tls certificate.pem key.pem`;
    const whole = `{\n admin off\n auto_https off\n}\n${shipped("Caddyfile", backend).replace(/^baton.example.com {/m, own)}`;
    return programs.start(port, "caddy", "run", "--adapter", "caddyfile", "--config", programs.write("Caddyfile", whole));
  },
};

for (const [name, startProxy] of Object.entries(PROXIES)) {
  test(`pages, their stream, uploads, MCP and the bridge work behind ${name}`, async ({ page }) => {
    const [programs, [port = ""]] = [new Programs(), await freePorts(1)];
    const [url, certificate] = [`https://localhost:${port}`, programs.certify()];
    const server = new Server({ BATON_PUBLIC_URL: url, BATON_TRUSTED_PROXY: "127.0.0.1", SSL_CERT_FILE: certificate });
    let runner;
    try {
      const ada = server.createUser("Ada");
      await server.start();
      await startProxy(programs, port, server.url);
      const headers = { authorization: `Bearer ${ada.token}`, accept: "application/json, text/event-stream" };
      const post = async (route: string, data: object) => {
        const response = await page.request.post(`${url}${route}`, { headers, data, failOnStatusCode: true });
        return (await response.json()) as Record<string, string>;
      };
      const api = "/api/v1/workspaces/acme";

      await page.request.post(`${url}/fn/sign_in`, { form: { email: ada.email, password: ada.password } });
      await page.goto(`${url}/w/acme/tickets`);
      await hydrated(page);
      const call = { name: "create_ticket", arguments: { title: "Over MCP" } };
      await post("/mcp", { jsonrpc: "2.0", id: 1, method: "tools/call", params: call });
      await expect(row(page, "ACME-1")).toContainText("Over MCP");

      const file = Buffer.alloc(3_000_000);
      const announced = { filename: "a.bin", content_type: "application/octet-stream", size_bytes: file.length };
      await page.request.put((await post(`${api}/artifacts`, announced)).upload_url ?? "", { data: file, failOnStatusCode: true });

      const { token = "" } = await post(`${api}/agents`, { name: "bot" });
      runner = server.spawn(["agent", "run", "--url", url, "--token", token, "--", "echo", "Done."]);
      await post(`${api}/assignments`, { agent: "bot", ticket: "ACME-1" });
      await expect.poll(() => server.all(ada, "/assignments")).toMatchObject([{ status: "completed" }]);
    } finally {
      runner?.kill("SIGKILL");
      await page.close();
      await server.dispose();
      await programs.end();
    }
  });
}

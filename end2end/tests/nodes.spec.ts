// Whatever begins on one node is finished on the other.

import { randomBytes } from "node:crypto";
import { readdirSync } from "node:fs";
import path from "node:path";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { expect, test as base } from "../support/cluster.ts";
import { Server, type User } from "../support/server.ts";
import { hydrated, row } from "../support/visitor.ts";
import { GitHub } from "../trackers/github.ts";

// The fixtures' own lone server is not wanted here.
const test = base.extend({ baseURL: undefined });

const caller = (node: Server, user: User) => async (method: string, route: string, body?: object) =>
  (await node.rest(user, method, route, body)) as Record<string, string>;

test("set-up, a session and live updates need no sticky routing", async ({ cluster, page }) => {
  const [one, two] = await cluster();
  await page.goto(one.entryLink?.replace(one.url, two.url) ?? "");
  await hydrated(page);
  const fields = { "Your name": "Ada", Email: "ada@example.com", Password: "correct horse battery", "Workspace name": "Acme" };
  for (const [label, text] of Object.entries(fields)) await page.getByLabel(label).fill(text);
  await page.getByRole("button", { name: "Create workspace" }).click();
  await page.waitForURL("**/w/acme/tickets");

  // A cookie is for a host, whatever the port.
  await page.goto(`${one.url}/w/acme/tickets`);
  await hydrated(page);
  await two.rest(two.createUser("Max"), "POST", "/tickets", { title: "From the other node" });
  await expect(row(page, "ACME-1")).toContainText("From the other node");
});

test("work, approvals, timers and pipelines cross from node to node", async ({ cluster, runAgent }) => {
  const [one, two] = await cluster();
  const ada = one.createUser("Ada");
  const [here, there] = [caller(one, ada), caller(two, ada)];
  runAgent(two, (await here("POST", "/agents", { name: "scribe" })).token ?? "", "echo", "Written up.");
  const steps = [{ type: "dispatch", agent: "scribe", description: "Write up {{ ticket.key }}" }, { type: "message", content: "Once" }];
  await here("POST", "/pipelines", { name: "Notes", trigger: "TicketCompleted", steps });
  await here("POST", "/tickets", { title: "Export" });
  await here("POST", "/tickets/ACME-1/status", { status: "done", force: true });
  await expect.poll(() => two.all(ada, "/pipeline-runs")).toMatchObject([{ status: "completed" }]);
  expect(await one.all(ada, "/assignments")).toMatchObject([{ status: "completed", result: "Written up." }]);

  // Each call of one MCP client goes to the next node.
  const { token = "" } = await here("POST", "/agents", { name: "asker", delivery: "pull", autonomy: "act_with_approval" });
  let calls = 0;
  const inTurn = (_: unknown, request?: RequestInit) => fetch(`${(calls++ % 2 ? one : two).url}/mcp`, request);
  const client = new Client({ name: "asker", version: "1" });
  const requestInit = { headers: { authorization: `Bearer ${token}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL("/mcp", one.url), { requestInit, fetch: inTurn }));
  await client.callTool({ name: "create_ticket", arguments: { title: "Asked for" } });
  const asked = (await one.all(ada, "/inbox")).find((item) => item.approval_id);
  await there("POST", `/approvals/${asked?.approval_id as string}/approve`);
  const listed = await client.callTool({ name: "list_tickets", arguments: {} });
  expect(JSON.stringify(listed.structuredContent)).toContain("Asked for");
  await client.close();

  await here("POST", "/agents", { name: "absent" });
  const { id = "" } = await here("POST", "/assignments", { agent: "absent", ticket: "ACME-2", ack_timeout_seconds: 2 });
  await one.stop("SIGKILL");
  await expect.poll(() => there("GET", `/assignments/${id}`)).toMatchObject({ status: "timed_out" });
});

test("a connection that one node stores is synced by either, and once", async ({ cluster }) => {
  const [[one, two], github] = [await cluster(), await new GitHub().start()];
  try {
    const ada = one.createUser("Ada");
    const [here, there] = [caller(one, ada), caller(two, ada)];
    const { id = "" } = await here("POST", "/connections", { provider: "github", base_url: github.url, target: "acme/shop", token: github.token });
    await here("POST", "/tickets", { title: "Outward" });
    await there("POST", "/tickets/ACME-1/publish", { connection: id });
    await Promise.allSettled([here, there].map((node) => node("POST", `/connections/${id}/sync`)));
    await expect.poll(() => here("GET", "/tickets/ACME-1"), { timeout: 30_000 }).toMatchObject({ external_key: "acme/shop#1" });
    await one.stop();
    await expect.poll(() => there("POST", `/connections/${id}/sync`).catch(() => null)).toMatchObject({ last_error: null });
    expect([github.writes.length, github.violations]).toEqual([1, []]);
  } finally {
    github.stop();
  }
});

test("files go to S3, and a backup takes them out and puts them back", async ({ cluster, bucket }, info) => {
  const [one, two] = await cluster(bucket);
  const ada = one.createUser("Ada");
  await one.rest(ada, "POST", "/tickets", { title: "Files" });
  // The larger is more than one part of an upload.
  const files = new Map<string, Buffer>();
  for (const content of [randomBytes(12_000_000), Buffer.from("small"), Buffer.alloc(0)]) {
    const file = { channel_id: "ACME-1", filename: "a.bin", content_type: "application/zip", size_bytes: content.length };
    const { id = "", upload_url = "" } = await caller(one, ada)("POST", "/artifacts", file);
    expect((await fetch(upload_url.replace(one.url, two.url), { method: "PUT", body: content })).status).toBe(200);
    await one.rest(ada, "POST", `/artifacts/${id}/complete`);
    files.set(id, content);
  }
  const backup = info.outputPath("backup.tar.gz");
  expect(two.command(["backup", backup])).toMatchObject({ files: 3 });
  expect(readdirSync(path.join(two.data, "artifacts"))).toEqual([]);

  const restored = new Server({ ...bucket, BATON_SECRET_KEY: one.settings.BATON_SECRET_KEY ?? "", BATON_ARTIFACTS_URL: "s3://files/restored" });
  try {
    restored.command(["restore", backup]);
    await restored.start();
    for (const node of [one, restored]) {
      for (const [id, content] of files) {
        const headers = { authorization: `Bearer ${ada.token}` };
        const response = await fetch(`${node.url}/api/v1/workspaces/acme/artifacts/${id}/content`, { headers });
        expect(content.equals(Buffer.from(await response.arrayBuffer()))).toBe(true);
      }
    }
    await restored.stop();
    restored.settings.AWS_SECRET_ACCESS_KEY = "wrong";
    await expect(restored.start()).rejects.toThrow("did not start");
  } finally {
    await restored.dispose();
  }
});

// The official TypeScript client of MCP drives a whole story, with no browser.

import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { expect, test } from "../support/fixtures.ts";

const generations = [
  { version: "2025-11-25", options: {} },
  { version: "2026-07-28", options: { versionNegotiation: { mode: "auto" as const } } },
];

for (const { version, options } of generations) {
  test(`agents claim, delegate, finish and verify over MCP ${version}`, async ({ server }) => {
    const ada = server.createUser("Ada");
    await server.rest(ada, "POST", "/tickets", { title: "Add export", description: "As CSV." });

    async function connect(name: string) {
      const { token } = (await server.rest(ada, "POST", "/agents", { name, delivery: "pull" })) as { token: string };
      const client = new Client({ name, version: "1" }, options);
      const requestInit = { headers: { authorization: `Bearer ${token}` } };
      await client.connect(new StreamableHTTPClientTransport(new URL("/mcp", server.url), { requestInit }));
      expect(client.getNegotiatedProtocolVersion()).toBe(version);
      return client;
    }
    const planner = await connect("planner");
    const coder = await connect("coder");
    expect(planner.getInstructions()).toContain("claim_ticket");
    expect((await planner.listTools()).tools.map((tool) => tool.name)).toContain("delegate_task");

    expect(await call(planner, "list_tickets", { ready: true })).toMatchObject({ items: [{ key: "ACME-1" }] });
    expect(await call(planner, "claim_ticket", { ticket: "ACME-1" })).toMatchObject({
      description: expect.stringContaining("As CSV."),
    });

    await call(planner, "delegate_task", { agent: "coder", title: "Write the exporter", parent: "ACME-1" });
    expect(await call(coder, "acknowledge_assignment")).toMatchObject({ ticket: "ACME-2", status: "accepted" });
    expect(await refusal(coder, "delegate_task", { agent: "planner", title: "Yours" })).toMatch(/^Delegation refused:/);
    await call(coder, "report_progress", { message: "Half done.", cost_cents: 12 });
    await call(coder, "complete_assignment", { status: "completed", summary: "Written." });

    const task_id = "export-tests";
    const contract = { task: "Test it", acceptance_criteria: ["Covers commas"], deadline: "2h", priority: "high" };
    await call(planner, "send_handoff", { agent: "coder", task_id, parent: "ACME-1", ...contract });
    await call(coder, "acknowledge_assignment");
    await call(coder, "submit_receipt", { task_id, result: "Tested.", evidence: ["One test has a comma"] });
    expect(await refusal(coder, "verify_receipt", { task_id, accept: true })).toContain("you worked on it");
    expect(await call(planner, "verify_receipt", { task_id, accept: true })).toMatchObject({ status: "complete" });
    await call(planner, "complete_assignment", { status: "completed", summary: "Export works." });

    expect(await server.rest(ada, "GET", "/tickets/ACME-3")).toMatchObject({ status: "done" });
    expect(await server.rest(ada, "GET", "/tickets/ACME-2")).toMatchObject({ status: "inReview" });
    expect(await server.rest(ada, "GET", "/assignments?agent=planner")).toMatchObject({
      items: [{ status: "completed" }],
    });
    await Promise.all([planner.close(), coder.close()]);
  });
}

async function call(client: Client, name: string, args: Record<string, unknown> = {}): Promise<unknown> {
  const result = await client.callTool({ name, arguments: args });
  expect(result.isError, JSON.stringify(result.content)).toBe(false);
  return result.structuredContent;
}

/** What the model would read. */
async function refusal(client: Client, name: string, args: Record<string, unknown>): Promise<string> {
  const { isError, content } = await client.callTool({ name, arguments: args });
  expect(isError).toBe(true);
  return content.map((block) => (block.type === "text" ? block.text : "")).join("");
}

// The demo workspace, with what it lacks for every page to have content, and with text that strains a layout.

import { type Page, expect } from "@playwright/test";
import { asking, coding, report } from "./coder.ts";
import type { Server } from "./server.ts";
import { button, hydrated } from "./visitor.ts";

const WORD = "Unbroken".repeat(20);
const NAME = WORD.slice(0, 40);
const LINK = `https://example.com/${WORD}`;
const MARKDOWN = `${WORD} ${LINK} \`${WORD}\`

- [x] A task that is done
- [ ] One that is not

\`\`\`
${WORD}
\`\`\`

${"| Heading ".repeat(12)}|
${"|---".repeat(12)}|
${"| content ".repeat(12)}|`;

/** What the addresses of pages need. */
export type Names = Record<"ticket" | "handoff" | "project" | "channel" | "assignment" | "invitation" | "plan" | "pipeline" | "run" | "webhook" | "template", string>;

/** Signs `page` in to a server that was started with `--demo`, and adds to its workspace. */
export async function crowd(page: Page, server: Server): Promise<Names> {
  await page.request.get(server.entryLink ?? "");
  await page.goto("/w/demo/settings/tokens");
  await hydrated(page);
  await page.getByLabel("Token name").fill(NAME);
  await button(page, "Create token").click();
  const owner = await page.getByLabel("New token").inputValue();

  const call = async (method: string, route: string, data?: object, token = owner) => {
    const options = { method, data, headers: { authorization: `Bearer ${token}` } };
    const response = await page.request.fetch(`/api/v1/workspaces/demo${route}`, options);
    const text = await response.text();
    if (!response.ok()) throw new Error(`${method} ${route} answered ${text}`);
    return JSON.parse(text || "{}") as Record<"id" | "key" | "token", string>;
  };
  const post = (route: string, data?: object, token?: string) => call("POST", route, data, token);

  const agent = await post("/agents", { name: NAME, description: WORD, delivery: "pull", max_parallel: 5 });
  const project = await post("/projects", { name: NAME, description: MARKDOWN, lead: "me", target_date: "2031-01-31" });
  await post(`/projects/${project.id}/updates`, { health: "late", text: MARKDOWN });
  await call("PATCH", "/iterations/current", { name: NAME });
  const shared = { title: WORD, labels: [NAME, "bug", "docs"], assignee: NAME, project: project.id };
  const template = await post("/templates", { ...shared, name: NAME, description: MARKDOWN, sub_tickets: [WORD] });
  const strained = { ...shared, due_date: "2020-01-31", iteration: NAME };
  const { key } = await post("/tickets", { ...strained, description: "A first draft", linked_prs: [LINK] });
  await call("PATCH", `/tickets/${key}`, { description: MARKDOWN, expected_version: 1 });
  let parent = key;
  for (let depth = 0; depth < 3; depth++) parent = (await post("/tickets", { ...strained, parent })).key;
  await post(`/tickets/${key}/links`, { type: "blockedBy", target: "DEMO-8" });
  await post(`/tickets/${key}/comments`, { content: `@DemoUser ${MARKDOWN}` }, agent.token);
  await call("DELETE", `/tickets/${(await post("/tickets", strained)).key}`);

  const channel = await post("/channels", { name: NAME.toLowerCase() });
  await post(`/channels/${channel.id}/messages`, { content: MARKDOWN });
  const assignment = await post("/assignments", { agent: NAME, channel_id: channel.id, description: MARKDOWN });
  for (const [step, report] of Object.entries({ ack: {}, status: { message: WORD }, escalate: { reason: WORD } })) {
    await post(`/assignments/${assignment.id}/${step}`, report, agent.token);
  }
  await report(server.url, agent.token, assignment.id, { ...coding(WORD), ...asking(WORD) });
  const invitation = await post("/invitations", { role: "member", email: `${NAME}@example.com` });

  const webhook = await post("/webhooks", { name: NAME, url: `http://127.0.0.1:1/${WORD}`, kinds: ["TicketCancelled"] });
  await post("/teams", { name: NAME, leader: NAME, members: [{ principal: "me", role: WORD.slice(0, 100) }], protocol: MARKDOWN });
  const steps = [
    { type: "message", content: MARKDOWN },
    { type: "approval", text: "Go on with {{ ticket.title }}?" },
    { type: "dispatch", agent: NAME, description: WORD },
    { type: "webhook", webhook: webhook.id },
  ];
  const pipeline = await post("/pipelines", { name: NAME, trigger: "TicketCancelled", filter: { label: NAME }, steps });
  await post(`/tickets/${parent}/status`, { status: "cancelled" });
  await call("PATCH", `/tickets/${parent}`, { priority: "low" }, agent.token);
  const all = async (route: string) => ((await call("GET", route)) as unknown as { items: { id: string }[] }).items;
  const runs = () => all("/pipeline-runs");
  await expect.poll(runs).toHaveLength(1);
  const automation = { pipeline: pipeline.id, run: (await runs())[0]?.id ?? "", webhook: webhook.id };

  const ids = { ...automation, project: project.id, channel: channel.id, assignment: assignment.id, template: template.id };
  return { ...ids, plan: (await all("/plans"))[0]?.id ?? "", ticket: key, handoff: "DEMO-25", invitation: invitation.token };
}

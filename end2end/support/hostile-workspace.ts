// A workspace in which every field holds text that would be markup, if a page failed to escape it.

import { expect } from "@playwright/test";
import { asking, coding, report } from "./coder.ts";
import type { Server, User } from "./server.ts";

export const HOSTILE = `"'></textarea></title></script><q>x</q>&region=&lt;`;
/** A browser drops the first line break of a textarea. */
export const LINES = `\n${HOSTILE}\n${HOSTILE}`;

export type Names = Record<"project" | "channel" | "view" | "assignment" | "invitation" | "plan" | "pipeline" | "run" | "webhook" | "template" | "seq", string>;

/** `ACME-1` has the most, and `ACME-3` is a handoff. */
export async function fill(server: Server, owner: User): Promise<Names> {
  type Made = Record<"id" | "token" | "seq", string> & { items: { id: string }[] };
  const call = (method: string, route: string, body?: object, user = owner) => server.rest(user, method, route, body) as Promise<Made>;
  const post = (route: string, body?: object, user?: User) => call("POST", route, body, user);
  const [name, title, description] = [HOSTILE, HOSTILE, LINES];

  const profile = { name: "scout", description: HOSTILE, capabilities: [HOSTILE], delivery: "pull", max_parallel: 9 };
  const scout = { ...owner, token: (await post("/agents", profile)).token };
  const project = await post("/projects", { name, description, lead: "me" });
  await post(`/projects/${project.id}/updates`, { health: "late", text: LINES });
  const iteration = await post("/iterations", { name });
  const shared = { title, description, labels: [HOSTILE], assignee: "me", project: project.id };
  const template = await post("/templates", { ...shared, name, sub_tickets: [HOSTILE] });
  const ticket = { ...shared, iteration: iteration.id };
  await post("/tickets", { ...ticket, linked_prs: [`https://example.com/?a&region="'`] });
  await post("/tickets", { ...ticket, parent: "ACME-1" });
  await post("/tickets/ACME-1/comments", { content: LINES });
  await post("/tickets/ACME-1/comments", { content: `@here ${HOSTILE}` }, scout);
  const file = await post("/artifacts", { filename: `"'><q>x&region=.txt`, content_type: "text/plain", size_bytes: 1 }, scout);
  await fetch((file as Made & { upload_url: string }).upload_url, { method: "PUT", body: "a" });
  await post(`/artifacts/${file.id}/complete`, undefined, scout);
  await post("/tickets/ACME-1/comments", { content: `[A file](/w/acme/artifacts/${file.id})` }, scout);

  const contract = { task: HOSTILE, acceptance_criteria: [HOSTILE], context: LINES, output_format: HOSTILE };
  await post("/handoffs", { ...contract, agent: "scout", task_id: "task", deadline: "2h", priority: "high" });
  await post("/handoffs/task/decline", { reason: HOSTILE }, scout);
  await post("/tickets/ACME-1/links", { type: "blockedBy", target: "ACME-3" });
  await call("DELETE", `/tickets/${(await post("/tickets", ticket)).id}`);

  const parent = (await post("/tickets", ticket)).id;
  for (const assignee of ["scout", "me"]) await post("/tickets", { ...ticket, parent, assignee });
  const plan = await post("/plans", { ticket: parent });

  const channel = await post("/channels", { name });
  await post(`/channels/${channel.id}/messages`, { content: LINES });
  const assignment = await post("/assignments", { agent: "scout", channel_id: channel.id, description });
  for (const [step, report] of Object.entries({ ack: {}, status: { message: HOSTILE }, escalate: { reason: HOSTILE } })) {
    await post(`/assignments/${assignment.id}/${step}`, report, scout);
  }
  await report(server.url, scout.token, assignment.id, { ...coding(HOSTILE), ...asking(LINES) });
  await call("PATCH", "/tickets/ACME-2", { labels: [] }, scout);
  await call("PATCH", "/agents/scout", { autonomy: "act_with_approval" });
  await post("/tickets", { title, description }, scout);

  const view = await post("/views", { name, query: `q=${encodeURIComponent(HOSTILE)}`, shared: true });
  const invitation = await post("/invitations", { role: "member" });
  await post("/teams", { name, leader: "scout", members: [{ principal: "me", role: HOSTILE }], protocol: LINES });
  const webhook = await post("/webhooks", { name, url: "http://127.0.0.1:1/?a&region=", kinds: ["TicketCancelled"] });
  const steps = [
    { type: "message", content: LINES },
    { type: "approval", text: HOSTILE },
    { type: "dispatch", agent: "scout", description },
    { type: "webhook", webhook: webhook.id, text: HOSTILE },
  ];
  const pipeline = await post("/pipelines", { name, trigger: "TicketCancelled", filter: { label: HOSTILE }, steps });
  await post("/tickets/ACME-2/status", { status: "blocked", reason: HOSTILE });
  await post(`/tickets/${(await post("/tickets", ticket)).id}/status`, { status: "cancelled" });
  const runs = async () => (await call("GET", "/pipeline-runs")).items;
  await expect.poll(runs).toHaveLength(1);

  const ids = { plan: plan.id, project: project.id, channel: channel.id, view: view.id, assignment: assignment.id, template: template.id };
  const automation = { pipeline: pipeline.id, run: (await runs())[0]?.id ?? "", webhook: webhook.id };
  return { ...ids, ...automation, invitation: invitation.token, seq: (await call("GET", "/audit/head")).seq };
}

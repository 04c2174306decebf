// Answering a request for permission, and judging a change on its own page.

import { randomUUID } from "node:crypto";
import { asking, coding as changed, report } from "../coder.ts";
import { type Scene, row } from "./scene.ts";
import { running } from "./work.ts";

/** A run whose change has been reported, and that has ended. */
async function proposed(s: Scene, start: (agent: string) => Promise<Record<string, unknown>>) {
  const agent = await s.agent();
  const work = await start(s.name);
  const id = String(work.assignment_id ?? work.id);
  await report(s.server.url, agent.token, id, { assignment_ack: {}, ...changed(s.name), assignment_complete: { success: true, result: "Done" } });
  return { at: `assignments/${id}/diff`, run: `/assignments/${id}`, ticket: `/tickets/${String(work.ticket)}` };
}

export const coding = [
  row("coding/permission.rs AnswerPermission", "a command is allowed", {}, async (s) => {
    const [{ id, agent, at, route }, permission] = [await running(s), randomUUID()];
    await report(s.server.url, agent.token, id, asking("make", permission));
    const rival = s.posts(`${route}/permissions/${permission}`, { answer: "refuse" }, s.is(route, { permission: { answer: "refuse" } }));
    return { at, control: s.button("Allow once"), done: s.has("/audit?kind=PermissionAnswered", { assignment_id: id }), rival };
  }),
  row("coding/review.rs ReviewTicket", "a change is approved", {}, async (s) => {
    const { at, run, ticket } = await proposed(s, async (agent) => s.api("POST", "/assignments", { agent, ticket: (await s.ticket()).key }));
    const rival = s.posts(`${ticket}/review`, { accept: false, reason: s.theirs }, s.is(run, { change: { landing: "proposed" } }));
    return { at, control: s.button("Approve"), done: s.is(run, { change: { landing: "approved" } }), rival };
  }),
  row("coding/review.rs VerifyReceipt", "a handoff's change is approved", {}, async (s) => {
    const contract = { task_id: s.name, task: s.name, acceptance_criteria: ["It works"], deadline: "2h", priority: "normal" };
    const { at, run } = await proposed(s, (agent) => s.api("POST", "/handoffs", { agent, ...contract }));
    const rival = s.posts(`/handoffs/${s.name}/verify`, { accept: false, reason: s.theirs }, s.is(run, { change: { landing: "proposed" } }));
    return { at, control: s.button("Approve"), done: s.is(run, { change: { landing: "approved" } }), rival };
  }),
];

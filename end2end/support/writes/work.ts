// Assignments and handoffs, and undoing a run.

import { chooseAgent, expect, region } from "../visitor.ts";
import { type Scene, row } from "./scene.ts";
import { onTicket } from "./tickets.ts";

/** Work in a channel that an agent called `name` has acknowledged. */
export async function running(s: Scene, name = s.name) {
  const [agent, channel] = [await s.agent(name), await s.api("POST", "/channels", { name })];
  const { id } = await s.api("POST", "/assignments", { agent: name, channel_id: channel.id, description: name });
  const route = `/assignments/${id}`;
  await agent.api("POST", `${route}/ack`);
  const completes = () => agent.api("POST", `${route}/complete`, { status: "completed", summary: "Done" });
  const cancelled = s.posts(`${route}/cancel`, {}, s.is(route, { status: "cancelled" }));
  return { id, agent, route, at: `assignments/${id}`, completes, cancelled };
}

async function handedOff(s: Scene, { withReceipt = false } = {}) {
  const agent = await s.agent();
  const contract = { agent: s.name, task_id: s.name, task: s.name, acceptance_criteria: ["It works"], deadline: "2h", priority: "normal" };
  const [{ ticket }, route] = [await s.api("POST", "/handoffs", contract), `/handoffs/${s.name}`];
  await agent.api("POST", `${route}/ack`);
  if (withReceipt) await agent.api("POST", `${route}/receipt`, { result: "Done" });
  const cancelled = s.posts(`${route}/cancel`, {}, s.is(route, { status: "failed" }));
  return { agent, route, cancelled, at: `tickets/${String(ticket)}`, panel: region(s.page, "Handoff") };
}

async function inReview(s: Scene) {
  const [agent, ticket] = [await s.agent(), await onTicket(s)];
  const { id } = await agent.api("POST", `${ticket.route}/claim`);
  await agent.api("POST", `/assignments/${id}/complete`, { status: "completed", summary: "Done" });
  return ticket;
}

export const work = [
  row("assignments/door.rs Assign", "a ticket is dispatched", {}, async (s) => {
    const [{ at, key }] = [await onTicket(s), await s.agent(), await s.agent(s.theirs)];
    const rival = s.posts("/assignments", { agent: s.theirs, ticket: key }, s.has("/assignments", { agent: s.theirs, finished_at: null }));
    const [open, done] = [[s.button("Dispatch"), () => chooseAgent(s.page, s.name)], s.has("/assignments", { agent: s.name })];
    return { at, open, fill: { description: "Be brief" }, control: s.button("Dispatch now"), done, rival };
  }),
  row("assignments/door.rs Assign", "a ticket is dispatched past its budget", {}, async (s) => {
    const [{ at, route }, agent] = [await onTicket(s), await s.agent()];
    await s.api("PUT", `${route}/budget`, { budget_cents: 0 });
    const open = [s.button("Dispatch"), () => chooseAgent(s.page, s.name), s.button("Dispatch now")];
    return { at, open, control: s.button("Dispatch anyway"), done: s.has("/assignments", { agent: s.name }), rival: s.deletes(agent.route) };
  }),
  row("assignments/door.rs SendHandoff", "a ticket is dispatched with criteria", {}, async (s) => {
    const [{ at, key }, agent] = [await onTicket(s), await s.agent()];
    const open = [s.button("Dispatch"), () => chooseAgent(s.page, s.name), s.dialog.getByText("Criteria and deadline")];
    const done = s.has("/handoffs", { ticket: key });
    return { at, open, fill: { criteria: "It works" }, control: s.button("Dispatch now"), done, rival: s.deletes(agent.route) };
  }),
  row("assignments/actions.rs StartNow", "work that waits is started", {}, async (s) => {
    const [{ at, key, route }, blocker] = [await onTicket(s), await s.ticket({ title: s.next, assignee: "me" }), await s.agent()];
    await s.api("POST", `${route}/links`, { type: "blockedBy", target: blocker.key });
    const { id } = await s.api("POST", "/assignments", { agent: s.name, ticket: key, when: "ready" });
    const rival = s.posts(`/assignments/${id}/cancel`, {}, s.is(`/assignments/${id}`, { status: "cancelled" }));
    return { at, control: s.button("Start now"), done: s.has("/audit?kind=AssignmentReleased", { assignment_id: id }), rival };
  }),
  row("assignments/actions.rs CancelAssignment", "an assignment is cancelled", {}, async (s) => {
    const { route, completes } = await s.among((name) => running(s, name));
    const [done, rival] = [s.is(route, { status: "cancelled" }), { does: completes, stays: s.is(route, { status: "completed" }) }];
    return { at: "assignments", open: [s.button("Cancel", s.item())], fill: { reason: "Not needed" }, control: s.button("Cancel assignment"), done, rival };
  }),
  row("assignments/actions.rs ExtendAssignment", "an assignment is extended", {}, async (s) => {
    const { id, at, cancelled } = await running(s);
    const done = s.has("/audit?kind=AssignmentExtended", { assignment_id: id });
    return { at, open: [s.button("Extend")], control: s.option(/30/), done, rival: cancelled };
  }),
  row("assignments/actions.rs Escalate", "an assignment is escalated", {}, async (s) => {
    const { id, at, route } = await running(s);
    const escalated = (note: string) => s.has("/audit?kind=AssignmentEscalated", { assignment_id: id, note });
    const stays = () => expect.poll(async () => JSON.stringify(await s.api("GET", route))).toContain(s.theirs);
    const rival = s.posts(`${route}/escalate`, { reason: s.theirs }, stays);
    return { at, open: [s.button("Escalate")], fill: { reason: "Stuck" }, control: s.button("Escalate", s.dialog), done: escalated("Stuck"), rival };
  }),
  row("assignments/actions.rs ResolveEscalation", "an escalation is answered", {}, async (s) => {
    const { id, at, route, agent } = await running(s);
    for (const reason of ["Stuck", s.next]) await agent.api("POST", `${route}/escalate`, { reason });
    const rival = s.posts(`${route}/resolve`, { reason: "Stuck" }, s.is(route, { escalation: { reason: s.next } }));
    const done = s.has("/audit?kind=EscalationResolved", { assignment_id: id, via: "page" });
    return { at, open: [s.button("Answer")], fill: { note: "Go on" }, control: s.button("Send answer"), done, rival };
  }),
  row("assignments/actions.rs ResolveEscalation", "an escalation is resolved", {}, async (s) => {
    const { at, route, agent } = await running(s);
    for (const reason of ["Stuck", s.next]) await agent.api("POST", `${route}/escalate`, { reason });
    const done = s.is(route, { escalation: { reason: s.next }, status: "accepted" });
    const isResolved = s.has(`/audit?kind=EscalationResolved`, { subject: `#${s.name}` });
    return { at, control: s.button("Resolve"), done: isResolved, rival: s.posts(`${route}/resolve`, { reason: "Stuck" }, done) };
  }),
  row("assignments/review.rs ReviewTicket", "work is approved", {}, async (s) => {
    const { at, route } = await inReview(s);
    const rival = s.posts(`${route}/review`, { accept: false, reason: s.theirs }, s.is(route, { status: "inProgress" }));
    return { at, control: s.button("Approve"), done: s.is(route, { status: "done" }), rival };
  }),
  row("assignments/review.rs ReviewTicket", "changes are requested", {}, async (s) => {
    const { at, route, key } = await inReview(s);
    const rival = s.posts(`${route}/review`, { accept: true }, s.is(route, { status: "done" }));
    const done = s.has("/assignments", { ticket: key, trigger: "follow_up" });
    return { at, open: [s.button("Request changes")], fill: { reason: "Too short" }, control: s.button("Send back"), done, rival };
  }),
  row("assignments/actions.rs AcceptLateResult", "a late result is accepted", {}, async (s) => {
    const { id, at, route, completes, cancelled } = await running(s);
    await cancelled.does();
    await expect(completes()).rejects.toThrow("assignment_finished");
    const done = s.has("/audit?kind=LateResultAccepted", { assignment_id: id });
    return { at, control: s.button("Accept result"), done, rival: s.posts(`${route}/accept-late-result`, {}, done) };
  }),
  row("automation/undo.rs Undo", "a run is undone", {}, async (s) => {
    const [agent, { route }] = [await s.agent(), await onTicket(s)];
    const { id } = await agent.api("POST", `${route}/claim`);
    await agent.api("PATCH", route, { priority: "urgent" });
    const [done, rival] = [s.is(route, { priority: "none" }), s.edits(route, { priority: "low" })];
    const again = () => s.page.getByText("Working…").waitFor();
    return { at: `automation/undo?assignment=${id}`, control: s.button("Undo these changes"), again, done, rival };
  }),
  row("handoffs/form.rs SendHandoff", "a handoff is sent", {}, async (s) => {
    const [agent, fill] = [await s.agent(), { agent: s.name, task: s.name, criteria: "It works", deadline: "2h" }];
    const done = s.has("/handoffs", { task: s.name });
    return { at: "assignments", open: [s.button("New handoff")], fill, control: s.button("Send handoff"), done, rival: s.deletes(agent.route) };
  }),
  row("handoffs/controls.rs ExtendHandoff", "a handoff is extended", {}, async (s) => {
    const { at, panel, cancelled } = await handedOff(s);
    const done = s.has("/audit?kind=HandoffExtended", { subject: s.name });
    return { at, open: [s.button("Extend", panel)], fill: { deadline: "5h" }, control: s.button("Set deadline"), done, rival: cancelled };
  }),
  row("handoffs/controls.rs ReassignHandoff", "a handoff is reassigned", {}, async (s) => {
    const [{ at, route, panel, cancelled }] = [await handedOff(s), await s.agent(s.next)];
    return { at, open: [s.button("Reassign", panel)], control: s.option(s.next), done: s.is(route, { agent: s.next, attempts: 2 }), rival: cancelled };
  }),
  row("handoffs/controls.rs CancelHandoff", "a handoff is cancelled", {}, async (s) => {
    const { at, route, panel } = await handedOff(s, { withReceipt: true });
    const rival = s.posts(`${route}/verify`, { accept: true }, s.is(route, { status: "complete" }));
    const done = s.is(route, { status: "failed" });
    return { at, open: [s.button("Cancel", panel)], fill: { reason: "Not needed" }, control: s.button("Cancel handoff"), done, rival };
  }),
  row("handoffs/receipt.rs VerifyReceipt", "a receipt is verified", {}, async (s) => {
    const { at, route } = await handedOff(s, { withReceipt: true });
    const rival = s.posts(`${route}/verify`, { accept: false, reason: s.theirs }, s.is(route, { verified_by: null, attempts: 2 }));
    return { at, control: s.button("Verify"), done: s.is(route, { status: "complete" }), rival };
  }),
  row("handoffs/receipt.rs VerifyReceipt", "a receipt is rejected", {}, async (s) => {
    const { at, route, panel } = await handedOff(s, { withReceipt: true });
    const rival = s.posts(`${route}/verify`, { accept: true }, s.is(route, { status: "complete" }));
    const done = s.is(route, { rejections: [{ reason: "Too short" }] });
    return { at, open: [s.button("Reject", panel)], fill: { reason: "Too short" }, control: s.button("Reject receipt"), done, rival };
  }),
];

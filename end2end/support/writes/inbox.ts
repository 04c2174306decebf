// The Inbox, where the next item moves under the pointer as each is settled.

import { type Scene, row } from "./scene.ts";
import { running } from "./work.ts";

/** The middle one of the three items that `make` puts into the Inbox. */
async function letter(s: Scene, make: (name: string) => Promise<unknown>) {
  return s.among(async (name) => {
    const before = (await s.items("/inbox")).map(({ id }) => id);
    await make(name);
    const made = (await s.items("/inbox")).find(({ id }) => !before.includes(id));
    if (!made) throw new Error(`The Inbox has nothing about ${name}.`);
    return made;
  });
}

/** Three mentions. Nobody else has this Inbox, so the second editor is the same person elsewhere. */
async function mentioned(s: Scene) {
  const { id } = await letter(s, async (title) => s.other("POST", `/tickets/${(await s.ticket({ title })).key}/comments`, { content: `@Owner ${title}` }));
  return { id, rival: { does: () => s.api("POST", `/inbox/${id}/dismiss`), stays: s.lacks("/inbox", { id }) } };
}

async function askedFor(s: Scene) {
  const agent = await s.agent(s.theirs, { autonomy: "act_with_approval" });
  return `/approvals/${String((await letter(s, (title) => agent.api("POST", "/tickets", { title }))).approval_id)}`;
}

function cameBack(s: Scene) {
  return s.among(async (name) => {
    const work = await running(s, name);
    await work.agent.api("POST", `${work.route}/complete`, { status: "failed", summary: "No access" });
    return work;
  });
}

const at = "inbox";

export const inbox = [
  row("inbox/item.rs MarkRead", "a notice is marked read", {}, async (s) => {
    const { id, rival } = await mentioned(s);
    return { at, control: s.button("Mark read", s.item()), done: s.lacks("/inbox", { id, read: false }), rival };
  }),
  row("inbox/mod.rs MarkRead", "all notices are marked read", {}, async (s) => {
    const { rival } = await mentioned(s);
    return { at, control: s.button("Mark all read"), done: s.lacks("/inbox", { read: false }), rival };
  }),
  row("inbox/item.rs Dismiss", "a notice is dismissed", {}, async (s) => {
    const { id, rival } = await mentioned(s);
    return { at, control: s.button("Dismiss", s.item()), done: s.lacks("/inbox", { id }), rival };
  }),
  row("inbox/item.rs Snooze", "a notice is snoozed", {}, async (s) => {
    const { id, rival } = await mentioned(s);
    return { at, open: [s.button("Snooze", s.item())], control: s.option("For a day"), done: s.has("/inbox?snoozed=true", { id }), rival };
  }),
  row("following.rs Follow", "a ticket is left", {}, async (s) => {
    const { key } = await s.ticket();
    const done = s.is(`/tickets/${key}/follow`, { following: false });
    return { at: `tickets/${key}`, control: s.button("Unfollow"), done, rival: { does: () => s.api("DELETE", `/tickets/${key}/follow`), stays: done } };
  }),
  row("assignments/dispatch.rs Assign", "a handoff that failed is assigned again", {}, async (s) => {
    const [agent, next] = [await s.agent(), await s.agent(s.theirs)];
    await s.api("POST", "/handoffs", { agent: s.name, task_id: s.name, task: s.name, acceptance_criteria: "It works", deadline: "2h", priority: "low" });
    await agent.api("POST", `/handoffs/${s.name}/decline`, { reason: "No access" });
    const done = s.has("/assignments", { agent: s.theirs });
    return { at, open: [s.button("Assign again", s.item())], control: s.option(s.theirs), done, rival: s.deletes(next.route) };
  }),
  row("delegation/approval.rs DecideApproval", "an agent's change is approved", {}, async (s) => {
    const rival = s.posts(`${await askedFor(s)}/reject`, {}, s.lacks("/tickets", { title: s.name }));
    return { at, control: s.button("Approve", s.page.locator(".inbox-item", { hasText: s.name })), done: s.has("/tickets", { title: s.name }), rival };
  }),
  row("delegation/approval.rs DecideApproval", "an agent's change is rejected", {}, async (s) => {
    const route = await askedFor(s);
    const [done, rival] = [s.is(route, { status: "rejected" }), s.posts(`${route}/approve`, {}, s.is(route, { status: "approved" }))];
    const open = [s.button("Reject", s.page.locator(".inbox-item", { hasText: s.name }))];
    return { at, open, fill: { reason: "Not now" }, control: s.button("Reject change"), done, rival };
  }),
  row("inbox/item.rs Assign", "work that came back is assigned again", {}, async (s) => {
    const [, agent] = [await cameBack(s), await s.agent(s.theirs)];
    const done = s.has("/assignments", { agent: s.theirs });
    return { at, open: [s.button("Assign again", s.item())], control: s.option(s.theirs), done, rival: s.deletes(agent.route) };
  }),
  row("inbox/item.rs GiveUp", "work that came back is given up", {}, async (s) => {
    const { id, route } = await cameBack(s);
    const done = s.has("/audit?kind=WorkGivenUp", { assignment_id: id });
    return { at, control: s.button("Give up", s.item()), done, rival: s.posts(`${route}/give-up`, {}, done) };
  }),
];

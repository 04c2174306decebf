// A ticket's properties and rail, lists of tickets, and the trash.

import { expect, row as listed } from "../visitor.ts";
import { type Json, type Scene, row } from "./scene.ts";

/** A ticket, with its page and its place in REST. */
export async function onTicket(s: Scene, fields?: Json) {
  const { key, id } = await s.ticket(fields);
  return { key, id, at: `tickets/${key}`, route: `/tickets/${key}` };
}

export const tickets = [
  row("tickets/edit.rs EditTicket", "a priority is picked", { queued: true }, async (s) => {
    const { at, route } = await onTicket(s);
    const rival = s.edits(route, { priority: "low" });
    return { at, open: [s.button(/^Priority/)], control: s.option("Urgent"), done: s.is(route, { priority: "urgent", version: 2 }), rival };
  }),
  row("tickets/edit.rs EditTicket", "a label is added", { queued: true }, async (s) => {
    await s.ticket({ labels: ["bug"] });
    const { at, route } = await onTicket(s);
    const [control, done] = [s.option("bug"), s.has(`/tickets?label=bug`, { key: route.split("/")[2] })];
    const rival = { ...s.edits(route, { labels: [s.theirs] }), stays: s.has(`/tickets?label=${s.theirs}`, { title: s.name }) };
    // The label shows as chosen at once, so choosing it again would be a wish to remove it.
    const again = () => control.and(s.page.locator("[aria-selected=true]")).waitFor();
    return { at, open: [s.button(/^Labels/)], control, again, done, rival };
  }),
  row("tickets/edit.rs SetStatus", "a status is picked in a list", { queued: true }, async (s) => {
    const { key, route } = await s.among((title) => onTicket(s, { title }));
    const rival = s.posts(`${route}/status`, { status: "cancelled" }, s.is(route, { status: "cancelled" }));
    const open = [s.button(/^Status/, listed(s.page, key))];
    return { at: "tickets?layout=list", open, control: s.option("Blocked"), done: s.is(route, { status: "blocked", version: 2 }), rival };
  }),
  row("tickets/linking.rs AddRelation", "two selected tickets are linked to a third", { queued: true, requests: 2 }, async (s) => {
    const [target, ...chosen] = [await onTicket(s, { title: s.next }), await onTicket(s), await onTicket(s)];
    const select = async () => {
      await s.page.keyboard.press("Escape");
      for (const { key } of chosen) await listed(s.page, key).getByRole("link").first().press("x");
    };
    const picker = [s.button(/^(Link|Relation)/, s.page.getByRole("region", { name: "Selection" })), s.option("Related to")];
    const open = [async () => (await s.page.getByText("2 selected").isVisible()) || select(), ...picker];
    const done = s.has(`${target.route}/relations`, { title: s.name }, 2);
    return { at: "tickets?layout=list", open, control: s.option(s.next), done, rival: s.deletes(target.route, s.has("/trash", { key: target.key })) };
  }),
  row("tickets/page/properties.rs EditTicket", "a team is picked", {}, async (s) => {
    await s.agent();
    for (const name of [s.name, s.theirs]) await s.api("POST", "/teams", { name, leader: s.name });
    const { at, route } = await onTicket(s);
    const rival = s.edits(route, { team: s.theirs }, { team: { name: s.theirs } });
    return { at, open: [s.button(/^Team/), s.option(s.name)], control: s.option("and start"), done: s.has("/assignments", { agent: s.name }), rival };
  }),
  row("workspace/undo.rs Undo", "a toast's Undo is pressed", { queued: true }, async (s) => {
    const { key, route } = await onTicket(s);
    const open = [s.button(/^Priority/, listed(s.page, key)), s.option("Urgent"), s.is(route, { priority: "urgent" })];
    const [again, done] = [() => s.button("Undo").waitFor({ state: "hidden" }), s.is(route, { priority: "none", version: 3 })];
    return { at: "tickets?layout=list", open, control: s.button("Undo"), again, done, rival: s.edits(route, { priority: "low" }) };
  }),
  row("tickets/page/relations.rs AddRelation", "a relation is added", {}, async (s) => {
    const [{ at, route }, { key }] = [await onTicket(s), await s.ticket({ title: s.next })];
    const rival = s.posts(`${route}/links`, { type: "blockedBy", target: key }, s.has(`${route}/relations`, { kind: "blockedBy" }));
    const open = [s.button("Add relation"), s.option("Blocking")];
    return { at, open, control: s.option(s.next), done: s.has(`${route}/relations`, { kind: "blocking" }), rival };
  }),
  row("tickets/page/relations.rs RemoveRelation", "a relation is removed", {}, async (s) => {
    const { at, route } = await onTicket(s);
    const { key } = await s.among(async (title) => s.api("POST", `${route}/links`, { type: "blocking", target: (await s.ticket({ title })).key }));
    const done = s.has(`${route}/relations`, { kind: "blocking" }, 2);
    return { at, control: s.button(`Remove ${key}`), done, rival: s.deletes(`${route}/links/blocking/${key}`, done) };
  }),
  row("tickets/page/collaborators.rs SetCollaborator", "a collaborator is added", {}, async (s) => {
    const [{ at, route }, agent] = [await onTicket(s), await s.agent()];
    const [open, done] = [[s.button("Add collaborator"), s.option("Reviewer")], s.has(`${route}/collaborators`, { role: "reviewer" })];
    return { at, open, control: s.option(s.name), done, rival: s.deletes(agent.route) };
  }),
  row("tickets/page/collaborators.rs RemoveCollaborator", "a collaborator is removed", {}, async (s) => {
    const { at, route } = await onTicket(s);
    const all = `${route}/collaborators`;
    await s.among(async (name) => s.api("POST", all, { principal_id: (await s.agent(name)).id, role: "reviewer" }));
    const done = s.has(all, { role: "reviewer" }, 2);
    return { at, control: s.button(`Remove ${s.name}`), done, rival: s.deletes(`${all}/${s.name}`, done) };
  }),
  row("tickets/page/pull_requests.rs LinkPullRequest", "a pull request is linked", {}, async (s) => {
    const [{ at, route }, mine, theirs] = [await onTicket(s), "https://example.com/1", "https://example.com/2"];
    const open = [s.button("Link a pull request"), () => s.dialog.getByRole("combobox").fill(mine)];
    const rival = s.posts(`${route}/pull-requests`, { url: theirs }, s.is(route, { linked_prs: [theirs, mine] }));
    return { at, open, control: s.option("Link"), done: s.is(route, { linked_prs: expect.arrayContaining([mine]) }), rival };
  }),
  row("tickets/page/pull_requests.rs UnlinkPullRequest", "a pull request is removed", {}, async (s) => {
    const [mine, next, theirs] = ["https://example.com/1", "https://example.com/2", "https://example.com/3"];
    const { at, route } = await onTicket(s, { linked_prs: [mine, next] });
    const rival = s.posts(`${route}/pull-requests`, { url: theirs }, s.is(route, { linked_prs: [next, theirs] }));
    return { at, control: s.button("Remove example.com/1"), done: s.is(route, { linked_prs: expect.not.arrayContaining([mine]) }), rival };
  }),
  row("delegation/budget.rs SetTicketBudget", "a budget is set", { live: true }, async (s) => {
    const { at, route } = await onTicket(s);
    const budget = (budget_cents: number) => s.is(`${route}/budget`, { budget_cents });
    const rival = { does: () => s.other("PUT", `${route}/budget`, { budget_cents: 900 }), stays: budget(900) };
    return { at, open: [s.button("Set budget")], fill: { budget: "5" }, control: s.button("Save budget"), done: budget(500), rival };
  }),
  row("tickets/trash.rs DeleteTicket", "a ticket is deleted", {}, async (s) => {
    const { at, route, key } = await onTicket(s);
    const done = s.has("/trash", { key });
    return { at, control: s.button("Delete"), done, rival: s.deletes(route, done) };
  }),
  row("tickets/trash.rs RestoreTicket", "a ticket is restored on its page", {}, async (s) => {
    const { at, route, key } = await onTicket(s);
    await s.api("DELETE", route);
    const done = s.lacks("/trash", { key });
    return { at, control: s.button("Restore"), done, rival: s.posts(`${route}/restore`, {}, done) };
  }),
  row("tickets/trash.rs RestoreTicket", "a ticket is restored from the trash", {}, async (s) => {
    const { key } = await s.among(async (title) => s.api("DELETE", (await onTicket(s, { title })).route));
    const done = s.lacks("/trash", { key });
    return { at: "trash", control: s.button(`Restore ${key}`), done, rival: s.posts(`/tickets/${key}/restore`, {}, done) };
  }),
];

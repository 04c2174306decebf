// The manual order, the timeline and the graph, iterations, project updates, labels and templates.

import { expect, row as listed } from "../visitor.ts";
import { type Scene, row } from "./scene.ts";
import { onTicket } from "./tickets.ts";

/** Fixed, so that midnight cannot come between setting a date and checking it. */
const NOW = Date.now();
const inDays = (days: number) => new Date(NOW + days * 86_400_000).toISOString().slice(0, 10);

async function onProject(s: Scene) {
  const { id } = await s.api("POST", "/projects", { name: s.name });
  return { id, at: `projects/${id}`, route: `/projects/${id}` };
}

async function onIteration(s: Scene) {
  const { id } = await s.api("POST", "/iterations", { name: s.next });
  return { at: `iterations/${id}`, route: `/iterations/${id}` };
}

/** Three tickets in a graph, in which the first blocks the others. */
async function onGraph(s: Scene) {
  const project = await onProject(s);
  const make = (title: string) => onTicket(s, { title, project: project.id });
  const [first, mine, next] = [await make("First"), await make(s.name), await make(s.next)];
  for (const { key } of [mine, next]) await s.api("POST", `${first.route}/links`, { type: "blocking", target: key });
  return { at: `${project.at}/dependencies`, first, mine, next };
}

async function template(s: Scene, name = s.name): Promise<string> {
  return `/templates/${(await s.api("POST", "/templates", { name })).id}`;
}

const [labels, templates] = ["settings/labels", "settings/templates"];

export const planning = [
  row("tickets/ordering.rs RankTicket", "a row is moved up", { queued: true }, async (s) => {
    const [first, second] = [await onTicket(s, { labels: [s.name] }), await onTicket(s, { labels: [s.name] })];
    const control = listed(s.page, second.key).locator(".row-title");
    const done = s.is(`/tickets?label=${s.name}&sort=rank`, { items: [{ key: second.key }, { key: first.key }] });
    const [at, press] = [`tickets?layout=list&sort=rank&label=${s.name}`, () => control.press("Control+ArrowUp")];
    return { at, control, press, done, rival: s.deletes(first.route, s.has("/trash", { key: first.key })) };
  }),
  row("tickets/edit.rs EditTicket", "a bar of the timeline is dragged", { queued: true }, async (s) => {
    const [project, dates] = [await onProject(s), (first: number) => ({ start_date: inDays(first), due_date: inDays(first + 2) })];
    const { key, route } = await onTicket(s, { project: project.id, ...dates(1) });
    const control = s.page.getByRole("slider", { name: `${key} ${s.name}` });
    const press = async () => {
      const [body, { mouse }] = [control.locator(".bar-body"), s.page];
      await body.hover();
      const { x, y, width, height } = (await body.boundingBox()) ?? { x: 0, y: 0, width: 0, height: 0 };
      await mouse.down();
      await mouse.move(x + 1.5 * width, y + height / 2);
      await mouse.up();
    };
    // The bar stays where it was dropped, so another drag would be a wish to move it further.
    const again = () => expect(control).toHaveAttribute("aria-valuetext", new RegExp(`\\b${String(Number(inDays(6).slice(8)))}\\b`));
    return { at: `${project.at}/timeline`, control, press, again, done: s.is(route, { ...dates(4), version: 2 }), rival: s.edits(route, dates(10)) };
  }),
  row("pictures/graph_links.rs AddRelation", "a link is added on the graph", {}, async (s) => {
    const { at, mine, next } = await onGraph(s);
    const holds = (kind: string) => s.has(`${mine.route}/relations`, { kind, key: next.key });
    const rival = s.posts(`${mine.route}/links`, { type: "blockedBy", target: next.key }, holds("blockedBy"));
    return { at, open: [s.button("Add link"), s.option(s.name)], control: s.option(s.next), done: holds("blocking"), rival };
  }),
  row("pictures/graph_links.rs RemoveRelation", "a link is removed on the graph", {}, async (s) => {
    const { at, first, mine, next } = await onGraph(s);
    const done = s.is(`${first.route}/relations`, { items: [{ key: next.key }] });
    const rival = s.deletes(`${first.route}/links/blocking/${mine.key}`, done);
    return { at, open: [s.button("Remove link")], control: s.option(`${first.key} blocks ${mine.key}`), done, rival };
  }),

  row("iterations/form.rs CreateIteration", "an iteration is created", { live: true }, async (s) => {
    // After this one, neither editor's begins today, which would bring on another.
    await onIteration(s);
    const rival = s.posts("/iterations", { name: s.name, repeats: false }, s.has("/iterations", { name: s.name, repeats: false }));
    const done = s.has("/iterations", { name: s.name, repeats: true });
    return { at: "iterations", open: [s.button("New iteration")], fill: { name: s.name }, control: s.button("Save iteration"), done, rival };
  }),
  row("iterations/form.rs EditIteration", "an iteration is edited", { live: true }, async (s) => {
    const { at, route } = await onIteration(s);
    const [done, rival] = [s.is(route, { name: s.name, version: 2 }), s.edits(route, { name: s.theirs })];
    return { at, open: [s.button("Edit")], fill: { name: s.name }, control: s.button("Save iteration"), done, rival };
  }),
  row("iterations/page.rs DeleteIteration", "an iteration is deleted", { leaves: true }, async (s) => {
    const { at, route } = await onIteration(s);
    return { at, open: [s.button("Delete iteration")], control: s.button("Delete", s.dialog), done: s.gone(route), rival: s.deletes(route) };
  }),

  row("projects/updates.rs PostProjectUpdate", "a project's update is posted", { live: true }, async (s) => {
    const { at, route } = await onProject(s);
    const holds = (text: string) => s.has(`${route}/updates`, { text });
    const rival = s.posts(`${route}/updates`, { health: "late", text: s.theirs }, holds(s.theirs));
    return { at: `${at}/updates`, open: [s.button("New update")], fill: { text: s.name }, control: s.button("Post update"), done: holds(s.name), rival };
  }),
  row("projects/updates.rs DeleteProjectUpdate", "a project's update is deleted", {}, async (s) => {
    const { at, route } = await onProject(s);
    const { id } = await s.among((text) => s.api("POST", `${route}/updates`, { health: "on_track", text }));
    const open = [s.button("Delete update", s.page.getByRole("article").filter({ hasText: s.name }))];
    const done = s.is(`${route}/updates`, { items: [{ text: s.next }, { text: `a-${s.next}` }] });
    return { at: `${at}/updates`, open, control: s.button("Delete", s.dialog), done, rival: s.deletes(`${route}/updates/${id}`, done) };
  }),

  row("settings/labels.rs EditLabel", "a label is renamed", {}, async (s) => {
    const { route } = await onTicket(s, { labels: [s.next] });
    const rival = { ...s.edits(`/labels/${s.next}`, { name: s.theirs }), stays: s.is(route, { labels: [s.theirs] }) };
    const open = [s.button("Edit", s.page.getByRole("row").filter({ hasText: s.next }))];
    return { at: labels, open, fill: { name: s.name }, control: s.button("Save"), done: s.is(route, { labels: [s.name] }), rival };
  }),
  row("settings/labels.rs DeleteLabel", "a label is deleted", {}, async (s) => {
    const others = [`a-${s.next}`, s.next];
    const done = s.is((await onTicket(s, { labels: [s.name, ...others] })).route, { labels: others });
    return { at: labels, open: [s.button(`Delete ${s.name}`)], control: s.button("Delete", s.dialog), done, rival: s.deletes(`/labels/${s.name}`, done) };
  }),

  row("settings/templates.rs CreateTemplate", "a template is created", { live: true }, (s) => {
    const [fill, done] = [{ name: s.name, sub_tickets: "One\nTwo" }, s.has("/templates", { name: s.name, sub_tickets: ["One", "Two"] })];
    const rival = s.posts("/templates", { name: s.name, title: s.theirs }, s.has("/templates", { title: s.theirs }));
    return { at: templates, open: [s.button("New template")], fill, control: s.button("Save template"), done, rival };
  }),
  row("settings/templates.rs EditTemplate", "a template is edited", { live: true }, async (s) => {
    const [route, fill] = [await template(s), { description: "Some words" }];
    const [done, rival] = [s.is(route, { ...fill, version: 2 }), s.edits(route, { description: s.theirs })];
    return { at: templates, open: [s.button("Edit", s.item())], fill, control: s.button("Save template"), done, rival };
  }),
  row("settings/templates.rs DeleteTemplate", "a template is deleted", {}, async (s) => {
    const route = await s.among((name) => template(s, name));
    return { at: templates, open: [s.button(`Delete ${s.name}`)], control: s.button("Delete", s.dialog), done: s.gone(route), rival: s.deletes(route) };
  }),
];

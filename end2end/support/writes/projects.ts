// Projects and saved views.

import { expect } from "../visitor.ts";
import { type Scene, row } from "./scene.ts";

async function onProject(s: Scene) {
  const { id } = await s.api("POST", "/projects", { name: s.next });
  return { at: `projects/${id}`, route: `/projects/${id}` };
}

async function onView(s: Scene) {
  const { id } = await s.api("POST", "/views", { name: s.next, shared: true, query: "status=open" });
  return { at: `tickets?view=${id}&status=open`, route: `/views/${id}` };
}

export const projects = [
  row("projects/form.rs CreateProject", "a project is created", { live: true }, (s) => {
    const [fill, done] = [{ name: s.name, description: "Some words" }, s.has("/projects", { name: s.name })];
    const rival = s.posts("/projects", { name: s.name, description: s.theirs }, s.has("/projects", { description: s.theirs }));
    return { at: "projects", open: [s.button("New project")], fill, control: s.button("Create project"), done, rival };
  }),
  row("projects/form.rs EditProject", "a project is edited", { live: true }, async (s) => {
    const { at, route } = await onProject(s);
    const [done, rival] = [s.is(route, { name: s.name, version: 2 }), s.edits(route, { name: s.theirs })];
    return { at, open: [s.button("Edit")], fill: { name: s.name }, control: s.button("Save"), done, rival };
  }),
  row("projects/page.rs EditProject", "a project is archived", {}, async (s) => {
    const { at, route } = await onProject(s);
    return { at, control: s.button("Archive"), done: s.is(route, { status: "archived" }), rival: s.edits(route, { status: "completed" }) };
  }),
  row("projects/page.rs DeleteProject", "a project is deleted", { leaves: true }, async (s) => {
    const { at, route } = await onProject(s);
    return { at, open: [s.button("Delete project")], control: s.button("Delete", s.dialog), done: s.gone(route), rival: s.deletes(route) };
  }),
  row("projects/members.rs AddProjectMember", "a project gets a member", {}, async (s) => {
    const [{ at, route }, agent] = [await onProject(s), await s.agent()];
    const done = s.has(`${route}/members`, { name: s.name });
    return { at: `${at}/members`, open: [s.button("Add member")], control: s.option(s.name), done, rival: s.deletes(agent.route) };
  }),
  row("projects/members.rs RemoveProjectMember", "a project loses a member", {}, async (s) => {
    const [{ at, route }, { id }] = [await onProject(s), await s.agent()];
    await s.api("POST", `${route}/members`, { principal: id });
    const done = s.lacks(`${route}/members`, { id });
    const rival = s.deletes(`${route}/members/${id}`, done);
    return { at: `${at}/members`, open: [s.button(`Remove ${s.name}`)], control: s.button("Remove", s.dialog), done, rival };
  }),
  row("views/controls.rs SaveView", "a view is saved", { live: true }, (s) => {
    const rival = s.posts("/views", { name: s.name, shared: true }, s.has("/views", { name: s.name, shared: true }));
    const done = s.has("/views", { name: s.name, shared: false });
    return { at: "tickets?status=open", open: [s.button("Save view")], fill: { name: s.name }, control: s.button("Save"), done, rival };
  }),
  row("views/controls.rs EditView", "a view is renamed", { live: true }, async (s) => {
    const { at, route } = await onView(s);
    const [done, rival] = [s.is(route, { name: s.name, version: 2 }), s.edits(route, { name: s.theirs })];
    return { at, open: [s.button("Edit view")], fill: { name: s.name }, control: s.button("Save"), done, rival };
  }),
  row("views/controls.rs EditView", "a view is updated", {}, async (s) => {
    const { at, route } = await onView(s);
    const [done, rival] = [s.is(route, { query: expect.stringContaining("urgent"), version: 2 }), s.edits(route, { query: "status=done" })];
    return { at: `${at}&priority=urgent`, control: s.button("Update view"), done, rival };
  }),
  row("views/controls.rs DeleteView", "a view is deleted", {}, async (s) => {
    const { at, route } = await onView(s);
    return { at, open: [s.button("Delete view")], control: s.button("Delete", s.dialog), done: s.gone(route), rival: s.deletes(route) };
  }),
];

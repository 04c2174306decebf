// What people write: tickets, titles, descriptions, comments, messages, and their files.

import { expect } from "../visitor.ts";
import { row } from "./scene.ts";
import { onTicket } from "./tickets.ts";

export const texts = [
  row("tickets/create.rs CreateTicket", "a ticket is created", { live: true }, async (s) => {
    const project = await s.api("POST", "/projects", { name: s.name });
    const [fill, done] = [{ title: s.name, description: "Some words" }, s.has("/tickets", { title: s.name })];
    const open = [s.page.getByRole("link", { name: "New ticket" })];
    const rival = s.edits(`/projects/${project.id}`, { name: s.theirs });
    return { at: `projects/${project.id}`, open, fill, control: s.button("Create ticket"), done, rival };
  }),
  row("tickets/page/sub_tickets.rs CreateTicket", "a sub-ticket is added", { queued: true }, async (s) => {
    const { at, route, key } = await onTicket(s, { title: s.next });
    const [control, done] = [s.button("Add"), s.has(`${route}/relations`, { title: s.name })];
    return { at, open: [s.button("Add sub-ticket")], fill: { title: s.name }, control, done, rival: s.deletes(route, s.has("/trash", { key })) };
  }),
  row("tickets/page/text.rs EditTicket", "a title is edited", { live: true }, async (s) => {
    const { at, route } = await onTicket(s, { title: "Old" });
    const [done, rival] = [s.is(route, { title: s.name, version: 2 }), s.edits(route, { title: s.theirs })];
    // The form is out of sight while it waits.
    const again = () => s.button("Edit title").press("Enter").then(() => s.page.keyboard.press("Enter"));
    return { at, open: [s.button("Edit title")], fill: { title: s.name }, control: s.button(/^Save( mine)?$/), again, done, rival };
  }),
  row("writing/subject.rs EditTicket", "a description is edited", { queued: true, live: true }, async (s) => {
    const { at, route } = await onTicket(s, { description: "Old" });
    const [done, rival] = [s.is(route, { description: s.name, version: 2 }), s.edits(route, { description: s.theirs })];
    return { at, open: [s.button("Edit description")], fill: { description: s.name }, control: s.button(/^Save( mine)?$/), done, rival };
  }),
  row("writing/ticking.rs tick", "a task is ticked", {}, async (s) => {
    const { at, route } = await onTicket(s, { description: "- [ ] One\n- [ ] Two" });
    const holds = (text: string) => s.is(route, { description: expect.stringContaining(text) });
    const control = s.page.locator("input[data-task]").first();
    const rival = { ...s.edits(route, { description: "- [ ] One\n- [x] Two" }), stays: holds("[x] Two") };
    // The box shows its tick at once, so another click would be a wish to take it off.
    return { at, control, again: () => expect(control).toBeChecked(), done: holds("[x] One"), rival };
  }),
  row("channels/composer.rs PostComment", "a comment is posted", { live: true }, async (s) => {
    const { at, route } = await onTicket(s);
    const holds = (content: string) => s.has(`${route}/comments`, { content });
    const rival = s.posts(`${route}/comments`, { content: s.theirs }, holds(s.theirs));
    return { at, fill: { content: s.name }, control: s.button("Comment"), done: holds(s.name), rival };
  }),
  row("writing/subject.rs EditMessage", "a comment is edited", { queued: true, live: true }, async (s) => {
    const { at, route } = await onTicket(s);
    const message = `/messages/${(await s.api("POST", `${route}/comments`, { content: "Old" })).id}`;
    // Only its author can edit it, so the second editor is the same person elsewhere.
    const rival = { does: () => s.api("PATCH", message, { content: s.theirs }), stays: s.is(message, { content: s.theirs }) };
    const [open, done] = [[s.button("Edit your text")], s.is(message, { content: s.name, version: 2 })];
    return { at, open, fill: { content: s.name }, control: s.button(/^Save( mine)?$/), done, rival };
  }),
  row("channels/composer.rs PostMessage", "a channel's command is sent", { live: true }, async (s) => {
    const [{ id }, agent] = [await s.api("POST", "/channels", { name: s.name }), await s.agent()];
    const [fill, done] = [{ content: `/assign @${s.name} Tag the release` }, s.has("/assignments", { agent: s.name })];
    return { at: `channels/${id}`, fill, control: s.button("Send"), done, rival: s.deletes(agent.route) };
  }),
  row("channels/list.rs CreateChannel", "a channel is created", { live: true }, (s) => {
    const done = s.has("/channels", { name: s.name });
    const rival = s.posts("/channels", { name: s.name }, done);
    return { at: "channels", open: [s.button("New channel")], fill: { name: s.name }, control: s.button("Create channel"), done, rival };
  }),
  row("channels/page.rs EditChannel", "a channel is renamed", { live: true }, async (s) => {
    const at = `channels/${(await s.api("POST", "/channels", { name: s.name })).id}`;
    const [done, rival] = [s.is(`/${at}`, { name: s.next }), s.edits(`/${at}`, { archived: true })];
    return { at, open: [s.button("Rename")], fill: { name: s.next }, control: s.button("Rename channel"), done, rival };
  }),
  row("writing/attachments.rs upload", "a file is attached", { live: true, logsTries: "FileAttached" }, async (s) => {
    const { at, route } = await onTicket(s);
    const file = { name: "notes.txt", mimeType: "text/plain", buffer: Buffer.from(s.name) };
    const [text, press] = [s.page.getByLabel("Comment", { exact: true }).and(s.page.locator("textarea")), () => s.page.locator("[type=file]").setInputFiles(file)];
    // A file that no posted text links to is swept, so what counts is the text. It cannot be sent before its file is in.
    const [again, done] = [() => text.press("Control+Enter"), () => expect(text).toHaveValue(/^\s*\[notes\.txt]\(\S+\)\s*$/)];
    return { at, control: s.button("Attach files"), press, again, done, rival: s.edits(route, { description: s.theirs }) };
  }),
  row("tickets/page/files.rs DeleteArtifact", "a file is deleted", {}, async (s) => {
    const channel = await s.api("POST", "/channels", { name: s.name });
    const route = await s.among(async (filename) => {
      const { id, upload_url } = await s.api("POST", "/artifacts", { channel_id: channel.id, filename, content_type: "text/plain", size_bytes: 2 });
      await fetch(upload_url as string, { method: "PUT", body: "Hi" });
      await s.api("POST", `/artifacts/${id}/complete`);
      return `/artifacts/${id}`;
    });
    const open = [s.button(`Delete ${s.name}`)];
    return { at: `channels/${channel.id}`, open, control: s.button("Delete", s.dialog), done: s.gone(route), rival: s.deletes(route) };
  }),
  row("audit/redaction.rs Redact", "a text is redacted", {}, async (s) => {
    const [secret, { route }] = [`secret-${s.name}`, await onTicket(s, { description: `It is secret-${s.name}` })];
    const open = [() => s.page.locator("[name=text]").fill(secret), s.button("Find")];
    const done = s.is(route, { description: expect.not.stringContaining(secret) });
    const rival = s.edits(route, { description: `${s.theirs} ${secret}` }, { description: expect.stringContaining(s.theirs) });
    return { at: "audit/redact", open, control: s.button("Redact everywhere"), done, rival };
  }),
];

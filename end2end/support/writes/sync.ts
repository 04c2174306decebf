// Connections to a stand-in for GitHub, what is sent there, and imports.

import { GitHub } from "../../trackers/github.ts";
import { expect } from "../visitor.ts";
import { type Scene, row } from "./scene.ts";
import { onTicket } from "./tickets.ts";

async function tracker(s: Scene): Promise<GitHub> {
  const github = await new GitHub().start();
  s.defer(async () => {
    for (const { id } of await s.items("/connections")) await s.api("DELETE", `/connections/${id}`);
    github.stop();
  });
  return github;
}

/** A connection that has brought one ticket, which is called `next`. */
async function connected(s: Scene) {
  const github = await tracker(s);
  github.add({ title: s.next });
  const { id } = await s.api("POST", "/connections", { provider: "github", base_url: github.url, target: "acme/shop", token: github.token });
  const route = `/connections/${id}`;
  await s.api("POST", `${route}/sync`);
  const remote = (await s.items("/tickets")).find(({ title }) => title === s.next)?.key ?? "";
  return { github, route, remote, removed: s.deletes(route) };
}

const at = "settings/connections";

export const sync = [
  row("sync/forms.rs CreateConnection", "a connection is added", { live: true }, async (s) => {
    const { url, token } = await tracker(s);
    const fill = { target: "acme/shop", base_url: url, token };
    const rival = s.posts("/connections", { ...fill, provider: "github", read_only: true }, s.has("/connections", { read_only: true }));
    return { at, open: [s.button("Add connection")], fill, control: s.button("Connect"), done: s.has("/connections", { read_only: false }), rival };
  }),
  row("sync/forms.rs EditConnection", "a connection is edited", {}, async (s) => {
    const { route } = await connected(s);
    const [done, rival] = [s.is(route, { has_webhook_secret: true }), s.edits(route, { read_only: true })];
    return { at, open: [s.button("Edit")], fill: { webhook_secret: "a webhook secret" }, control: s.button("Save"), done, rival };
  }),
  row("sync/connections.rs DeleteConnection", "a connection is removed", {}, async (s) => {
    const { removed } = await connected(s);
    return { at, open: [s.button(/^Remove GitHub/)], control: s.button("Remove", s.dialog), done: removed.stays, rival: removed };
  }),
  row("sync/ticket.rs PublishTicket", "a ticket is published", {}, async (s) => {
    const [{ github, removed }, { at }] = [await connected(s), await onTicket(s)];
    const done = () => expect.poll(() => github.issues.size).toBe(2);
    return { at, open: [s.button("Sync this ticket")], control: s.option("Publish to"), done, rival: removed };
  }),
  row("sync/ticket.rs TieTicket", "a ticket is tied to a remote one", { leaves: true }, async (s) => {
    const [{ removed }, { at, route }] = [await connected(s), await onTicket(s)];
    const open = [s.button("Sync this ticket"), s.option("Tie to")];
    return { at, open, control: s.option(s.next), done: s.is(route, { external_key: "acme/shop#1" }), rival: removed };
  }),
  row("sync/ticket.rs SendComment", "a comment is sent to the tracker", {}, async (s) => {
    const { github, remote, removed } = await connected(s);
    await s.among((content) => s.api("POST", `/tickets/${remote}/comments`, { content }));
    const done = () => expect.poll(() => github.comments).toHaveLength(1);
    return { at: `tickets/${remote}`, control: s.button("Send to GitHub", s.item()), done, rival: removed };
  }),
  row("import/upload.rs upload", "a file is imported", { logsTries: "ImportStarted" }, (s) => {
    const file = { name: `${s.name}.csv`, mimeType: "text/csv", buffer: Buffer.from(`Title,Status\n${s.name},Open\n`) };
    const picker = s.page.getByLabel("File", { exact: true });
    const open = [() => picker.setInputFiles([]), () => picker.setInputFiles(file)];
    const rival = s.posts("/tickets", { title: s.name, description: s.theirs }, s.has("/tickets", { title: s.name, external_key: null }));
    const again = () => expect(picker).toBeDisabled();
    return { at: "settings/import", open, control: s.button("Import"), again, done: s.has("/audit?kind=TicketCreated", { subject: s.name, via: "import" }), rival };
  }),
];

// Names, members, invitations and tokens, and the ways in.

import { Server } from "../server.ts";
import { expect, signIn } from "../visitor.ts";
import { type Scene, row } from "./scene.ts";

export const PASSWORD = "a new long password";

/** Whether the password signs in, asked without the page's cookies. */
export function signsIn(server: Server, email: string, password: string) {
  const attempt = () => fetch(`${server.url}/fn/sign_in`, { method: "POST", body: new URLSearchParams({ email, password }) });
  return () => expect.poll(async () => (await attempt()).ok, { message: `${email} signs in` }).toBe(true);
}

export async function member(s: Scene) {
  const user = s.server.createUser(s.name, "member", s.slug);
  const id = (await s.items("/members")).find(({ name }) => name === s.name)?.id ?? "";
  return { user, route: `/members/${id}`, isOut: s.lacks("/members", { name: s.name }) };
}

const members = "settings/members";

export const settings = [
  row("settings/general.rs RenameSelf", "people change their name", { live: true }, (s) => {
    // Nobody else can, so the second editor takes the name.
    const rival = { does: () => s.other("PATCH", "/me", { name: s.name }), stays: s.has("/members", { name: s.name, email: "other@example.com" }) };
    const done = s.has("/members", { name: s.name, email: "owner@example.com" });
    return { at: "settings", fill: { name: s.name }, control: s.button("Change name"), done, rival };
  }),
  row("settings/general.rs RenameWorkspace", "the workspace is renamed", { live: true }, (s) => {
    return { at: "settings", fill: { name: s.name }, control: s.button("Rename"), done: s.is("", { name: s.name }), rival: s.edits("", { name: s.theirs }) };
  }),
  row("settings/general.rs change_password", "a password is changed", { alone: true }, async (s) => {
    const { user, route, isOut } = await member(s);
    await s.page.context().clearCookies();
    await signIn(s.page, user);
    const [fill, done] = [{ current: user.password, password: PASSWORD }, signsIn(s.server, user.email, PASSWORD)];
    return { at: "settings", fill, control: s.button("Change password"), done, rival: s.deletes(route, isOut) };
  }),
  row("settings/members.rs SetRole", "a role is changed", {}, async (s) => {
    const { route, isOut } = await member(s);
    const done = s.has("/members", { name: s.name, role: "admin" });
    return { at: members, open: [s.button(`Role of ${s.name}: Member`)], control: s.option("Admin"), done, rival: s.deletes(route, isOut) };
  }),
  row("settings/members.rs RemoveMember", "a member is removed", {}, async (s) => {
    const { route, isOut } = await member(s);
    return { at: members, open: [s.button(`Remove ${s.name}`)], control: s.button("Remove", s.dialog), done: isOut, rival: s.deletes(route, isOut) };
  }),
  row("settings/members.rs RemoveMember", "a member leaves", { alone: true }, (s) => {
    const done = () => expect.poll(() => s.other("GET", "/members")).toMatchObject({ items: [{ name: "Other" }] });
    return { at: members, open: [s.button("Leave the workspace")], control: s.button("Leave", s.dialog), done, rival: s.deletes("/members/Owner", done) };
  }),
  row("settings/invitations.rs Invite", "someone is invited", { live: true }, (s) => {
    const email = `${s.name}@example.com`;
    const rival = s.posts("/invitations", { email, role: "viewer" }, s.has("/invitations", { email, role: "viewer" }));
    return { at: members, fill: { email }, control: s.button("Create invitation"), done: s.has("/invitations", { email, role: "member" }), rival };
  }),
  row("settings/invitations.rs RevokeInvitation", "an invitation is revoked", {}, async (s) => {
    const { id } = await s.among((name) => s.api("POST", "/invitations", { email: `${name}@example.com`, role: "member" }));
    const done = s.lacks("/invitations", { id });
    return { at: members, control: s.button(`Revoke the invitation for ${s.name}@example.com`), done, rival: s.deletes(`/invitations/${id}`, done) };
  }),
  row("settings/tokens.rs CreateToken", "a token is created", {}, async (s) => {
    const [agent, done] = [await s.agent(s.next), s.has("/tokens", { name: s.name })];
    return { at: "settings/tokens", fill: { name: s.name, holder: s.next }, control: s.button("Create token"), done, rival: s.deletes(agent.route) };
  }),
  row("settings/tokens.rs RevokeToken", "a token is revoked", {}, async (s) => {
    const holder = (await s.agent(s.theirs)).id;
    const { id } = await s.among((name) => s.api("POST", "/tokens", { name, holder }));
    const [open, done] = [[s.button(`Revoke ${s.name}`)], s.lacks("/tokens", { id })];
    return { at: "settings/tokens", open, control: s.button("Revoke", s.dialog), done, rival: s.deletes(`/tokens/${id}`, done) };
  }),

  row("entry/new_workspace.rs create_workspace", "a workspace is created", { alone: true }, (s) => {
    const links = async () => (await (await s.page.request.get(`/w/${s.slug}/settings`)).text()).split(`href="/w/${s.name}`).length - 1;
    const listed = (count: number) => () => expect.poll(links, { message: "such workspaces in the switcher" }).toBe(count);
    const rival = { does: () => s.submit("create_workspace", { workspace: s.name }), stays: listed(0) };
    return { at: "/workspaces/new", fill: { workspace: s.name }, control: s.button("Create workspace"), done: listed(1), rival };
  }),
  row("entry/invitation.rs accept_invitation", "an invitation is taken up", { alone: true }, async (s) => {
    const { id, token } = await s.api("POST", "/invitations", { role: "member" });
    await s.page.context().clearCookies();
    const fill = { name: s.name, email: `${s.name}@example.com`, password: PASSWORD };
    const rival = s.deletes(`/invitations/${id}`, s.lacks("/members", { name: s.name }));
    return { at: `/invite?token=${token}`, fill, control: s.button("Join workspace"), done: s.has("/members", { name: s.name }), rival };
  }),
  row("entry/set_up.rs set_up", "an empty server is set up", { alone: true }, async (s) => {
    const empty = new Server();
    s.defer(() => empty.dispose());
    await empty.start();
    const fill = { name: "Founder", email: "founder@example.com", password: PASSWORD, workspace: "Acme" };
    const rival = { does: () => Promise.resolve(empty.createUser("Other")), stays: signsIn(empty, "other@example.com", "correct horse battery") };
    return { at: empty.entryLink ?? "", fill, control: s.button("Create workspace"), done: signsIn(empty, fill.email, PASSWORD), rival };
  }),
];

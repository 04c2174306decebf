// Agents, their policy, their joining, and their place in a channel.

import { once } from "node:events";
import { WebSocket } from "ws";
import { type Scene, row } from "./scene.ts";

/** Has three agents ask to join, and gives the place of the request that is called `name`. */
async function askToJoin(s: Scene): Promise<string> {
  const { token } = await s.api("POST", "/join-token");
  await s.among(async (agent_name) => {
    const socket = new WebSocket(`${s.server.url.replace("http", "ws")}/bridge/ws`);
    s.defer(() => {
      socket.terminate();
    });
    await once(socket, "open");
    socket.send(JSON.stringify({ type: "bridge_hello", payload: { join_token: token, agent_name } }));
    await once(socket, "message");
  });
  return `/join-requests/${(await s.items("/join-requests")).find(({ name }) => name === s.name)?.id ?? ""}`;
}

async function onChannel(s: Scene) {
  const { id } = await s.api("POST", "/channels", { name: s.name });
  return { at: `channels/${id}`, route: `/channels/${id}` };
}

const at = "agents";

export const agents = [
  row("agents/page.rs CreateAgent", "an agent is created", { live: true }, (s) => {
    const rival = s.posts("/agents", { name: s.name, description: s.theirs }, s.has("/agents", { description: s.theirs }));
    return { at, fill: { name: s.name }, control: s.button("Create agent"), done: s.has("/agents", { name: s.name }), rival };
  }),
  row("agents/profile.rs EditAgent", "an agent is edited", { live: true }, async (s) => {
    const { route } = await s.agent();
    const [done, rival] = [s.is(route, { description: "Finds things", version: 2 }), s.edits(route, { description: s.theirs })];
    return { at, open: [s.button("Edit", s.item())], fill: { description: "Finds things" }, control: s.button("Save"), done, rival };
  }),
  row("agents/roster.rs SetPaused", "an agent is paused", {}, async (s) => {
    const { route } = await s.agent();
    const done = s.is(route, { paused: true });
    return { at, control: s.button(`Pause ${s.name}`), done, rival: s.posts(`${route}/pause`, {}, done) };
  }),
  row("agents/page.rs SetPaused", "all agents are paused", {}, async (s) => {
    await s.api("POST", "/policy/resume");
    const done = s.is("/policy", { all_paused: true });
    return { at, control: s.button("Pause all"), done, rival: s.posts("/policy/pause", {}, done) };
  }),
  row("agents/roster.rs RemoveMember", "an agent is revoked", {}, async (s) => {
    const { route } = await s.among(s.agent);
    return { at, open: [s.button(`Revoke ${s.name}`)], control: s.button("Revoke", s.dialog), done: s.gone(route), rival: s.deletes(route) };
  }),
  row("agents/policy.rs EditPolicy", "the policy is saved", {}, async (s) => {
    await s.api("PATCH", "/policy", { run_timeout_seconds: 500 });
    const [done, rival] = [s.is("/policy", { run_timeout_seconds: 600 }), s.edits("/policy", { ack_timeout_seconds: 77 })];
    return { at: "agents/policy", fill: { run: "600" }, control: s.button("Save policy"), done, rival };
  }),
  row("settings/general.rs EditPolicy", "the time zone is changed", {}, async (s) => {
    await s.api("PATCH", "/policy", { time_zone: "UTC" });
    const [done, rival] = [s.is("/policy", { time_zone: "Asia/Tokyo" }), s.edits("/policy", { ack_timeout_seconds: 77 })];
    return { at: "settings", fill: { zone: "Asia/Tokyo" }, control: s.button("Change time zone"), done, rival };
  }),
  row("agents/connecting.rs RotateJoinToken", "a join token is made", { live: true }, async (s) => {
    const made = "/audit?kind=JoinTokenRotated";
    const done = s.has(made, { via: "page" }, (await s.items(made)).length + 1);
    // The form says that it ends any earlier token, so the second editor changes the policy that holds it.
    return { at, open: [s.button("New join token")], control: s.button("Make token"), done, rival: s.edits("/policy", { ack_timeout_seconds: 77 }) };
  }),
  row("agents/approvals.rs ApproveJoin", "a newcomer is approved", {}, async (s) => {
    const rival = s.posts(`${await askToJoin(s)}/reject`, {}, s.lacks("/agents", { name: s.name }));
    return { at, control: s.button("Approve", s.item()), done: s.has("/audit?kind=JoinApproved", { subject: s.name }), rival };
  }),
  row("agents/approvals.rs ApproveJoin", "a newcomer is renamed and approved", {}, async (s) => {
    const rival = s.posts(`${await askToJoin(s)}/reject`, {}, s.lacks("/agents", { name: s.theirs }));
    const done = s.has("/audit?kind=JoinApproved", { subject: s.theirs });
    return { at, open: [s.button("Rename", s.item())], fill: { name: s.theirs }, control: s.button("Approve", s.dialog), done, rival };
  }),
  row("agents/approvals.rs ApproveJoin", "a newcomer replaces an agent", {}, async (s) => {
    await s.agent();
    const approved = (count: number) => s.has("/audit?kind=JoinApproved", { subject: s.name }, count);
    const rival = s.posts(`${await askToJoin(s)}/reject`, {}, approved(0));
    return { at, open: [s.button(`Replace ${s.name}`)], control: s.button("Replace", s.dialog), done: approved(1), rival };
  }),
  row("agents/approvals.rs RejectJoin", "a newcomer is rejected", {}, async (s) => {
    const rejected = (count: number) => s.has("/audit?kind=JoinRejected", { subject: s.name }, count);
    const rival = s.posts(`${await askToJoin(s)}/approve`, {}, rejected(0));
    return { at, control: s.button("Reject", s.item()), done: rejected(1), rival };
  }),
  row("channels/page.rs SetListening", "an agent is added to a channel", {}, async (s) => {
    const [{ at, route }, agent] = [await onChannel(s), await s.agent()];
    const done = s.is(route, { agents: [{ name: s.name }] });
    return { at, open: [s.button("Add an agent")], control: s.option(s.name), done, rival: s.deletes(agent.route) };
  }),
  row("channels/page.rs SetListening", "an agent is taken out of a channel", {}, async (s) => {
    const { at, route } = await onChannel(s);
    await s.among(async (name) => s.api("POST", `${route}/agents`, { agent: (await s.agent(name)).id }));
    const done = s.is(route, { agents: [{}, {}] });
    return { at, control: s.button(`Remove ${s.name}`), done, rival: s.deletes(`${route}/agents/${s.name}`, done) };
  }),
  row("delegation/autonomy.rs SetChannelAutonomy", "an agent's level in a channel is set", {}, async (s) => {
    const [{ at, route }, agent] = [await onChannel(s), await s.agent()];
    const [open, done] = [[s.button("Set an agent’s level"), s.option(s.name)], s.is(route, { autonomy: [{ autonomy: "observe_only" }] })];
    return { at, open, control: s.option("Observe only"), done, rival: s.deletes(agent.route) };
  }),
  row("delegation/autonomy.rs SetChannelAutonomy", "an agent's level in a channel is removed", {}, async (s) => {
    const { at, route } = await onChannel(s);
    await s.among(async (name) => s.api("PUT", `${route}/autonomy/${(await s.agent(name)).id}`, { autonomy: "observe_only" }));
    const done = s.is(route, { autonomy: [{}, {}] });
    return { at, control: s.button(`Remove the level of ${s.name}`), done, rival: s.deletes(`${route}/autonomy/${s.name}`, done) };
  }),
];

// Teams, pipelines and their runs, and webhooks.

import { type Json, type Scene, row } from "./scene.ts";

/** An address on the test's own server, so that no delivery goes anywhere else. */
const address = (s: Scene) => `${s.server.url}/no-receiver`;

async function team(s: Scene, name = s.name): Promise<string> {
  return `/teams/${(await s.api("POST", "/teams", { name, leader: (await s.agent(`lead-${name}`)).id })).id}`;
}

async function pipeline(s: Scene, name = s.name, step: Json = { type: "message", content: "Hello" }): Promise<string> {
  return `/pipelines/${(await s.api("POST", "/pipelines", { name, trigger: "TicketCancelled", filter: { label: name }, steps: [step] })).id}`;
}

/** A run of one step, which asks for approval or else dispatches an agent. */
async function run(s: Scene, state: "asking" | "running" | "failed") {
  const agent = await s.agent();
  await pipeline(s, s.name, state === "asking" ? { type: "approval", text: "Go on?" } : { type: "dispatch", agent: s.name, description: "Work" });
  await s.api("POST", `/tickets/${(await s.ticket({ labels: [s.name] })).key}/status`, { status: "cancelled" });
  await s.has("/pipeline-runs", { name: s.name })();
  const id = (await s.items("/pipeline-runs")).find(({ name }) => name === s.name)?.id ?? "";
  if (state === "failed") {
    await s.has("/assignments", { agent: s.name })();
    const work = `/assignments/${(await s.items(`/assignments?agent=${s.name}`))[0]?.id ?? ""}`;
    await agent.api("POST", `${work}/ack`);
    await agent.api("POST", `${work}/complete`, { status: "failed", summary: "No access" });
  }
  const route = `/pipeline-runs/${id}`;
  return { at: `automation/runs/${id}`, route, cancelled: s.posts(`${route}/cancel`, {}, s.is(route, { status: "cancelled" })) };
}

async function webhook(s: Scene, name = s.name): Promise<string> {
  return `/webhooks/${(await s.api("POST", "/webhooks", { name, url: address(s), kinds: [] })).id}`;
}

const [teams, pipelines, webhooks] = ["automation/teams", "automation", "automation/webhooks"];

export const automation = [
  row("automation/teams.rs CreateTeam", "a team is created", { live: true }, async (s) => {
    const [{ id }, fill] = [await s.agent(), { name: s.name, leader: s.name, protocol: "One part each." }];
    const rival = s.posts("/teams", { name: s.name, leader: id, protocol: s.theirs }, s.has("/teams", { protocol: s.theirs }));
    const done = s.has("/teams", { name: s.name, protocol: fill.protocol });
    return { at: teams, open: [s.button("New team")], fill, control: s.button("Save team"), done, rival };
  }),
  row("automation/teams.rs EditTeam", "a team is edited", { live: true }, async (s) => {
    const [route, fill] = [await team(s), { protocol: "One part each." }];
    const [done, rival] = [s.is(route, { ...fill, version: 2 }), s.edits(route, { protocol: s.theirs })];
    return { at: teams, open: [s.button("Edit", s.item())], fill, control: s.button("Save team"), done, rival };
  }),
  row("automation/teams.rs DeleteTeam", "a team is deleted", {}, async (s) => {
    const route = await s.among((name) => team(s, name));
    return { at: teams, open: [s.button(`Delete ${s.name}`)], control: s.button("Delete", s.dialog), done: s.gone(route), rival: s.deletes(route) };
  }),

  row("automation/pipeline_form.rs CreatePipeline", "a pipeline is created", { live: true }, (s) => {
    const open = [s.button("Post a message"), () => s.page.getByRole("textbox", { name: "Message" }).fill("Hello")];
    const rival = { does: () => pipeline(s, s.theirs), stays: s.has("/pipelines", { name: s.theirs }) };
    const done = s.has("/pipelines", { name: s.name });
    return { at: "automation/pipelines/new", open, fill: { name: s.name }, control: s.button("Save pipeline"), done, rival };
  }),
  row("automation/pipeline_form.rs EditPipeline", "a pipeline is edited", { live: true }, async (s) => {
    const route = await pipeline(s, s.next);
    const [done, rival] = [s.is(route, { name: s.name, version: 2 }), s.edits(route, { name: s.theirs })];
    return { at: `automation${route}`, fill: { name: s.name }, control: s.button("Save pipeline"), done, rival };
  }),
  row("automation/pipelines.rs EditPipeline", "a pipeline is turned off", {}, async (s) => {
    const route = await pipeline(s);
    return { at: pipelines, control: s.button("Turn off", s.item()), done: s.is(route, { enabled: false }), rival: s.edits(route, { name: s.theirs }) };
  }),
  row("automation/pipelines.rs DeletePipeline", "a pipeline is deleted", {}, async (s) => {
    const route = await s.among((name) => pipeline(s, name));
    return { at: pipelines, open: [s.button(`Delete ${s.name}`)], control: s.button("Delete", s.dialog), done: s.gone(route), rival: s.deletes(route) };
  }),
  row("automation/run.rs DecideStep", "a step is approved", {}, async (s) => {
    const { at, route, cancelled } = await run(s, "asking");
    return { at, control: s.button("Approve"), done: s.is(route, { status: "completed" }), rival: cancelled };
  }),
  row("automation/run.rs DecideStep", "a step is rejected", {}, async (s) => {
    const { at, route } = await run(s, "asking");
    const [done, rival] = [s.is(route, { status: "cancelled" }), s.posts(`${route}/approve`, {}, s.is(route, { status: "completed" }))];
    return { at, open: [s.button("Reject")], fill: { reason: "Not now" }, control: s.button("Reject and stop"), done, rival };
  }),
  row("automation/run.rs CancelRun", "a run is cancelled", {}, async (s) => {
    const { at, cancelled } = await run(s, "running");
    return { at, control: s.button("Cancel run"), done: cancelled.stays, rival: cancelled };
  }),
  row("automation/run.rs RetryRun", "a run is retried", {}, async (s) => {
    const { at, cancelled } = await run(s, "failed");
    return { at, control: s.button("Retry"), done: s.has("/assignments", { agent: s.name }, 2), rival: cancelled };
  }),

  row("automation/webhooks.rs CreateWebhook", "a webhook is added", { live: true }, (s) => {
    const [fill, done] = [{ url: address(s), name: s.name }, s.has("/webhooks", { name: s.name })];
    const rival = s.posts("/webhooks", { ...fill, name: s.theirs, kinds: [] }, s.has("/webhooks", { name: s.theirs }));
    return { at: webhooks, open: [s.button("Add webhook")], fill, control: s.button("Save webhook"), done, rival };
  }),
  row("automation/webhooks.rs EditWebhook", "a webhook is edited", { live: true }, async (s) => {
    const route = await webhook(s, s.next);
    const [done, rival] = [s.is(route, { name: s.name, version: 2 }), s.edits(route, { name: s.theirs })];
    return { at: webhooks, open: [s.button("Edit", s.item(s.next))], fill: { name: s.name }, control: s.button("Save webhook"), done, rival };
  }),
  row("automation/webhooks.rs EditWebhook", "a webhook is turned off", {}, async (s) => {
    const route = await webhook(s);
    return { at: webhooks, control: s.button("Turn off", s.item()), done: s.is(route, { enabled: false }), rival: s.edits(route, { name: s.theirs }) };
  }),
  row("automation/webhooks.rs RotateWebhookSecret", "a webhook's secret is replaced", {}, async (s) => {
    const [route, done] = [await webhook(s), s.has("/audit?kind=WebhookSecretRotated", { subject: s.name })];
    return { at: webhooks, open: [s.button(`Replace secret of ${s.name}`)], control: s.button("Replace secret", s.dialog), done, rival: s.deletes(route) };
  }),
  row("automation/webhooks.rs DeleteWebhook", "a webhook is deleted", {}, async (s) => {
    const route = await s.among((name) => webhook(s, name));
    return { at: webhooks, open: [s.button(`Delete ${s.name}`)], control: s.button("Delete", s.dialog), done: s.gone(route), rival: s.deletes(route) };
  }),
  row("automation/deliveries.rs PingWebhook", "a test is sent to a webhook", {}, async (s) => {
    const route = await webhook(s);
    const done = s.has("/audit?kind=WebhookPinged", { subject: s.name });
    return { at: `automation${route}`, control: s.button("Send a test"), done, rival: s.deletes(route) };
  }),
  row("automation/deliveries.rs ResendDelivery", "a delivery is resent", {}, async (s) => {
    const route = await webhook(s);
    await s.api("POST", `${route}/ping`);
    const done = s.has("/audit?kind=DeliveryResent", { subject: s.name });
    return { at: `automation${route}`, control: s.button("Resend").last(), done, rival: s.deletes(route) };
  }),
];

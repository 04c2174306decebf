import { createHmac } from "node:crypto";
import { expect } from "../support/visitor.ts";
import { WEBHOOK_SECRET, test as base } from "../trackers/fixtures.ts";
import { Linear } from "../trackers/linear.ts";

const test = base.extend<{ linear: Linear }>({
  linear: async ({}, use) => {
    const linear = await new Linear().start();
    await use(linear);
    linear.stop();
    expect(linear.violations).toEqual([]);
  },
});

test("a team is pulled, pushed to and published in", async ({ api, connect, linear }) => {
  const first = linear.add({ title: "First", priority: 1, stateId: "In Review", dueDate: "2030-01-31" });
  const [moved, trashed] = [linear.add({ title: "Second" }), linear.add({ title: "Third" })];
  linear.comment({ issueId: first.id, body: "Hello", user: { email: "owner@example.com" } });
  linear.comment({ issueId: first.id, body: "From chat", externalUser: { name: "owner@example.com" } });
  const { sync, route } = await connect("linear", linear);
  expect(await sync()).toBeNull();
  const pulled = { external_key: "ENG-1", priority: "urgent", status: "inReview", raw_status: "In Review", due_date: "2030-01-31" };
  expect(await api("GET", "/tickets/ACME-1")).toMatchObject(pulled);
  expect((await api("GET", "/tickets/ACME-1/comments")).items).toMatchObject([{ author: { name: "Owner" } }, { author: null, author_name: "owner@example.com (via Linear)" }]);

  await api("PATCH", "/tickets/ACME-1", { labels: ["bug", "fresh"], priority: "low", due_date: null });
  await api("POST", "/tickets/ACME-1/status", { status: "blocked", force: true });
  await api("POST", `/messages/${String((await api("POST", "/tickets/ACME-1/comments", { content: "Back" })).id)}/send`);
  linear.edit(moved, { team: { key: "OPS" } });
  linear.edit(trashed, { trashed: true });
  expect(await sync()).toBeNull();
  expect(first).toMatchObject({ labelIds: ["Bug", "fresh"], priority: 4, dueDate: null, stateId: "In Progress" });
  expect([await api("GET", "/tickets/ACME-2/sync"), await api("GET", "/tickets/ACME-3/sync")]).toMatchObject([{ fate: "moved" }, { fate: "deleted" }]);

  await api("POST", "/tickets", { title: "Local", priority: "high" });
  linear.losesNextAnswer = true;
  await api("POST", "/tickets/ACME-4/publish", { connection: route.split("/")[2] });
  await sync();
  await sync();
  expect(linear.issues.slice(3)).toMatchObject([{ title: "Local", priority: 2, stateId: "Todo" }]);

  const before = [linear.writes.length, await api("GET", "/audit/head")];
  await sync();
  expect([linear.writes.length, await api("GET", "/audit/head")]).toEqual(before);
  expect([(await api("GET", "/tickets/ACME-1")).status, linear.comments.length]).toEqual(["blocked", 3]);
});

test("a rate limit, which Linear answers with 400, is waited out", async ({ connect, linear }) => {
  const headers = { "x-ratelimit-requests-remaining": "0", "x-ratelimit-requests-reset": String(Date.now() + 600_000) };
  linear.fault = () => ({ status: 400, headers, body: { errors: [{ message: "Too many", extensions: { code: "RATELIMITED" } }] } });
  const { sync } = await connect("linear", linear);
  await sync().catch(String);
  await expect(sync()).rejects.toThrow("Linear has asked for no more requests until");
});

test("a webhook must be signed and fresh", async ({ connect, linear }) => {
  const { hook } = await connect("linear", linear);
  const deliver = async (secret: string, age: number) => {
    const body = JSON.stringify({ action: "update", webhookTimestamp: Date.now() - age });
    const headers = { "linear-signature": createHmac("sha256", secret).update(body).digest("hex") };
    return (await fetch(hook, { method: "POST", body, headers })).status;
  };
  expect([await deliver("a guess", 0), await deliver(WEBHOOK_SECRET, 120_000), await deliver(WEBHOOK_SECRET, 0)]).toEqual([401, 401, 200]);
});

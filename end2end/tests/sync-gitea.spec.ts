import { expect } from "../support/visitor.ts";
import { WEBHOOK_SECRET, test as base } from "../trackers/fixtures.ts";
import { type Gitea, gitea } from "../trackers/gitea.ts";

const test = base.extend<{ gitea: Gitea }>({ gitea: [gitea, { timeout: 180_000 }] });

test("a real Gitea is pulled, pushed to, published in and heard from", async ({ api, connect, gitea }) => {
  for (const title of ["First", "Second", "Third"]) await gitea.repository("POST", "/issues", { title });
  await gitea.repository("POST", "/issues/1/comments", { body: "Hello" });
  for (let made = 0; made < 55; made++) await gitea.repository("POST", "/issues/3/comments", { body: `One of many: ${String(made)}` });
  const { sync, route, hook } = await connect("gitea", gitea);
  expect(await sync()).toBeNull();
  expect((await api("GET", "/tickets")).items).toMatchObject([{ title: "Third" }, { title: "Second" }, { external_key: "acme/shop#1" }]);
  expect((await api("GET", "/tickets/ACME-1/comments")).items).toMatchObject([{ content: "Hello" }]);
  expect((await api("GET", "/tickets/ACME-3/comments?limit=100")).items).toHaveLength(55);

  await gitea.repository("PATCH", "/issues/1", { title: "Renamed there" });
  await gitea.repository("POST", "/labels", { name: "Known", color: "#ededed" });
  await api("PATCH", "/tickets/ACME-1", { labels: ["known", "local"], due_date: "2030-01-31" });
  await api("POST", "/tickets/ACME-1/status", { status: "cancelled" });
  await api("POST", "/tickets", { title: "Local", description: "Mine" });
  await api("POST", "/tickets/ACME-4/publish", { connection: route.split("/")[2] });
  await api("POST", `/messages/${String((await api("POST", "/tickets/ACME-4/comments", { content: "Out" })).id)}/send`);
  await gitea.repository("DELETE", "/issues/2");
  expect(await sync()).toBeNull();
  expect(await gitea.repository("GET", "/issues/1")).toMatchObject({ title: "Renamed there", state: "closed", labels: [{ name: "Known" }, { name: "local" }] });
  expect(await gitea.repository("GET", "/issues/4")).toMatchObject({ title: "Local", comments: 1 });
  expect(await api("GET", "/tickets/ACME-1")).toMatchObject({ title: "Renamed there", status: "cancelled", due_date: "2030-01-31" });
  expect(await api("GET", "/tickets/ACME-2/sync")).toMatchObject({ fate: "deleted" });

  const title = "A title that Gitea has no room for. ".repeat(10).trim();
  for (const name of ["size/large", "size/small"]) await gitea.repository("POST", "/labels", { name, color: "#ededed", exclusive: true });
  await api("PATCH", "/tickets/ACME-4", { title, labels: ["size/large", "size/small"] });
  expect(await sync()).toBeNull();
  expect(await gitea.repository("GET", "/labels")).toHaveLength(4);
  expect([await api("GET", "/tickets/ACME-4"), await api("GET", "/tickets/ACME-4/sync")]).toMatchObject([{ title, labels: { length: 1 } }, { title_cut: true, pending: [] }]);

  const sides = async () => [await api("GET", "/audit/head"), await gitea.repository("GET", "/issues?state=all")];
  const before = await sides();
  await sync();
  expect(await sides()).toEqual(before);

  const config = { url: hook, content_type: "json", secret: WEBHOOK_SECRET };
  await gitea.repository("POST", "/hooks", { type: "gitea", active: true, events: ["issues"], config });
  await gitea.repository("PATCH", "/issues/3", { state: "closed" });
  await expect.poll(async () => (await api("GET", "/tickets/ACME-3")).status, { timeout: 30_000 }).toBe("done");
});

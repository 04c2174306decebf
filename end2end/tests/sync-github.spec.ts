import { createHmac } from "node:crypto";
import { COMMIT, coding, report } from "../support/coder.ts";
import { inspect } from "../support/inspection.ts";
import { button, expect, open, pick, region } from "../support/visitor.ts";
import { WEBHOOK_SECRET, test as base } from "../trackers/fixtures.ts";
import { GitHub } from "../trackers/github.ts";
import type { Reply } from "../trackers/stand-in.ts";

const test = base.extend<{ github: GitHub }>({
  github: async ({}, use) => {
    const github = await new GitHub().start();
    for (const title of ["First", "Second", "Third"]) github.add({ title, body: "A\r\nB", labels: ["bug"] });
    await use(github);
    github.stop();
    expect(github.violations).toEqual([]);
  },
});

test("edits of different fields both survive, and the next sync writes nothing", async ({ api, connect, github }) => {
  github.add({ title: "A pull request", pull_request: { diff_url: "", html_url: "", patch_url: "", url: "" } });
  github.comment(1, "Seen it too");
  const { sync } = await connect("github", github);
  expect(await sync()).toBeNull();
  expect((await api("GET", "/tickets")).items).toMatchObject([{ title: "Third" }, { title: "Second" }, { external_key: "acme/shop#1" }]);
  expect((await api("GET", "/tickets/ACME-1/comments")).items).toMatchObject([{ content: "Seen it too", author_name: "octo" }]);

  github.edit(1, { title: "Renamed there" });
  await api("PATCH", "/tickets/ACME-1", { labels: ["bug", "local"], priority: "high" });
  await api("POST", "/tickets/ACME-1/status", { status: "inProgress" });
  await sync();
  expect(github.writes).toEqual([{ labels: ["bug", "local"] }]);
  github.edit(1, { body: "Changed again" });
  await sync();
  const merged = { title: "Renamed there", description: "Changed again", labels: ["bug", "local"], priority: "high", status: "inProgress" };
  expect(await api("GET", "/tickets/ACME-1")).toMatchObject(merged);

  const head = await api("GET", "/audit/head");
  await sync();
  expect([await api("GET", "/audit/head"), github.writes.length]).toEqual([head, 1]);
});

test("a creation whose answer is lost makes no second copy", async ({ api, connect, github }) => {
  const { sync, route } = await connect("github", github);
  await sync();
  await api("POST", "/tickets", { title: "Local", description: "Mine", labels: ["new"] });
  github.losesNextAnswer = true;
  await api("POST", "/tickets/ACME-4/publish", { connection: route.split("/")[2] });
  await sync();
  await sync();
  expect(await api("GET", "/tickets/ACME-4")).toMatchObject({ external_key: "acme/shop#4", description: "Mine" });
  expect([github.issues.size, github.issues.get(4)?.labels]).toEqual([4, ["new"]]);

  await api("POST", "/tickets/ACME-4/comments", { content: "Stays here" });
  const { id } = await api("POST", "/tickets/ACME-4/comments", { content: "Goes out" });
  github.losesNextAnswer = true;
  await api("POST", `/messages/${String(id)}/send`);
  await sync();
  await sync();
  expect(github.comments).toMatchObject([{ body: expect.stringContaining("Goes out") }]);
  expect(await api("GET", "/tickets/ACME-4/sync")).toMatchObject({ pending: [], pending_comments: [] });
  expect([(await api("GET", "/tickets/ACME-4/comments")).items, (await api("GET", "/tickets")).items]).toMatchObject([{ length: 2 }, { length: 4 }]);
});

test("a pull request is opened once, and an approved one is merged when its checks have ended", async ({ api, connect, github, server }) => {
  const { sync } = await connect("github", github, { sync_issues: false, merges: true });
  const { token } = await api("POST", "/agents", { name: "coder" });
  await api("POST", "/tickets", { title: "Local" });
  const { id } = await api("POST", "/assignments", { agent: "coder", ticket: "ACME-1" });
  github.checks = ["success", null];
  github.losesNextAnswer = true;
  const change = coding("baton/ACME-1", { repository: "127.0.0.1/acme/shop" });
  await report(server.url, String(token), String(id), { assignment_ack: {}, ...change, assignment_complete: { success: true, result: "Done" } });
  await api("POST", "/tickets/ACME-1/review", { accept: true, commit: COMMIT });
  await sync();
  await sync();
  expect((await api("GET", "/tickets/ACME-1/pull-requests")).items).toMatchObject([{ state: "open", checks: "pending" }]);
  expect([github.writes, (await api("GET", "/tickets")).items]).toMatchObject([[{ head: "baton/ACME-1", base: "main" }], [{ status: "inReview" }]]);

  github.checks = ["success", "failure"];
  await sync();
  expect((await api("GET", "/inbox")).items).toContainEqual(expect.objectContaining({ kind: "review", text: expect.stringContaining("checks are failing") }));

  github.checks = ["success", "skipped"];
  await api("POST", "/tickets/ACME-1/review", { accept: true, commit: COMMIT });
  await sync();
  expect(github.writes.slice(1)).toEqual([{ sha: COMMIT, merge_method: "squash" }]);
  expect(await api("GET", "/tickets/ACME-1")).toMatchObject({ status: "done" });
});

test("an outsider's pull request changes nothing until it is merged", async ({ api, connect, github }) => {
  const { sync } = await connect("github", github, { sync_issues: false });
  await api("POST", "/tickets", { title: "Local" });
  await sync();
  const head = await api("GET", "/audit/head");
  github.pull(9, { title: "Fixes ACME-1", author_association: "NONE" });
  await sync();
  expect(await api("GET", "/audit/head")).toEqual(head);

  github.merge(9);
  await sync();
  expect(await api("GET", "/tickets/ACME-1")).toMatchObject({ status: "done" });
});

const faults: Record<string, Reply> = {
  "rate limit": { status: 403, body: { message: "You have exceeded a secondary rate limit" }, headers: { "retry-after": "1" } },
  "failed \\(500": { status: 500, body: { message: "Server Error" } },
  "token was refused": { status: 401, body: { message: "Bad credentials" } },
  "another host": { status: 301, body: {}, headers: { location: "http://127.0.0.1:1/elsewhere" } },
};
for (const [words, reply] of Object.entries(faults)) {
  test(`a ${String(reply.status)} on the second page is shown, and loses nothing`, async ({ api, connect, github }) => {
    github.fault = ({ url }) => (url.searchParams.has("after") ? reply : undefined);
    const { sync, route } = await connect("github", github);
    await sync().catch(String);
    expect((await api("GET", route)).last_error).toMatch(new RegExp(words));
    expect((await api("GET", "/tickets")).items).toHaveLength(2);

    // A change of settings brings on an ordinary run, which goes by the cursor.
    github.fault = () => undefined;
    await api("PATCH", route, { token: github.token });
    await expect.poll(async () => (await api("GET", "/tickets")).items).toHaveLength(3);
  });
}

for (const refuses of [true, false]) {
  test(`all comments arrive, in order, past a limit that GitHub ${refuses ? "refuses at" : "does not tell of"}`, async ({ api, connect, github }) => {
    const texts = Array.from({ length: 11 }, (_, place) => `Comment ${String(place)}`);
    for (const text of texts) github.comment(1, text);
    github.commentLimit = { most: 4, refuses };
    expect(await (await connect("github", github)).sync()).toBeNull();
    expect((await api("GET", "/tickets/ACME-1/comments")).items).toMatchObject(texts.map((content) => ({ content })));
  });
}

test("an idle poll costs nothing of the hourly limit, however many pull requests have changed last", async ({ api, connect, github }) => {
  for (let made = 0; made < 8; made++) {
    const { number } = github.add({ title: "A pull request", pull_request: { diff_url: "", html_url: "", patch_url: "", url: "" } });
    github.comment(number as number, "A review");
  }
  const { sync, route } = await connect("github", github);
  await sync();
  let asked = 0;
  github.fault = () => {
    asked++;
    return undefined;
  };
  const poll = async () => {
    const before = (await api("GET", route)).last_run_at;
    [asked, github.counted] = [0, 0];
    await api("PATCH", route, { token: github.token });
    await expect.poll(async () => (await api("GET", route)).last_run_at).not.toBe(before);
    return { asked, counted: github.counted };
  };
  expect((await poll()).asked).toBe(3);
  expect(await poll()).toEqual({ asked: 3, counted: 0 });
});

test("a refused label and a failing pull hold up nothing else", async ({ page, api, connect, github }) => {
  const { sync } = await connect("github", github);
  await sync();
  const refusal = { status: 422, body: { message: "Validation Failed", errors: [{ message: "name is too long (maximum is 50 characters)" }] } };
  github.fault = ({ url, body }) => (body.labels ? refusal : url.pathname.endsWith("/issues/comments") ? { status: 500, body: {} } : undefined);
  await api("PATCH", "/tickets/ACME-1", { labels: ["x".repeat(51)] });
  await api("POST", "/tickets/ACME-1/status", { status: "done", force: true });
  await api("POST", `/messages/${String((await api("POST", "/tickets/ACME-1/comments", { content: "Goes out" })).id)}/send`);
  expect(await sync()).toContain("500");
  expect([github.issues.get(1), github.comments]).toMatchObject([{ state: "closed", labels: ["bug"] }, { length: 1 }]);

  github.fault = ({ body }) => (body.labels ? refusal : undefined);
  await open(page, "settings/connections");
  await button(page, "Sync now").click();
  await expect(page.getByText("Changes to 1 ticket have not been pushed.")).toBeVisible();
  await expect(page.getByRole("listitem", { name: "GitHub acme/shop" })).toContainText(/ACME-1.*maximum is 50 characters/);
  await inspect(page, "connections with a refusal");
});

test("the labels beside one that is too long are pushed, and it is not tried for ever", async ({ api, connect, github }) => {
  const { sync } = await connect("github", github);
  await sync();
  const long = "x".repeat(51);
  github.fault = ({ body }) => (JSON.stringify(body).includes(long) ? { status: 422, body: { message: "Too long" } } : undefined);
  await api("PATCH", "/tickets/ACME-1", { labels: ["new", long] });
  await sync();
  await sync();
  expect(github.issues.get(1)?.labels).toEqual(["new"]);
  expect([await api("GET", "/tickets/ACME-1"), await api("GET", "/tickets/ACME-1/sync")]).toMatchObject([{ labels: ["new", long] }, { pending: ["labels"] }]);

  let tries = 0;
  github.fault = ({ body }) => void (tries += body.labels ? 1 : 0);
  await api("PATCH", "/tickets/ACME-2", { title: "Starts a poll" });
  await expect.poll(() => github.issues.get(2)?.title, { timeout: 15_000 }).toBe("Starts a poll");
  expect(tries).toBe(0);
});

test("a signed webhook brings a change, and a forged or replayed one nothing", async ({ api, connect, github }) => {
  const { sync, hook } = await connect("github", github);
  await sync();
  github.issues.delete(2);
  const body = JSON.stringify({ action: "deleted" });
  const deliver = (secret: string) =>
    fetch(hook, { method: "POST", body, headers: { "x-hub-signature-256": `sha256=${createHmac("sha256", secret).update(body).digest("hex")}` } });
  expect((await deliver("a guess")).status).toBe(401);
  expect(await (await deliver(WEBHOOK_SECRET)).text()).toBe("A sync is due.");
  await expect.poll(async () => (await api("GET", "/tickets/ACME-2/sync")).fate).toBe("deleted");
  expect(await (await deliver(WEBHOOK_SECRET)).text()).toBe("This was delivered before.");
});

test("an admin connects, replaces the token with no restart, and sees what waits", async ({ page, api, server, github, expectedErrors }) => {
  test.slow();
  expectedErrors.push(/422/);
  await api("POST", "/tickets", { title: "Local" });
  await open(page, "settings/connections");
  await button(page, "Add connection").click();
  const dialog = page.getByRole("dialog");
  await dialog.getByLabel("Repository or team").fill("Acme/Shop");
  await dialog.getByLabel("Address").fill(github.url);
  await dialog.getByLabel("Token").fill("an-old-token");
  await button(dialog, "Connect").click();
  await button(page, "Test").click();
  await expect(page.locator(".toast").last()).toContainText("The token was refused");

  await button(page, "Edit").click();
  await dialog.getByLabel("Token").fill(github.token);
  await button(dialog, "Save").click();
  await expect(dialog).toBeHidden();
  await button(page, "Sync now").click();
  await expect(page.getByText("Everything is in step.")).toBeVisible();
  await page.reload();
  await inspect(page, "connections with one");
  expect(JSON.stringify([await page.content(), await api("GET", "/audit"), server.log])).not.toContain(github.token);

  await open(page, "tickets/ACME-1");
  github.fault = ({ method }) => (method === "PATCH" ? { status: 422, body: { message: "Validation Failed", errors: [{ resource: "Label", field: "name", code: "invalid" }] } } : undefined);
  await pick(button(page, "Sync this ticket"), "Publish to GitHub acme/shop");
  await expect(region(page, "Sync").getByRole("link")).toHaveText("acme/shop#4");
  await api("PATCH", "/tickets/ACME-1", { title: "Refused there" });
  await expect(region(page, "Sync")).toContainText(/“open” there.*Waiting to push: title.*Validation Failed: Label name invalid/);
  await api("POST", "/tickets/ACME-1/comments", { content: "For them" });
  github.fault = () => undefined;
  await button(page, "Send to GitHub").click();
  await expect(page.getByText("In GitHub")).toBeVisible();
  await inspect(page, "synced ticket");
});

test.describe("without --allow-private-urls", () => {
  test.use({ serveOptions: [] });

  test("no request reaches loopback, by address or by name", async ({ connect, github }) => {
    let requests = 0;
    github.fault = () => {
      requests++;
      return undefined;
    };
    for (const url of [github.url, github.url.replace("127.0.0.1", "localhost")]) {
      expect(await (await connect("github", { url, token: github.token })).sync()).toContain("--allow-private-urls");
    }
    expect(requests).toBe(0);
  });
});

// Unsent text belongs to its tab, its place and its author.

import type { Page } from "@playwright/test";
import { button, expect, field, hydrated, open, press, reload, signInBehind, test, toasts } from "../support/visitor.ts";

const step = (page: Page, number: number) => page.getByRole("listitem", { name: `Step ${String(number)}` });

const loseNextAnswer = (page: Page) =>
  page.route("**/fn/run", (route) => route.fetch().then(() => route.abort()), { times: 1 });

test("a second tab does not erase the first one's draft", async ({ page, context, api }) => {
  await api("POST", "/tickets", { title: "Shared" });
  const other = await context.newPage();
  for (const tab of [page, other]) await open(tab, "tickets/ACME-1");
  await field(page, "Comment").fill("A long thought");
  await field(other, "Comment").fill("A quick word");
  await button(other, "Comment").click();
  await expect(field(other, "Comment")).toHaveValue("");
  await reload(page);
  await expect(field(page, "Comment")).toHaveValue("A long thought");

  await page.close({ runBeforeUnload: true });
  await expect.poll(() => page.isClosed()).toBe(true);
  const next = await context.newPage();
  await open(next, "tickets/ACME-1");
  await expect(field(next, "Comment")).toHaveValue("A long thought");
});

test("a draft that a second tab has sent does not come back in the first", async ({ page, context, api }) => {
  await api("POST", "/tickets", { title: "Shared" });
  await open(page, "tickets/ACME-1");
  await field(page, "Comment").fill("Only once");
  await page.getByRole("link", { name: "Inbox" }).click();
  const other = await context.newPage();
  await open(other, "tickets/ACME-1");
  await expect(field(other, "Comment")).toHaveValue("Only once");
  await button(other, "Comment").click();
  await expect(field(other, "Comment")).toHaveValue("");
  await open(page, "tickets/ACME-1");
  await expect(page.locator(".comment")).toContainText("Only once");
  await expect(field(page, "Comment")).toHaveValue("");
});

test("a title keeps a draft, which still meets its conflict", async ({ page, api, expectedErrors }) => {
  await api("POST", "/tickets", { title: "Old" });
  await open(page, "tickets/ACME-1");
  await button(page, "Edit title").click();
  await field(page, "Title").fill("Mine");
  await api("PATCH", "/tickets/ACME-1", { title: "Theirs" });
  await reload(page);
  await expect(field(page, "Title")).toHaveValue("Mine");

  expectedErrors.push(/409/);
  await field(page, "Title").press("Enter");
  await expect(page.getByRole("group", { name: "Their version" })).toContainText("Theirs");
  await button(page, "Save mine").click();
  await expect(page.getByRole("form", { name: "Edit text", includeHidden: true })).toHaveCount(0);
  await reload(page);
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Mine");
  await expect(field(page, "Title")).toHaveCount(0);
});

test("the project form keeps a draft until it is saved", async ({ page, api }) => {
  await open(page, "projects");
  await button(page, "New project").click();
  await field(page, "Name").fill("Launch");
  await field(page, "Description").fill("Two\nlines");
  await page.getByLabel("Lead").selectOption("Owner");
  await page.getByRole("radio", { name: "green" }).check();
  await reload(page);
  await button(page, "New project").click();
  await expect(field(page, "Name")).toHaveValue("Launch");
  await button(page, "Create project").click();
  await expect(page.getByRole("heading", { name: "Launch" })).toBeVisible();
  expect(await api("GET", "/projects/Launch")).toMatchObject({ description: "Two\nlines", color: "green", lead: { name: "Owner" } });

  await open(page, "projects");
  await button(page, "New project").click();
  await expect(field(page, "Name")).toHaveValue("");
});

test("an edit that is taken up from its draft keeps what a colleague changed meanwhile", async ({ page, api }) => {
  await api("POST", "/projects", { name: "Launch", description: "Original" });
  await open(page, "projects/Launch");
  await button(page, "Edit").click();
  await page.getByLabel("Target date").fill("2040-02-29");
  await api("PATCH", "/projects/Launch", { description: "Theirs" });
  await reload(page);
  await button(page, "Edit").click();
  await expect(page.getByLabel("Target date")).toHaveValue("2040-02-29");
  await expect(field(page, "Description")).toHaveValue("Theirs");
  await button(page, "Save").click();
  await expect.poll(() => api("GET", "/projects/Launch")).toMatchObject({ description: "Theirs", target_date: "2040-02-29" });
});

test("the pipeline form keeps its steps and their order, until it is cancelled", async ({ page, api }) => {
  await open(page, "automation/pipelines/new");
  await field(page, "Name").fill("Notes");
  await button(page, "Post a message").click();
  await step(page, 1).getByLabel("Message").fill("Written up");
  await button(page, "Wait for approval").click();
  await step(page, 2).getByLabel("Question").fill("Publish?");
  await button(step(page, 2), "Move up").click();
  await expect(step(page, 1)).toContainText("Wait for approval");
  await page.getByRole("link", { name: "Inbox" }).click();
  await open(page, "automation/pipelines/new");
  await expect(field(page, "Name")).toHaveValue("Notes");
  await expect(step(page, 1).getByLabel("Question")).toHaveValue("Publish?");
  await expect(step(page, 2).getByLabel("Message")).toHaveValue("Written up");

  await page.getByRole("link", { name: "Cancel" }).click();
  await open(page, "automation/pipelines/new");
  await expect(field(page, "Name")).toHaveValue("");
  await expect(step(page, 1)).toHaveCount(0);
  expect(await api("GET", "/pipelines")).toMatchObject({ items: [] });
});

test("New ticket keeps its text, but not the project or parent of an earlier page", async ({ page, api }) => {
  await api("POST", "/projects", { name: "Checkout" });
  await api("POST", "/tickets", { title: "Basket", project: "Checkout" });
  for (const [from, key] of [["projects/Checkout", "ACME-2"], ["tickets/ACME-1", "ACME-3"]] as const) {
    await open(page, from);
    await press(page, "c");
    await page.keyboard.type("Apart");
    await press(page, "Escape");
    await page.getByRole("link", { name: "Inbox" }).click();
    await expect(page.getByRole("heading", { name: "Inbox" })).toBeVisible();
    await press(page, "c");
    await expect(field(page, "Title")).toHaveValue("Apart");
    await press(page, "Enter");
    await expect(toasts(page)).toContainText(`Created ${key}.`);
    expect(await api("GET", `/tickets/${key}`)).toMatchObject({ parent: null, project: null });
  }
});

test.describe("a tab left open after someone else signs in", () => {
  test("does not post as them, or show them the text", async ({ page, api, server, expectedErrors }) => {
    expectedErrors.push(/403/);
    await api("POST", "/tickets", { title: "Shared" });
    // Without its stream, as in a hidden tab, the page hears of nothing.
    await page.route("**/w/acme/events", () => {});
    await open(page, "tickets/ACME-1");
    await field(page, "Comment").fill("The owner's words");
    await signInBehind(page, server.createUser("Member", "member"));
    const answer = page.waitForResponse("**/fn/run");
    await button(page, "Comment").click();
    expect((await answer).status()).toBe(403);
    expect(await api("GET", "/tickets/ACME-1/comments")).toMatchObject({ items: [] });
    await expect(page.locator(".sidebar-account")).toContainText("Member");
    await hydrated(page);
    await expect(field(page, "Comment")).toHaveValue("");
  });

  test.describe("without the client", () => {
    test.use({ javaScriptEnabled: false });

    test("does not post as them", async ({ page, api, server }) => {
      await api("POST", "/tickets", { title: "Shared" });
      await page.goto("/w/acme/tickets/ACME-1");
      await field(page, "Comment").fill("The owner's words");
      await signInBehind(page, server.createUser("Member", "member"));
      await button(page, "Comment").click();
      await expect(page.getByRole("alert")).toContainText("now signed in as Member");
      expect(await api("GET", "/tickets/ACME-1/comments")).toMatchObject({ items: [] });
    });
  });
});

test("a comment that is changed after a lost answer is not posted twice", async ({ page, api, expectedErrors }) => {
  await api("POST", "/tickets", { title: "Shared" });
  await open(page, "tickets/ACME-1");
  expectedErrors.push(/ERR_FAILED/);
  await loseNextAnswer(page);
  await field(page, "Comment").fill("Hello");
  await button(page, "Comment").click();
  await expect(page.getByText("The server cannot be reached")).toBeVisible();
  await field(page, "Comment").fill("Hello again");
  await button(page, "Comment").click();
  await expect(page.getByText("The first try did arrive")).toBeVisible();
  await expect(field(page, "Comment")).toHaveValue("again");
  expect(await api("GET", "/tickets/ACME-1/comments")).toMatchObject({ items: [{ content: "Hello" }] });
});

test("a button whose answer was lost says so, and then works anew", async ({ page, api, expectedErrors }) => {
  await api("POST", "/agents", { name: "bot" });
  await open(page, "agents");
  expectedErrors.push(/ERR_FAILED/);
  await loseNextAnswer(page);
  await button(page, "Pause all").click();
  await expect(button(page, "Resume all")).toBeVisible();
  await api("POST", "/policy/resume", {});
  await button(page, "Pause all").click();
  await expect(toasts(page).getByText("That was done at the first try")).toBeVisible();
  await button(page, "Pause all").click();
  await expect(button(page, "Resume all")).toBeVisible();
});

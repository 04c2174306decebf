import { button, expect, field, open, pick, rail, test } from "../support/visitor.ts";

test("offline, the page says so, edits wait and are saved on return, and typed text stays", async ({ page, api, context, expectedErrors }) => {
  expectedErrors.push(/net::ERR_/);
  await api("POST", "/tickets", { title: "On a train" });
  await open(page, "tickets/ACME-1");
  const notice = page.locator(".connection");
  await expect(notice).toBeEmpty();

  await context.setOffline(true);
  await expect(notice).toContainText("You are offline.");
  await pick(button(rail(page), /^Priority/), "Urgent");
  await pick(button(rail(page), /^Status/), "Blocked");
  await expect(notice).toContainText("2 changes are waiting");
  await expect(button(rail(page), "Priority: Urgent")).toBeVisible();

  await button(page, "Edit title").click();
  const title = page.getByLabel("Title", { exact: true });
  await title.fill("In a tunnel");
  await title.press("Enter");
  await expect(page.getByRole("alert")).toContainText("The server cannot be reached");
  await field(page, "Comment").fill("Written offline");
  await button(page, "Comment").click();
  await expect(page.getByRole("alert")).toHaveCount(2);

  await context.setOffline(false);
  await expect(notice).toBeEmpty();
  await title.press("Enter");
  await button(page, "Comment").click();
  await expect.poll(() => api("GET", "/tickets/ACME-1")).toMatchObject({ title: "In a tunnel", priority: "urgent", status: "blocked" });
  await expect.poll(() => api("GET", "/tickets/ACME-1/comments")).toMatchObject({ items: [{ content: "Written offline" }] });
});

test("an edit whose answer is lost is sent again, and made once", async ({ page, api, expectedErrors }) => {
  expectedErrors.push(/net::ERR_/);
  await api("POST", "/tickets", { title: "Unlucky" });
  await open(page, "tickets/ACME-1");
  await page.route("**/fn/run", (route) => route.fetch().then(() => route.abort()), { times: 1 });
  const answered = page.waitForResponse("**/fn/run");
  await pick(button(rail(page), /^Priority/), "Urgent");

  expect((await answered).ok()).toBe(true);
  await expect(page.locator(".connection")).toBeEmpty();
  expect(await api("GET", "/tickets/ACME-1")).toMatchObject({ priority: "urgent", version: 2 });
});

test("while the server is down a notice shows, and a page that could not load comes by itself", async ({ page, api, server, expectedErrors }) => {
  expectedErrors.push(/net::ERR_/);
  await api("POST", "/projects", { name: "Launch" });
  await open(page, "tickets");
  await server.stop();
  await expect(page.locator(".connection")).toContainText("Reconnecting to the server");
  await page.getByRole("link", { name: "Projects" }).click();
  await page.getByRole("link", { name: "Try again" }).click();
  await expect(page.getByRole("heading", { name: "No answer" })).toBeVisible();

  await server.start();
  await expect(page.getByRole("link", { name: "Launch" })).toBeVisible();
  await expect(page.locator(".connection")).toBeEmpty();
});

// Starting a ticket from a template or from an address.

import { button, choose, expect, field, open, press, rail, region, test } from "../support/visitor.ts";

const DAY_MS = 86_400_000;

test("a template is made with sub-tickets, and fills in a new ticket", async ({ page, api }) => {
  await open(page, "settings/templates");
  await button(page, "New template").click();
  await field(page, "Name").fill("Release");
  await field(page, "Ticket’s title").fill("Release of {date}");
  await field(page, "Description").fill("Follow the **checklist**.");
  await field(page, "Sub-tickets").fill("Write the notes\nTag\n\nDeploy");
  await page.getByRole("combobox", { name: "Priority" }).selectOption("High");
  await field(page, "Labels").fill("ops, release");
  await page.getByRole("combobox", { name: "Repeat" }).selectOption("weekly");
  await page.getByLabel("Starting on").fill("2040-02-29");
  await button(page, "Save template").click();
  await expect(page.getByRole("listitem", { name: "Release" })).toContainText(/with 3 sub-tickets.*The next is made on Feb 29, 2040/s);

  await press(page, "Shift+C");
  await page.getByRole("navigation", { name: "Templates" }).getByRole("link", { name: "Release" }).click();
  await expect(field(page, "Title")).toHaveValue(/^Release of .*\d{4}/);
  await button(page, "Create ticket").click();
  await expect(region(page, "Sub-tickets").locator(".row-title")).toHaveText(["Write the notes", "Tag", "Deploy"]);
  expect(await api("GET", "/tickets/ACME-1")).toMatchObject({
    description: "Follow the **checklist**.",
    priority: "high",
    labels: ["ops", "release"],
  });
});

test("an address fills in every field of a new ticket, and days are typed in words", async ({ page, api }) => {
  await api("POST", "/projects", { name: "Shop" });
  await api("POST", "/iterations", { name: "Sprint 1" });
  await api("POST", "/tickets", { title: "Epic", project: "Shop" });
  const plain = { title: "Checkout fails", description: "On <b>every</b> card", status: "backlog", priority: "high", parent: "ACME-1" };
  const named = { assignee: "me", project: "Shop", iteration: "current", labels: "bug,payments", estimate: "3", sub_tickets: "Find\nMend" };
  await open(page, `tickets/new?${new URLSearchParams({ ...plain, ...named, start_date: "friday", due_date: "someday" }).toString()}`);
  await button(page, "Create ticket").click();
  await expect(page.getByRole("alert")).toContainText("“someday” is not a day");
  await field(page, "Due date").fill("29 feb 2040");
  await button(page, "Create ticket").click();

  await expect(region(page, "Sub-tickets").locator(".row-title")).toHaveText(["Find", "Mend"]);
  const ticket = await api("GET", "/tickets/ACME-2");
  expect(ticket).toMatchObject({
    ...plain,
    assignee: { name: "Owner" },
    project: { name: "Shop" },
    iteration: { name: "Sprint 1" },
    labels: ["bug", "payments"],
    estimate: 3,
    due_date: "2040-02-29",
  });
  const start = new Date(ticket.start_date as string);
  expect(start.toUTCString()).toMatch(/^Fri/);
  expect(Math.abs(start.getTime() - Date.now())).toBeLessThanOrEqual(7 * DAY_MS);

  await press(page, "d");
  await choose(page, "jan 4");
  await expect(button(rail(page), /^Due date: Jan 4, \d{4}/)).toBeVisible();
  await expect.poll(async () => (await api("GET", "/tickets/ACME-2")).due_date).toMatch(/-01-04$/);
});

test("a template says that it rests, and what is typed from it outlasts its deletion", async ({ page, api }) => {
  await api("POST", "/projects", { name: "Shop" });
  await api("POST", "/templates", { name: "Stock", title: "Count", project: "Shop", repeats: "weekly", first_date: "2040-02-29" });
  await api("PATCH", "/projects/Shop", { status: "completed" });
  await open(page, "settings/templates");
  await expect(page.getByRole("listitem", { name: "Stock" })).toContainText("It rests until its project is active again.");

  await page.getByRole("link", { name: "Use" }).click();
  await expect(field(page, "Title")).toHaveValue("Count");
  await field(page, "Title").fill("Count the doors");
  const reread = page.waitForResponse("**/fn/new_ticket");
  await api("DELETE", "/templates/Stock");
  expect((await reread).status()).toBe(200);
  await button(page, "Create ticket").click();
  await expect.poll(() => api("GET", "/tickets")).toMatchObject({ items: [{ title: "Count the doors" }] });
});

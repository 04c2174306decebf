// Filters of several values, of "is not" and of days, and selecting all that they match.

import type { Locator, Page } from "@playwright/test";
import { hold } from "../support/gate.ts";
import { button, choose, expect, open, pick, press, reload, test, toasts } from "../support/visitor.ts";

const DAY_MS = 86_400_000;
const inDays = (days: number) => new Date(Date.now() + days * DAY_MS).toISOString().slice(0, 10);

function titles(page: Page): Locator {
  return page.locator(".row-title");
}

function chip(page: Page, text: string): Locator {
  return page.getByRole("link", { name: `${text}. Remove this filter` });
}

test("a filter takes several values, or leaves them out, and outlasts a change to another", async ({ page, api }) => {
  await api("POST", "/tickets", { title: "Crash", priority: "urgent", labels: ["bug"] });
  await api("POST", "/tickets", { title: "Export", priority: "high" });
  await api("POST", "/tickets", { title: "Guide", priority: "high", labels: ["docs"], assignee: "me" });
  await api("POST", "/tickets", { title: "Polish", priority: "low" });
  await open(page, "tickets?sort=title");
  await pick(button(page, "More filters"), "Priority is…", "Urgent", "High");
  await press(page, "Escape");
  await expect(titles(page)).toHaveText(["Crash", "Export", "Guide"]);
  await pick(button(page, "More filters"), "Label is not…", "bug");
  await press(page, "Escape");
  await expect(titles(page)).toHaveText(["Export", "Guide"]);

  await page.getByLabel("Assignee", { exact: true }).selectOption("Unassigned");
  await expect(titles(page)).toHaveText(["Export"]);
  await reload(page);
  await expect(page.getByLabel("Priority", { exact: true }).locator("option:checked")).toHaveText("Urgent, High");
  await chip(page, "Label is not bug").click();
  await expect(titles(page)).toHaveText(["Crash", "Export"]);
});

test("days are typed or picked, and a relative one stays relative in a saved view", async ({ page, api }) => {
  for (const [title, due_date] of [["Late", inDays(-5)], ["Soon", inDays(3)], ["Leap", "2040-02-29"], ["Never", null]]) {
    await api("POST", "/tickets", { title, due_date });
  }
  await open(page, "tickets?sort=title");
  await pick(button(page, "More filters"), "Due…");
  await choose(page, "feb 1 2040 to mar 1 2040");
  await expect(titles(page)).toHaveText(["Leap"]);
  await pick(button(page, "More filters"), "Due…", "In the next 7 days");
  await pick(button(page, "More filters"), "Created…", "In the last 7 days");
  await expect(titles(page)).toHaveText(["Soon"]);

  await button(page, "Save view").click();
  await page.getByLabel("Name").fill("This week");
  await button(page, "Save").click();
  const view = page.getByRole("navigation", { name: "Workspace" }).getByRole("link", { name: "This week" });
  await expect(view).toHaveAttribute("aria-current", "page");
  await open(page, "tickets");
  await view.click();
  await expect(page).toHaveURL(/due=today\.\.7d/);
  for (const text of ["Due: In the next 7 days", "Created: In the last 7 days"]) await expect(chip(page, text)).toBeVisible();
  await expect(titles(page)).toHaveText(["Soon"]);
});

test("Select all takes the matches that are not loaded too, and one change reaches them all", async ({ page, api, server, owner }) => {
  for (let batch = 0; batch < 3; batch++) {
    await api("POST", "/tickets", { title: "Epic", sub_tickets: Array.from({ length: 100 }, (_, index) => `Chore ${String(index)}`) });
  }
  await open(page, "tickets?layout=list&q=chore");
  await expect(titles(page)).toHaveCount(50);
  // The choice is made, and the picker gone, before the other matches are known.
  const matches = await hold(page, "requests", "**/fn/all_matches");
  await press(page, "j", "Control+a", "p");
  await choose(page, "High");
  await matches.reached;
  await expect(page.getByRole("listbox")).toHaveCount(0);
  await expect(page.locator(".selection-bar")).toContainText("50 selected");
  matches.open();
  await expect(page.locator(".selection-bar")).toContainText("300 selected");
  await expect(toasts(page)).toContainText("300 tickets");
  const changed = async () => (await server.all(owner, "/tickets?priority=high")).map(({ title }) => String(title).split(" ")[0]);
  await expect.poll(changed, { timeout: 30_000 }).toEqual(Array(300).fill("Chore"));
  await expect(page.getByRole("alert")).toHaveCount(0);
});

import type { Locator, Page } from "@playwright/test";
import { button, choose, expect, field, open, pick, press, rail, row, test } from "../support/visitor.ts";

const DAY_MS = 86_400_000;
const inDays = (days: number) => new Date(Date.now() + days * DAY_MS).toISOString().slice(0, 10);

function figure(page: Page, name: string): Locator {
  return page.locator(`dt:text-is("${name}") + dd`);
}

test("an iteration is made and planned, burns down, and hands on what is unfinished", async ({ page, api }) => {
  for (const [title, estimate] of [["Design", 2], ["Build", 5], ["Ship", 3]] as const) await api("POST", "/tickets", { title, estimate });
  await open(page, "tickets");
  await press(page, "g", "n");
  await expect(page.getByRole("heading", { name: "No iterations yet" })).toBeVisible();
  await button(page, "New iteration").click();
  await field(page, "Name").fill("Sprint 7");
  await page.getByLabel("First day").fill(inDays(-3));
  await button(page, "Save iteration").click();
  await expect(page.getByRole("table").getByRole("link")).toHaveText([/Sprint 8\s*Upcoming/, /Sprint 7\s*Current/]);

  await press(page, "g", "t");
  for (const key of ["ACME-1", "ACME-2"]) await page.getByLabel(`Select ${key}`).check();
  await press(page, "i");
  await choose(page, "Sprint 7");
  await expect(row(page, "ACME-2")).toContainText("Sprint 7");
  await row(page, "ACME-3").getByRole("link").click();
  await pick(button(rail(page), /^Iteration:/), "Sprint 7");
  await expect(button(rail(page), "Iteration: Sprint 7")).toBeVisible();

  await press(page, "g", "n");
  await page.getByRole("link", { name: /Sprint 7\s*Current/ }).click();
  await expect(figure(page, "Scope")).toHaveText("3 tickets, 10 points");
  await expect(figure(page, "Added after the first day")).toHaveText("3 tickets, 10 points");
  await pick(button(row(page, "ACME-1"), "Status: Open"), "Done");
  await expect(figure(page, "Done")).toHaveText("1 ticket, 2 points");
  await expect(page.getByRole("img", { name: "Burn-down: Points left, by day" })).toBeVisible();
  await page.getByText("Show as a table").click();
  await expect(page.getByRole("row").nth(1).getByRole("cell")).toHaveText([/\d{4}/, "3 tickets, 10 points", "2 tickets, 8 points"]);

  await button(page, "Edit").click();
  await page.getByLabel("Last day").fill(inDays(-1));
  await button(page, "Save iteration").click();
  await expect(figure(page, "Not finished")).toHaveText("2 tickets, 8 points");
  await expect(page.locator(".row-title")).toHaveText(["Design"]);
  await open(page, "iterations/Sprint 8");
  await expect(page.locator(".row-title")).toHaveText(["Ship", "Build"]);
  await expect(figure(page, "Past velocity")).toHaveText("1 ticket, 2 points");
});

// The manual order, by mouse and by keys.

import type { Locator, Page } from "@playwright/test";
import { button, expect, open, press, region, reload, row, test, toasts } from "../support/visitor.ts";

const [TOP, MIDDLE, BOTTOM] = [0.1, 0.5, 0.9];

function titles(within: Page | Locator): Locator {
  return within.locator(".row-title");
}

/** Picks a row or a card up, and holds it over another at this share of its height. */
async function hold(page: Page, key: string, over: string, down: number): Promise<void> {
  await titles(row(page, key)).hover();
  await page.mouse.down();
  const { x, y, width, height } = (await row(page, over).boundingBox()) ?? { x: 0, y: 0, width: 0, height: 0 };
  await page.mouse.move(x + width / 2 - 8, y + height * down, { steps: 3 });
  await page.mouse.move(x + width / 2, y + height * down, { steps: 2 });
}

test.beforeEach(async ({ api }) => {
  for (const title of ["Ash", "Birch", "Cedar", "Elm"]) await api("POST", "/tickets", { title });
});

test("a row dropped between those of another group stays where it was", async ({ page, api }) => {
  await api("PATCH", "/tickets/ACME-4", { priority: "high" });
  await open(page, "tickets?layout=list&sort=rank&group=priority");
  await hold(page, "ACME-4", "ACME-2", BOTTOM);
  await expect(page.locator("[data-drop-here]")).toHaveCount(0);
  await page.mouse.up();
  await hold(page, "ACME-3", "ACME-1", TOP);
  await page.mouse.up();
  await expect(titles(page)).toHaveText(["Elm", "Cedar", "Ash", "Birch"]);
  expect(await api("GET", "/tickets/ACME-4")).toMatchObject({ parent: null });
});

test("a row dropped on a line goes between two others, and one dropped in a frame goes under another", async ({ page, api }) => {
  await open(page, "tickets");
  await page.getByLabel("Sort", { exact: true }).selectOption("Manual order");
  await expect(titles(page)).toHaveText(["Ash", "Birch", "Cedar", "Elm"]);

  await hold(page, "ACME-4", "ACME-2", TOP);
  await expect(row(page, "ACME-2")).toHaveCSS("box-shadow", /0px 3px .*inset/);
  await expect(row(page, "ACME-2")).toHaveCSS("outline-style", "none");
  await page.mouse.up();
  await expect(titles(page)).toHaveText(["Ash", "Elm", "Birch", "Cedar"]);
  await hold(page, "ACME-1", "ACME-3", BOTTOM);
  await page.mouse.up();
  await expect(titles(page)).toHaveText(["Elm", "Birch", "Cedar", "Ash"]);
  await press(page, "z");
  await expect(titles(page)).toHaveText(["Ash", "Elm", "Birch", "Cedar"]);

  await hold(page, "ACME-1", "ACME-2", MIDDLE);
  await expect(row(page, "ACME-2")).toHaveCSS("outline-style", "dashed");
  await expect(row(page, "ACME-2")).toHaveCSS("box-shadow", "none");
  await page.mouse.up();
  await expect(titles(page)).toHaveText(["Elm", "Birch", "Ash", "Cedar"]);
  await expect.poll(() => api("GET", "/tickets/ACME-1")).toMatchObject({ parent: "ACME-2" });
  expect(await api("GET", "/tickets/ACME-4")).toMatchObject({ parent: null });
});

test("sub-tickets read oldest first, until keys move them", async ({ page, api }) => {
  for (const title of ["Dig", "Plant", "Water", "Prune"]) await api("POST", "/tickets", { title, parent: "ACME-4" });
  await open(page, "tickets/ACME-4");
  const steps = titles(region(page, "Sub-tickets"));
  await expect(steps).toHaveText(["Dig", "Plant", "Water", "Prune"]);

  await titles(row(page, "ACME-5")).focus();
  await press(page, "Control+ArrowDown", "Control+ArrowDown");
  await expect(steps).toHaveText(["Plant", "Water", "Dig", "Prune"]);
  await expect(titles(row(page, "ACME-5"))).toBeFocused();
  await press(page, "Control+ArrowUp");
  await expect(steps).toHaveText(["Plant", "Dig", "Water", "Prune"]);
  await titles(row(page, "ACME-8")).focus();
  await press(page, "Control+Shift+ArrowUp");
  await expect(steps).toHaveText(["Prune", "Plant", "Dig", "Water"]);
  await press(page, "z");
  await expect(steps).toHaveText(["Plant", "Dig", "Water", "Prune"]);
  await press(page, "Control+ArrowUp");
  await expect(steps).toHaveText(["Plant", "Dig", "Prune", "Water"]);

  await open(page, "tickets");
  await button(page, "Sub-tickets of ACME-4").click();
  await expect(titles(page)).toHaveText(["Elm", "Plant", "Dig", "Prune", "Water", "Cedar", "Birch", "Ash"]);
  await titles(row(page, "ACME-1")).focus();
  await press(page, "Control+ArrowUp");
  await expect(toasts(page)).toContainText("sort by Manual order");
});

test("a card is dragged within its column, and a selection of them to a place in another", async ({ page, api }) => {
  for (const title of ["Fir", "Oak"]) await api("POST", "/tickets", { title, status: "backlog" });
  await open(page, "tickets?layout=board&sort=rank");
  const [backlog, opened] = [titles(region(page, "Backlog")), titles(region(page, "Open"))];
  await hold(page, "ACME-3", "ACME-1", TOP);
  await expect(row(page, "ACME-1")).toHaveCSS("box-shadow", /0px 3px .*inset/);
  await page.mouse.up();
  await expect(opened).toHaveText(["Cedar", "Ash", "Birch", "Elm"]);

  for (const key of ["ACME-3", "ACME-2"]) await page.getByLabel(`Select ${key}`).check();
  await hold(page, "ACME-2", "ACME-5", BOTTOM);
  await page.mouse.up();
  await expect(backlog).toHaveText(["Fir", "Cedar", "Birch", "Oak"]);
  await expect(opened).toHaveText(["Ash", "Elm"]);

  // One gesture is one change.
  await press(page, "z");
  await expect(opened).toHaveText(["Cedar", "Ash", "Birch", "Elm"]);
  await reload(page);
  await expect(opened).toHaveText(["Cedar", "Ash", "Birch", "Elm"]);
});

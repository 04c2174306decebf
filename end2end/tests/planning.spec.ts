import { readFile } from "node:fs/promises";
import type { Locator, Page } from "@playwright/test";
import { photograph } from "../support/inspection.ts";
import { button, choose, expect, hydrated, open, pick, press, rail, region, row, signIn, test, toasts } from "../support/visitor.ts";

const DAY_MS = 86_400_000;
/** Fixed, so that midnight cannot come between setting a date and checking it. */
const NOW = Date.now();
const inDays = (days: number) => new Date(NOW + days * DAY_MS).toISOString().slice(0, 10);

function bar(page: Page, key: string): Locator {
  return page.getByRole("slider", { name: new RegExp(`^${key} `) });
}

/** Takes a bar of three days at this share of its width, and pulls it. `meanwhile` runs before it is let go. */
async function drag(page: Page, key: string, at: number, days: number, meanwhile?: () => Promise<unknown>): Promise<void> {
  const body = bar(page, key).locator(".bar-body");
  let box = { x: 0, y: 0, width: 0, height: 0 };
  // The last change's redraw may replace the bar at any moment.
  await expect(async () => {
    await body.scrollIntoViewIfNeeded();
    box = (await body.boundingBox()) ?? box;
    expect(box.width).toBeGreaterThan(0);
  }).toPass();
  const { x, y, width, height } = box;
  await page.mouse.move(x + width * at, y + height / 2);
  await page.mouse.down();
  await page.mouse.move(x + width * at + (width / 3) * days, y + height / 2, { steps: 4 });
  await meanwhile?.();
  await page.mouse.up();
}

test("a release's date conflicts are found, and put right on the timeline by mouse and by keys", async ({ page, api }) => {
  await api("POST", "/projects", { name: "Release", target_date: inDays(40) });
  await api("POST", "/iterations", { name: "Release weeks", start_date: inDays(2), end_date: inDays(29), repeats: false });
  // Three chains of five, in which each ticket takes three days and starts two days after its blocker is due.
  const planned = (step: number) => ({ start_date: inDays(2 + step * 4), due_date: inDays(4 + step * 4) });
  for (let place = 0; place < 15; place++) {
    const { key } = await api("POST", "/tickets", { title: `Step ${String(place + 1)}`, project: "Release", estimate: 2, ...planned(place % 5) });
    if (place % 5 > 0) await api("POST", `/tickets/${key as string}/links`, { type: "blockedBy", target: `ACME-${String(place)}` });
  }
  for (const key of ["ACME-2", "ACME-7"]) await api("PATCH", `/tickets/${key}`, { start_date: inDays(2), due_date: inDays(4) });

  await open(page, "tickets/ACME-2");
  await expect(rail(page)).toContainText("ACME-2 starts 2 days before its blocker ACME-1 is due.");
  await open(page, "projects/Release");
  await expect(region(page, "Project")).toContainText("0 of 30 done");
  await expect(page.getByRole("img", { name: "Has open blockers" })).toHaveCount(12);
  await press(page, "j", "Control+a");
  await expect(region(page, "Selection")).toContainText("15 selected");
  await press(page, "i");
  await choose(page, "Release weeks");
  await expect(page.locator("[data-key]").filter({ hasText: "Release weeks" })).toHaveCount(15);
  await expect.poll(() => api("GET", "/iterations/Release weeks")).toMatchObject({ scope: { tickets: 15, points: 30 } });
  await page.getByRole("link", { name: "Timeline" }).click();
  await expect(page.getByRole("heading", { name: "2 date conflicts" })).toBeVisible();
  await expect(page.locator(".arrow.conflict")).toHaveCount(2);
  await photograph(page, "release with conflicts");

  await drag(page, "ACME-2", 0.5, 4);
  await expect(region(page, "Conflicts").getByRole("link")).toHaveText(["ACME-7 starts 2 days before its blocker ACME-6 is due."]);
  expect(await api("GET", "/tickets/ACME-2")).toMatchObject(planned(1));

  await bar(page, "ACME-6").focus();
  await press(page, "ArrowDown", "ArrowRight", "ArrowRight", "ArrowRight", "Shift+ArrowRight");
  await expect.poll(() => api("GET", "/tickets/ACME-7")).toMatchObject({ start_date: inDays(5), due_date: inDays(8) });
  await expect(page.getByRole("heading", { name: "No date conflicts" })).toBeVisible();
  await expect(bar(page, "ACME-7")).toBeFocused();

  await drag(page, "ACME-5", 1, 2);
  await expect.poll(() => api("GET", "/tickets/ACME-5")).toMatchObject({ ...planned(4), due_date: inDays(22) });
  await press(page, "z");
  await expect.poll(() => api("GET", "/tickets/ACME-5")).toMatchObject(planned(4));
  await drag(page, "ACME-1", 0, -1);
  await expect.poll(() => api("GET", "/tickets/ACME-1")).toMatchObject({ ...planned(0), start_date: inDays(1) });
});

test("a drag does not overwrite dates that changed under it, and a viewer cannot move a bar", async ({ page, api, server, expectedErrors }) => {
  expectedErrors.push(/409/);
  await api("POST", "/projects", { name: "Release" });
  await api("POST", "/tickets", { title: "Build", project: "Release", start_date: inDays(1), due_date: inDays(3) });
  await open(page, "projects/Release/timeline");
  const theirs = { start_date: inDays(10), due_date: inDays(12) };
  await drag(page, "ACME-1", 0.5, 2, async () => {
    await api("PATCH", "/tickets/ACME-1", { ...theirs, title: "Moved", expected_version: 1 });
    await expect(bar(page, "ACME-1")).toHaveAccessibleName("ACME-1 Moved");
  });
  await expect(toasts(page).last()).toContainText("Someone else changed the dates of ACME-1");
  expect(await api("GET", "/tickets/ACME-1")).toMatchObject(theirs);

  await signIn(page, server.createUser("Vera", "viewer"));
  await open(page, "projects/Release/timeline");
  await expect(page.getByRole("img", { name: /^ACME-1 Moved: / })).toBeVisible();
  await expect(page.getByRole("slider")).toHaveCount(0);
});

test("estimates and start dates are set by key, and add up over columns and parents", async ({ page, api }) => {
  await api("POST", "/tickets", { title: "Epic", estimate: 20 });
  for (const title of ["Design", "Build"]) await api("POST", "/tickets", { title, parent: "ACME-1", status: "backlog" });
  await api("POST", "/tickets/ACME-2/links", { type: "blocks", target: "ACME-3" });
  await open(page, "tickets?layout=board");
  const heading = (name: string) => page.getByRole("heading", { name: new RegExp(`^${name}`) });
  await expect(heading("Open")).toContainText("20 points");

  await row(page, "ACME-2").getByRole("link").focus();
  await press(page, "Shift+E");
  await choose(page, "4");
  await expect(heading("Backlog")).toContainText("4 points");
  await expect(heading("Open")).not.toContainText("points");
  await pick(button(page, "More filters"), "Has blockers");
  await expect(page.locator("[data-key]")).toHaveText([/Build/]);

  await open(page, "tickets/ACME-1");
  await expect(rail(page)).toContainText("Its sub-tickets add up to 4 points, which count in place of its own.");
  await press(page, "Shift+D");
  await choose(page, "2040-02-29");
  await expect(button(rail(page), "Start date: Feb 29, 2040")).toBeVisible();
  await expect.poll(() => api("GET", "/tickets/ACME-1")).toMatchObject({ start_date: "2040-02-29", estimate: 20 });
});

test.describe("in the demo", () => {
  test.use({ serveOptions: ["--demo"] });

  test("a project has a forecast, and runs are reported and exported", async ({ page, server }) => {
    await page.goto(server.entryLink ?? "");
    await page.goto("/w/demo/projects");
    await page.getByRole("link", { name: /Checkout rebuild\s*(Late|At risk)/ }).click();
    await page.getByRole("link", { name: "Burn-up" }).click();
    await expect(region(page, "Forecast")).toContainText(/85% likely by\s*\w+ \d+, \d{4}/);
    await expect(page.locator(".burn-up .cone")).toBeVisible();
    await expect(region(page, "At risk")).toContainText("DEMO-7 starts 2 days before its blocker DEMO-17 is due.");

    await page.goto("/w/demo/agents");
    await hydrated(page);
    await page.getByRole("link", { name: "Report of runs" }).click();
    await page.getByLabel("Agent", { exact: true }).selectOption("demo-tester");
    await expect(page.getByRole("group", { name: "By agent" }).getByRole("row")).toHaveText([/Agent/, /demo-tester/]);
    const runs = await page.getByRole("group", { name: "Runs" }).getByRole("row").count();
    const download = page.waitForEvent("download");
    await page.getByRole("link", { name: "Export as CSV" }).click();
    const lines = (await readFile(await (await download).path(), "utf8")).trim().split("\n");
    expect(lines).toHaveLength(runs);
    expect(lines[1]).toContain('"demo-tester"');
  });
});

import type { Locator, Page } from "@playwright/test";
import { button, expect, hydrated, open, region, row, signIn, test } from "../support/visitor.ts";

function titles(within: Page | Locator): Locator {
  return within.locator(".row-title");
}

function link(within: Page | Locator, name: string): Locator {
  return within.getByRole("link", { name, exact: true });
}

function sidebar(page: Page): Locator {
  return page.getByRole("navigation", { name: "Workspace" });
}

function heading(page: Page, group: string): Locator {
  return region(page, group).getByRole("heading");
}

test.describe("with a few tickets", () => {
  test.use({ viewport: { width: 2400, height: 800 } });

  test.beforeEach(async ({ api }) => {
    await api("POST", "/tickets", { title: "Pear", priority: "low", assignee: "me" });
    await api("POST", "/tickets", { title: "Apple", priority: "urgent", parent: "ACME-1", labels: ["bug"] });
    await api("POST", "/tickets", { title: "Quince", status: "done", assignee: "me" });
    await api("POST", "/tickets", { title: "Medlar", status: "inProgress" });
    await api("POST", "/tickets/ACME-4/status", { status: "failed", reason: "Out of disk" });
  });

  test("a row counts its sub-tickets, until all of them are cancelled", async ({ page, api }) => {
    await open(page, "tickets");
    const count = row(page, "ACME-1").getByTitle("Sub-tickets done");
    await expect(count).toHaveText("0/1");
    await api("POST", "/tickets/ACME-2/status", { status: "cancelled" });
    await expect(count).toHaveCount(0);
  });

  test("the layout, grouping and order are kept in the URL, and outlast the filters", async ({ page }) => {
    await open(page, "tickets");
    await expect(titles(page)).toHaveText(["Medlar", "Quince", "Pear"]);
    await link(page, "List").click();
    await page.getByLabel("Sort", { exact: true }).selectOption("title");
    await expect(titles(page)).toHaveText(["Apple", "Medlar", "Pear", "Quince"]);
    await page.getByLabel("Group", { exact: true }).selectOption("assignee");
    await page.getByLabel("Status", { exact: true }).selectOption("open");
    await expect(page).toHaveURL(/status=open&group=assignee&sort=title&layout=list$/);

    await page.reload();
    await hydrated(page);
    await expect(titles(page)).toHaveText(["Pear", "Apple"]);
    await link(page, "Clear filters").click();
    await expect(titles(region(page, "Owner"))).toHaveText(["Pear", "Quince"]);
    await heading(page, "Owner").getByRole("button").click();
    await expect(titles(page)).toHaveText(["Apple", "Medlar"]);
    await expect(heading(page, "Owner")).toHaveText(/Owner\s*2$/);
  });

  test("My tickets has the viewer's unfinished ones, and Ready those that nothing holds up", async ({ page, api }) => {
    await api("POST", "/tickets/ACME-2/links", { type: "blocks", target: "ACME-1" });
    await open(page, "tickets");
    for (const [name, title] of [["My tickets", "Pear"], ["Ready", "Apple"]] as const) {
      await link(sidebar(page), name).click();
      await expect(titles(page)).toHaveText([title]);
      await expect(sidebar(page).locator("[aria-current]")).toHaveText([name]);
    }
    await api("POST", "/tickets/ACME-2/status", { status: "inProgress" });
    await expect(page.getByText("Nothing is ready")).toBeVisible();
  });

  test("a project's page has the same layouts, over its own tickets", async ({ page, api }) => {
    await api("POST", "/projects", { name: "Launch" });
    await api("PATCH", "/tickets/ACME-3", { project: "Launch" });
    await open(page, "projects/Launch");
    await link(page, "Board").click();
    await expect(titles(region(page, "Done"))).toHaveText(["Quince"]);
    await expect(titles(page)).toHaveCount(1);
  });

  test("dragging a card to another column forces the move", async ({ page, api }) => {
    await open(page, "tickets?layout=board");
    const answered = page.waitForResponse("/fn/run");
    await row(page, "ACME-3").dragTo(region(page, "Backlog"));

    expect((await answered).request().postDataJSON()).toMatchObject({
      command: { SetStatus: { change: { status: "backlog", force: true } } },
    });
    await expect(titles(region(page, "Backlog"))).toHaveText(["Quince"]);
    await expect(heading(page, "Done")).toHaveText(/Done\s*0$/);
    expect(await api("GET", "/tickets/ACME-3")).toMatchObject({ status: "backlog" });
  });

  test("a failed ticket shows and can be dragged out, but nothing drops on its column", async ({ page, api }) => {
    await open(page, "tickets?layout=board");
    await row(page, "ACME-1").dragTo(region(page, "Failed"));
    await expect(titles(region(page, "Failed"))).toHaveText(["Medlar"]);

    // Commands are sent in order, so this one's being first shows that the drop sent none.
    const answered = page.waitForResponse("/fn/run");
    await row(page, "ACME-4").dragTo(region(page, "Blocked"));
    expect((await answered).request().postDataJSON()).toMatchObject({
      command: { SetStatus: { change: { status: "blocked" } } },
    });
    expect(await api("GET", "/tickets/ACME-1")).toMatchObject({ status: "open", version: 1 });
  });

  test("Shift and an arrow move a card past the failed column, and focus follows it", async ({ page, api }) => {
    await open(page, "tickets?layout=board");
    await link(page, "Quince").focus();
    for (const [key, column] of [["Right", "Cancelled"], ["Left", "Done"], ["Left", "In review"]] as const) {
      await page.keyboard.press(`Shift+Arrow${key}`);
      await expect(link(region(page, column), "Quince")).toBeFocused();
    }
    await expect.poll(() => api("GET", "/tickets/ACME-3")).toMatchObject({ status: "inReview" });
  });

  test("a card shows who is at work on it", async ({ page, api }) => {
    await api("POST", "/agents", { name: "builder" });
    await open(page, "tickets?layout=board");
    await api("POST", "/assignments", { agent: "builder", ticket: "ACME-2" });
    await expect(row(page, "ACME-2")).toContainText(/Dispatched\s*builder/);
  });

  test("a view is saved, updated, shared under a new name and deleted", async ({ page, browser, server }) => {
    const other = await (await browser.newContext({ baseURL: server.url })).newPage();
    await signIn(other, server.createUser("Member", "member"));
    await open(page, "tickets?status=open&layout=list");
    await button(page, "Save view").click();
    await page.getByLabel("Name").fill("Mine alone");
    await button(page, "Save").click();
    await expect(link(sidebar(page), "Mine alone")).toHaveAttribute("aria-current", "page");
    await open(other, "audit");
    expect(await other.content()).not.toContain("Mine alone");

    await page.getByLabel("Label", { exact: true }).selectOption("bug");
    await button(page, "Update view").click();
    await button(page, "Edit view").click();
    await page.getByLabel("Name").fill("Open bugs");
    await page.getByLabel("Share with the workspace").check();
    await button(page, "Save").click();

    await link(sidebar(other), "Open bugs").click();
    await expect(titles(other)).toHaveText(["Apple"]);
    await expect(button(other, "Edit view")).toHaveCount(0);
    await button(page, "Delete view").click();
    await button(page, "Delete").click();
    await expect(link(sidebar(other), "Open bugs")).toHaveCount(0);
    await other.context().close();
  });

  test("on a small laptop the search box shrinks before the filter bar wraps", async ({ page }) => {
    await open(page, "tickets");
    const bar = page.getByRole("search");
    const oneLine = (await bar.boundingBox())?.height;
    await page.setViewportSize({ width: 1200, height: 800 });
    expect((await bar.boundingBox())?.height).toBe(oneLine);
  });

  test("on a phone a filter shows only if it is in use or asked for", async ({ page }) => {
    await page.setViewportSize({ width: 390, height: 800 });
    await open(page, "tickets?status=open");
    const filters = page.getByRole("search").getByRole("combobox");
    await expect(filters).toHaveCount(1);

    await page.getByText("Filters", { exact: true }).click();
    await page.getByRole("combobox", { name: "Priority" }).selectOption("high");
    await expect(page).toHaveURL(/priority=high/);
    await page.getByText("Filters", { exact: true }).click();
    await expect(filters).toHaveCount(2);
  });

  test("on a phone the board scrolls in its own box", async ({ page }) => {
    await page.setViewportSize({ width: 390, height: 800 });
    await open(page, "tickets?layout=board");
    await row(page, "ACME-4").scrollIntoViewIfNeeded();
    await expect(row(page, "ACME-4")).toBeInViewport();
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(390);
  });
});

test.describe("with more tickets than a page holds", () => {
  test.use({ serveOptions: ["--rate-limit=0"] });

  test.beforeEach(async ({ api }) => {
    for (let first = 0; first < 180; first += 20) {
      const ticket = { title: "One of many", priority: first < 120 ? "high" : "low" };
      await Promise.all(Array.from({ length: 20 }, () => api("POST", "/tickets", ticket)));
    }
  });

  for (const layout of ["tree", "list"]) {
    test(`the ${layout} loads as it is scrolled, and its rows stay live and keep focus`, async ({ page, api }) => {
      await open(page, `tickets?layout=${layout}`);
      await expect(page.getByText("180 tickets")).toBeVisible();
      await expect(titles(page)).toHaveCount(50);
      await row(page, "ACME-131").scrollIntoViewIfNeeded();
      await expect(titles(page)).toHaveCount(150);
      await row(page, "ACME-31").scrollIntoViewIfNeeded();
      await expect(titles(page)).toHaveCount(180);

      await titles(row(page, "ACME-2")).focus();
      await api("POST", "/tickets", { title: "Newer" });
      await api("PATCH", "/tickets/ACME-2", { title: "Renamed" });
      await expect(titles(page)).toHaveCount(181);
      await expect(link(page, "Renamed")).toBeFocused();
      await expect(link(page, "Renamed")).toBeInViewport();
    });
  }

  test("coming back draws as far as the row that was opened, and no further", async ({ page }) => {
    await open(page, "tickets");
    await row(page, "ACME-131").scrollIntoViewIfNeeded();
    await titles(row(page, "ACME-100")).click();
    await expect(page.getByRole("heading", { level: 1, name: "One of many" })).toBeVisible();

    const read = page.waitForRequest("**/fn/listing");
    await page.goBack();
    expect((await read).postDataJSON()).toMatchObject({ reach: { rows: 80 + 24 } });
    await expect(titles(row(page, "ACME-100"))).toBeFocused();
    await expect(row(page, "ACME-100")).toBeInViewport();
  });

  test("a group counts the tickets that are not loaded too, and follows changes", async ({ page, api }) => {
    await open(page, "tickets?layout=list&group=priority");
    await expect(heading(page, "High")).toHaveText(/High\s*120$/);
    await expect(titles(page)).toHaveCount(50);
    await api("PATCH", "/tickets/ACME-1", { priority: "low" });
    await expect(heading(page, "High")).toHaveText(/High\s*119$/);
    await heading(page, "High").getByRole("button").click();
    await expect(heading(page, "Low")).toHaveText(/Low\s*61$/);
  });

  test("a column has its true count, loads as it is scrolled, and keeps a moved card in sight", async ({ page, api }) => {
    await api("POST", "/tickets", { title: "Zebra", status: "backlog", priority: "high" });
    await open(page, "tickets?layout=board&priority=high&sort=title");
    await expect(heading(page, "Open")).toHaveText(/Open\s*120$/);
    await expect(titles(region(page, "Open"))).not.toHaveCount(120);

    await link(page, "Zebra").focus();
    await page.keyboard.press("Shift+ArrowRight");
    await expect(async () => {
      await titles(region(page, "Open")).last().scrollIntoViewIfNeeded();
      expect(await titles(region(page, "Open")).count()).toBeGreaterThan(70);
    }).toPass();
    await expect(titles(region(page, "Open")).first()).toHaveText("Zebra");
    await expect(link(page, "Zebra")).toBeFocused();
    await expect(heading(page, "Open")).toHaveText(/Open\s*121$/);
  });

  test.describe("without the client", () => {
    test.use({ javaScriptEnabled: false });

    test("links lead to the rest of a column and of a list", async ({ page }) => {
      await page.goto("/w/acme/tickets?layout=board&sort=oldest");
      await expect(heading(page, "Open")).toHaveText(/Open\s*180$/);
      await link(page, "Show all as a list").click();
      await link(page, "Next page").click();
      await expect(page.locator("[data-key]").first()).toHaveAttribute("data-key", "ACME-51");
    });
  });
});

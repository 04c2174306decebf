import type { Locator, Page } from "@playwright/test";
import { button, choose, expect, field, open, pick, press, rail, region, row, signIn, test, toasts } from "../support/visitor.ts";

const title = (page: Page, key: string): Locator => row(page, key).locator(".row-title");
const count = (page: Page): Locator => region(page, "Selection").getByRole("status");

// Lists show the newest first: ACME-3, ACME-2, ACME-1.
test.beforeEach(async ({ api }) => {
  await api("POST", "/tickets", { title: "Launch", priority: "low" });
  await api("POST", "/tickets", { title: "Payments", priority: "high", labels: ["money"] });
  await api("POST", "/tickets", { title: "Design" });
});

test("a whole triage needs no mouse", async ({ page, api }) => {
  await api("POST", "/projects", { name: "Checkout" });
  await open(page, "inbox");

  await press(page, "c");
  await page.keyboard.type("Refunds fail");
  await press(page, "Tab", "Control+Enter");
  await expect(toasts(page)).toContainText("Created ACME-4.");
  await expect(page).toHaveURL(/inbox$/);

  await press(page, "g", "t");
  await expect(row(page, "ACME-4")).toBeVisible();
  await press(page, "j", "l");
  await choose(page, "bug");
  await press(page, "Escape", "a");
  await choose(page, "owner");
  await press(page, "p");
  await choose(page, "urgent");
  await press(page, "s");
  await choose(page, "review");
  await press(page, "Shift+P");
  await choose(page, "checkout");
  await press(page, "d");
  await choose(page, "2040-02-29");
  await press(page, "r");
  await choose(page, "blocked by");
  await choose(page, "Design");
  await expect(toasts(page)).toContainText("Marked ACME-4 as blocked by ACME-3.");
  await press(page, "m");
  await choose(page, "Payments");
  await expect(page.locator("li", { has: row(page, "ACME-2") }).locator(row(page, "ACME-4"))).toBeVisible();

  await press(page, "/");
  await page.keyboard.type("refunds");
  await expect(row(page, "ACME-3")).toBeHidden();
  await press(page, "ArrowDown", "j", "Enter");
  await expect(page.getByRole("heading", { name: "Refunds fail" })).toBeVisible();
  await expect(rail(page).getByRole("list", { name: "Blocked by" })).toContainText("Design");
  expect(await api("GET", "/tickets/ACME-4")).toMatchObject({
    labels: ["bug"],
    assignee: { name: "Owner" },
    priority: "urgent",
    status: "inReview",
    project: { name: "Checkout" },
    due_date: "2040-02-29",
    parent: "ACME-2",
  });

  await press(page, "s");
  await choose(page, "done");
  await expect.poll(() => api("GET", "/tickets/ACME-4")).toMatchObject({ status: "done" });
  await press(page, "Escape");
  await expect(page).toHaveURL(/tickets\?q=refunds$/);
  await expect(title(page, "ACME-4")).toBeFocused();
});

test("arrows fold a branch, and move into it and out", async ({ page, api }) => {
  await api("POST", "/tickets", { title: "Icons", parent: "ACME-3" });
  await open(page, "tickets");
  await press(page, "ArrowDown", "ArrowRight");
  await expect(row(page, "ACME-4")).toBeVisible();
  await press(page, "ArrowRight");
  await expect(title(page, "ACME-4")).toBeFocused();
  await press(page, "ArrowLeft", "ArrowLeft");
  await expect(row(page, "ACME-4")).toBeHidden();
  await expect(title(page, "ACME-3")).toBeFocused();
});

test("keys are ignored in a field, in a dialog and while an input method composes", async ({ page }) => {
  await open(page, "tickets/ACME-1");
  await field(page, "Comment").pressSequentially("caps? gt/z");
  await press(page, "Escape");
  await expect(field(page, "Comment")).toHaveValue("caps? gt/z");
  await expect(page.getByRole("dialog")).toHaveCount(0);

  await press(page, "?", "c", "s", "g", "i");
  await expect(page.getByRole("dialog")).toHaveAccessibleName("Keyboard shortcuts");
  await press(page, "Escape", "p");
  await page.getByRole("dialog").getByRole("combobox").dispatchEvent("keydown", { key: "Enter", isComposing: true });
  await expect(page.getByRole("dialog")).toHaveAccessibleName("Set priority");
  await expect(page).toHaveURL(/ACME-1$/);
});

test("a viewer moves and searches, and is offered no edit", async ({ page, server }) => {
  await page.context().clearCookies();
  await signIn(page, server.createUser("Viewer", "viewer"));
  await open(page, "tickets");
  await press(page, "j", "x", "s", "c", "j");
  await expect(title(page, "ACME-2")).toBeFocused();
  await expect(page.getByRole("main").getByRole("checkbox")).toHaveCount(0);

  for (const key of ["?", "Control+k"]) {
    await press(page, key);
    await expect(page.getByRole("dialog")).toContainText("Go to Inbox");
    await expect(page.getByRole("dialog")).not.toContainText(/New ticket|Change status|Select/);
    await press(page, "Escape");
  }
});

test.describe("many tickets", () => {
  test("are selected by key, by checkbox, by range and all at once", async ({ page }) => {
    await open(page, "tickets");
    await press(page, "j", "x", "j", "j", "Shift+X");
    await expect(count(page)).toHaveText("3 selected");
    await press(page, "Shift+K");
    await expect(page.getByLabel("Select ACME-1")).not.toBeChecked();
    await press(page, "Escape");
    await expect(count(page)).toBeHidden();

    await page.getByLabel("Select ACME-1").check();
    await title(page, "ACME-2").click({ modifiers: ["Shift"] });
    await expect(count(page)).toHaveText("2 selected");
    await button(page, "Select all").click();
    await expect(count(page)).toHaveText("3 selected");

    await page.getByLabel("Search tickets").fill("design");
    await expect(count(page)).toHaveText("1 selected");
  });

  test("change at once, and one undo gives each its own value back", async ({ page, api }) => {
    const all = async (field: string) =>
      Promise.all([1, 2, 3].map(async (number) => (await api("GET", `/tickets/ACME-${String(number)}`))[field]));
    await open(page, "tickets");
    await press(page, "Control+a", "l");
    await choose(page, "bug");
    await press(page, "Escape");
    await pick(button(region(page, "Selection"), "Priority"), "Urgent");
    await expect(toasts(page)).toHaveText([/Set the priority of 3 tickets to Urgent/]);
    await expect.poll(() => all("priority")).toEqual(["urgent", "urgent", "urgent"]);
    expect(await all("labels")).toEqual([["bug"], expect.arrayContaining(["bug", "money"]), ["bug"]]);

    await button(page, "Undo").click();
    await expect.poll(() => all("priority")).toEqual(["low", "high", "none"]);
    await press(page, "z");
    await expect.poll(() => all("labels")).toEqual([[], ["money"], []]);
    await expect(toasts(page)).toHaveText(["Restored the labels of 3 tickets."]);
  });

  test("report a partial failure once, and undo only what was saved", async ({ page, api, expectedErrors }) => {
    await open(page, "tickets");
    await press(page, "Control+a", "p");
    await api("PATCH", "/tickets/ACME-2", { priority: "medium" });
    expectedErrors.push(/409/);
    await choose(page, "urgent");
    await expect(toasts(page)).toHaveText([
      /1 of 3 tickets could not be changed \(ACME-2\). Someone else changed the priority of ACME-2 to “Medium”/,
      /Set the priority of 2 tickets to Urgent/,
    ]);

    await press(page, "Control+z");
    await expect(toasts(page).last()).toHaveText("Restored the priority of 2 tickets.");
    await expect(button(row(page, "ACME-1"), "Priority: Low")).toBeVisible();
    await expect(button(row(page, "ACME-2"), "Priority: Medium")).toBeVisible();
  });
});

test("an undo leaves someone else's later change alone", async ({ page, api }) => {
  await open(page, "tickets");
  await pick(button(row(page, "ACME-1"), /^Status/), "Blocked");
  await expect.poll(() => api("GET", "/tickets/ACME-1")).toMatchObject({ status: "blocked" });
  await api("POST", "/tickets/ACME-1/status", { status: "inProgress" });

  await press(page, "z");
  await expect(page.getByRole("alert")).toHaveText("ACME-1 keeps its status. Owner has changed it since.");
  await expect(button(row(page, "ACME-1"), "Status: In progress")).toBeVisible();
});

test("a row is dragged under another and back out, with undo, and a cycle is refused by name", async ({ page, api, expectedErrors }) => {
  const parent = async () => (await api("GET", "/tickets/ACME-3")).parent;
  const nested = page.locator("li li").locator(row(page, "ACME-3"));
  await open(page, "tickets");
  await title(page, "ACME-3").dragTo(title(page, "ACME-1"));
  await expect(nested).toBeVisible();

  expectedErrors.push(/422/);
  await title(page, "ACME-1").dragTo(title(page, "ACME-3"));
  await expect(page.getByRole("alert")).toContainText("ACME-1 → ACME-3 → ACME-1");

  await title(page, "ACME-3").hover();
  await page.mouse.down();
  await title(page, "ACME-2").hover();
  const top = page.getByText("Drop here to move to the top level");
  await top.hover({ position: { x: 20, y: 10 } });
  await top.hover();
  await page.mouse.up();
  await expect.poll(parent).toBeNull();

  await button(page, "Undo").click();
  await expect.poll(parent).toBe("ACME-1");
  await press(page, "z");
  await expect.poll(parent).toBeNull();
  await expect(nested).toBeHidden();
});

test("the palette runs actions, and finds pages, tickets, projects and channels", async ({ page, api }) => {
  await api("POST", "/projects", { name: "Checkout" });
  await api("POST", "/channels", { name: "releases" });
  await open(page, "tickets");
  await press(page, "j", "Control+k");
  await expect(page.getByRole("dialog").getByRole("option").first()).toHaveAccessibleName("Change status ACME-3");
  await choose(page, "status");
  await choose(page, "blocked");
  await expect(button(row(page, "ACME-3"), "Status: Blocked")).toBeVisible();
  await expect(title(page, "ACME-3")).toBeFocused();

  const headings = { checkout: "Checkout", releases: "releases", "acme-2": "Payments", laun: "Launch", "go audit": "Audit" };
  for (const [typed, name] of Object.entries(headings)) {
    await button(page, "Commands").click();
    await choose(page, typed);
    await expect(page.getByRole("heading", { level: 1, name })).toBeVisible();
  }
  await press(page, "Control+k");
  await expect(page.getByRole("dialog")).toContainText("New ticket");
  await expect(page.getByRole("dialog")).not.toContainText("Change status");
  await choose(page, "dark");
  await expect(page.locator("html")).toHaveAttribute("data-theme", "dark");
  await press(page, "Control+k");
  await choose(page, "my tickets");
  await expect(page).toHaveURL(/view=mine/);
});

test("quick create starts from the page's project or ticket, and keeps what was typed", async ({ page, api }) => {
  const project = await api("POST", "/projects", { name: "Checkout" });
  await open(page, `projects/${String(project.id)}`);
  await press(page, "c");
  await page.keyboard.type("Basket");
  await press(page, "Escape", "c");
  await expect(page.getByLabel("Title", { exact: true })).toHaveValue("Basket");
  await button(page, "Create ticket").click();
  await toasts(page).getByRole("link", { name: "Open" }).click();
  await expect(button(rail(page), "Project: Checkout")).toBeVisible();

  await press(page, "c");
  await expect(page.getByLabel("Sub-ticket of ACME-4")).toBeChecked();
  await page.keyboard.type("Totals\n");
  await expect(toasts(page)).toContainText("Created ACME-5.");
  expect(await api("GET", "/tickets/ACME-5")).toMatchObject({ title: "Totals", parent: "ACME-4", project: { name: "Checkout" } });

  await press(page, "g", "i");
  await expect(page.getByRole("heading", { name: "Inbox" })).toBeVisible();
  await press(page, "c");
  await page.keyboard.type("Apart\n");
  await expect(toasts(page)).toContainText("Created ACME-6.");
  await press(page, "o");
  await expect(page.getByRole("heading", { name: "Apart" })).toBeVisible();
  expect(await api("GET", "/tickets/ACME-6")).toMatchObject({ parent: null, project: null });
});

test.describe("focus", () => {
  test("comes back from a picker, a dialog, the palette and the selection bar", async ({ page }) => {
    await open(page, "tickets");
    await press(page, "j", "j");
    for (const key of ["s", "c", "?", "Control+k"]) {
      await press(page, key);
      await expect(page.getByRole("dialog")).toBeVisible();
      await press(page, "Escape");
      await expect(title(page, "ACME-2")).toBeFocused();
    }
    await press(page, "x");
    await button(page, "Clear the selection").press("Enter");
    await expect(title(page, "ACME-2")).toBeFocused();
  });

  test("passes to the next row when its own leaves, and stays in the page after the last", async ({ page, api }) => {
    await open(page, "tickets?status=open");
    await press(page, "j", "j", "s");
    await choose(page, "done");
    await expect(title(page, "ACME-1")).toBeFocused();
    await api("DELETE", "/tickets/ACME-1");
    await expect(title(page, "ACME-3")).toBeFocused();
    await api("DELETE", "/tickets/ACME-3");
    await expect(page.getByText("No tickets match")).toBeVisible();
    await expect(page.locator("main:focus-within")).toBeVisible();
  });

  test("goes to a new page, and back to the row that was opened", async ({ page }) => {
    await open(page, "tickets");
    await title(page, "ACME-2").click();
    await expect(page.getByRole("heading", { name: "Payments" })).toBeVisible();
    await expect(page.getByRole("main")).toBeFocused();
    await page.goBack();
    await expect(title(page, "ACME-2")).toBeFocused();
  });
});

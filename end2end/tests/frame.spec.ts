import { button, expect, hydrated, open, test } from "../support/visitor.ts";

test("what is not found is a 404 inside the frame, with a way back to the same workspace", async ({ page, owner, expectedErrors }) => {
  expectedErrors.push(/404/);
  for (const route of ["no/such/page", "tickets/ACME-9"]) {
    expect((await page.goto(`/w/acme/${route}`))?.status()).toBe(404);
    await expect(page.getByRole("heading", { name: "Not found" })).toBeVisible();
    await expect(page.getByRole("navigation", { name: "Workspace" })).toContainText(owner.name);
  }
  await hydrated(page);
  await page.getByRole("link", { name: "Back to tickets" }).click();
  await expect(page.getByText("No tickets yet")).toBeVisible();

  expect((await page.goto(`/w/acme/artifacts/${owner.id}`))?.status()).toBe(404);
  await page.getByRole("link", { name: "Go to Baton" }).click();
  await expect(page).toHaveURL("/w/acme/tickets");

  await page.context().clearCookies();
  await page.goto("/w/acme/no/such/page");
  await expect(page).toHaveURL(/login/);
});

test("a workspace that is not there is not taken for a lost connection", async ({ page, owner, expectedErrors }) => {
  expectedErrors.push(/404/);
  const reread = page.waitForResponse("**/fn/frame");
  await page.goto(`/w/${owner.id}/tickets`);
  await reread;
  await expect(page.getByRole("heading", { name: "Not found" })).toBeVisible();
  await expect(page.getByText("Reconnecting")).toHaveCount(0);
});

test("a project's open tab is marked, whether the address has its id or its name", async ({ page, api }) => {
  const { id } = await api("POST", "/projects", { name: "Year-end v1.2" });
  for (const project of [String(id), "Year-end v1.2"]) {
    await open(page, `projects/${project}/burn-up`);
    await expect(page.locator(".project-tabs [aria-current]")).toHaveText("Burn-up");
  }
});

test("a client that does not load says so", async ({ page, expectedErrors }) => {
  expectedErrors.push(/net::ERR_|Failed to fetch/);
  await page.route(/\.wasm$/, (route) => route.abort());
  await page.goto("/login");
  await expect(page.getByRole("alert")).toContainText("This page has stopped working");

  await page.unrouteAll();
  await page.getByRole("link", { name: "reload" }).click();
  await hydrated(page);
  await expect(page.getByRole("alert")).toBeHidden();
});

test("a client that panics says so", async ({ page, expectedErrors }) => {
  expectedErrors.push(/./);
  // Hydration panics when the page is not the one that the server rendered, as after a browser extension's changes.
  await page.route(/client_bg\.wasm$/, async (route) => {
    await page.getByRole("main").evaluate((main) => {
      main.replaceWith("");
    });
    await route.continue();
  });
  await page.goto("/login", { waitUntil: "commit" });
  await expect(page.getByRole("alert")).toContainText("This page has stopped working");
});

test("the first Tab offers to skip the sidebar", async ({ page, api }) => {
  await api("POST", "/projects", { name: "Launch" });
  await open(page, "projects");
  await page.keyboard.press("Tab");
  await expect(page.getByRole("link", { name: "Skip to the page" })).toBeInViewport();
  await page.keyboard.press("Enter");
  await page.keyboard.press("Tab");
  await expect(page.getByRole("link", { name: "Timeline" })).toBeFocused();
  await page.keyboard.press("Tab");
  await expect(button(page, "New project")).toBeFocused();
});

import { button, expect, field, hydrated, open, test } from "../support/visitor.ts";

test("a chosen theme shows at once, is served from then on, and outlasts signing out", async ({ page, api }) => {
  await api("POST", "/tickets", { title: "Night work" });
  await open(page, "tickets/ACME-1");
  await field(page, "Comment").fill("Half a thought");
  const root = page.locator(":root");
  await expect(root).toHaveCSS("color-scheme", "light dark");

  await button(page, "Dark theme").click();
  await expect(root).toHaveCSS("color-scheme", "dark");
  await expect(field(page, "Comment")).toHaveValue("Half a thought");
  await expect.poll(async () => (await page.request.get("/w/acme/tickets")).text()).toContain('data-theme="dark"');

  await button(page, "Sign out").click();
  await expect(page).toHaveURL(/login/);
  await hydrated(page);
  await expect(button(page, "Dark theme")).toHaveAttribute("aria-pressed", "true");
  await button(page, "System theme").click();
  await expect(root).toHaveCSS("color-scheme", "light dark");
});

test.describe("without the client", () => {
  test.use({ javaScriptEnabled: false, colorScheme: "dark" });

  test("a theme can be chosen against the system's", async ({ page }) => {
    await page.goto("/login?next=/w/acme/inbox");
    await button(page, "Light theme").click();
    await expect(page.locator(":root")).toHaveCSS("color-scheme", "light");
    await expect(page).toHaveURL(/\/login\?next=.*inbox/);
  });
});

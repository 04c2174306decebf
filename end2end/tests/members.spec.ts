import { button, expect, hydrated, open, pick, test } from "../support/visitor.ts";

test("an empty server is set up once, through the link that it prints", async ({ page, server, expectedErrors }) => {
  await page.goto(server.entryLink ?? "");
  await hydrated(page);
  await page.getByLabel("Your name").fill("Founder");
  await page.getByLabel("Email").fill("founder@example.com");
  await page.getByLabel("Password").fill("a long password");
  await page.getByLabel("Workspace name").fill("Acme");
  await button(page, "Create workspace").click();
  await expect(page).toHaveURL("/w/acme/tickets");
  await expect(page.getByText("No tickets yet")).toBeVisible();

  expectedErrors.push(/403/);
  await page.goto(server.entryLink ?? "");
  await expect(page.getByText("already set up")).toBeVisible();
});

test("an invited viewer only reads, writes once promoted, and is shut out once removed", async ({ page, api, browser, baseURL }) => {
  await api("POST", "/tickets", { title: "Shared" });
  await open(page, "settings/members");
  await page.getByRole("form", { name: "Invite someone" }).getByLabel("Role").selectOption("viewer");
  await button(page, "Create invitation").click();

  const guest = await (await browser.newContext({ baseURL })).newPage();
  await guest.goto(await page.getByLabel("Invitation link").inputValue());
  await hydrated(guest);
  await guest.getByLabel("Your name").fill("Guest");
  await guest.getByLabel("Email").fill("guest@example.com");
  await guest.getByLabel("Password").fill("a long password");
  await button(guest, "Join workspace").click();
  await guest.getByRole("link", { name: "Shared" }).click();
  await expect(guest.getByRole("heading", { name: "Shared" })).toBeVisible();
  await expect(guest.getByRole("main").getByRole("button")).toHaveText(["Follow"]);

  await pick(button(page, "Role of Guest: Viewer"), "Member");
  await expect(button(guest, "Edit title")).toBeEnabled();

  await button(page, "Remove Guest").click();
  await button(page.getByRole("dialog"), "Remove").click();
  await expect(guest.getByRole("heading", { name: "Shared" })).toBeHidden();
  await guest.context().close();
});

test("a token is shown once, works, and stops working when it is revoked", async ({ page, owner, server }) => {
  await open(page, "settings/tokens");
  await page.getByLabel("Token name").fill("Laptop");
  await button(page, "Create token").click();
  const holder = { ...owner, token: await page.getByLabel("New token").inputValue() };
  await server.rest(holder, "GET", "/tickets");

  await open(page, "settings/tokens");
  expect(await page.content()).not.toContain(holder.token);
  await button(page, /^Revoke.*Laptop/).click();
  await button(page.getByRole("dialog"), "Revoke").click();
  await expect(page.getByText("Laptop")).toBeHidden();
  await expect(server.rest(holder, "GET", "/tickets")).rejects.toThrow("unauthenticated");
});

test("people change their own name", async ({ page, owner }) => {
  await open(page, "settings");
  await expect(page.getByLabel("Your name")).toHaveValue(owner.name);
  await page.getByLabel("Your name").fill("Founder");
  await button(page, "Change name").click();
  await expect(page.getByRole("navigation", { name: "Workspace" })).toContainText("Founder");
});

import { test } from "../support/fixtures.ts";
import { button, expect, field, rail, row, signIn } from "../support/visitor.ts";

test.use({ javaScriptEnabled: false });

test("signing in, creating, commenting, changing a status and searching work without the client", async ({ page, server }) => {
  const owner = server.createUser("Owner");
  await page.goto("/w/acme/tickets");
  await page.getByLabel("Email").fill(owner.email);
  await page.getByLabel("Password").fill(owner.password);
  await button(page, "Sign in").click();

  await page.getByRole("link", { name: "New ticket" }).click();
  await page.getByLabel("Title").fill("Plain forms");
  await button(page, "Create ticket").click();
  await field(page, "Comment").fill("Still works");
  await button(page, "Comment").click();
  await expect(page.getByRole("region", { name: "Activity" })).toContainText("Still works");

  await rail(page).getByLabel("Status: Open").click();
  await expect(button(rail(page), "Failed")).toHaveCount(0);
  await button(rail(page), "Done").click();
  await expect(rail(page).getByLabel("Status: Done")).toBeVisible();

  await page.goto("/w/acme/tickets");
  await page.getByLabel("Search tickets").fill("works");
  await button(page, "Apply").click();
  await expect(page).toHaveURL(/q=works/);
  await expect(row(page, "ACME-1")).toContainText("Plain forms");
});

test("a message can be sent in a channel without the client", async ({ page, server }) => {
  const owner = server.createUser("Owner");
  await signIn(page, owner);
  await server.rest(owner, "POST", "/channels", { name: "releases" });
  await page.goto("/w/acme/channels/releases");
  await page.getByLabel("Message").fill("Still works");
  await button(page, "Send").click();
  await expect(page.getByRole("region", { name: "Activity" })).toContainText("Still works");
});

test("a refused form comes back with what was typed, but for the password", async ({ page, server }) => {
  const owner = server.createUser("Owner");
  await page.goto("/workspaces/new");
  await page.getByLabel("Email").fill(owner.email);
  await page.getByLabel("Password").fill("a wrong guess");
  await button(page, "Sign in").click();
  await expect(page.getByRole("alert")).toContainText("wrong");
  await expect(page.getByLabel("Email")).toHaveValue(owner.email);
  expect(await page.content()).not.toContain("a wrong guess");
  await page.getByLabel("Password").fill(owner.password);
  await button(page, "Sign in").click();

  const name = '"><b>Second & last</b>';
  await page.getByLabel("Workspace name").fill(name);
  await page.getByLabel("Slug").fill("acme");
  await button(page, "Create workspace").click();
  await expect(page.getByRole("alert")).toContainText("acme");
  await expect(page.getByLabel("Workspace name")).toHaveValue(name);
});

// Private projects and guests, as people meet them.

import { inspect } from "../support/inspection.ts";
import { button, expect, field, hydrated, open, pick, rail, signIn, test } from "../support/visitor.ts";

test("a guest is invited to one project, works there, and loses it while its page is open", async ({ page, api, browser, baseURL }) => {
  await open(page, "projects");
  await button(page, "New project").click();
  await field(page, "Name").fill("Redesign");
  await page.getByLabel("Visible to").selectOption("private");
  await button(page, "Create project").click();
  await expect(page.getByRole("region", { name: "Project" })).toContainText("Private");
  await api("POST", "/tickets", { title: "Payroll" });
  await api("POST", "/tickets", { title: "New logo", project: "Redesign" });
  await api("POST", "/tickets/ACME-1/links", { type: "blocks", target: "ACME-2" });

  await open(page, "settings/members");
  await page.getByRole("form", { name: "Invite someone" }).getByLabel("Role").selectOption("guest");
  await page.getByRole("checkbox", { name: "Redesign" }).check();
  await inspect(page, "inviting a guest");
  await button(page, "Create invitation").click();
  const guest = await (await browser.newContext({ baseURL })).newPage();
  await guest.goto(await page.getByLabel("Invitation link").inputValue());
  await hydrated(guest);
  await guest.getByLabel("Your name").fill("Designer");
  await guest.getByLabel("Email").fill("designer@example.com");
  await guest.getByLabel("Password").fill("a long password");
  await button(guest, "Join workspace").click();
  await expect(guest.locator(".row-title")).toHaveText(["New logo"]);
  await expect(guest.getByRole("link", { name: /Channels|Assignments|Agents|Automation/ })).toHaveCount(0);
  await hydrated(guest);

  await guest.getByRole("link", { name: "New ticket" }).click();
  await field(guest, "Title").fill("New colours");
  await button(guest, "Create ticket").click();
  await expect(button(rail(guest), "Project: Redesign")).toBeVisible();
  await open(guest, "tickets/ACME-2");
  await expect(rail(guest)).toContainText("A hidden ticket");
  await expect(guest.locator("body")).not.toContainText(/Payroll|ACME-1/);
  await expect(rail(guest)).not.toContainText(/Assignments|Budget|Dispatch/, { useInnerText: true });
  await pick(button(rail(guest), /^Priority/), "High");
  await field(guest, "Comment").fill("A first sketch");
  await button(guest, "Comment").click();
  await expect(guest.locator(".comment")).toContainText("A first sketch");
  await inspect(guest, "a guest's ticket");
  expect(await api("GET", "/tickets/ACME-2")).toMatchObject({ priority: "high" });

  await open(page, "projects/Redesign/members");
  await inspect(page, "a project's members");
  await button(page, "Remove Designer").click();
  await button(page.getByRole("dialog"), "Remove").click();
  await expect(guest.getByRole("heading", { name: "Not found" })).toBeVisible();
  await expect(guest.locator("body")).not.toContainText(/New logo|first sketch/);
});

test("moving a parent offers its sub-tickets, and leaving a private project asks first", async ({ page, api, server, browser, baseURL }) => {
  await api("POST", "/projects", { name: "Vault", visibility: "private" });
  await api("POST", "/tickets", { title: "Parent" });
  await api("POST", "/tickets", { title: "Child", parent: "ACME-1" });
  const colleague = await (await browser.newContext({ baseURL })).newPage();
  await signIn(colleague, server.createUser("Colleague", "member"));
  await open(colleague, "tickets?layout=list");
  const titles = colleague.locator(".row-title");
  await expect(titles).toHaveCount(2);

  await open(page, "tickets/ACME-1");
  await pick(button(rail(page), /^Project/), "Vault", "With its sub-tickets");
  await expect(titles).toHaveCount(0);
  await pick(button(rail(page), /^Project/), "No project", "Make public, without them");
  await expect(titles).toHaveText(["Parent"]);

  await open(page, "projects/Vault");
  await button(page, "Delete project").click();
  await expect(page.getByRole("dialog")).toContainText("the whole workspace will see them");
  await button(page.getByRole("dialog"), "Delete").click();
  await expect(titles).toHaveText(["Child", "Parent"]);
});

test("an agent is limited to the people who are ticked", async ({ page, api }) => {
  await api("POST", "/agents", { name: "bot" });
  await open(page, "agents");
  await button(page, "Edit").click();
  await page.getByRole("checkbox", { name: "Owner" }).check();
  await button(page, "Save").click();
  await expect(page.getByText("takes work only from Owner")).toBeVisible();
});

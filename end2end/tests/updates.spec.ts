import { button, expect, field, open, region, signIn, test } from "../support/visitor.ts";

test("a project's update starts from what has happened since the last, and reaches a follower", async ({ page, api, server }) => {
  const follower = server.createUser("Mia", "member");
  await api("POST", "/projects", { name: "Launch" });
  await server.rest(follower, "PUT", "/projects/Launch/follow");
  for (const title of ["Design", "Build", "Ship"]) await api("POST", "/tickets", { title, project: "Launch", due_date: "2040-02-01" });
  await open(page, "projects/Launch");
  await page.getByRole("link", { name: "Updates" }).click();
  await button(page, "New update").click();
  await expect(field(page, "Update")).toHaveValue(/^\*\*Added\*\*\s+- ACME-1 Design\n- ACME-2 Build\n- ACME-3 Ship$/);
  await field(page, "Update").fill("We have begun.");
  await button(page, "Post update").click();
  const updates = page.getByRole("article", { name: "Update by Owner" });
  await expect(updates).toHaveText([/On track.*We have begun\./s]);

  await api("POST", "/tickets/ACME-1/status", { status: "done", force: true });
  await api("PATCH", "/tickets/ACME-2", { due_date: "2040-03-01" });
  await api("POST", "/tickets/ACME-2/links", { type: "blocks", target: "ACME-3" });
  await button(page, "New update").click();
  await page.getByRole("combobox", { name: "Health" }).selectOption("At risk");
  await button(page, "Post update").click();
  await expect(updates).toHaveText([/At risk/, /On track/]);
  await expect(updates.first().locator("strong")).toHaveText(["Finished", "Slipped", "Blocked"]);
  await expect(updates.first().getByRole("listitem")).toHaveText([/Design/, /Build \(due Mar 1, 2040, was Feb 1, 2040\)/, /Ship/]);

  await signIn(page, follower);
  await open(page, "inbox");
  const notices = region(page, "Notices").getByRole("link", { name: /^Project update/ });
  await expect(notices).toHaveCount(2);
  await expect(region(page, "Notices")).toContainText("Launch: At risk");
  await notices.first().click();
  await expect(updates).toHaveCount(2);
  await expect(button(page, "Delete update")).toHaveCount(0);
});

test("an update is posted though its project was renamed while it was written", async ({ page, api, expectedErrors }) => {
  // The list may be read once more by the old name, before the id takes its place in the address.
  expectedErrors.push(/status of 404.*\/fn\/project_updates/);
  await api("POST", "/projects", { name: "Launch" });
  await open(page, "projects/Launch/updates");
  await button(page, "New update").click();
  await field(page, "Update").fill("We have begun.");
  await api("PATCH", "/projects/Launch", { name: "Lift-off" });
  await expect(page.getByRole("heading", { name: "Lift-off" })).toBeVisible();
  await button(page, "Post update").click();
  await expect(page.getByRole("article", { name: "Update by Owner" })).toContainText("We have begun.");
});

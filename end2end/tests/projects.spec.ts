import { button, expect, open, pick, rail, row, test } from "../support/visitor.ts";

test("a project is created, filled, edited, completed and archived", async ({ page, api }) => {
  await api("POST", "/tickets", { title: "Finished", status: "done" });
  await open(page, "projects");
  await button(page, "New project").click();
  await page.getByLabel("Name").fill("Launch");
  await button(page, "Create project").click();
  await expect(page.getByRole("heading", { name: "Launch" })).toBeVisible();

  await page.getByRole("link", { name: "New ticket" }).click();
  await page.getByLabel("Title").fill("Still to do");
  await button(page, "Create ticket").click();
  await expect(button(rail(page), "Project: Launch")).toBeVisible();
  await open(page, "tickets/ACME-1");
  await pick(button(rail(page), /^Project/), "Launch");

  await page.getByRole("link", { name: "Projects" }).click();
  await expect(page.getByRole("row", { name: /Launch/ })).toContainText("50%");
  await page.getByRole("link", { name: "Launch" }).click();
  await expect(row(page, "ACME-2")).toBeVisible();

  await button(page, "Edit").click();
  await page.getByLabel("Name").fill("Relaunch");
  await button(page, "Save").click();
  const summary = page.getByRole("region", { name: "Project" });
  await expect(summary).toContainText("Relaunch");
  await button(summary, "Complete").click();
  await expect(summary).toContainText("Completed");
  await button(summary, "Archive").click();
  await expect(summary).toContainText("Archived");
});

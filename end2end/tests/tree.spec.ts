import { button, expect, hydrated, open, row, test } from "../support/visitor.ts";

test.beforeEach(async ({ api }) => {
  await api("POST", "/tickets", { title: "Launch" });
  await api("POST", "/tickets", { title: "Payments", parent: "ACME-1" });
  await api("POST", "/tickets", { title: "Design", parent: "ACME-1", status: "done" });
  await api("POST", "/tickets", { title: "billing_retryWorker", parent: "ACME-2", labels: ["bug"] });
  await api("POST", "/tickets", { title: "Unrelated" });
});

test("a branch shows its progress, and reads its children when it opens", async ({ page }) => {
  await open(page, "tickets");
  await expect(row(page, "ACME-1")).toContainText("1/2");
  expect(await page.content()).not.toContain("Payments");

  await button(page, "Sub-tickets of ACME-1").click();
  await button(page, "Sub-tickets of ACME-2").click();
  await expect(row(page, "ACME-4")).toBeVisible();
  await button(page, "Sub-tickets of ACME-1").click();
  await expect(row(page, "ACME-2")).toBeHidden();
});

test("a match shows with its ancestors, under filters that are kept in the URL", async ({ page }) => {
  await open(page, "tickets");
  await page.getByLabel("Search tickets").fill("retry");
  await page.getByLabel("Label", { exact: true }).selectOption("bug");
  await expect(page).toHaveURL(/q=retry&label=bug/);

  const titles = page.getByRole("list", { name: "Tickets" }).getByRole("link");
  await expect(titles).toHaveText(["Launch", "Payments", "billing_retryWorker"]);
  await page.reload();
  await hydrated(page);
  await expect(titles).toHaveText(["Launch", "Payments", "billing_retryWorker"]);
  await page.getByLabel("Search tickets").fill("zeppelin");
  await expect(page.getByText("No tickets match")).toBeVisible();
});

test("a deleted subtree waits in the trash, and comes back whole", async ({ page }) => {
  await open(page, "tickets/ACME-2");
  await button(page, "Delete").click();
  await expect(row(page, "ACME-1")).toContainText("1/1");

  await page.getByRole("link", { name: "Trash" }).click();
  await button(page, "Restore ACME-2").click();
  await expect(page.getByText("Restored ACME-2 and its sub-ticket.")).toBeVisible();
  await expect(page.getByText("The trash is empty")).toBeVisible();
});

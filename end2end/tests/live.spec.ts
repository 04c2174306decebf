import { button, expect, field, open, pick, rail, row, test } from "../support/visitor.ts";

test("two tabs conflict over a description, and neither text is lost", async ({ page, context, api, expectedErrors }) => {
  await api("POST", "/tickets", { title: "Shared", description: "Original" });
  const other = await context.newPage();
  for (const tab of [page, other]) await open(tab, "tickets/ACME-1");
  for (const [tab, text] of [[page, "Mine"], [other, "Theirs"]] as const) {
    await button(tab, "Edit description").click();
    await tab.getByLabel("Description", { exact: true }).fill(text);
  }
  await button(other, "Save").click();
  await expect(page.getByRole("region", { name: "Activity" })).toContainText("edited the description");

  expectedErrors.push(/409/);
  await button(page, "Save").click();
  await expect(page.getByRole("group", { name: "Their version" })).toContainText("Theirs");
  await expect(page.getByLabel("Description", { exact: true })).toHaveValue("Mine");

  await page.getByLabel("Description", { exact: true }).fill("Theirs and mine");
  await button(page, "Save mine").click();
  await expect(other.getByText("Theirs and mine")).toBeVisible();
});

test("a change in one tab shows in another, which keeps what is being typed", async ({ page, context, api }) => {
  await api("POST", "/tickets", { title: "Shared" });
  await open(page, "tickets/ACME-1");
  await field(page, "Comment").fill("Half a thought");

  const other = await context.newPage();
  await open(other, "tickets");
  await pick(button(row(other, "ACME-1"), /^Status/), "Blocked");
  await expect(button(rail(page), "Status: Blocked")).toBeVisible();
  await expect(field(page, "Comment")).toHaveValue("Half a thought");
});

test("a change made while the connection was down shows once it is back", async ({ page, api, server, expectedErrors }) => {
  await api("POST", "/tickets", { title: "Before" });
  await open(page, "tickets");

  expectedErrors.push(/net::ERR_/);
  await server.stop();
  server.command(["admin", "seed", "--workspace", "acme", "--tickets", "1"]);
  await server.start();
  await expect(row(page, "ACME-2")).toBeVisible();
  await api("POST", "/tickets", { title: "After" });
  await expect(row(page, "ACME-3")).toContainText("After");
});

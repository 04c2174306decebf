import { button, expect, field, open, row, test } from "../support/visitor.ts";

test("labels are coloured, renamed, merged and deleted in Settings, and an open list follows", async ({ page, context, api }) => {
  for (const labels of [["bug"], ["Bug", "defect"], ["defect", "old"]]) await api("POST", "/tickets", { title: "Crash", labels });
  const list = await context.newPage();
  await open(list, "tickets");
  const chips = (key: string) => row(list, key).locator(".chip.label");
  await open(page, "settings/labels");
  const rows = page.locator("tbody").getByRole("row");
  const dialog = page.getByRole("dialog");
  await expect(rows).toHaveText([/bug\s*2 tickets/, /defect\s*2 tickets/, /old\s*1 ticket/]);

  await button(rows.first(), "Edit").click();
  await field(dialog, "Name").fill("Broken");
  await dialog.getByRole("radio", { name: "green" }).check();
  await button(dialog, "Save").click();
  await expect(chips("ACME-1")).toHaveText(["Broken"]);
  await expect(chips("ACME-1")).toHaveClass(/hue-green/);

  await button(rows.filter({ hasText: "defect" }), "Edit").click();
  await field(dialog, "Name").fill("broken");
  await expect(dialog.getByRole("status")).toHaveText("“Broken” exists. Saving merges “defect” into it, for good.");
  await button(dialog, "Save").click();
  await expect(rows).toHaveText([/Broken\s*3 tickets/, /old\s*1 ticket/]);
  await expect(chips("ACME-2")).toHaveText(["Broken"]);

  await button(page, "Delete old").click();
  await button(dialog, "Delete").click();
  await expect(rows).toHaveText([/Broken\s*3 tickets/]);
  await expect(chips("ACME-3")).toHaveText(["Broken"]);
  await expect(chips("ACME-3")).toHaveClass(/hue-green/);
});

import { readFileSync } from "node:fs";
import { inspect } from "../support/inspection.ts";
import { button, expect, open, row, test } from "../support/visitor.ts";

const FILE = "Our tasks\r\nTitle;Status;Due\r\n=Door;Simmering;01/02/2030\r\n;Done;\r\nHinge;Done;\r\n";

test("a file is previewed, mapped and imported, and a filtered list exported", async ({ page, api, expectedErrors }) => {
  expectedErrors.push(/422/);
  await open(page, "settings/import");
  await page.getByLabel("File", { exact: true }).setInputFiles({ name: "tasks.csv", mimeType: "text/csv", buffer: Buffer.from(FILE) });
  await expect(page.getByRole("alert")).toContainText('"01/02/2030" in row 3 could be day-first or month-first');
  await page.getByLabel("Dates like").selectOption("Day first");
  await expect(page.getByText("Row 4: It has no title.")).toBeVisible();
  expect((await api("GET", "/tickets")).items).toEqual([]);
  await inspect(page, "import preview");

  await page.getByLabel("Status for Simmering").selectOption("In review");
  await button(page, "Import").click();
  await expect(page.locator(".import-outcome")).toContainText(/The import is done.\s*Created\s*2/);
  expect(await api("GET", "/tickets/ACME-1")).toMatchObject({ status: "inReview", raw_status: "Simmering", due_date: "2030-02-01" });

  await open(page, "tickets?status=inReview");
  await expect(row(page, "ACME-1")).toBeVisible();
  const download = page.waitForEvent("download");
  await page.getByRole("link", { name: "Export these tickets as CSV" }).click();
  const lines = readFileSync(await (await download).path(), "utf8").trim().split("\n");
  expect(lines.slice(1)).toEqual([expect.stringContaining(`"ACME-1","'=Door","In review"`)]);
});

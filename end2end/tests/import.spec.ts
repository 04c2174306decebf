import { readFileSync } from "node:fs";
import type { Page } from "@playwright/test";
import { inspect } from "../support/inspection.ts";
import { button, expect, open, row, test } from "../support/visitor.ts";

const FILE = "Our tasks\r\nTitle;Status;Due\r\n=Door;Simmering;01/02/2030\r\n;Done;\r\nHinge;Done;\r\n";

async function give(page: Page, name: string, content: string): Promise<void> {
  await open(page, "settings/import");
  await page.getByLabel("File", { exact: true }).setInputFiles({ name, mimeType: "text/csv", buffer: Buffer.from(content) });
}

test("a file is previewed, mapped and imported, and a filtered list exported", async ({ page, api, expectedErrors }) => {
  expectedErrors.push(/422/);
  await give(page, "tasks.csv", FILE);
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

test("a second preview names the tickets that would change, and follows the mapping and the source", async ({ page, api }) => {
  const outcome = page.locator(".import-outcome");
  const changed = outcome.locator("details", { hasText: "Changed tickets" });
  await give(page, "plan.csv", "ID,Title,Status\nT-1,Door,Simmering\nT-2,Hinge,Open\nT-3,Lock,Open\n");
  await page.getByLabel("Status for Simmering").selectOption("In review");
  await button(page, "Import").click();
  await expect(outcome).toContainText("The import is done.");
  await api("PATCH", "/tickets/ACME-3", { title: "Our lock" });

  await give(page, "plan.csv", "ID,Title,Status\nT-1,Door,Simmering\nT-2,Brass hinge,Open\nT-3,Their lock,Open\n");
  await expect(page.getByLabel("Status for Simmering")).toHaveValue("inReview");
  await expect(changed).toContainText(/\(1\).*ACME-2.*: title/s);
  await expect(outcome.locator("details", { hasText: "Warnings" })).toContainText(/Row 4.*title/);
  await inspect(page, "second import preview");

  await page.getByLabel("Status for Simmering").focus();
  await page.getByLabel("Status for Simmering").selectOption("Blocked");
  await expect(changed).toContainText("ACME-1 Door: status");
  await expect.soft(page.getByLabel("Status for Simmering")).toBeFocused();
  for (const [source, figure] of [["Another plan", /To create\s*3/], ["", /To update\s*2/]] as const) {
    await page.getByLabel("Source").fill(source);
    await page.getByLabel("Source").blur();
    await expect(outcome).toContainText(figure);
  }

  await button(page, "Import").click();
  await expect(outcome).toContainText("The import is done.");
  const items = [{ title: "Our lock" }, { title: "Brass hinge" }, { title: "Door", status: "blocked" }];
  expect(await api("GET", "/tickets")).toMatchObject({ items });
});

test("a file in another encoding, with unknown headings, is put right in the preview", async ({ page, api, owner, expectedErrors }) => {
  expectedErrors.push(/422/);
  await api("POST", "/projects", { name: "Shop" });
  await open(page, "settings/import");
  const buffer = Buffer.from("Otsikko;Kuka;Priority\nCafé;A. L.;Asap\n", "latin1");
  await page.getByLabel("File", { exact: true }).setInputFiles({ name: "lista.csv", mimeType: "text/csv", buffer });
  await expect(page.getByRole("alert")).toContainText("line 2 is not UTF-8 text");
  await page.getByLabel("Encoding").selectOption("Western (Windows)");
  await page.getByLabel("Title column").selectOption("Otsikko");
  const sample = page.getByRole("list", { name: "The first tickets" });
  const choices = [
    ["Column for Kuka", "Assignee", "for A. L."],
    ["Person for A. L.", owner.email, owner.email],
    ["Priority for Asap", "Urgent", "Urgent priority"],
    ["Into the project", "Shop", "in Shop"],
  ] as const;
  for (const [field, choice, shown] of choices) {
    await page.getByLabel(field).selectOption(choice);
    await expect(sample).toContainText(shown);
  }
  await inspect(page, "import mapping");
  await button(page, "Import").click();
  await expect(page.locator(".import-outcome")).toContainText("The import is done.");
  expect(await api("GET", "/tickets/ACME-1")).toMatchObject({ title: "Café", priority: "urgent", assignee: { id: owner.id }, project: { name: "Shop" } });
});

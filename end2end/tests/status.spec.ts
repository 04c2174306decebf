import { button, expect, open, pick, rail, row, test } from "../support/visitor.ts";

for (const place of ["a row", "the ticket page"]) {
  test(`the picker in ${place} forces, leaves out failed, and reopens a done ticket`, async ({ page, api }) => {
    await api("POST", "/tickets", { title: "Finished too soon", status: "done" });
    await open(page, place === "a row" ? "tickets" : "tickets/ACME-1");
    const within = place === "a row" ? row(page, "ACME-1") : rail(page);

    await button(within, "Status: Done").click();
    const options = page.getByRole("listbox").getByRole("option");
    await expect(options).toHaveText(["Backlog", "Open", "In progress", "Blocked", "In review", "Done", "Cancelled"]);
    const answered = page.waitForResponse("/fn/run");
    await options.filter({ hasText: "Open" }).click();

    expect((await answered).request().postDataJSON()).toMatchObject({
      command: { SetStatus: { change: { status: "open", force: true, expected_version: 1 } } },
    });
    await expect(button(within, "Status: Open")).toBeVisible();
    expect(await api("GET", "/tickets/ACME-1")).toMatchObject({ status: "open", finished_at: null });
  });
}

test("a failed ticket shows its reason, and can be reopened", async ({ page, api }) => {
  await api("POST", "/tickets", { title: "Upgrade", status: "inProgress" });
  await api("POST", "/tickets/ACME-1/status", { status: "failed", reason: "Out of disk" });
  await open(page, "tickets/ACME-1");
  await expect(page.getByText("Failed: Out of disk").first()).toBeVisible();

  await pick(button(rail(page), "Status: Failed"), "In progress");
  await expect.poll(() => api("GET", "/tickets/ACME-1")).toMatchObject({ status: "inProgress", error_message: null });
});

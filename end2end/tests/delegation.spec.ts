import { button, expect, hydrated, open, pick, rail, region, test } from "../support/visitor.ts";

test("an agent's changes are shown in full, and made only if they are approved", async ({ page, api, owner, server }) => {
  const scout = { ...owner, token: (await api("POST", "/agents", { name: "scout" })).token as string };
  await open(page, "agents");
  await button(page, "Edit").click();
  await page.getByLabel("Autonomy").selectOption("Act with approval");
  await page.getByLabel("Monthly budget in dollars").fill("19.99");
  await button(page, "Save").click();
  await expect(region(page, "Your agents")).toContainText(/Act with approval.*Spending unknown.*\$19\.99 left/);

  await page.getByRole("link", { name: "Inbox" }).click();
  const description = `${"A long account. ".repeat(100)}The last words.`;
  await server.rest(scout, "POST", "/tickets", { title: "Unwanted" });
  await server.rest(scout, "POST", "/tickets", { title: "Wanted", description });
  const request = (title: RegExp) => region(page, "Decisions").locator(".inbox-item").filter({ hasText: title });
  await expect(request(/Wanted/)).toContainText(description);

  await button(request(/Unwanted/), "Reject").click();
  await button(page, "Reject change").click();
  await button(request(/Wanted/), "Approve").click();
  await expect(page.getByText("All caught up")).toBeVisible();
  expect(await api("GET", "/tickets")).toMatchObject({ items: [{ title: "Wanted" }] });
  await open(page, "tickets/ACME-1");
  await expect(region(page, "Activity")).toContainText(/scout created this\s*Approved by Owner/);
});

test("a channel sets its own level for an agent, and gives it up", async ({ page, api }) => {
  await api("POST", "/agents", { name: "scout" });
  await api("POST", "/channels", { name: "releases" });
  await open(page, "channels/releases");
  await pick(button(page, "Set an agent’s level"), "scout", "Observe only");
  await expect(region(page, "Autonomy here").getByRole("listitem")).toContainText(/scout.*Observe only/);
  await button(page, "Remove the level of scout").click();
  await expect(page.getByText("Each agent acts at its own level")).toBeVisible();
});

test("a budget is not enforced while a run has reported no cost", async ({ page, api, owner, server }) => {
  const scout = { ...owner, token: (await api("POST", "/agents", { name: "scout" })).token as string };
  await api("POST", "/tickets", { title: "Release" });
  await open(page, "tickets/ACME-1");
  await button(page, "Set budget").click();
  await page.getByLabel("Budget in dollars").fill("5");
  await button(page, "Save budget").click();
  await expect(region(page, "Budget")).toContainText("$5.00 left of $5.00");

  const { id } = (await server.rest(scout, "POST", "/tickets/ACME-1/claim")) as { id: string };
  await server.rest(scout, "POST", `/assignments/${id}/complete`, { status: "completed", summary: "Released" });
  await expect(region(page, "Budget")).toContainText(/Spending unknown.*Not enforced/);
  await server.rest(scout, "POST", `/assignments/${id}/usage`, { cost_cents: 120 });
  await expect(region(page, "Budget").getByRole("group")).toHaveText(/^\$1\.20 spent\s*\$3\.80 left of \$5\.00$/);
});

test.describe("the demo", () => {
  test.use({ serveOptions: ["--demo"] });

  test("shows a chain with its costs, a refusal, a receipt with evidence and an approval", async ({ page, server }) => {
    await page.goto(server.entryLink ?? "");
    await hydrated(page);
    await page.getByRole("link", { name: "Inbox" }).click();
    await expect(region(page, "Decisions")).toContainText("Split ligatures in product names");
    await page.getByRole("link", { name: "Review receipt" }).click();

    await expect(region(page, "Handoff").getByRole("row").last()).toContainText(/under 50 ms.*31 ms/);
    await expect(region(page, "Budget")).toContainText("$5.25 spent");
    const hops = region(page, "Delegation chain").getByRole("link");
    await expect(hops).toHaveText([/demo-coder.*Completed.*\$3\.85/, /demo-tester.*Completed.*\$1\.40/]);
    await expect(region(page, "Activity")).toContainText(/Delegation refused: demo-coder is in this chain already/);

    await hops.last().click();
    await expect(hops.last()).toHaveAttribute("aria-current", "true");
    await rail(page).getByRole("link", { name: /DEMO-/ }).click();
    await expect(rail(page)).toContainText("Delegated by demo-coder at depth 1");
  });
});
